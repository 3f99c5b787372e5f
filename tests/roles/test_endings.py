"""A case keeps its ending only where the target accrues and the goal wants less."""

import pytest

from counterflow import Study
from tests.logs import played


def loans(rng):
    """A high rate drives customers off. Such a case is quick and cheap, and earns nothing."""
    rate = int(rng.integers(3, 13))
    taken = rate + rng.normal(0, 0.5) < 8
    steps = ["Apply", "Offer", *(["Accept", "Check", "Pay"] if taken else ["Cancel"])]
    own = {
        "Cost": round(10 * len(steps) + rng.uniform(0, 9)),
        "Profit": round(taken * 100 * rate - rng.uniform(20, 60)),
    }
    for step in steps:
        yield step, rng.uniform(1, 2), own | ({"Rate": rate} if step == "Offer" else {})


@pytest.fixture(scope="module")
def log():
    return played(loans, 500)


def first_results(log, target, goal):
    study = Study(log, target=target, goal=goal, actionable=["Rate@Offer"])
    return study.explain([each.case for each in study.missed()][:20])


def test_another_ending_is_the_remedy_for_profit(log):
    results = first_results(log, "Profit", ">= 100")
    assert all(result.explanations[0].changes["Rate@Offer"]["to"] < 8 for result in results)


@pytest.mark.parametrize(("target", "goal"), [("duration()", "<= 4.2d"), ("Cost", "<= 45")])
def test_time_and_cost_are_not_saved_by_losing_the_customer(log, target, goal):
    results = first_results(log, target, goal)
    assert {result.status for result in results} == {"not_found"}
    assert any("would have ended otherwise" in result.reason for result in results)


def test_a_goal_that_wants_more_time_may_change_the_ending(log):
    assert all(result.explanations for result in first_results(log, "duration()", ">= 4.2d"))
