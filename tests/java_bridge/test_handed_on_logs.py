"""The annotations and the counterfactual log, in a process whose right answers are known."""

import numpy as np
import pandas as pd
import pytest

import counterflow
from counterflow.log.read import read_log
from counterflow_bridge.annotations import annotations
from counterflow_bridge.answers import Answers
from counterflow_bridge.counterfactual_log import counterfactual_traces
from counterflow_bridge.timelines import timelines
from counterflow_bridge.xes import write_xes

CASES = 240
COST = {"target": "Cost@Bill", "features": ["count(Audit <&>)"]}
START = pd.Timestamp("2024-01-01 09:00+02:00")


@pytest.fixture(scope="module")
def events():
    """Every other case has an audit, which costs 100 and takes five days."""
    rng, rows = np.random.default_rng(0), []
    for case in range(CASES):
        time, audited = START + pd.Timedelta(hours=7 * case), case % 2
        for activity in ["Order", *["Audit <&>"] * audited, "Bill", "File"]:
            time += pd.Timedelta(hours=(120 if "Audit" in activity else 3) + rng.uniform(0, 2))
            cost = 50 + 100 * audited + rng.integers(5) if activity == "Bill" else None
            rows.append((f"c{case}", activity, time.floor("s"), cost, "Nord" if case % 3 else "Süd"))
    return pd.DataFrame(rows, columns=["case", "activity", "timestamp", "Cost", "Region"])


def could_have_been(study, path):
    write_xes(counterfactual_traces(Answers(study)), path)
    return read_log(path)


def test_every_case_is_annotated_in_the_logs_order(events):
    answers = Answers(counterflow.Study(events, **COST, goal="<= 60", where=["Region == Nord"]))
    told = list(annotations(answers, explained=True))
    assert [each["case"] for each in told] == [f"c{case}" for case in range(CASES)]
    assert [each["status"] for each in told[:3]] == ["left_out", "reached", "already_met"]
    assert told[1]["chance"] >= 0.9 and "Audit" in told[1]["explanation"]
    missed = [each["missed"] for each in annotations(answers, explained=False)]
    assert missed == [bool(case % 2 and case % 3) for case in range(CASES)]


def test_the_counterfactual_log_has_no_audit_and_no_high_cost(events, tmp_path):
    log = could_have_been(counterflow.Study(events, **COST, goal="<= 60"), tmp_path / "log.xes")
    assert [log.activities[code] for code in log.activity] == ["Order", "Bill", "File"] * CASES
    assert log.attributes["Cost"].max() <= 60
    assert log.case_attributes["counterflow:changed"].tolist() == [False, True] * (CASES // 2)
    assert (log.case_attributes["Region"][0], set(log.utc_offset)) == ("Süd", {7200})


def test_a_step_that_was_lacking_goes_where_it_usually_is(events, tmp_path):
    log = could_have_been(counterflow.Study(events, **COST, goal=">= 140"), tmp_path / "log.xes")
    assert [log.activities[code] for code in log.activity] == ["Order", "Audit <&>", "Bill", "File"] * CASES


@pytest.mark.parametrize(
    ("target", "rows"), [("duration()", [0, 1, 2, 3, 0, 2, 3]), ("between(Order, Bill)", [0, 1, 2, 0, 2])]
)
def test_a_time_target_moves_the_later_steps_too(events, tmp_path, target, rows):
    study = counterflow.Study(events, target=target, goal="<= 1d", actionable=["count(Audit <&>)"])
    log = could_have_been(study, tmp_path / "log.xes")
    assert [log.activities[code] for code in log.activity] == ["Order", "Bill", "File"] * CASES
    hours = np.diff(log.end.reshape(CASES, 3)) / 3600e6
    assert hours.sum(axis=1).max() < 24
    assert 2 < hours[:, 1].min() < hours[:, 1].max() < 6

    [result] = study.explain("c1")
    steps = pd.DataFrame(timelines(result, result.explanations)["steps"]).query("of == 0")
    assert steps["row"].tolist() == rows
    assert steps.groupby("counterfactual")["to"].max().tolist() == pytest.approx([1, 0.07], abs=0.06)
