"""Planted segments and a bad spell among twenty idle attributes, beside a depth-3 decision tree.

A segment counts as found if a reported one has nearly the same cases (Jaccard index of 0.7 or more). For the
tree, any node that misses more than the log does is a report, and its depth is capped at 3 and pruned by
cross-validation. The spell's error is the larger of its two ends', as a share of the log's span.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeClassifier

import counterflow
from benchmarks.printing import print_table

START, SPAN_DAYS, LIMIT_DAYS = pd.Timestamp("2022-01-03", tz="UTC"), 730, 10
SAME_CASES = 0.7


@dataclass(frozen=True)
class Planted:
    events: pd.DataFrame
    cases: pd.DataFrame  # a column per feature, under Counterflow's names
    days: np.ndarray  # when each case started
    missed: np.ndarray
    segments: list[np.ndarray]
    spell: tuple[float, float] | None


def simulate(seed, size=3000, planted=True):
    """Each of three segments, and the spell, makes 30 to 50% of its cases late that would have been on time."""
    rng = np.random.default_rng([seed, planted])
    days = np.sort(rng.uniform(0, SPAN_DAYS, size))
    cases = pd.DataFrame({f"Idle {number}": _attribute(rng, size, number) for number in range(20)})
    cases["Channel"] = rng.choice(["Desk", "Post", "Phone", "Web"], size, p=[0.35, 0.3, 0.23, 0.12])
    cases["Amount"] = rng.lognormal(7, 1, size).round(2)
    cases["Region"] = rng.choice(["East", "North", "South", "West"], size)
    cases["Age"] = rng.integers(18, 90, size)
    cases["Product"] = rng.choice(["Card", "Lease", "Loan"], size)
    cases["Urgent"] = rng.random(size) < 0.3
    cases["org:resource@Review"] = rng.choice([f"Clerk {number}" for number in range(12)], size)
    cases["count(Ask)"] = (rng.random(size) < 0.15).astype(int)
    kinds = [
        cases["Channel"] == "Web",
        cases["Amount"] > cases["Amount"].quantile(rng.uniform(0.8, 0.93)),
        (cases["Region"] == "North") & (cases["Age"] > rng.integers(50, 66)),
        (cases["Product"] == "Lease") & cases["Urgent"],
        cases["org:resource@Review"] == "Clerk 7",
        cases["count(Ask)"] > 0,
    ]
    segments = [kinds[kind].to_numpy() for kind in rng.choice(len(kinds), 3 * planted, replace=False)]
    begins = rng.uniform(0.1, 0.7) * SPAN_DAYS
    spell = (begins, begins + rng.uniform(0.08, 0.2) * SPAN_DAYS) if planted else None
    missed = rng.random(size) < rng.uniform(0.05, 0.25)
    for inside in [*segments, (days >= spell[0]) & (days < spell[1])] if spell else []:
        missed |= inside & (rng.random(size) < rng.uniform(0.3, 0.5))
    took = LIMIT_DAYS * np.where(missed, 1.01 + rng.exponential(0.4, size), rng.uniform(0.3, 0.99, size))
    return Planted(_events(cases, days, took, rng), cases, days, missed, segments, spell)


def _attribute(rng, size, number):
    if number % 4 == 0:
        return rng.lognormal(3, 1, size).round(2)
    if number % 4 == 1:
        return rng.integers(0, 5 * number, size)
    return rng.choice([f"v{level}" for level in range(number)], size, p=rng.dirichlet(np.full(number, 3)))


def _events(cases, days, took, rng):
    attributes = cases.drop(columns=["org:resource@Review", "count(Ask)"]).add_prefix("case:")
    steps = {
        "Receive": 0,
        "Ask": rng.uniform(0.05, 0.2, len(days)),
        "Review": rng.uniform(0.3, 0.9, len(days)),
    }
    frames = []
    for step, share in (steps | {"Close": 1}).items():
        frame = attributes.assign(
            **{
                "case:concept:name": [f"c{number}" for number in range(len(days))],
                "concept:name": step,
                "time:timestamp": START + pd.to_timedelta(((days + share * took) * 86_400).round(), unit="s"),
                "org:resource": cases["org:resource@Review"] if step == "Review" else "Office",
            }
        )
        frames.append(frame[cases["count(Ask)"] > 0] if step == "Ask" else frame)
    return pd.concat(frames, ignore_index=True)


def by_counterflow(log):
    """The reported segments, and the dates of the changes, in days."""
    found = counterflow.Study(log.events, target="duration()", goal=f"<= {LIMIT_DAYS}d").drivers()
    ids = pd.Index([f"c{number}" for number in range(len(log.days))])
    changes = [(pd.Timestamp(era["from"], tz="UTC") - START).days for era in found.to_dict()["eras"][1:]]
    return [ids.isin(driver.case_ids) for driver in found], changes


def by_tree(log):
    features = pd.get_dummies(log.cases).assign(start=log.days).astype(float)
    tree = DecisionTreeClassifier(max_depth=3, min_samples_leaf=20, random_state=0)
    grid = {"ccp_alpha": [0, 0.0005, 0.001, 0.002, 0.004, 0.008]}
    folds = KFold(5, shuffle=True, random_state=0)
    tree = (
        GridSearchCV(tree, grid, scoring="neg_brier_score", cv=folds)
        .fit(features, log.missed)
        .best_estimator_
    )
    nodes = tree.decision_path(features).toarray().T.astype(bool)
    changes = tree.tree_.threshold[tree.tree_.feature == features.columns.get_loc("start")]
    return [node for node in nodes if log.missed[node].mean() > log.missed.mean()], list(changes)


def score(method, seeds, size):
    found, beside, errors, alarms = [], [], [], []
    for seed in seeds:
        log = simulate(seed, size)
        reported, changes = method(log)
        same = np.array([[_jaccard(one, other) >= SAME_CASES for other in reported] for one in log.segments])
        found += list(same.any(axis=1))
        beside.append(len(reported) - same.any(axis=0).sum())
        errors.append(
            max(min((abs(end - at) for at in changes), default=SPAN_DAYS) for end in log.spell) / SPAN_DAYS
        )
        alarms.append(any(map(len, method(simulate(seed, size, planted=False)))))
    return {
        "Segments found": float(np.mean(found)),
        "Other reports a log": float(np.mean(beside)),
        "Spells within 3%": float(np.mean(np.array(errors) <= 0.03)),
        "Median error": float(np.median(errors)),
        "Idle logs with a report": float(np.mean(alarms)),
    }


def _jaccard(first, second):
    return (first & second).sum() / (first | second).sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=50, help="with something planted, and as many without")
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=1000, help="the first")
    given = parser.parse_args()
    seeds = range(given.seed, given.seed + given.logs)
    methods = {"Counterflow": by_counterflow, "Depth-3 tree": by_tree}
    rows = [{"Method": name, **score(method, seeds, given.cases)} for name, method in methods.items()]
    print_table(f"{given.logs} planted and {given.logs} idle logs of {given.cases:,} cases", rows)


if __name__ == "__main__":
    main()
