import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from counterflow import progress
from counterflow.errors import CancelledError
from counterflow.model.discovery.constraints import Constraints
from counterflow.model.discovery.knowledge import Knowledge
from counterflow.model.discovery.orientation import find_marks
from counterflow.model.discovery.pag import discover, find_skeleton

ALGORITHMS = pytest.mark.parametrize("algorithm", ["gfci", "fci", "pc"])
ROWS = 1500


@pytest.fixture
def find(tabulate):
    def find(columns, algorithm, tiers=(), target="y", **known):
        return discover(tabulate(columns, target), algorithm, Knowledge(**known), tiers, seed=0)

    return find


def text(graph):
    return {f"{edge.source} {edge.mark} {edge.target}" for edge in graph.edges}


def pairs(graph):
    return {"".join(sorted((edge.source, edge.target))) for edge in graph.edges}


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, ROWS))


def oracle_marks(algorithm, dag, size):
    """The marks found among the first `size` nodes when every test is answered by the true graph."""
    dependence = cache(lambda a, b, given: 2.0 * (not nx.is_d_separator(dag, a, b, set(given))))
    return marks_by(algorithm, dependence, size)


def marks_by(algorithm, dependence, size):
    free = Constraints(~np.eye(size, dtype=bool), np.zeros((size, size), dtype=bool))
    marks = find_marks(algorithm, find_skeleton(algorithm, free, dependence, None))
    return {(a, mark, b) for (a, b), mark in marks.items()}


def random_dag(seed, size, density):
    rng = np.random.default_rng(seed)
    dag = nx.empty_graph(size, nx.DiGraph)
    dag.add_edges_from(
        pair for pair in combinations(rng.permutation(size).tolist(), 2) if rng.random() < density
    )
    return dag


def colliders(dag):
    return {
        (a, b, c)
        for b in dag
        for a, c in combinations(sorted(dag.pred[b]), 2)
        if a not in dag[c] and c not in dag[a]
    }


@pytest.mark.parametrize("seed", range(12))
def test_pc_directs_the_edges_that_all_equivalent_graphs_share(seed):
    dag = random_dag(seed, 5, 0.5)
    edges, possible = list(dag.edges), set()
    for flips in np.ndindex(*[2] * len(edges)):
        other = nx.DiGraph([edge[::-1] if flip else edge for edge, flip in zip(edges, flips, strict=True)])
        if nx.is_directed_acyclic_graph(other) and colliders(other) == colliders(dag):
            possible |= set(other.edges)
    expected = {(min(a, b), "---", max(a, b)) if (b, a) in possible else (a, "-->", b) for a, b in edges}
    assert oracle_marks("pc", dag, 5) == expected


def test_fcis_marks_are_true_of_graphs_with_hidden_causes():
    seen = set()
    for seed in range(60):
        dag = random_dag(seed, 9, 0.33)
        for a, mark, b in oracle_marks("fci", dag, 7):
            seen.add(mark)
            ancestors = (nx.ancestors(dag, a) | nx.ancestors(dag, b)) & set(range(7)) - {a, b}
            assert not nx.is_d_separator(dag, a, b, ancestors)
            assert mark[0] == "o" or nx.has_path(dag, a, b) == (mark[0] == "-")
            assert mark[2] == "o" or not nx.has_path(dag, b, a)
    assert seen == {"-->", "o->", "o-o", "<->"}


@pytest.mark.parametrize(
    ("edges", "size", "expected"),
    [
        ("01 41 42 13 52 53", 4, (2, "<->", 3)),  # a discriminating path through a collider
        ("01 21 13 23", 4, (2, "-->", 3)),  # and through a non-collider
        ("01 02 13 23", 4, (1, "-->", 3)),  # rule 9
        ("01 02 13 23 03", 4, (0, "o->", 3)),  # rule 3
        ("01 25 35 39 34 47 57 69 67 86 83 90 97", 8, (0, "o->", 7)),  # causal-learn's rule 10 says 0 --> 7
    ],
)
def test_fcis_rules_on_known_graphs(edges, size, expected):
    assert expected in oracle_marks("fci", nx.DiGraph([(int(a), int(b)) for a, b in edges.split()]), size)


@pytest.mark.parametrize("algorithm", ["fci", "pc"])
def test_contradictory_tests_close_no_cycle(algorithm):
    """A ring with a spoke into each node, where every spoke says that the ring leads on from there."""
    ring = [(node, (node + 1) % 4) for node in range(4)]
    graph = nx.DiGraph(ring + [(node + 4, node) for node in range(4)])
    marks = marks_by(algorithm, lambda a, b, given: 2.0 * (not separated_around(graph, a, b, given)), 8)
    assert {frozenset((a, b)) for a, _, b in marks} == set(map(frozenset, graph.edges))
    assert nx.is_directed_acyclic_graph(nx.DiGraph([(a, b) for a, mark, b in marks if mark == "-->"]))


def separated_around(graph, a, b, given):
    """Whether just the nodes that lie between two others, on a path of two directed edges, are given."""
    between = {z for z in graph for x, y in ((a, b), (b, a)) if z in graph[x] and y in graph[z]}
    return b not in graph[a] and a not in graph[b] and given == between


def test_the_search_stays_bounded_where_nothing_separates():
    sizes = set()

    def dependence(a, b, given):
        sizes.add(len(given))
        return 2.0

    free = Constraints(~np.eye(20, dtype=bool), np.zeros((20, 20), dtype=bool))
    assert find_skeleton("pc", free, dependence, None).adjacent.sum() == 20 * 19
    assert sizes == {0, 1}


@ALGORITHMS
def test_a_forbidden_pair_is_not_taken_for_an_independent_one(find, algorithm, capfd):
    a, b, c, y = noise(4)
    b += a
    graph = find(
        {"a": a, "b": b, "c": 0.4 * a + b + c, "y": y},
        algorithm,
        forbidden=frozenset({("a", "c"), ("c", "a")}),
    )
    assert pairs(graph) == {"ab", "bc"}
    assert {edge.mark for edge in graph.edges} <= {"---", "o-o"}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("algorithm", ["gfci", "fci"])
def test_all_four_edge_types_from_data(find, algorithm, capfd):
    a, b, c, d, e, f, g, hidden, y = noise(9)
    b += a + hidden
    c += d + hidden
    columns = {"a": a, "b": b, "c": c, "d": d, "e": e, "f": e + f, "g": g, "y": b + y}
    graph = find(columns, algorithm)
    assert text(graph) == {"a o-> b", "b <-> c", "d o-> c", "b --> y", "e o-o f"}
    assert min(edge.stability for edge in graph.edges) > 0.7
    assert graph.nodes[-1] == "y"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("algorithm", ["gfci", "fci"])
def test_a_hidden_cause_of_a_lever_and_the_target(find, algorithm):
    a, x, hidden, y = noise(4)
    graph = find({"a": a, "x": a + x + hidden, "y": hidden + y}, algorithm, tiers=[["a"], ["x"], ["y"]])
    assert text(graph) == {"a o-> x", "x <-> y"}


def test_a_part_of_the_target_is_a_cause(tabulate):
    x, y = noise(2)
    table = tabulate({"x": x, "y": x + y})
    part = replace(table["x"], feature=replace(table["x"].feature, part=True))
    tables = table, replace(table, columns=table.columns | {"x": part})
    assert [text(discover(each, "gfci", Knowledge(), (), 0)) for each in tables] == [{"x o-> y"}, {"x --> y"}]


@ALGORITHMS
def test_mixed_types_and_curves(find, algorithm):
    a, b, c, d, y = noise(5)
    kind = np.digitize(a + 0.8 * b, [-0.6, 0.6])
    columns = {
        "a": a,
        "k": np.array(["low", "mid", "high"])[kind],
        "f": (kind == 1) + c > 0.5,
        "d": np.exp(d),
        "y": a**2 + d + y,
    }
    assert pairs(find(columns, algorithm)) == {"ak", "fk", "ay", "dy"}


@ALGORITHMS
def test_awkward_columns_invent_no_edge(find, algorithm):
    rng = np.random.default_rng(1)
    a, b, m, z, y = noise(5)
    m += a
    columns = {
        "a": a,
        "b": b,
        "m": np.where(rng.random(ROWS) < 0.4, np.nan, m),
        "copy": 2 * a,
        "s": a + b,
        "constant": np.ones(ROWS),
        "empty": np.full(ROWS, np.nan),
        "id": [f"c{row}" for row in range(ROWS)],
        "row": np.arange(ROWS),
        "many": rng.integers(0, 3000, ROWS).astype(str),
        "zeros": np.where(rng.random(ROWS) < 0.97, 0, np.exp(z)),
        "y": m + y,
    }
    assert pairs(find(columns, algorithm, tiers=[["a", "b"], ["m", "copy", "s"]])) == {"am", "as", "bs", "my"}


@ALGORITHMS
def test_knowledge_wins_over_the_data_and_over_time(find, algorithm):
    a, b, c, d, y = noise(5)
    columns = {"a": a, "b": a + b, "c": c, "d": c + d, "k": np.ones(ROWS), "y": a + b + y}
    graph = find(
        columns,
        algorithm,
        tiers=[["a", "c"], ["b", "d"]],
        required=frozenset({("b", "a"), ("k", "y")}),
        forbidden=frozenset({("c", "d")}),
    )
    assert {"b --> a", "k --> y"} <= text(graph)
    assert pairs(graph) == {"ab", "by", "ky"}
    assert graph.nodes.index("b") < graph.nodes.index("a")


@ALGORITHMS
def test_the_it_companys_backlog_is_no_cause(find, data, algorithm):
    graph = find(pd.read_csv(data / "it_company/table.csv"), algorithm, target="maintain_man_day")
    causes = {edge.source for edge in graph.edges if edge.target == "maintain_man_day"}
    assert causes == {"initiate_hardness", "initiate_num_people"}


@pytest.mark.parametrize("rows", [1, 3, 12])
def test_a_tiny_table_has_no_edges(find, rows):
    a, y = noise(2)[:, :rows]
    assert find({"a": a, "y": y}, "gfci").edges == ()


def test_a_faint_edge_is_less_stable(find):
    a, b, c, y = noise(4)
    y += b * (0.13 - (b @ y) / (b @ b))
    stability = {
        edge.source: edge.stability for edge in find({"a": a, "b": b, "c": a + c, "y": y}, "pc").edges
    }
    assert stability["b"] < stability["a"] == 1


def test_the_search_can_be_cancelled(find):
    def cancel(*_):
        raise CancelledError

    with progress.listening(cancel), pytest.raises(CancelledError):
        find(dict(zip("ay", noise(2), strict=True)), "gfci")


def test_the_default_discovery_does_not_load_causal_learn():
    program = (
        "import sys, counterflow, pandas;"
        "frame = pandas.DataFrame({'x': range(50), 'y': [row * 7 % 11 + row for row in range(50)]});"
        "counterflow.Study(frame, table=True, target='y').graph;"
        "sys.exit('causallearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
