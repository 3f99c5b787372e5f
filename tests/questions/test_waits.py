from functools import cache

import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.values import DAY
from tests.logs import MONDAY, played
from tests.offices import HOUR, office, payments, timed, times_of

APPROVAL = "total_duration(Approve)"


@cache
def answered():
    events = timed(payments)
    study = Study(events, target="duration()", goal="<= 5d")
    return (
        events,
        study,
        study.explain(*study.inquiry.table.cases[study.inquiry.rows(None)[:40]]).to_dict()["results"],
    )


def test_a_wait_shrinks_only_to_what_a_quarter_had_and_ends_in_open_hours():
    events, study, results = answered()
    table = study.inquiry.table
    months = pd.to_datetime(table.starts, unit="s").month
    hurried = [(r["case"], e) for r in results for e in r["explanations"] if list(e["changes"]) == [APPROVAL]]
    assert len(hurried) > 5
    for case, explanation in hurried:
        change, real = explanation["changes"][APPROVAL], times_of(events, case)
        as_quick = table[APPROVAL].values <= change["to"]
        assert max(as_quick.mean(), as_quick[months == real["Submit"].month].mean()) >= 0.25
        approved = real["Approve"] - pd.Timedelta(seconds=change["from"] - change["to"])
        assert office(approved) == approved
        assert "Approve been done within" in explanation["text"] and "in the run of" in explanation["text"]


def test_decisions_that_are_enough_come_before_waits():
    lists = [
        [any("duration" in name for name in e["changes"]) for e in r["explanations"]]
        for r in answered()[2]
        if r["status"] == "reached"
    ]
    assert any(len(set(waits)) == 2 for waits in lists)
    assert all(waits == sorted(waits) for waits in lists)


def test_a_what_if_on_a_wait_is_the_same_whether_or_not_it_is_actionable():
    study, case = answered()[1], answered()[2][0]["case"]
    studies = (study.replace(actionable=[name]) for name in (APPROVAL, "Depth@Sort"))
    first, second = (each.what_if(case, {APPROVAL: "10min"}).to_dict()["results"][0] for each in studies)
    assert first["timeline"] == second["timeline"] and first["interval"] == second["interval"]


def test_a_wait_cannot_shrink_to_what_only_another_era_had():
    cases = iter(range(400))

    def course(rng):
        yield from [("Open", 0), ("Resolve", rng.uniform(1, 3))]
        yield "Close", rng.uniform(0, 1) + (30 if next(cases) < 200 else 15)

    study = Study(played(course, 400), target="duration()", goal="<= 20d")
    assert study.explain("20").status == "not_found"


def test_the_causes_of_a_wait_add_up_to_it():
    spent = [each for result in answered()[2] for each in result["time_spent"]]
    assert all(sum(each["causes"].values()) == pytest.approx(each["seconds"], abs=5) for each in spent)
    assert all(each["causes"]["schedule"] == each["seconds"] for each in spent if "Pay" in each["name"])
    checks = [each for each in spent if "Check" in each["name"]]
    assert checks and all(each["seconds"] - each["causes"]["closed"] < 9.1 * 3600 for each in checks)


def test_the_queue_ahead_is_told_from_being_overtaken():
    rng, rows, free = np.random.default_rng(0), [], 0
    opened = np.sort(rng.uniform(0, 900, 400))
    for case in [*range(200), *range(201, 230), 200, *range(230, 400)]:
        start = max(free, opened[case])
        free = start + rng.uniform(1.5, 2.7)
        rows += [(case, "Open", opened[case], opened[case]), (case, "Handle", start, free)]
    events = pd.DataFrame(rows, columns=["case", "activity", "start", "end"])
    events[["start", "end"]] = events[["start", "end"]].apply(
        lambda hours: (MONDAY + hours * HOUR).dt.round("s")
    )
    results = Study(events, target="duration()", goal="<= 3h").explain(200, 231).to_dict()["results"]
    forgotten, in_turn = (result["time_spent"][0] for result in results)
    assert forgotten["causes"]["overtaken"] > 0.6 * forgotten["seconds"]
    assert in_turn["causes"]["queue"] == pytest.approx(in_turn["seconds"], abs=2)


def test_no_part_exceeds_the_whole_where_steps_run_side_by_side():
    def course(rng):
        first, second = rng.uniform(1, 9, 2)
        names = ("Lab", "Scan") if first < second else ("Scan", "Lab")
        yield from [
            ("Admit", 0),
            (names[0], min(first, second)),
            (names[1], abs(first - second)),
            ("Treat", 1),
        ]

    study = Study(played(course), target="duration()", goal="<= 8d")
    for result in study.explain(*study.inquiry.table.cases[study.inquiry.rows(None)[:8]]).to_dict()[
        "results"
    ]:
        (longer,) = result["time_spent"]
        assert longer["seconds"] == pytest.approx(result["observed"] - DAY, abs=1)


def test_a_weekend_is_named_where_it_is_the_whole_excess():
    rng, days = np.random.default_rng(0), pd.bdate_range(MONDAY, periods=101)
    opened, shut = (
        days[i : i + 100] + pd.to_timedelta(rng.integers(0, 60, 100) + 60 * h, "min")
        for i, h in ((0, 15), (1, 10))
    )
    events = pd.DataFrame(
        {
            "case": [*range(100)] * 2,
            "activity": ["Open"] * 100 + ["Shut"] * 100,
            "timestamp": [*opened, *shut],
        }
    )
    result = Study(events, target="duration()", goal="<= 1d").explain(4).to_dict()["results"][0]
    assert "closed days are the whole excess: without those 2 days" in result["reason"]
    assert "the time until Shut" in result["text"]


def test_a_log_of_starts_alone_spends_its_time_in_the_state_that_began():
    starts = ["2024-01-15 08:00", "2024-01-15 09:00", "2024-01-20 09:00"]
    events = pd.DataFrame(
        {"Case ID": 1, "Activity": ["Open", "In Review", "Done"], "Start Timestamp": starts}
    )
    (spent,) = (
        Study(events, target="duration()", goal="<= 1d").explain(1).to_dict()["results"][0]["time_spent"]
    )
    assert (spent["name"], spent["seconds"]) == ("total_duration(In Review)", 5 * DAY)


def test_a_cause_of_the_long_waits_is_found_where_most_are_next_to_nothing(tmp_path):
    savings = {}

    def course(rng):
        fast, at_once = rng.random() < 0.5, rng.random() < 0.75
        wait = rng.lognormal(-7, 1.5) if at_once else rng.lognormal(2, 0.7) / (1 + fast)
        savings[str(len(savings))] = 0 if fast or at_once else wait / 2
        yield from [("Open", 0), ("Sort", rng.uniform(0.1, 0.3), {"Lane": "fast" if fast else "slow"})]
        yield from [("Decide", wait), ("Close", rng.uniform(0.1, 0.3))]

    study = Study(played(course, 900), target="duration()")
    study.model.save(tmp_path / "model.json")
    study = study.replace(model=tmp_path / "model.json")
    late = [case for case, saving in savings.items() if saving][:60]
    results = study.what_if(late, {"Lane@Sort": "fast"}).to_dict()["results"]
    said = np.mean([each["observed"] - each["predicted"] for each in results]) / DAY
    assert said == pytest.approx(np.mean([savings[case] for case in late]), rel=0.25)


def chased(rng):
    yield from [("Open", 0), ("Offer", rng.uniform(0.1, 0.3))]
    for _ in range(calls := rng.integers(1, 7)):
        yield "Call", rng.lognormal(0, 0.8)
    yield "Close", rng.uniform(0.1, 0.3), {"Cost": round(10 * calls + rng.normal(), 1)}


def test_stopping_work_sooner_comes_after_the_waits():
    study = Study(played(chased, 600), target="duration()", goal="<= 7d")
    lists = [
        ["count(Call)" in each["changes"] for each in result["explanations"]]
        for result in study.explain_all().to_dict()["results"]
        if result["status"] == "reached"
    ]
    assert any(len(set(fewer_calls)) == 2 for fewer_calls in lists)
    assert all(fewer_calls == sorted(fewer_calls) for fewer_calls in lists)


def test_waits_that_add_up_over_rounds_are_a_lever_only_for_a_time():
    def is_lever(target):
        features = Study(played(chased, 600), target=target).levers().features
        return next(each["lever"] for each in features if each["name"] == "total_duration(Call)")

    assert is_lever("duration()") and not is_lever("Cost@Close")


def test_a_share_is_of_the_whole_time_though_the_case_ends_with_no_step():
    rows = [
        (f"c{case}", step, phase, pd.Timestamp("2024-01-01") + pd.Timedelta(days=case + day))
        for case in range(40)
        for step, phase, day in (("Open", "complete", 0), ("Check", "start", 1), ("Check", "complete", 1))
    ]
    late = [
        ("Open", "complete", 0),
        ("Check", "start", 5),
        ("Check", "complete", 5),
        ("Amend", "schedule", 20),
    ]
    rows += [
        ("late", step, phase, pd.Timestamp("2024-01-01") + pd.Timedelta(days=day))
        for step, phase, day in late
    ]
    log = pd.DataFrame(
        rows, columns=["case:concept:name", "concept:name", "lifecycle:transition", "time:timestamp"]
    )
    answer = Study(log, target="duration()", goal="<= 2d").explain("late").to_dict()["results"][0]
    assert answer["time_spent"][0]["share"] == pytest.approx(5 / 20)
