"""The summary's figures agree with each other and with the results beneath them."""

import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.questions.credit import Plan, credits


def credit_of(*plans):
    plans = [Plan(case, frozenset(levers), chance) for case, levers, chance in plans]
    found = credits(plans, 1 + max(plan.case for plan in plans))
    return [("".join(credit.levers), round(float(credit.saved.sum()), 6)) for credit in found]


def test_a_lever_gets_credit_only_for_what_it_adds():
    same_cases = [(case, lever, 1.0) for case in range(3) for lever in "ab"]
    assert credit_of(*same_cases, (3, "a", 0.5), (4, "c", 0.9), (3, "b", 0.7)) == [("b", 3.7), ("c", 4.6)]


def test_levers_that_help_only_together_come_together():
    assert credit_of((0, "c", 1), *((case, "ab", 1) for case in range(1, 5))) == [("ab", 4), ("c", 5)]


@pytest.fixture(scope="module")
def study():
    """The last ten rows have no target."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 11, (400, 4)), columns=["strong", "weak", "idle", "size"])
    frame["y"] = 4 * frame.strong + frame.weak + 5 * frame["size"] + rng.normal(0, 1, 400)
    frame.loc[390:, "y"] = np.nan
    return Study(frame, table=True, target="y", goal="<= 45", roles={"size": "fact"})


@pytest.fixture(scope="module")
def whole(study):
    return study.explain_all().to_dict()


def test_the_figures_agree_with_the_rows(whole):
    results, summary = whole["results"], whole["summary"]
    assert summary["missed"] == len(results) == sum(summary["statuses"].values())
    assert (summary["met"] + summary["missed"], summary["unrecorded"]) == (390, 10)
    assert "10 cases whose target was not recorded" in summary["text"]
    likeliest = sum(max((each["probability"] for each in r["explanations"]), default=0) for r in results)
    assert summary["expected_saved"] == pytest.approx(likeliest, abs=0.6)
    adds = {lever["name"]: lever["adds"] for lever in summary["levers"]}
    assert sum(adds[name] for name in summary["together"]["levers"]) == summary["together"]["saved"]
    assert sum(adds.values()) <= summary["expected_saved"] <= summary["missed"]
    assert (list(adds), summary["drivers"][0]["feature"] in ("size", "strong")) == (["strong", "weak"], True)


def test_changes_against_the_advised_direction_earn_nothing(study):
    found = study.replace(goal="55..65", actionable=["strong"]).explain_all()
    up = [r for r in found if r.status == "reached" and r.observed < 55]
    (lever,) = found.summary.levers()
    assert lever.change.startswith("up by")
    assert lever.adds <= sum(r.observed < 55 for r in found)
    assert lever.saved == len(up) < found.summary.statuses["reached"]


def test_a_sample_is_scaled_to_all_misses(study, whole):
    sampled = study.replace(sample=60).explain_all().to_dict()
    summary, truth = sampled["summary"], whole["summary"]
    assert len(sampled["results"]) == summary["explained"] == 60
    assert all(result in whole["results"] for result in sampled["results"])
    assert sum(summary["statuses"].values()) == summary["missed"] == truth["missed"]
    low, high = summary["sample"]["intervals"]["expected_saved"]
    assert low < truth["expected_saved"] < high <= truth["missed"]
    assert study.replace(sample=10_000).explain_all().to_dict()["summary"] == truth


def test_running_cases_are_counted_apart():
    rng, rows = np.random.default_rng(0), []
    for case in range(200):
        start, checks = pd.Timestamp("2024-01-01") + pd.Timedelta(days=case), rng.random() < 0.5
        steps = {"Open": 0} | ({"Check": 3} if checks else {}) | {"Close": 2 + 3 * checks + rng.random()}
        rows += [(case, step, start + pd.Timedelta(days=days)) for step, days in steps.items()]
    frame = pd.DataFrame(rows, columns=["case", "activity", "timestamp"])
    frame = frame[(frame.case < 195) | (frame.activity == "Open")]
    study = Study(frame, target="duration()", goal="<= 4d", end_activities=["Close"])
    summary = study.explain_all().to_dict()["summary"]
    assert summary["running"] == sum(summary["running_statuses"].values()) == 5
    assert summary["missed"] == sum(summary["statuses"].values()) == (frame.activity == "Check").sum()
    assert not any(result.subject.running for result in study.replace(sample=20).explain_all())
