"""Time and peak memory, on Linux or macOS. Run it on an idle machine.

peers       five jobs beside pm4py, causal-learn, DiCE and DoWhy; needs `pip install dice-ml dowhy`, and
            logs/bpic2012.xes.gz under COUNTERFLOW_DATA (default ../shared/data)
latency     `--help`, and a what-if on a loaded model
commands    each command through Python, the command line and both Java transports, on a log and one ten
            times as large
features    the table of each family of features, likewise
crossing    a million events from ProM to the engine; needs PROM_HOME

Only when named:
real        a further late case of five real logs beside DiCE, and a what-if
whole       `drivers` and `explain --all` of whole real logs beside pm4py's read; takes the longest
huge        one case of a log of 12 million events

Every measurement is a process of its own. Memory is the peak of the largest process: over the worker
transport, the JVM or the engine, not their sum. This script imports little, as a child inherits its peak.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import tomli_w

from benchmarks.printing import print_table

CLI = [sys.executable, "-m", "counterflow"]
JOBS = [sys.executable, "-m", "benchmarks.speed_jobs"]
DATA = Path(os.environ.get("COUNTERFLOW_DATA", Path(__file__).parents[2] / "shared" / "data"))
INTERFACES = ("Python", "command line", "JPype", "worker")
COMMANDS = ("inspect", "convert", "table", "recommend", "learn", "explain", "explain --all", "what-if")
EVENTS_PER_CASE = 8.85
REAL_LOGS = [
    f"{name}.xes.gz" for name in ("sepsis", "helpdesk", "bpic2020_domestic", "bpic2013_incidents", "bpic2012")
]
WHOLE_LOGS = (
    ("road_fines.xes.gz", "drivers", 2),
    ("bpic2013_incidents.xes.gz", "explain --all", 1 / 1.5),
    ("bpic2012.xes.gz", "explain --all", 1 / 1.5),
    ("road_fines.xes.gz", "explain --all", 1 / 2),
)


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str

    @property
    def result(self):
        return json.loads(self.output.splitlines()[-1])


def measure(*command):
    print("  ", *(Path(str(part)).name[:40] for part in command[1:7]), file=sys.stderr)
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            sys.exit(f"{subprocess.list2cmdline(child.args)} failed:\n{errors.read()}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Measured(seconds, megabytes, output.read()[-100_000:])


def median_seconds(repeats, *command):
    return statistics.median(measure(*command).seconds for _ in range(repeats))


class Bench:
    """The files that the sections share, each made on first use."""

    def __init__(self, folder, asked):
        self.folder, self.asked = folder, asked
        self.log = cache(self._log)

    def _log(self, cases, suffix=".csv"):
        path = self.folder / f"log{cases}{suffix}"
        return {"path": path, **measure(*JOBS, "write_log", path, cases).result}

    @cached_property
    def jar(self):
        measure(*JOBS, "build_jar", self.folder / "speed.jar")
        return self.folder / "speed.jar"

    def study_file(self, settings):
        (self.folder / "study.toml").write_text(tomli_w.dumps(settings))
        return self.folder / "study.toml"

    def run(self, interface, task, log, **settings):
        study, output = self.study_file(log["settings"] | settings), self.folder / "output.csv"
        case, lever = log["case"], log["settings"]["actionable"][0]
        given = (task, log["path"], study, case, lever, output)
        if interface == "Python":
            return measure(*JOBS, "task", *given)
        if interface == "JPype":
            return measure(
                sys.executable, "-m", "counterflow_bridge", "run", "-cp", self.jar, "Speed", *given
            )
        if interface == "worker":
            return measure("java", "-cp", self.jar, "Speed", *given)
        flags = {
            "inspect": [],
            "convert": ["-o", output.with_suffix(".parquet")],
            "table": ["--study", study, "-o", output],
            "explain": ["--study", study, "--case", case],
            "explain --all": ["--study", study, "-o", output],
            "what-if": ["--study", study, "--case", case, "--set", f"{lever}=9"],
        }
        return measure(*CLI, *task.split(), log["path"], *flags.get(task, ["--study", study]))

    def growth(self, title, tasks):
        """A table of (label, task, settings) through each interface, on both logs."""
        logs, rows = [self.log(self.asked.cases), self.log(10 * self.asked.cases)], []
        for label, task, settings in tasks:
            for interface in self.asked.interfaces:
                if task != "convert" or interface == "command line":
                    small, large = (self.run(interface, task, log, **settings) for log in logs)
                    work = (
                        {"time, less start-up, x": large.result / small.result}
                        if interface == "Python"
                        else {}
                    )
                    rows.append({title: label, "through": interface, **compared(small, large), **work})
        print_table(f"By {title}, on {logs[0]['events']:,} and {logs[1]['events']:,} events", rows)


def compared(small, large):
    return {
        "small, s": small.seconds,
        "large, s": large.seconds,
        "small, MB": round(small.megabytes),
        "large, MB": round(large.megabytes),
        "memory, x": large.megabytes / small.megabytes,
        "time, x": large.seconds / small.seconds,
    }


def beside(work, peer, ours, theirs, wanted):
    return {
        "work": work,
        "beside": peer,
        "ours, s": ours,
        "theirs, s": theirs,
        "ratio": theirs / ours,
        "aim": wanted,
    }


def real_log_rows(bench):
    log, repeats = DATA / "logs" / "bpic2012.xes.gz", bench.asked.repeats
    if not log.exists():
        print(f"Skipped BPI 2012: there is no {log}. Set COUNTERFLOW_DATA.")
        return
    read = median_seconds(repeats, *JOBS, "pm4py_read", log)
    question = ("--target", "duration()", "--goal", "<= 7d", "--case", "173688")
    yield beside("inspect BPI 2012", "pm4py's read", median_seconds(repeats, *CLI, "inspect", log), read, 4)
    explain = median_seconds(repeats, *CLI, "explain", log, *question)
    yield beside("explain a case of BPI 2012", "pm4py's read", explain, read, 2)


def simulated_rows(bench):
    log, repeats = bench.folder / "company.xes", bench.asked.repeats
    study = bench.study_file(measure(*JOBS, "write_company", log).result)
    ours = median_seconds(repeats, *CLI, "explain", log, "--study", study, "--case", "81")
    theirs = median_seconds(repeats, *JOBS, "peers_company", log)
    yield beside("the IT company's log to explanations", "pm4py, causal-learn, DoWhy", ours, theirs, 5)
    for process in ("bystanders", "yes_no", "multiplicative"):
        ours, theirs = (measure(*JOBS, job, process).result for job in ("further_case", "dice_further_case"))
        yield beside(f"each further case of `{process}`", "DiCE", ours, theirs, 50)
    cases = 15 * bench.asked.cases
    theirs = measure(*JOBS, "peers_learn_wide", cases, bench.asked.patience).result
    name = "BOSS, DoWhy" + (", stopped unfinished" if theirs >= bench.asked.patience else "")
    for source in ("log", "table"):
        ours = measure(*JOBS, "learn_wide", cases, source).result
        yield beside(f"learn 60 features from a {source} of {cases:,} cases", name, ours, theirs, 10)


def peers(bench):
    if find_spec("dice_ml") and find_spec("dowhy"):
        print_table("Beside the peers", [*real_log_rows(bench), *simulated_rows(bench)])
    else:
        print("Skipped the peers: `pip install dice-ml dowhy` adds them.")


def real(bench):
    """Needs the peers, too."""
    rows = []
    for log in (DATA / "logs" / name for name in bench.asked.logs):
        goal = measure(*JOBS, "slowest_quarter", log).result
        rows.append({"log": log.name, **measure(*JOBS, "real_case", log, goal, 2000).result})
    print_table(
        "Each further late case of a real log, on default levers",
        [
            {
                "log": row["log"],
                "ours, ms": 1000 * row["ours"],
                "DiCE, ms": 1000 * row["theirs"],
                "ratio (aim 100)": row["theirs"] / row["ours"],
                "a what-if, ms": 1000 * row["what-if"],
            }
            for row in rows
        ],
    )


def whole(bench):
    rows, output = [], bench.folder / "output.csv"
    for name, command, aim in WHOLE_LOGS:
        log = DATA / "logs" / name
        question = ("--target", "duration()", "--goal", measure(*JOBS, "slowest_quarter", log).result)
        ours = measure(*CLI, *command.split(), log, *question, "-o", output)
        row = beside(
            f"{command} of {name}",
            "pm4py's read",
            ours.seconds,
            measure(*JOBS, "pm4py_read", log).seconds,
            aim,
        )
        rows.append(row | {"MB": round(ours.megabytes)})
    print_table("The slowest quarter of a real log, from the file", rows)


def latency(bench):
    rows = [
        {"work": "--help", "through": "command line", "median, ms": 1000 * median_seconds(9, *CLI, "--help")}
    ]
    for interface in bench.asked.interfaces:
        if interface != "command line":
            seconds = bench.run(interface, "what-if latency", bench.log(bench.asked.cases)).result
            rows.append(
                {"work": "a what-if on a loaded model", "through": interface, "median, ms": 1000 * seconds}
            )
    print_table("Latency", rows)


def commands(bench):
    bench.growth("command", [(command, command, {}) for command in bench.asked.commands])


def features(bench):
    families = measure(*JOBS, "families", bench.log(bench.asked.cases)["path"]).result
    tasks = [(f"{family} ({len(names)})", "table", {"features": names}) for family, names in families.items()]
    bench.growth("family", tasks)


def crossing(bench):
    if "PROM_HOME" in os.environ:
        run = measure(sys.executable, "-m", "benchmarks.crossing", 500 * bench.asked.cases)
        print_table("From a log in ProM to the engine, in seconds", [run.result])
    else:
        print("\nSkipped the crossing from ProM: set PROM_HOME to an installation.")


def huge(bench):
    log = bench.log(round(bench.asked.events / EVENTS_PER_CASE), ".parquet")
    run = bench.run("command line", "explain", log)
    print_table(
        "One case of a huge log", [{"events": log["events"], "s": run.seconds, "MB": round(run.megabytes)}]
    )


def main():
    sections = {
        section.__name__: section
        for section in (peers, latency, commands, features, crossing, real, whole, huge)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections)[:-3])
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument(
        "--cases", type=int, default=2000, help="of the small log; the wide one has 15 times more"
    )
    parser.add_argument("--logs", nargs="+", default=REAL_LOGS, help="for the section `real`")
    parser.add_argument("--events", type=int, default=12_000_000, help="of the huge log, roughly")
    parser.add_argument("--repeats", type=int, default=3, help="of whole processes beside the peers")
    parser.add_argument(
        "--patience", type=int, default=240, help="seconds for the peers to learn the wide log"
    )
    asked = parser.parse_args()
    os.environ["COUNTERFLOW_PYTHON"] = sys.executable
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), asked)
        for name in asked.sections:
            sections[name](bench)


if __name__ == "__main__":
    main()
