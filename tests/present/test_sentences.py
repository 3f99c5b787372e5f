from dataclasses import replace
from math import nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterflow.errors import InputError
from counterflow.features.table import Feature, Nature
from counterflow.features.time_spent import TimeSpent
from counterflow.goal import parse_goal
from counterflow.present import remarks
from counterflow.present.customer import CustomerLetter
from counterflow.present.phrases import case_name, chance, contrasted, meets, same, span
from counterflow.present.sentences import Narrator, caption, condition
from counterflow.present.timeline import where_time_went
from counterflow.questions.disclosure import Disclosure
from counterflow.questions.results import (
    Answer,
    Attribution,
    Change,
    Explanation,
    Obstacle,
    Outcome,
    Sensitivity,
    Situation,
    Status,
)
from counterflow.values import DAY, Kind, Scale


def feature(label, kind=Kind.NUMBER, nature=Nature.SETTING, levels=(), activity=None):
    return Feature(label, Scale(kind, levels), nature, label, activity)


def narrator(target, goal):
    return Narrator(target, parse_goal(goal, target.scale, target.name))


def outcome(changes, predicted, probability=0.995, effects=(), interval=None, supported=True, confounded=()):
    interval = interval or (predicted, predicted)
    return Outcome(tuple(changes), tuple(effects), predicted, interval, probability, supported, confounded)


COMPLEXITY, TEAM = feature("Complexity"), feature("Team size")
REVIEWS = feature("the number of times Review was done", Kind.COUNT, activity="Review")
CLERK = feature("the resource at Check", Kind.CATEGORY, Nature.OWNER, ("Ann", "Bob"))
FOUR_EYES = feature("whether one person did both A and B", Kind.FLAG)
SLOW = narrator(feature("the duration of the implementation", Kind.DURATION), "<= 500d")
WON = narrator(feature("Selected", Kind.FLAG), "== true")
LATE, LOST = Situation(0, "81", 1, 577 * DAY, False), Situation(0, "7", 1, 0.0, False)
SIMPLER = Change(COMPLEXITY, 7, 5)


def test_the_sentence_that_a_manager_reads():
    assert SLOW.sentence(LATE, outcome([SIMPLER], 427 * DAY, effects=[Change(TEAM, 42, 32)])) == (
        "Had Complexity been 5 instead of 7, the implementation would have taken 427 days instead of 577. "
        "Chance of meeting the goal: over 99%. Knock-on effect: Team size would have fallen from 42 to 32."
    )


def test_the_time_of_a_skipped_step_is_no_knock_on_effect():
    wait = replace(feature("the wait for Review", Kind.DURATION), gate=REVIEWS.name)
    skipping = outcome([Change(REVIEWS, 1, 0)], 427 * DAY, effects=[Change(wait, DAY, 0), Change(TEAM, 4, 3)])
    assert SLOW.told(LATE, skipping).effects == "Knock-on effect: Team size would have fallen from 4 to 3."


def test_of_many_changes_one_comes_before_the_result():
    said = SLOW.sentence(LATE, outcome([SIMPLER, Change(REVIEWS, 2, 0), Change(CLERK, 0, 1)], 427 * DAY))
    assert said == (
        "Had Complexity been 5 instead of 7, along with 2 more changes, the implementation would have taken "
        "427 days instead of 577. Chance of meeting the goal: over 99%. The other changes: Review had been "
        "skipped; the resource at Check had been Bob instead of Ann."
    )


def test_a_change_that_most_likely_leaves_the_outcome_is_offered_as_a_chance_or_not_at_all():
    told, once = narrator(REVIEWS, "<= 0"), Situation(0, "1", 1, 1.0, False)
    assert told.sentence(once, outcome([SIMPLER], 1.0, 0.3, interval=(0, 1))).endswith(
        "Review was done might have been at most 0. Chance of meeting the goal: 30%. "
        "More likely it would have stayed 1."
    )
    in_vain = Answer(once, Status.NOT_FOUND, (), Obstacle.FALLS_SHORT, outcome([SIMPLER], 1.0, 0.0))
    assert remarks.verdict(told, in_vain, 0.9).endswith("None brings it nearer, so it falls 1 short.")


def test_nothing_is_in_the_unit_of_the_time_beside_it():
    assert span(Scale(Kind.DURATION), 600, 0) == "10 to 0 minutes"
    assert remarks.why(SLOW, Attribution(DAY, ((COMPLEXITY, 9 * DAY), (TEAM, 4)), 0)).endswith("(+9 days).")


@pytest.mark.parametrize(
    ("case", "name"),
    [("940", "Case 940"), ("Case 940", "Case 940"), ("case_9", "case_9"), ("Casey", "Case Casey")],
)
def test_a_case_is_called_a_case_once(case, name):
    assert case_name(case) == name


@pytest.mark.parametrize(
    ("change", "words", "short"),
    [
        (Change(REVIEWS, 2, 0), "Had Review been skipped", "Skip Review"),
        (Change(REVIEWS, 0, 1), "Had Review been done once", "Do Review once"),
        (
            Change(REVIEWS, 3, 2),
            "Had Review been done twice instead of 3 times",
            "Do Review twice, not 3 times",
        ),
        (
            Change(CLERK, 0, 1),
            "Had the resource at Check been Bob instead of Ann",
            "Resource at Check: Ann → Bob",
        ),
        (Change(TEAM, nan, 9), "Had Team size been 9", "Team size → 9"),
        (
            Change(FOUR_EYES, 1, 0),
            "Had it been false that one person did both A and B",
            "Whether one person did both A and B: true → false",
        ),
    ],
)
def test_each_kind_of_lever(change, words, short):
    assert (condition([change], running=False), caption([change])) == (words, short)


def test_a_yes_no_target_has_no_range_and_hedges():
    assert WON.sentence(LOST, outcome([SIMPLER], 0.0, 0.3, interval=(0, 1))) == (
        "Had Complexity been 5 instead of 7, Selected might have been true. "
        "Chance of meeting the goal: 30%. More likely it would have stayed false."
    )
    assert "Selected would have been true instead of false." in WON.sentence(LOST, outcome([SIMPLER], 1.0))


def test_a_running_case_is_in_the_future():
    planned = outcome(
        [Change(TEAM, nan, 20), Change(REVIEWS, nan, 0)], 450 * DAY, 0.9, (), (400 * DAY, 510 * DAY)
    )
    assert SLOW.sentence(Situation(0, "5", 1, nan, True), planned) == (
        "If Team size is 20 and Review is skipped, the implementation will take about 450 days. "
        "Chance of meeting the goal: 90%. Likely range: 400 to 510 days."
    )


def test_doubts_are_said():
    said = SLOW.sentence(LATE, outcome([SIMPLER], 427 * DAY, supported=False, confounded=(COMPLEXITY,)))
    assert said.endswith("may drive both Complexity and the outcome. The log holds no case quite like that.")


def test_a_near_miss_does_not_read_as_the_goal():
    assert "took 500.2 days" in SLOW.fact(Situation(0, "1", 1, 500.2 * DAY, False))


@given(
    st.sampled_from([Kind.NUMBER, Kind.DURATION]),
    st.floats(1e-3, 1e9),
    st.floats(1e-7, 1),
    st.floats(0.01, 0.99),
)
def test_rounding_hides_neither_a_difference_nor_the_side_of_the_goal(kind, low, gap, place):
    scale, high = Scale(kind), low * (1 + gap)
    goal = parse_goal(f"<= {low + (high - low) * place:.15f}", scale, "x")
    read = [scale.parse(text.replace(",", ""), "x") for text in contrasted(scale, low, high, goal)]
    assert not same(*read)
    assert [meets(goal, value) for value in read] == [True, False]


@pytest.mark.parametrize(
    ("probability", "words"),
    [(1, "100%"), (0.995, "over 99%"), (0.897, "89%"), (0.29, "29%"), (0, "under 1%")],
)
def test_a_chance_is_never_rounded_up(probability, words):
    assert chance(probability) == words


def test_every_obstacle_has_its_own_reason():
    reasons = {remarks.verdict(SLOW, Answer(LATE, Status.NOT_FOUND, obstacle=each), 0.9) for each in Obstacle}
    assert len(reasons) == len(Obstacle)
    short = Answer(LATE, Status.NOT_FOUND, (), Obstacle.FALLS_SHORT, outcome([SIMPLER], 530 * DAY, 0.0))
    assert "falls 30 days short: Had Complexity been 5" in remarks.verdict(SLOW, short, 0.9)


def test_why_is_in_the_targets_unit_or_in_points():
    assert remarks.why(SLOW, Attribution(450 * DAY, ((COMPLEXITY, 130 * DAY),), -3 * DAY)) == (
        "Why: a typical case has 450 days. The difference comes from Complexity (+130 days), "
        "with -3 days unexplained."
    )
    assert "is 49%. The difference comes from Team size (-9 points)" in remarks.why(
        WON, Attribution(0.49, ((TEAM, -0.09),), -0.4)
    )


def test_a_sensitive_attribute_is_judged_with_its_paths():
    age = feature("Age")
    decisive = Sensitivity(age, outcome([Change(age, 60, 30)], 1.0), ((), (TEAM,)), True)
    assert remarks.fairness(WON, LOST, decisive).startswith(
        "Age (sensitive) alone changed the outcome. It acts directly and through Team size. Had Age been 30"
    )
    assert "did not change" in remarks.fairness(WON, LOST, Sensitivity(age, None, (), False))


def test_a_customer_hears_nothing_of_staff_effects_or_what_would_not_work():
    outcomes = [
        outcome([Change(CLERK, 0, 1), Change(TEAM, 1, 2)], 1.0, 0.8),
        outcome([SIMPLER], 1.0, 0.6, effects=[Change(CLERK, 0, 1)]),
        outcome([Change(TEAM, 1, 2)], 0.0, 0.2),
    ]
    answer = Answer(
        LOST, Status.BEST_EFFORT, tuple(Explanation(each, 0.1) for each in outcomes), siblings=(2,)
    )
    told = Disclosure(frozenset({TEAM.name, SIMPLER.feature.name}))
    assert str(CustomerLetter(WON, [answer], told)).splitlines() == [
        "About your case 7",
        "Selected was false.",
        "What could make a difference:",
        "  - Had Complexity been 5 instead of 7, Selected might have been true instead of false.",
    ]
    with pytest.raises(InputError, match="one case"):
        CustomerLetter(WON, [answer, Answer(LATE, Status.ALREADY_MET)], told)


def test_where_the_time_went_gives_the_excess_that_orders_it():
    spent = [
        TimeSpent(feature("Rework", Kind.DURATION), 2 * DAY, 0.0, 0.2),
        TimeSpent(feature("Delivery", Kind.DURATION), 8 * DAY, 7 * DAY, 0.8),
    ]
    assert where_time_went(spent) == (
        "Where the time went: Rework was 2 days (typically none; 20% of the time) and "
        "Delivery was 8 days (1 day over the typical 7 days; 80% of the time)."
    )
