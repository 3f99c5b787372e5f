"""The alternatives of a choice are one lever."""

import numpy as np
import pandas as pd
import pytest

from counterflow import InputError, Study
from tests.logs import played

DAY = 86_400


def choices(source, **settings):
    return [set(each.alternatives) for each in Study(source, **settings).inquiry.fit.selection.choices]


def trial(rng):
    yield "Apply", 0
    if rng.random() < 0.5:
        yield from [("Standard", rng.uniform(4, 6)), ("Review", rng.uniform(2, 3))]
    else:
        yield "Priority", rng.uniform(1, 2)
    yield from [("Call", rng.uniform(0.1, 0.2))] * (rng.random() < 0.5)
    yield "Decide", rng.uniform(0.5, 1)


@pytest.fixture(scope="module")
def study():
    return Study(played(trial), target="duration()", goal="<= 5d")


@pytest.mark.parametrize("named", [[], ["count(Standard)"], ["count(Priority)"], ["count(Review)"]])
def test_naming_any_step_of_a_branch_moves_the_whole_choice(study, named):
    result = study.replace(actionable=named).explain(study.missed()[0].case)
    best = result.explanations[0]
    assert result.status == "reached"
    assert best.changes == {"count(Standard)": {"from": 1, "to": 0}, "count(Priority)": {"from": 0, "to": 1}}
    assert best.effects["count(Review)"]["to"] == 0
    assert DAY < best.predicted < 3.5 * DAY


@pytest.mark.parametrize("change", [{"count(Standard)": 0}, {"count(Priority)": 1}])
def test_a_what_if_on_one_alternative_moves_the_other(study, change):
    assert set(study.what_if(study.missed()[0].case, change).changes) == {
        "count(Standard)",
        "count(Priority)",
    }


def test_both_alternatives_at_once_are_refused(study):
    with pytest.raises(InputError, match="just one of"):
        study.what_if(0, {"count(Standard)": 1, "count(Priority)": 1})


def test_fixing_one_of_two_ways_fixes_the_choice(study):
    assert not {"count(Standard)", "count(Priority)"} & {
        each.name for each in study.replace(fixed=["count(Priority)"]).levers()
    }


def test_a_choice_that_only_some_cases_come_to():
    def course(rng):
        yield "Order", 0
        if rng.random() < 0.6:
            yield from [("Pack", 1), (str(rng.choice(["Air", "Road", "Sea"])), rng.exponential(2))]
        yield from [(name, 1) for name in ("Gift", "Card") if rng.random() < 0.1]
        yield "Close", rng.exponential(1)

    assert choices(played(course), target="duration()") == [{"count(Air)", "count(Road)", "count(Sea)"}]


def test_steps_that_stand_in_for_each_other_where_some_cases_have_neither():
    def course(rng):
        way = str(rng.choice(["Post", "Mail", ""], p=[0.5, 0.3, 0.2]))
        yield from [(name, rng.exponential(1)) for name in ("Draft", way, "Close") if name]

    assert choices(played(course), target="duration()") == [{"count(Post)", "count(Mail)"}]


@pytest.mark.parametrize("columns", ["ABCD", "BCD"])
def test_dummy_columns_move_together(columns):
    rng, days = np.random.default_rng(0), {"A": 25, "B": 21, "C": 28, "D": 24}
    team = rng.choice(list(days), 400)
    frame = pd.DataFrame({name: (team == name) * 1 for name in columns})
    frame = frame.assign(rush=rng.integers(0, 2, 400), y=[days[name] + rng.normal(0, 0.1) for name in team])
    assert choices(frame, table=True, target="y") == [set(columns)]
    (best,) = (
        Study(frame, table=True, target="y", goal="<= 22")
        .explain(int(np.argmax(team == "C")) + 1)
        .explanations
    )
    assert best.changes == {"B": {"from": 0, "to": 1}, "C": {"from": 1, "to": 0}}
    assert best.predicted == pytest.approx(21, abs=0.4)


def test_a_named_copy_moves_with_its_original():
    rng = np.random.default_rng(0)
    hours = rng.integers(1, 40, 300)
    frame = pd.DataFrame({"hours": hours, "minutes": 60 * hours, "y": 2 * hours + rng.normal(0, 0.2, 300)})
    study = Study(frame, table=True, target="y", goal="<= 20")
    case = int(np.argmax(hours == 30)) + 1
    for name in ("hours", "minutes"):
        assert list(study.replace(actionable=[name]).explain(case).explanations[0].changes) == [name]
    assert [lever.name for lever in study.levers()] == ["hours"]


@pytest.mark.parametrize("named", ["amount", "terms", "monthly"])
def test_any_one_of_a_tie_can_be_the_lever(named):
    rng = np.random.default_rng(0)
    amount, terms = rng.uniform(5000, 30000, 800).round(), rng.integers(12, 120, 800)
    frame = pd.DataFrame({"amount": amount, "terms": terms, "monthly": (amount / terms).round(2)})
    frame["y"] = frame["monthly"] + amount / 100 + terms + rng.normal(0, 2, 800)
    study = Study(frame, table=True, target="y", goal="<= 600", actionable=[named])
    results = study.explain([each.case for each in study.missed()][:30])
    found = [(int(result.case) - 1, each) for result in results for each in result.explanations]
    assert found
    for row, each in found:
        after = frame.iloc[row].to_dict() | {
            n: move["to"] for n, move in (each.changes | each.effects).items()
        }
        assert after["monthly"] * after["terms"] == pytest.approx(after["amount"], rel=0.02)


def test_a_loop_is_no_alternative():
    def course(rng):
        steps = ["Sign"] if rng.random() < 0.5 else ["Haggle"] * int(rng.integers(1, 4))
        return [(name, rng.exponential(1)) for name in ("Offer", *steps, "Close")]

    assert choices(played(course), target="duration()") == []


def test_a_way_stays_a_decision_although_one_ending_needs_it():
    def course(rng):
        way = str(rng.choice(["Standard", "Priority"]))
        ending = "Cancel" if way == "Standard" and rng.random() < 0.5 else "Grant"
        return [(name, rng.uniform(1, 2)) for name in ("Apply", way, "Check", ending)]

    levers = Study(played(course), target="duration()").levers().features
    assert {each["name"] for each in levers if each["role"] == "decision"} == {
        "count(Standard)",
        "count(Priority)",
    }
