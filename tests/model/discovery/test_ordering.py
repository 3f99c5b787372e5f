import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.errors import InputError

ROWS = 1500


def edges(columns, **settings):
    graph = Study(pd.DataFrame(columns), table=True, target="y", **settings).graph.to_dict()
    ends = ((edge["from"], edge["to"], edge["mark"]) for edge in graph["edges"])
    return {f"{a} {mark} {b}" if mark == "-->" else " --- ".join(sorted((a, b))) for a, b, mark in ends}


@pytest.fixture
def noise():
    return iter(np.random.default_rng(2).normal(size=(9, ROWS)))


@pytest.fixture
def pair(noise):
    a = next(noise)
    b = a + next(noise)
    return {"b": b, "a": a, "y": b + next(noise)}


def test_a_direction_that_nothing_decides_is_shown_as_undecided(pair):
    assert edges(pair) == {"a --- b", "b --> y"}


def test_an_undecided_direction_widens_the_uncertainty(pair):
    case = int(np.argmin(np.abs(pair["y"] - 1))) + 1
    study = Study(pd.DataFrame(pair), table=True, target="y", goal="<= 0", actionable=["a"])
    assert 0.2 < study.explain(case).explanations[0].probability < 0.8
    assert study.orient_edge("a", "b").explain(case).status == "reached"


def test_a_curve_decides_it(noise):
    a = next(noise)
    b = a**2 + 0.5 * next(noise)
    assert edges({"b": b, "a": a, "y": b + next(noise)}) == {"a --> b", "b --> y"}


def test_a_collider_turns_a_whole_chain(noise):
    a, b = next(noise), next(noise)
    c = a + b + next(noise)
    d = c + next(noise)
    e = d + 2 * next(noise)
    found = edges({"e": e, "d": d, "c": c, "b": b, "a": a, "y": e + next(noise)})
    assert found == {"a --> c", "b --> c", "c --> d", "d --> e", "e --> y"}


@pytest.mark.parametrize(
    ("knowledge", "expected"),
    [
        ({"tiers": [["a"], ["b"]]}, {"a --> b", "b --> y"}),
        ({"required": [("b", "a")]}, {"b --> a", "b --> y"}),
        ({"required": [("a", "y")], "forbidden": [("b", "a")]}, {"a --> b", "b --> y", "a --> y"}),
        ({"forbidden": [("b", "y"), ("a", "b"), ("b", "a")]}, {"a --> y"}),
    ],
)
def test_knowledge_is_honoured(pair, knowledge, expected):
    assert edges(pair, **knowledge) == expected


def test_the_target_causes_nothing(pair):
    with pytest.raises(InputError, match="'y' comes last"):
        edges(pair, required=[("y", "a")])


def test_a_given_graph_is_used_as_drawn(pair, tmp_path):
    (tmp_path / "graph.txt").write_text("Graph Nodes:\na;b;y\n\nGraph Edges:\n1. b --> a\n2. a --> y\n")
    assert edges(pair, graph=tmp_path / "graph.txt") == {"b --> a", "a --> y"}


def test_a_possible_hidden_cause_is_said_and_a_sure_one_carries_no_effect(pair, tmp_path):
    (tmp_path / "graph.txt").write_text("Graph Nodes:\na;b;y\n\nGraph Edges:\n1. a --> b\n2. b <-> y\n")
    study = Study(pd.DataFrame(pair), table=True, target="y", goal="<= 0", actionable=["b"])
    case = int(np.argmin(np.abs(pair["y"] - 1))) + 1
    doubted = study.replace(graph=tmp_path / "graph.txt").explain(case)
    assert (study.explain(case).status, doubted.status) == ("reached", "not_found")
    (tmp_path / "open.txt").write_text("Graph Nodes:\na;b;y\n\nGraph Edges:\n1. a --> b\n2. b o-> y\n")
    doubted = study.replace(graph=tmp_path / "open.txt").explain(case)
    assert doubted.explanations[0].probability == study.explain(case).explanations[0].probability
    assert "hidden confounder" in doubted.explanations[0].text


def test_equations_may_cover_some_features(pair, tmp_path):
    (tmp_path / "equations.txt").write_text("b = 2 * a + noise")
    study = Study(pd.DataFrame(pair), table=True, target="y", equations=tmp_path / "equations.txt")
    outcome = study.what_if(1, {"a": pair["a"][0] + 1}).to_dict()["results"][0]
    assert outcome["predicted"] == pytest.approx(pair["y"][0] + 2, abs=0.2)
    with pytest.raises(InputError, match="contradicts the equation on line 1"):
        study.remove_edge("a", "b")
