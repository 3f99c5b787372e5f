"""Do explanations come true? Replay each in the simulated process that wrote the log.

    python -m benchmarks.truth                  the tuning seed
    python -m benchmarks.truth --report         seeds that nothing is tuned on
    python -m benchmarks.truth --methods dice dowhy --cases 20      needs `pip install dice-ml dowhy`

fixable            of the cases that miss the goal, those that an oracle, knowing the equations and the noise,
                   saves by some in-range change of the levers. The oracle's own `fixed` is therefore 1
fixed              of the fixable cases, those that the top explanation truly saves
reached            of the cases, those with that status
reached true       of their explanations, those that come true
stated, true       of all explanations, the mean stated probability and the share that come true
calibration error  the mean gap between those two within bands of stated probability
non-cause          of all explanations, those that change something that cannot move the target
silly              how many abandon a case, remove a reminder, break a tie, skip a fixed step or leave a range
changes, distance  of the top explanation; the distance is L1 over ranges, with 1 for a category
over least         that distance over the oracle's least with the same levers, as a ratio of means and as a
                   median of ratios, where the case fixes its noise and the explanation comes true
"""

import argparse
import sys
import time
from pathlib import Path

import pandas as pd

import counterflow
from benchmarks import judging, peers
from benchmarks.printing import print_table
from benchmarks.processes.named import HIDDEN_CAUSE, NAMED_LEVERS, SMALL_LOGS
from benchmarks.processes.traps import TRAPS
from counterflow.simulate.simulation import Simulation

REPORT_SEEDS = [2001, 2002, 2003]
GROUPS = {
    "named levers": NAMED_LEVERS,
    "only a target and a goal": TRAPS,
    "200 cases": SMALL_LOGS,
    "a hidden confounder": HIDDEN_CAUSE,
}


def ours(simulation, rows):
    study = counterflow.Study(simulation.events, **judging.question(simulation))
    return study.explain(*(str(row + 1) for row in rows)).to_dict()["results"]


METHODS = {"counterflow": ours, "dice": peers.dice_advice, "dowhy": peers.dowhy_advice}


def verdicts_of(method, name, process, seed, cases):
    simulation = Simulation(process, seed)
    started = time.process_time()
    results = METHODS[method](simulation, simulation.missed(cases))
    print(f"{method}, {name}, seed {seed}: {time.process_time() - started:.1f} s", file=sys.stderr)
    return judging.judge(simulation, results).assign(method=method, process=name, seed=seed)


def print_figures(title, verdicts):
    rows = [
        {"process": name, **judging.figures(own)} for name, own in verdicts.groupby("process", sort=False)
    ]
    fixed = pd.Series([row["fixed"] for row in rows])
    pooled = {"process": "**pooled**", **judging.figures(verdicts)}
    print_table(title, [*rows, pooled])
    print(f"\nFixed: {fixed.mean():.3f} on average over the processes, {fixed.min():.3f} in the worst.")
    bands = judging.calibration(verdicts).reset_index()
    if len(bands):
        print_table(f"{title}: calibration", bands.to_dict("records"))


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    names = [name for group in GROUPS.values() for name in group]
    parser.add_argument(
        "--processes", nargs="+", choices=names, default=names, metavar="NAME", help=str(names)
    )
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument("--seeds", nargs="+", type=int, default=[0], help="tune on seeds below 1000")
    seeds.add_argument("--report", dest="seeds", action="store_const", const=REPORT_SEEDS)
    parser.add_argument("--cases", type=int, default=100, help="cases explained per process and seed")
    methods = parser.add_mutually_exclusive_group()
    methods.add_argument("--methods", nargs="+", choices=METHODS, default=["counterflow"])
    methods.add_argument("--peers", dest="methods", action="store_const", const=list(METHODS))
    parser.add_argument("--verdicts", type=Path, help="a CSV file for the verdict on every explanation")
    return parser.parse_args()


def main():
    asked, judged = arguments(), []
    for method in asked.methods:
        for title, group in GROUPS.items():
            verdicts = [
                verdicts_of(method, name, process, seed, asked.cases)
                for name, process in group.items()
                if name in asked.processes and (method == "counterflow" or group is NAMED_LEVERS)
                for seed in asked.seeds
            ]
            if verdicts:
                judged.append(pd.concat(verdicts, ignore_index=True))
                print_figures(f"{method}, {title}", judged[-1])
    if asked.verdicts and judged:
        pd.concat(judged).to_csv(asked.verdicts, index=False)


if __name__ == "__main__":
    main()
