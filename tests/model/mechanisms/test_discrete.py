import numpy as np
import pytest

from counterflow.model.mechanisms.contract import Seen
from counterflow.model.mechanisms.discrete import Choice, Repeats, Threshold
from counterflow.model.mechanisms.streams import Draws
from counterflow.model.mechanisms.terms import Factor, Regression

DRAWS = Draws(0, np.zeros(1, dtype=np.uint64), 20_000, 1)


def logit(chance):
    return np.log(chance / (1 - chance))


def score(before, after):
    """Log-odds that are `before` at x = 0 and `after` at x = 1."""
    slope = np.array([[logit(after) - logit(before)]])
    return Regression(((Factor("x", "line", 0.0),),), slope, np.array([logit(before)]))


def replayed(mechanism, observed, floor=-np.inf):
    world, seen = {"x": np.zeros((1, 1, 1))}, Seen(np.full((1, 1, 1), observed), np.full((1, 1, 1), floor))
    return mechanism.predict(world, {"x": np.ones((1, 1, 1))}, mechanism.abduct(world, seen, DRAWS))


def test_after_a_failure_only_the_added_chance_counts():
    mechanism = Threshold(score(0.4, 0.7), np.zeros(1), np.array([0.0, 1.0]), (-9, 9, 1))
    assert replayed(mechanism, 0).mean() == pytest.approx((0.7 - 0.4) / (1 - 0.4), abs=0.001)
    assert replayed(mechanism, 1).all()


def test_a_tangled_score_is_not_carried_beyond_what_cases_show():
    mechanism = Threshold(score(0.4, 0.99), np.zeros(1), np.array([0.0, 1.0]), (-9, logit(0.7), 0))
    assert replayed(mechanism, 0).mean() == pytest.approx(0.5, abs=0.001)


def test_each_round_of_a_loop_has_its_own_luck():
    mechanism = Repeats(0, score(0.6, 0.3), score(0.6, 0.3), np.zeros(5))
    shares = np.bincount(replayed(mechanism, 2).ravel().astype(int)) / DRAWS.repeats
    assert shares == pytest.approx([0.5, 0.25, 0.25], abs=0.01)


def test_rounds_that_a_running_case_has_behind_it_stay():
    mechanism = Repeats(0, score(0.6, 0.01), score(0.6, 0.01), np.zeros(5))
    assert replayed(mechanism, np.nan, floor=2).min() == 2


def test_a_choice_never_moves_to_a_level_that_lost_ground():
    mechanism = Choice((score(0.4, 0.2), score(0.3, 0.1), score(0.3, 0.7)), np.arange(3.0), np.zeros(0))
    assert set(replayed(mechanism, 0).ravel()) == {0, 2}
    assert set(replayed(mechanism, 2).ravel()) == {2}
