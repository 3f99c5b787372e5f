from functools import cache

import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.values import DAY
from tests.logs import MONDAY, played
from tests.offices import HOUR, office, payments, run, timed, times_of


@cache
def paid():
    events = timed(payments)
    return events, Study(events, target="duration()", goal="<= 5d")


def tried(study, case, changes):
    return study.what_if(str(case), changes).to_dict()["results"][0]


def ends(result):
    return {step["activity"]: pd.Timestamp(step["end"]).tz_localize(None) for step in result["timeline"]}


def having(events, activity, most=12):
    return events.loc[events["activity"] == activity, "case"].drop_duplicates().tolist()[:most]


def office_hours(since, until):
    minutes = pd.date_range(since, until, freq="min")
    return np.mean([office(each) == each for each in minutes[::5]]) * (until - since) / HOUR


def test_no_change_gives_exactly_the_real_trace():
    events, study = paid()
    for case in having(events, "Call", 3):
        result = tried(study, case, {"count(Call)": 1})
        assert ends(result) == times_of(events, case)
        assert result["interval"] == [result["observed"]] * 2


def test_a_skipped_step_gains_a_whole_run_or_nothing():
    events, study = paid()
    gains = []
    for case in having(events, "Call", 30):
        real, result = times_of(events, case), tried(study, case, {"count(Call)": 0})
        truth = run(office(real["Check"], office_hours(real["Call"], real["Approve"])))
        gains.append(((real["Pay"] - truth).days, (real["Pay"] - ends(result)["Pay"]).days))
    assert {true for true, _ in gains} > {0}
    assert np.mean([true == predicted for true, predicted in gains]) > 0.9


def test_an_attribute_acts_on_the_steps_own_clock_even_over_a_weekend():
    events, study = paid()
    full = events.loc[events["Depth"] == "full", "case"].tolist()[:10]
    for case in full:
        found = ends(tried(study, case, {"Depth@Sort": "light"}))
        assert 1.7 < office_hours(found["Sort"], found["Check"]) < 3.3


@pytest.mark.parametrize(
    ("target", "settings", "read"),
    [
        ("between(Sort, Approve)", {}, lambda t: (t["Approve"] - t["Sort"]).total_seconds()),
        ("delay(2d)", {}, lambda t: (t["Pay"] - t["Submit"]).total_seconds() - 2 * DAY),
        ("delayed(4d)", {}, lambda t: t["Pay"] - t["Submit"] > 96 * HOUR),
        ("within(Sort, Check, 8h)", {}, lambda t: t["Check"] - t["Sort"] <= 8 * HOUR),
        ("total_duration(Check)", {}, lambda t: (t["Check"] - t["Sort"]).total_seconds()),
        (
            "working_time(Sort, Check)",
            {"calendar": "Mon-Fri 9-17"},
            lambda t: office_hours(t["Sort"], t["Check"]) * 3600,
        ),
    ],
)
def test_every_time_target_is_read_off_the_timeline(target, settings, read):
    events = paid()[0]
    study = Study(events, target=target, features=["Depth@Sort"], **settings)
    results = [
        tried(study, case, {"Depth@Sort": "light"})
        for case in events.loc[events["Depth"] == "full", "case"][:15]
    ]
    assert [each["predicted"] for each in results] == pytest.approx(
        [read(ends(each)) for each in results], abs=600 * ("working" in target) + 0.01
    )
    assert any(each["predicted"] != each["observed"] for each in results)


def test_a_parallel_step_and_one_of_a_sitting_gain_nothing():
    def course(rng):
        short, long, wait = rng.uniform(0.5, 3.2), rng.uniform(3, 4), rng.uniform(1, 3)
        branches = [("Make", long), *[("Credit", short)] * (rng.random() < 0.5)]
        branches.sort(key=lambda branch: branch[1])
        yield "Order", 0
        yield from zip(
            [name for name, _ in branches], np.diff([0, *(end for _, end in branches)]), strict=True
        )
        yield from [("Label", wait), ("Ship", 0.0005)] if rng.random() < 0.6 else [("Ship", wait)]

    events = played(course, 500)
    study = Study(events, target="duration()")
    for step in ("Credit", "Label"):
        results = [tried(study, case, {f"count({step})": 0}) for case in having(events, step, 8)]
        assert np.median([each["observed"] - each["predicted"] for each in results]) < 60
        assert not any(step in ends(each) for each in results)


def test_a_loop_goes_as_a_whole_and_the_first_round_keeps_its_luck():
    def course(rng):
        yield from [("Submit", 0), ("Review", rng.uniform(1, 3))]
        for _ in range(rng.choice(3, p=[0.6, 0.3, 0.1])):
            yield from [
                ("Reject", rng.uniform(0.5, 1)),
                ("Submit", rng.uniform(2, 5)),
                ("Review", rng.uniform(1, 3)),
            ]
        yield "Pay", rng.uniform(1, 2)

    events = played(course, 500)
    study = Study(events, target="duration()")
    for case in having(events, "Reject", 5):
        gaps = events.loc[events["case"] == case, "timestamp"].diff().dt.total_seconds()
        result = tried(study, case, {"count(Reject)": 0})
        assert [step["activity"] for step in result["timeline"]] == ["Submit", "Review", "Pay"]
        assert result["predicted"] == pytest.approx(gaps.iloc[1] + gaps.iloc[-1], rel=0.02)
        assert "it not been sent back at Reject" in result["text"]


def queued(skipping=None):
    """One clerk near full load, after a check that some cases get."""
    rng = np.random.default_rng(0)
    opened, checks = np.sort(rng.uniform(0, 2000, 800)), rng.uniform(20, 60, 800) * (rng.random(800) < 0.5)
    work, checks = rng.uniform(1.5, 3, 800), checks * (np.arange(800) != skipping)
    rows, free = [], 0
    for case in np.argsort(opened + checks):
        free = max(free, opened[case] + checks[case]) + work[case]
        rows += [
            (case, "Open", opened[case]),
            *[(case, "Check", opened[case] + checks[case])] * int(checks[case] > 0),
        ]
        rows.append((case, "Handle", free))
    events = pd.DataFrame(rows, columns=["case", "activity", "timestamp"]).astype({"case": str})
    return events.assign(timestamp=(MONDAY + events["timestamp"] * HOUR).dt.round("s"))


def test_a_case_that_is_ready_sooner_meets_the_backlog_of_that_moment():
    events = queued()
    study, errors, naive = Study(events, target="duration()"), [], []
    for case in having(events, "Check", 400)[::25]:
        real, truth = times_of(events, case), times_of(queued(int(case)), case)["Handle"]
        errors.append(abs(ends(tried(study, case, {"count(Check)": 0}))["Handle"] - truth) / HOUR)
        naive.append(abs(real["Handle"] - (real["Check"] - real["Open"]) - truth) / HOUR)
    assert np.mean(errors) < 0.5 < 2 < np.mean(naive)


def test_work_that_goes_to_a_part_timer_waits_for_that_person():
    def course(rng, arrival):
        who, now = rng.choice(["Ann", "Bob", "Tue"]), office(arrival, rng.uniform(0.2, 1))
        while who == "Tue" and now.day_of_week != 1:
            now = office(now.normalize() + 24 * HOUR, rng.uniform(0.2, 1))
        yield from [("Open", arrival, {"resource": "Web"}), ("Assess", now, {"resource": who})]
        yield "Mail", now + rng.uniform(1, 2) * HOUR, {"resource": "Web"}

    events = timed(course, 900)
    study = Study(events, target="duration()")
    cases = events.loc[events["resource"] == "Ann", "case"][:8]
    assert {
        ends(tried(study, case, {"org:resource@Assess": "Tue"}))["Assess"].day_of_week for case in cases
    } == {1}


def test_an_answer_is_the_same_alone_and_in_a_batch_and_as_a_what_if():
    study = paid()[1]
    cases = study.inquiry.table.cases[study.inquiry.rows(None)[:12]]
    together = study.explain(*cases).to_dict()["results"]
    assert [study.explain(case).to_dict()["results"][0] for case in cases[:3]] == together[:3]
    for case, result in zip(cases, together, strict=True):
        for each in result["explanations"][:2]:
            again = tried(study, case, {name: change["to"] for name, change in each["changes"].items()})
            assert [again[key] for key in ("predicted", "interval", "timeline")] == [
                each[key] for key in ("predicted", "interval", "timeline")
            ]


def test_a_model_file_lays_one_new_case_out_on_the_saved_clocks(tmp_path):
    study = paid()[1]
    study.model.save(tmp_path / "model.json")
    later = timed(payments, 40, seed=1)
    later["timestamp"] += pd.Timedelta(weeks=60)
    case = later.loc[later["Depth"] == "full", "case"].iloc[0]
    alone = Study(later[later["case"] == case], model=tmp_path / "model.json")
    found = ends(tried(alone, case, {"Depth@Sort": "light"}))
    assert found["Check"] < times_of(later, case)["Check"]
    assert (office(found["Approve"]), run(found["Approve"])) == (found["Approve"], found["Pay"])


def test_a_running_case_is_paid_in_a_run_after_the_export():
    events = paid()[0]
    export = MONDAY + pd.Timedelta(days=72, hours=12)
    study = Study(
        events[events["timestamp"] <= export], target="duration()", goal="<= 5d", end_activities="Pay"
    )
    cases, held = study.inquiry.table.cases[~study.inquiry.table.finished], []
    for result in study.explain(*cases).to_dict()["results"]:
        pay, real = ends(result["unchanged"])["Pay"], times_of(events, result["case"])
        assert pay > export and pay.day_of_week in (0, 3)
        low, high = result["unchanged"]["interval"]
        held.append(low - 1 <= (real["Pay"] - real["Submit"]).total_seconds() <= high + 1)
    assert len(held) > 5 and np.mean(held) >= 0.8


def test_withholding_fluids_brings_no_antibiotics_sooner(data):
    study = Study(
        data / "logs/sepsis.xes.gz", target="between(ER Sepsis Triage, IV Antibiotics)", goal="<= 1h"
    )
    table = study.inquiry.table
    for case in table.cases[table["count(IV Liquid)"].values > 0][:25]:
        result = tried(study, case, {"count(IV Liquid)": 0})
        assert result["predicted"] == pytest.approx(result["observed"], abs=1)


def test_an_attribute_that_takes_a_step_out_of_office_hours_keeps_its_effect():
    def course(rng, arrival):
        express, done = rng.random() < 0.5, run(office(arrival, rng.uniform(4, 12)))
        yield "Open", arrival, {"Express": express}
        yield "Pay", arrival + (done - arrival) / 2 if express else done

    events = timed(course)
    study = Study(events, target="duration()")
    cases = events.loc[events["Express"] == False, "case"][:40].tolist()  # noqa: E712
    results = study.what_if(cases, {"Express": True}).to_dict()["results"]
    assert np.mean([each["predicted"] / each["observed"] for each in results]) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("apart", [0, 7])
def test_cases_that_arrive_together_form_no_queue_by_how_long_they_took(apart):
    rng = np.random.default_rng(0)
    amount, opened = rng.integers(1, 9, 600), MONDAY + pd.to_timedelta(np.arange(600) // 30 * apart, "D")
    closed = opened + pd.to_timedelta(amount + rng.integers(0, 4, 600), "D")
    events = pd.DataFrame(
        {
            "case": [*range(600)] * 2,
            "activity": ["Open"] * 600 + ["Close"] * 600,
            "timestamp": [*opened, *closed],
            "Amount": [*100 * amount] * 2,
        }
    )
    result = tried(Study(events, target="duration()"), 300 + np.argmax(amount[300:] == 7), {"Amount": 100})
    assert result["observed"] - result["predicted"] == pytest.approx(6 * DAY, abs=DAY / 2)
