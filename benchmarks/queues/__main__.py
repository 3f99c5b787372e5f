"""Do explanations of lateness come true where there are clocks and queues?

    python -m benchmarks.queues                 the tuning processes and seed
    python -m benchmarks.queues --report        the held-out processes too, on seeds that nothing is tuned on

The target is `duration()`, and the slowest quarter misses the goal. Each top explanation is replayed while the
other cases go on competing. A shortened wait jumps the queue at the last moment at which someone is on duty.

explained          of the late cases, those with an explanation
fixable            of the late cases, those that some setting of the process's decisions saves; waits do not count
fixed              of the fixable cases, those that the top explanation truly saves
stated, true       of the top explanations, the mean stated chance and the share that come true
held               of their 90% intervals, those that hold the truth
promised, saved    their mean predicted and true saving, in hours
waits              of the top explanations, those that shorten a wait
impossible         how many change a fact or a work time, or skip a fixed step; these save nothing

predicted, true    of a futile what-if, the mean gain in hours, and `error` the mean gap between the two
no gain            how many of its cases truly gain under an hour, and `error there` the mean gap in those
"""

import argparse
import sys
import time
from pathlib import Path

import pandas as pd

import counterflow
from benchmarks.judging import calibration
from benchmarks.printing import print_table
from benchmarks.queues import judging
from benchmarks.queues.advice import lever_names
from benchmarks.queues.held_out import HELD_OUT
from benchmarks.queues.simulation import Simulation
from benchmarks.queues.tuning import TUNING

REPORT_SEEDS = [2001, 2002]
PROCESSES = TUNING | HELD_OUT
LEVERS = {"named": "The decisions named", "default": "Default levers"}


def measure(name: str, seed: int, asked: argparse.Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The verdicts on one log's explanations, and the gains of its futile what-ifs."""
    started = time.process_time()
    simulation = Simulation(PROCESSES[name], seed)
    default = counterflow.Study(simulation.events, target="duration()", goal=simulation.goal)
    cases = [str(number) for number in simulation.missed()[: asked.cases]]
    verdicts = []
    for levers in asked.levers:
        study = default.replace(actionable=lever_names(simulation)) if levers == "named" else default
        results = study.explain(*cases).to_dict()["results"]
        verdicts.append(judging.judge(simulation, results).assign(levers=levers))
    gains = judging.futile_gains(simulation, study, asked.what_ifs)
    print(f"{name}, seed {seed}, {simulation.goal}: {time.process_time() - started:.1f} s", file=sys.stderr)
    return pd.concat(verdicts).assign(process=name, seed=seed), gains.assign(process=name)


def print_verdicts(title: str, verdicts: pd.DataFrame) -> None:
    groups = dict(list(verdicts.groupby("process", sort=False)))
    held_out = verdicts[verdicts["process"].isin(HELD_OUT)]
    groups |= {"**pooled**": verdicts} | ({"**held out**": held_out} if len(held_out) else {})
    print_table(title, [{"process": name, **judging.figures(own)} for name, own in groups.items()])
    bands = calibration(verdicts).reset_index()
    if len(bands):
        print_table(f"{title}: calibration", bands.to_dict("records"))


def print_gains(gains: pd.DataFrame) -> None:
    rows = [
        {"process": process, "what if": label, **judging.gain_figures(own)}
        for (process, label), own in gains.groupby(["process", "what if"], sort=False)
    ]
    if rows:
        print_table("What-ifs that gain little or nothing", rows)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--processes", nargs="+", choices=PROCESSES, metavar="NAME", help=str(list(PROCESSES))
    )
    parser.add_argument("--seeds", nargs="+", type=int, help="tune on seeds below 1000")
    parser.add_argument("--report", action="store_true", help="all processes, and the untouched seeds")
    parser.add_argument("--cases", type=int, default=40, help="cases explained per process and seed")
    parser.add_argument("--what-ifs", type=int, default=10, help="cases per futile what-if and seed")
    parser.add_argument("--levers", nargs="+", choices=LEVERS, default=list(LEVERS))
    parser.add_argument("--verdicts", type=Path, help="a CSV file for the verdict on every case")
    return parser.parse_args()


def main() -> None:
    asked = arguments()
    names = asked.processes or (PROCESSES if asked.report else TUNING)
    seeds = asked.seeds or (REPORT_SEEDS if asked.report else [0])
    measured = [measure(name, seed, asked) for name in names for seed in seeds]
    verdicts, gains = (pd.concat(frames, ignore_index=True) for frames in zip(*measured, strict=True))
    for levers in asked.levers:
        print_verdicts(LEVERS[levers], verdicts[verdicts["levers"] == levers])
    print_gains(gains)
    if asked.verdicts:
        verdicts.to_csv(asked.verdicts, index=False)


if __name__ == "__main__":
    main()
