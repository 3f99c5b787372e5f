"""The habit check: a fast lane that deciders of different habits give to the cases that look easy.

    python -m benchmarks.evidence_habits

Nobody records how easy a case is. Of the late cases outside the lane, `reached` have that status and the lane
would really have saved the `fixable`. `alarms` is the share of the logs in which a hidden cause is named, and
`true` that of the reached answers which come true.
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.printing import print_table
from counterflow import Study

GOAL_DAYS = 10
SCENARIOS = {  # how much ease matters, what the lane leaves of the time, and how the deciders' own paces differ
    "the lane does nothing": (1.6, 1.0, 0.0),
    "the lane works": (0.0, 0.4, 0.0),
    "it works, and ease matters too": (1.0, 0.3, 0.0),
    "it works, and deciders differ in pace": (0.0, 0.4, 0.1),
}


def simulated(seed, cases, deciders, ease_matters, left, paces):
    """The log, who had the lane, and each case's days had it had the lane."""
    random = np.random.default_rng(seed)
    ease, decider = random.random(cases), random.integers(0, deciders, cases)
    fast = ease + random.normal(0, 0.1, cases) > np.linspace(0.9, 0.2, deciders)[decider]
    luck = random.normal(0, 0.2, cases) + random.normal(0, paces, deciders)[decider]
    slow_days = 11 * np.exp(ease_matters * (0.5 - ease) + luck)
    began = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.uniform(0, 365, cases), unit="D").round("s")
    triage = {"Lane": np.where(fast, "fast", "normal"), "org:resource": [f"D{each}" for each in decider]}
    steps = [("Open", 0.0, {}), ("Triage", 0.01, triage), ("Close", slow_days * np.where(fast, left, 1), {})]
    events = [
        pd.DataFrame(
            {
                "case:concept:name": np.arange(cases).astype(str),
                "concept:name": step,
                "time:timestamp": began + pd.to_timedelta(np.round(days * 86_400), unit="s"),
                **attributes,
            }
        )
        for step, days, attributes in steps
    ]
    return pd.concat(events, ignore_index=True), fast, slow_days * left


def verdicts(seed, asked, scenario):
    log, fast, in_lane = simulated(seed, asked.size, asked.deciders, *scenario)
    study = Study(log, target="duration()", goal=f"<= {GOAL_DAYS}d", actionable=["Lane@Triage"])
    late = [each.case for each in study.missed() if not fast[int(each.case)]]
    results = study.explain(late[: asked.cases]).to_dict()["results"]
    return pd.DataFrame(
        {
            "reached": [each["status"] == "reached" for each in results],
            "fixable": [in_lane[int(each["case"])] <= GOAL_DAYS for each in results],
            "alarms": "differ in their habits" in str(results),
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in {"logs": 20, "size": 3000, "deciders": 8, "cases": 50}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    asked, rows = parser.parse_args(), []
    for name, scenario in SCENARIOS.items():
        found = pd.concat(verdicts(seed, asked, scenario) for seed in range(asked.logs))
        rows.append({"scenario": name, **found.mean(), "true": found.loc[found["reached"], "fixable"].mean()})
    print_table("The habit check", rows)


if __name__ == "__main__":
    main()
