"""Does advice on a randomised loan process come true, and does it keep to what the bank decides?

    python -m benchmarks.loans --seeds 0 1 --cases 100

The columns are those of `benchmarks.truth`. With no lever named, the features that the explanations change are
listed too: an estimate or a running total must not be among them.
"""

import argparse

import pandas as pd

import counterflow
from benchmarks import judging
from benchmarks.printing import print_table
from benchmarks.processes.loans import ESTIMATE, RUNNING_COST, LoanSimulation

_SHOWN = ("cases", "fixable", "fixed", "stated", "true", "silly", "changes")


def verdicts_of(seed: int, cases: int) -> pd.DataFrame:
    simulation = LoanSimulation(seed)
    default = counterflow.Study(simulation.events, target=simulation.target, goal=simulation.goal)
    studies = {"named": default.replace(actionable=simulation.actionable), "default": default}
    missed = [str(row + 1) for row in simulation.missed(cases)]
    return pd.concat(
        judging.judge(simulation, study.explain(*missed).to_dict()["results"]).assign(asked=asked)
        for asked, study in studies.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="tune on seeds below 1000")
    parser.add_argument("--cases", type=int, default=100, help="cases explained per seed")
    asked = parser.parse_args()
    verdicts = pd.concat([verdicts_of(seed, asked.cases) for seed in asked.seeds], ignore_index=True)
    figures = {levers: judging.figures(own) for levers, own in verdicts.groupby("asked", sort=False)}
    print_table(
        "Loans",
        [{"levers": levers} | {name: own[name] for name in _SHOWN} for levers, own in figures.items()],
    )
    changed = verdicts.loc[verdicts["asked"] == "default", "levers"].explode().value_counts()
    rows = [{"feature": name, "explanations": count} for name, count in changed.items()]
    if rows:
        print_table("Changed with no lever named", rows)
    measured = changed[[name.startswith((ESTIMATE, RUNNING_COST)) for name in changed.index]]
    print(f"\nChanges to an estimate or a total: {measured.sum()}")


if __name__ == "__main__":
    main()
