"""Effects planted in real logs: is a true one found at its size, and is a false one left alone?

    python -m benchmarks.evidence_planted

A coin is flipped for each case, and heads halves its waits for one step. `said` is the mean saving of the what-if
that turns tails to heads, and `true` is half the mean wait of the same cases. Another copy of the log gets a random
attribute and shuffled resources; `placebo` is the share of answers that advise a change to either.
"""

import numpy as np
import pandas as pd

from benchmarks.evidence_logs import LOGS, parquet, parser, some_missed
from benchmarks.printing import print_table
from counterflow import Study
from counterflow.values import DAY

CASE, ACTIVITY, END, START = "case:concept:name", "concept:name", "time:timestamp", "start_timestamp"
PEOPLE = ("org:resource", "Employee")
WHAT_IFS = 400


def events_of(path):
    events = pd.read_parquet(path)
    return events.drop(columns=[name for name in events if name.startswith("counterflow:")])


def flipped(events, generator):
    """A coin per case, event by event."""
    cases, ids = pd.factorize(events[CASE])
    return generator.random(len(ids))[cases] < 0.5


def with_coin(events, activity, generator):
    """The log in which heads halves the waits for `activity`, and the seconds that heads would save each tails."""
    starts = events[START].fillna(events[END]) if START in events else events[END]
    events = events.assign(begins=starts).sort_values([CASE, "begins"], kind="stable")
    ready = events.groupby(CASE)[END].cummax().groupby(events[CASE]).shift()
    wait = (events.pop("begins") - ready).dt.total_seconds().fillna(0).clip(lower=0)
    saving = wait.where(events[ACTIVITY] == activity, 0) / 2
    heads = flipped(events, generator)
    earlier = pd.to_timedelta((saving * heads).groupby(events[CASE]).cumsum().round(), unit="s")
    planted = events.assign(**{name: events[name] - earlier for name in (START, END) if name in events})
    savings = saving[~heads].groupby(events[CASE]).sum()
    return planted.assign(**{"case:Coin": np.where(heads, "heads", "tails")}), savings


def with_placebos(events, generator):
    shuffled = {
        name: events.groupby(ACTIVITY)[name].transform(lambda own: generator.permutation(own.to_numpy()))
        for name in PEOPLE
        if name in events
    }
    return events.assign(**shuffled, Placebo=np.where(flipped(events, generator), "a", "b"))


def coin_figures(events, log, seed):
    planted, savings = with_coin(events, log.waited_for, np.random.default_rng(seed))
    study = Study(planted, target="duration()", actionable=["Coin"], seed=seed)
    finished = study.table.to_frame().dropna(subset="duration()")["case"]
    savings = savings[savings.index.isin(finished)]
    savings = savings.sample(min(len(savings), WHAT_IFS), random_state=0)
    results = study.what_if(savings.index.tolist(), {"Coin": "heads"}).to_dict()["results"]
    said = np.mean([each["observed"] - each["predicted"] for each in results])
    return {"true, days": savings.mean() / DAY, "said, days": said / DAY, "ratio": said / savings.mean()}


def placebo_figures(events, log, seed, cases):
    target, goal = log.questions[0]
    planted = with_placebos(events, np.random.default_rng(seed))
    first = ~planted[CASE].duplicated()
    study = Study(
        planted.assign(Placebo=planted["Placebo"].where(first)), target=target, goal=goal, seed=seed
    )
    results = study.explain(some_missed(study, cases)).to_dict()["results"]
    advised = [{name for each in result["explanations"] for name in each["changes"]} for result in results]
    fooled = [any(name.startswith(("Placebo", *PEOPLE)) for name in names) for names in advised]
    return {"answers": len(results), "placebo": float(np.mean(fooled))}


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--only", choices=["coin", "placebo"])
    asked, rows = arguments.parse_args(), []
    for name in asked.logs:
        events, log = events_of(parquet(name, asked.cache)), LOGS[name]
        coin = {} if asked.only == "placebo" else coin_figures(events, log, asked.seed)
        placebo = {} if asked.only == "coin" else placebo_figures(events, log, asked.seed, asked.cases)
        rows.append({"log": name, **coin, **placebo})
    print_table("Planted effects", rows)


if __name__ == "__main__":
    main()
