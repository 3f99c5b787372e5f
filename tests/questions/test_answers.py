"""Running cases, siblings, sensitive attributes and `as_of`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.errors import InputError
from counterflow.questions.evidence.findings import Evidence, Group, Verdict
from counterflow.questions.explain import explain
from counterflow.simulate import it_company
from counterflow.values import DAY

CASES = 1200


@pytest.fixture(scope="module")
def orders():
    """Packers speed up packing and the carrier decides the delivery. The export catches 40 just after Pack."""
    random = np.random.default_rng(0)
    packers, carrier = random.integers(1, 5, CASES), random.choice(["air", "sea"], CASES)
    packed = 8 / packers * np.exp(0.1 * random.normal(size=CASES))
    delivered = packed + 1 + np.where(carrier == "air", 2, 12) * np.exp(0.1 * random.normal(size=CASES))
    began = np.arange(CASES) / 4
    began[:40] = (began + delivered)[40:].max() - packed[:40]
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(began, "D")
    steps = [
        ("Order", 0, {"Packers": packers}),
        ("Pack", packed, {}),
        ("Dispatch", packed + 1, {"Carrier": carrier}),
        ("Deliver", delivered, {}),
    ]
    events = pd.concat(
        pd.DataFrame(
            {
                "case:concept:name": np.arange(CASES).astype(str),
                "concept:name": activity,
                "time:timestamp": start + pd.to_timedelta(days, "D"),
                **attributes,
            }
        ).iloc[40 if activity in ("Dispatch", "Deliver") else 0 :]
        for activity, days, attributes in steps
    )
    return (
        Study(
            events,
            target="duration()",
            goal="<= 12d",
            end_activities=["Deliver"],
            roles={"Packers": "decision"},
        ),
        packed,
        carrier,
    )


def result(study, case):
    return study.explain(case).to_dict()["results"][0]


def test_a_running_case_can_change_only_what_is_to_come(orders):
    study, packed, _ = orders
    found = result(study, 0)
    advice, *others = found["explanations"]
    assert [list(each["changes"]) for each in others] == [["total_duration(Deliver)"]]
    assert (found["observed"], found["status"]) == (None, "reached")
    assert advice["changes"] == {"Carrier@Dispatch": {"from": None, "to": "air"}}
    assert advice["predicted"] == pytest.approx((packed[0] + 3) * DAY, rel=0.05)


def test_the_past_of_a_running_case_cannot_be_tried_away(orders):
    study, packed, _ = orders
    found = result(study.replace(goal="<= 6d"), int(np.argmax(packed[:40])))
    assert found["status"] == "not_found"


def test_a_running_case_has_waited_until_the_export():
    company = it_company.simulate(400)
    export = company.events["time:timestamp"].quantile(0.7)
    events = company.events[company.events["time:timestamp"] <= export]
    inquiry = Study(events, target="duration()", goal="<= 1d", end_activities="Release").inquiry
    ages = (
        events["time:timestamp"].max() - events.groupby("case:concept:name")["time:timestamp"].min()
    ).dt.total_seconds()
    running = [
        each for batch in explain(inquiry, inquiry.rows(None)) for each in batch if each.situation.running
    ]
    assert running and all(each.unchanged.interval[0] >= ages[each.situation.case] for each in running)


def test_running_cases_are_not_learned_from(orders):
    assert orders[0].inquiry.fit.model.rows == CASES - 40


def test_as_of_and_fixed_take_levers_away(orders):
    study = orders[0].replace(fixed=["total_duration(Pack)", "total_duration(Deliver)"])
    assert {lever.name for lever in study.inquiry.levers} == {"Packers@Order", "Carrier@Dispatch"}
    for narrower in (
        study.replace(as_of="Pack"),
        study.replace(fixed=[*study.settings.fixed, "Carrier@Dispatch"]),
    ):
        assert [lever.name for lever in narrower.inquiry.levers] == ["Packers@Order"]


def test_a_named_wait_shrinks_no_more_than_it_must(orders):
    study, _, carrier = orders
    case = 40 + int(np.argmax(carrier[40:] == "sea"))
    (advice,) = result(study.replace(actionable=["total_duration(Deliver)"]), case)["explanations"]
    assert 11 * DAY < advice["predicted"] <= 12 * DAY


def test_what_did_not_happen_cannot_be_set_alone():
    rows = [(case, "Start", 0, None) for case in range(80)] + [(case, "End", 3, None) for case in range(80)]
    rows += [(case, "Audit", 1, case % 7) for case in range(1, 80, 2)]
    events = pd.DataFrame(rows, columns=["case:concept:name", "concept:name", "time:timestamp", "Depth"])
    events["time:timestamp"] = pd.to_datetime(events["time:timestamp"], unit="D")
    study = Study(events, target="duration()", features=["Depth@Audit"])
    with pytest.raises(InputError, match=r"skipped.*count\(Audit\)=1"):
        study.what_if(0, {"Depth@Audit": 3})
    assert (
        study.what_if(0, {"Depth@Audit": 3, "count(Audit)": 1}).to_dict()["results"][0]["predicted"]
        == 3 * DAY
    )


@pytest.mark.parametrize(("bias", "decisive"), [(30, True), (0, False)])
def test_whether_a_sensitive_attribute_decided(bias, decisive):
    random = np.random.default_rng(1)
    group, income = random.choice(["A", "B"], 1500), random.uniform(0, 60, 1500)
    rating = income + bias * (group == "A") + random.uniform(-3, 3, 1500)
    frame = pd.DataFrame(
        {
            "title": np.where(group == "A", "Mr", "Ms"),
            "group": group,
            "income": income,
            "rating": rating,
            "y": rating + random.normal(size=1500),
        }
    )
    inquiry = Study(frame, table=True, target="y", goal=">= 50", sensitive=["group"]).inquiry
    case = int(np.argmax((group == "B") & (np.abs(income - 35) < 3))) + 1
    (answer,) = next(explain(inquiry, inquiry.rows([str(case)])))
    (finding,) = answer.sensitivities
    assert finding.decisive is decisive
    assert [[feature.name for feature in path] for path in finding.paths] == [["rating"]] * decisive
    assert all(
        c.feature.name not in ("group", "title") for each in answer.explanations for c in each.outcome.changes
    )


def test_a_long_shot_is_listed_only_for_a_lever_that_was_named(log_of):
    random = np.random.default_rng(0)
    fast = random.random(8000) < 0.5
    lost = random.random(8000) < np.where(fast, 0.89, 0.95)
    log = log_of(1.0 * lost, {"Lane": np.where(fast, "fast", "slow")})
    study, case = Study(log, target="Cost@Close", goal="<= 0"), f"c{np.argmax(lost & ~fast)}"
    assert not study.explain(case).explanations
    assert study.replace(actionable=["Lane@Decide"]).explain(case).explanations[0].probability < 0.1


@pytest.mark.parametrize(
    ("lanes", "met_with", "listed"),
    [(("fast", "slow"), 0.35, True), (("fast", "slow"), 0.25, False), ((1.5, 2.5), 0.25, True)],
)
def test_an_unlikely_plan_needs_similar_cases_that_did_better(log_of, monkeypatch, lanes, met_with, listed):
    """But for an amount, which may help some cases and harm others."""
    random = np.random.default_rng(0)
    fast = random.random(4000) < 0.5
    lost = random.random(4000) < np.where(fast, 0.5, 0.7)
    log = log_of(1.0 * lost, {"Lane": np.where(fast, *lanes)})
    evidence = Evidence(Verdict.UNCLEAR, Group(20, met_with), Group(20, 0.3))
    monkeypatch.setattr(
        "counterflow.questions.outcomes.weighed",
        lambda comparison, table, rows, claims, *_: [replace(each, evidence=evidence) for each in claims],
    )
    answer = Study(log, target="Cost@Close", goal="<= 0").explain(f"c{np.argmax(lost & ~fast)}")
    assert bool(answer.explanations) is listed


@pytest.mark.parametrize("facts", [2, 5])
def test_a_table_of_answers_is_the_same_without_the_why(facts):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, facts + 1)), columns=["lever", *"abcde"[:facts]])
    frame["y"] = frame.sum(axis=1) - 0.9 * frame["lever"] + random.normal(0, 0.05, 600)
    study = Study(frame, table=True, target="y", goal="<= 2", roles=dict.fromkeys("abcde"[:facts], "fact"))
    full, brief = (next(study.batches(why=why)) for why in (True, False))
    assert any(result.answer.facts for result in full)
    assert all(result.answer.attribution for result in full)
    assert not any(result.answer.attribution for result in brief)
    pd.testing.assert_frame_equal(full.to_frame(), brief.to_frame())
