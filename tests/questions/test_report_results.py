"""What the engine works out for a report: the process map, the signs of edges and the shortlist."""

import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.questions.influences import Influence, Strength, influences, main_part
from counterflow.questions.process_map import process_map
from counterflow.questions.shortlist import Shortlist

HOUR = 3600


def test_the_map_orders_the_steps_and_marks_the_wait_and_the_loop_that_cost():
    rows = []
    for n in range(90):
        slow, looped = n % 3 == 0, n % 3 == 1
        steps = [
            ("Open", 0),
            ("Review", 1),
            *[("Fix", 1), ("Review", 1)] * 3 * looped,
            ("Pay", 30 if slow else 2),
        ]
        times = pd.Timestamp("2024-01-01") + pd.to_timedelta(n * 50 + np.cumsum([s[1] for s in steps]), "h")
        rows += [(n, activity, time) for (activity, _), time in zip(steps, times, strict=True)]
    log = pd.DataFrame(rows, columns=["case", "activity", "timestamp"])
    inquiry = Study(log, target="duration()", goal="<= 5h").inquiry
    found = process_map(inquiry, inquiry.rows(["0", "1"]))
    _, review, fix, pay = found.steps
    assert [step.activity for step in found.steps] == ["Open", "Review", "Fix", "Pay"]
    assert (pay.wait.missed, pay.wait.met) == (16 * HOUR, 2 * HOUR)
    assert (review.repeated.missed, review.repeated.met) == (0.5, 0)
    assert [step for step in found.steps if step.costly_wait] == [pay]
    assert [step for step in found.steps if step.costly_loop] == [review, fix]
    assert {(move.source, move.target): move.share for move in found.moves} == {
        (0, 1): 1,
        (1, 2): 0.5,
        (2, 1): 0.5,
        (1, 3): 1,
    }
    assert (fix.done_in.tolist(), pay.longest_wait_in.tolist()) == ([False, True], [True, False])


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(1)
    up, down, slight, noise = random.normal(size=(4, 800))
    kind = random.choice(["a", "b", "c"], 800)
    y = 3 * up - down + 0.25 * slight + 4 * (kind == "b") + 0.1 * noise
    table = pd.DataFrame({"up": up, "down": down, "slight": slight, "kind": kind, "y": y})
    return Study(table, table=True, target="y", goal="<= 2", actionable=["up"])


def test_an_edge_has_the_sign_and_strength_of_its_effect(study):
    found = {edge.source: (each.sign, each.strength) for edge, each in influences(study.inquiry).items()}
    assert found == {
        "up": (1, Strength.STRONG),
        "down": (-1, Strength.MODERATE),
        "slight": (1, Strength.WEAK),
        "kind": (0, Strength.STRONG),
    }


def test_a_large_graph_keeps_its_strongest_causes_and_the_path_of_a_lever():
    sizes = {Edge(f"x{n}", "y"): n / 20 for n in range(1, 20)} | {Edge("lever", "x1"): 0.1}
    graph = CausalGraph(("lever", *(f"x{n}" for n in range(1, 20)), "y"), tuple(sizes))
    part = main_part(graph, {edge: Influence(1, size) for edge, size in sizes.items()}, "y", ["lever"])
    assert part.nodes == ("lever", "x1", *(f"x{n}" for n in range(11, 20)), "y")


def test_the_shortlist_does_not_depend_on_the_batches(study):
    answers = [result.answer for result in study.explain_all()]
    whole, piecewise = Shortlist(study.inquiry, 20), Shortlist(study.inquiry, 20)
    whole.add(answers)
    for answer in reversed(answers):
        piecewise.add([answer])
    kept = [answer.situation for answer in whole.answers()]
    assert kept == [answer.situation for answer in piecewise.answers()]
    worst = sorted((answer.situation for answer in answers), key=lambda each: -each.observed)
    assert len(kept) == 20 and {*worst[:10]} <= {*kept} != {*worst[:20]}
