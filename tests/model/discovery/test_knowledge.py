from itertools import product

import pytest

from counterflow.errors import InputError
from counterflow.model.discovery.knowledge import Knowledge, gather
from counterflow.settings import Settings


@pytest.fixture
def gathered(tmp_path):
    def gathered(text, **edits):
        (tmp_path / "known.txt").write_text(text)
        return gather(Settings(knowledge=tmp_path / "known.txt", **edits), str.lower)

    return gathered


def allowed(knowledge, names):
    return {cause + effect for cause, effect in product(names, repeat=2) if knowledge.allows(cause, effect)}


def test_tiers_and_forbidden_edges_leave_other_features_free():
    knowledge = Knowledge(forbidden=frozenset({("a", "c")}), tiers=(("a",), ("b",)))
    assert allowed(knowledge, "abc") == {"ab", "bc", "cb", "ca"}
    assert knowledge.names == ("a", "b", "c")


def test_no_edge_may_close_a_cycle_of_required_edges():
    assert allowed(Knowledge(frozenset({("a", "b"), ("b", "c")})), "abc") == {"ab", "bc", "ac"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"required": [("a", "b")], "forbidden": [("A", "B")]}, "'a' -> 'b' is both required and forbidden"),
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "'a'.*'b'.*form a cycle"),
        ({"required": [("a", "a")]}, "'a' -> 'a' form a cycle"),
        ({"required": [("b", "c"), ("c", "a")], "tiers": [["a"], ["b"]]}, "from 'b' to 'a', which is in an"),
        ({"tiers": [["a"], ["b", "a"]]}, "'a' is in two tiers"),
    ],
)
def test_contradictions_are_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        gather(Settings(**settings), str.lower)


def test_a_files_contradiction_names_the_file(gathered):
    with pytest.raises(InputError, match=r"known\.txt: The edge 'a' -> 'b' is both"):
        gathered("addtemporal\n1* A B\nrequiredirect\nA B")


def test_edits_win_over_the_files_edges(gathered):
    text = "requiredirect\na b\nc d\ne f\nforbiddirect\na c\na d"
    knowledge = gathered(text, required=[("b", "a"), ("a", "c")], forbidden=[("c", "d")])
    assert knowledge.required == {("b", "a"), ("a", "c"), ("e", "f")}
    assert knowledge.forbidden == {("a", "d"), ("c", "d")}


@pytest.mark.parametrize("edits", [{"required": [("b", "a")]}, {"tiers": [["b"], ["a"]]}])
def test_an_edit_against_the_files_tiers_leaves_the_rest_of_them(gathered, edits):
    assert allowed(gathered("addtemporal\n1 a\n2 b\n3 c", **edits), "abc") == {"ba", "ac", "bc"}
