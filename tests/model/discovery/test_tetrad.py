import contextlib
import random

import pydot
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterflow.errors import InputError
from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.model.discovery.tetrad import read_graph, read_knowledge, to_dot, to_tetrad

NAMES = {"a", "b", "c", "d", "Team size@Team charter", "total_duration(A, B)"}


def resolve(name):
    if name not in NAMES:
        raise InputError(f"No feature '{name}'.")
    return name


@pytest.fixture
def read(tmp_path):
    def read(reader, text):
        (tmp_path / "file.txt").write_text(text, encoding="utf-8")
        return reader(tmp_path / "file.txt", resolve)

    return read


def test_tetrads_own_knowledge_file(data):
    required, forbidden, tiers = read_knowledge(data / "tetrad/abalone.knowledge.txt", str)
    assert tiers == (("Rings", "Sex"), ("ShkW", "ShlW", "VisW"), ("WhW",))
    assert forbidden == {(cause, effect) for cause in ("Diam", "Len", "Hei") for effect in ("Sex", "Rings")}
    assert not required


def test_tetrads_own_graph_file(data):
    graph = read_graph(data / "tetrad/sachs.2005.ground.truth.graph.txt", str)
    assert (len(graph.nodes), len(graph.edges), graph.edges[0]) == (11, 20, Edge("erk", "akt"))
    assert all(graph.nodes.index(edge.source) < graph.nodes.index(edge.target) for edge in graph.edges)


def test_tier_flags_and_groups(read):
    text = "/knowledge\naddtemporal\n3 d\n1*- a b\n2 c\n4\nrequiredgroup\na b\nc\nforbiddirect\nc d"
    required, forbidden, tiers = read(read_knowledge, text)
    assert tiers == (("a", "b"), ("c",), ("d",))
    assert required == {("a", "c"), ("b", "c")}
    assert forbidden == {("a", "b"), ("b", "a"), ("a", "d"), ("b", "d"), ("c", "d")}


@pytest.mark.parametrize(
    "line",
    [
        "Team size@Team charter total_duration(A, B)",
        '"Team size@Team charter" `total_duration(A, B)`',
        "\u201cTeam size@Team charter\u201d, total_duration(A, B)",
        "Team size@Team charter\ttotal_duration(A, B);;",
        "Team size@Team charter --> total_duration(A, B)",
        'Team.size@Team.charter  "total_duration(A, B)"',
    ],
)
def test_names_with_spaces_as_people_type_them(read, line):
    required, _, _ = read(
        read_knowledge, f"\ufeffWhat we know\r\n\r\nRequireDirect:\r\n// why\r\n  {line}\r\n"
    )
    assert required == {("Team size@Team charter", "total_duration(A, B)")}


def test_every_mark_and_tetrads_remarks(read):
    text = (
        "Graph Nodes:\na,b,c,d\n\nGraph Edges:\n1. a --> b dd nl\n2. c <-o a [a o-> c]:0.9;[no edge]:0.1;\n"
        "3. b <-> c\n4. c o-o d\n5. d --- a\n6. c <-> b\n\nGraph Attributes:\nScore: -51.5"
    )
    marks = [("a", "b", "-->"), ("a", "c", "o->"), ("b", "c", "<->"), ("c", "d", "o-o"), ("d", "a", "---")]
    assert read(read_graph, text).edges == tuple(Edge(*edge) for edge in marks)


def test_a_bare_list_of_edges(read):
    graph = read(read_graph, "Our graph\n-----\nTeam size@Team charter -> a\nTeam size@Team charter <-- b")
    assert graph.nodes == ("b", "Team size@Team charter", "a")


@given(st.lists(st.text(' ab";,`->o.1#/\t()'), min_size=3, max_size=3, unique=True).filter(all))
def test_any_names_survive_a_round_trip(tmp_path_factory, names):
    graph = CausalGraph(tuple(names), (Edge(names[0], names[1], "o->"), Edge(names[1], names[2])))
    path = tmp_path_factory.mktemp("graph") / "graph.txt"
    path.write_text(to_tetrad(graph), encoding="utf-8")

    def among_the_nodes(name):
        if name not in names:
            raise InputError(name)
        return name

    assert read_graph(path, among_the_nodes) == graph


def test_saved_names_hold_nothing_that_tetrad_splits_at():
    names = ("Team size@Team charter", "total_duration(A, B)", "a b", "a.b", "(case) Nr.;")
    lines = to_tetrad(CausalGraph(names, (Edge(*names[:2]),))).splitlines()
    assert lines[1] == "Team.size@Team.charter;total_duration(A%2C%20B);a%20b;a.b;%28case)%20Nr.%3B"
    assert lines[4] == "1. Team.size@Team.charter --> total_duration(A%2C%20B)"


@pytest.mark.filterwarnings("ignore:::pydot.dot_parser")
def test_dot_keeps_marks_and_hostile_names():
    names = ('say "hi" \\', "b -> c", "d")
    graph = CausalGraph(names, (Edge(*names[:2], "o->", 0.8), Edge(*names[1:], "<->")))
    [parsed] = pydot.graph_from_dot_data(to_dot(graph))
    assert len(parsed.get_nodes()) == 3
    assert [
        (edge.get("arrowtail"), edge.get("arrowhead"), edge.get("label")) for edge in parsed.get_edges()
    ] == [
        ("odot", "normal", '"80%"'),
        ("normal", "normal", None),
    ]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_knowledge, "addtemporal\n1 a e", "line 2: No feature 'e'"),
        (read_knowledge, "addtemporal\na b", "line 2: Expected a tier"),
        (read_knowledge, "forbiddirect\n\na b c", "line 3: Expected two names"),
        (read_knowledge, "forbiddengroup\na b", "line 2: A group needs"),
        (read_knowledge, "1 a\nforbiddirect\na b", "line 1: Expected one of the headings"),
        (read_knowledge, "forbidirect\na b\nrequiredirect", "line 1: Expected one of the headings"),
        (read_knowledge, "", "not a knowledge file"),
        (read_knowledge, "a b\n" * 600_000, "right file"),
        (read_graph, "Graph Edges:\n1. a ==> b", "line 2: Expected an edge"),
        (read_graph, "a-->b", "line 1: Expected an edge"),
        (read_graph, "a --> e", "line 1: No feature 'e'"),
        (read_graph, "a --> a", "line 1: 'a' cannot cause itself"),
        (read_graph, "a --> b\nb --> a", "line 2: .* already have a different edge"),
        (read_graph, "a --> b\nb --> c\nc --> a", "'a' --> 'b' --> 'c' --> 'a' form a cycle"),
        (read_graph, "nothing", "holds no graph"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_errors_name_the_place_and_the_cause(read, reader, text, message):
    with pytest.raises(InputError, match=message):
        read(reader, text)


@pytest.mark.parametrize(("reader", "start"), [(read_knowledge, "addtemporal\n1 a"), (read_graph, "a --> b")])
def test_fuzzed_files_give_a_result_or_an_input_error(read, reader, start):
    pieces = [
        *'\n\n  "`,;*-.(1\x00',
        " b",
        " c",
        "\n2 ",
        " --> ",
        " <-o ",
        "\nc o-o d",
        "\nGraph Nodes:",
        "\nrequiredgroup\n",
    ]
    rng, accepted = random.Random(0), 0
    for _ in range(1000):
        with contextlib.suppress(InputError):
            read(reader, start + "".join(rng.choices(pieces, k=rng.randint(1, 8))))
            accepted += 1
    assert 50 < accepted < 950
