from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterflow import Study
from counterflow.errors import InputError
from counterflow.questions.explain import explain
from counterflow.simulate import it_company
from counterflow.simulate.it_company import BACKLOG, TEAM


def result(study, case):
    return study.explain(case).to_dict()["results"][0]


def changes(explanation):
    return {name: change["to"] for name, change in explanation["changes"].items()}


@pytest.fixture(scope="module")
def paper(data):
    folder = data / "it_company"
    return Study(
        folder / "table.csv",
        table=True,
        target="maintain_man_day",
        goal="<= 500",
        equations=folder / "equations.txt",
    )


@cache
def company():
    made = it_company.simulate(400)
    return Study(
        made.events, target=made.target, goal=made.goal, features=made.features, actionable=made.features
    )


@pytest.mark.parametrize("distance", ["range", "mad"])
def test_the_papers_case(paper, distance):
    found = [changes(each) for each in result(paper.replace(distance=distance), 81)["explanations"]]
    assert found[:2] == [{"initiate_hardness": 5}, {"initiate_num_people": 26}]
    assert not any(
        "initiate_man_day" in each or {"initiate_priority", "initiate_num_people"} <= {*each}
        for each in found
    )


def test_levers_combine_where_none_is_enough(paper):
    limits = {"initiate_hardness": "6..10", "initiate_num_people": "30..60"}
    (best, *_) = result(paper.replace(limits=limits), 81)["explanations"]
    assert (changes(best), best["predicted"]) == ({"initiate_hardness": 6, "initiate_num_people": 36}, 497)


def test_costs_reorder_the_explanations(paper):
    costly = paper.replace(limits={"initiate_hardness": {"cost": 3}})
    assert changes(result(costly, 81)["explanations"][0]) == {"initiate_num_people": 26}


def test_a_case_may_have_limits_of_its_own(paper):
    study = paper.replace(
        actionable=["initiate_num_people"], case_limits={81: {"initiate_num_people": {"step": 5}}}
    )
    assert changes(result(study, 81)["explanations"][0]) == {"initiate_num_people": 25}
    assert result(study, 2) == result(paper.replace(actionable=["initiate_num_people"]), 2)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"actionable": ["initiate_man_day"]}, "no lever has a stable path"),
        ({"actionable": ["initiate_priority"]}, "62 short"),
        ({"goal": "<= -1000"}, "do not go far enough"),
        (
            {"limits": {"initiate_hardness": "6..10", "initiate_num_people": "30..60"}, "max_changes": 1},
            "cut off",
        ),
    ],
)
def test_not_found_says_why(paper, settings, reason):
    found = result(paper.replace(**settings), 81)
    assert (found["status"], found["explanations"]) == ("not_found", [])
    assert reason in found["reason"]


def test_a_met_goal_needs_no_explanation(paper):
    assert result(paper, 1)["status"] == "already_met"


def test_supported_says_whether_the_log_has_seen_the_like(paper):
    assert [each["supported"] for each in result(paper, 81)["explanations"][:2]] == [True, False]


def test_the_causes_add_up_to_the_gap(paper):
    inquiry = paper.inquiry
    why = next(explain(inquiry, inquiry.rows(["81"])))[0].attribution
    assert why.typical + sum(share for _, share in why.shares) + why.unexplained == pytest.approx(577)
    assert why.shares[0][0].name == "initiate_hardness"
    assert abs(why.unexplained) < 15


def test_the_mad_distance_survives_a_deviation_of_zero():
    random = np.random.default_rng(0)
    bonus = np.where(random.random(800) < 0.8, 0, random.integers(1, 30, 800))
    frame = pd.DataFrame({"bonus": bonus, "y": 50 - bonus + random.normal(size=800)})
    study = Study(frame, table=True, target="y", goal="<= 40", distance="mad")
    (best,) = result(study, int(np.argmin(bonus)) + 1)["explanations"]
    assert 0 < best["distance"] < 10


def limit(low, high):
    values = st.integers(low, high)
    return st.fixed_dictionaries(
        {},
        optional={
            "low": st.integers(low, (low + high) // 2),
            "high": st.integers((low + high) // 2, high),
            "values": st.lists(values, min_size=1, max_size=4),
            "step": st.integers(1, 4),
            "direction": st.sampled_from(["up", "down"]),
        },
    )


@given(
    limits=st.fixed_dictionaries({}, optional={"Complexity": limit(1, 10), TEAM: limit(5, 60)}),
    actionable=st.sets(st.sampled_from(["Complexity", "Priority", BACKLOG, TEAM]), min_size=1),
    most=st.sampled_from([None, 1, 2]),
)
def test_no_explanation_breaks_a_limit(limits, actionable, most):
    study = company().replace(limits=limits, actionable=sorted(actionable), max_changes=most)
    for found in study.explain(*range(75, 95)).to_dict()["results"]:
        for explanation in found["explanations"]:
            assert {*explanation["changes"]} <= actionable
            assert len(explanation["changes"]) <= (most or 4)
            for name, change in explanation["changes"].items():
                rule, value = limits.get(name, {}), change["to"]
                assert isinstance(value, int) and value != change["from"]
                assert rule.get("low", -np.inf) <= value <= rule.get("high", np.inf)
                assert value in rule.get("values", [value])
                assert "values" in rule or (value - rule.get("low", 0)) % rule.get("step", 1) == 0
                assert rule.get("direction") != ("up" if value < change["from"] else "down")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"fixed": ["Complexity"]}, "fixed or sensitive"),
        ({"limits": {TEAM: "30..10"}}, "lower end first"),
        ({"limits": {TEAM: {"step": 0}}}, "above 0"),
        ({"case_limits": {"nobody": {TEAM: "1..9"}}}, "no case 'nobody'"),
    ],
)
def test_limits_that_cannot_hold_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        company().replace(**settings).explain(81)


def test_one_cases_limit_makes_no_lever_for_the_others():
    made = it_company.simulate(400)
    study = Study(made.events, target=made.target, goal=made.goal, case_limits={1: {"Complexity": "1..9"}})
    assert [{*each["changes"]} for each in result(study, 81)["explanations"]] == [{TEAM}]


def test_few_cases_promise_little():
    frame = pd.DataFrame({"a": np.arange(8), "y": 5 * np.arange(8) + [0.1, -0.2] * 4})
    found = result(Study(frame, table=True, target="y", goal="<= 20"), 8)
    assert (found["status"], found["explanations"][0]["probability"]) == ("best_effort", 0.8)


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    terms, cost = random.integers(12, 60, 1500), random.integers(100, 600, 1500)
    frame = pd.DataFrame({"terms": terms, "cost": cost, "amount": terms * cost})
    frame["y"] = frame["amount"] / 100 + random.normal(size=1500)
    return Study(frame, table=True, target="y", goal="<= 120"), frame, int(np.argmax(frame["y"] > 200))


@pytest.mark.parametrize("actionable", [[], ["amount"], ["terms", "amount"]])
def test_tied_features_move_together(loans, actionable):
    study, frame, row = loans
    found = result(study.replace(actionable=actionable), row + 1)
    assert found["status"] == "reached"
    for each in found["explanations"]:
        moved = dict(frame.loc[row]) | {n: c["to"] for n, c in (each["changes"] | each["effects"]).items()}
        assert moved["amount"] == pytest.approx(moved["terms"] * moved["cost"], rel=0.02)


def test_a_limit_holds_for_a_feature_that_only_follows(loans):
    study, _, row = loans
    found = result(study.replace(limits={"amount": {"values": [5001, 10001]}}), row + 1)
    assert {each["changes"]["amount"]["to"] for each in found["explanations"]} <= {5001, 10001}
