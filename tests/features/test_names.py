from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterflow.errors import InputError

ODD = ["Sent (mail, online)", "a@b", "Pack", "Bill", "Pack, Bill", "test", "Test"]


@pytest.fixture(scope="module")
def odd(make_log, catalogue):
    events = [(name, day, {"by": f"R{day}", "Cost (€)": day}) for day, name in enumerate(ODD)]
    return catalogue(make_log({"a": [*events, ("End", 9, {"Mood": "good"})]}, Goal=["Car"]))


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("case:Goal", "Goal"),
        (" `goal` ", "Goal"),
        ("cost (€) @ A@B", "Cost (€)@a@b"),
        ("Resource@pack", "org:resource@Pack"),
        ("mood", "Mood@End"),
        ("time:timestamp@Pack", "timestamp(Pack)"),
        ("Duration ( )", "duration()"),
        ("COUNT('sent (mail, online)')", "count(Sent (mail, online))"),
        ("count(test)", "count(test)"),
        ("count(Pack, Bill)", "count(Pack, Bill)"),
        ("before(Sent (mail, online),Pack)", "before(Sent (mail, online), Pack)"),
        ("total duration(`Pack`, `Bill`)", 'total_duration("Pack", "Bill")'),
        ("any(Cost (€)@a@b)", "any(Cost (€)@a@b)"),
    ],
)
def test_names_as_people_type_them(odd, typed, canonical):
    assert odd.resolve(typed) == canonical
    assert odd.resolve(canonical) == canonical


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Moods@End", "Did you mean 'Mood@End'"),
        ("count(Pakc)", r"Did you mean 'count\(Pack\)'"),
        ("count(TEST)", "No feature"),
        ("between(Pack)", r"Write between\(ACTIVITY or DATE"),
        ("before(Pack, Bil)", "Did you mean 'Bill'"),
        ("Cost (€)", "Several activities record"),
        ("count(" + "," * 5000 + ")", "at most 100"),
    ],
)
def test_an_unknown_name_gets_help(odd, typed, message):
    with pytest.raises(InputError, match=message):
        odd.resolve(typed)


def test_every_offered_name_is_canonical_and_can_be_the_target(orders, catalogue):
    for offer in catalogue(orders).offers():
        if offer.perspective != "conformance":
            source = catalogue(orders, offer.name)
            table = source.table(source.default_names())
            assert table.target == offer.name
            assert table[offer.name].feature.scale.kind == offer.kind


PIECES = [
    *ODD,
    *"()@,`'\" =<",
    "count(",
    "any(",
    "between(",
    "outcome(",
    "delay(",
    "total_duration(",
    "Goal",
    "Mood",
    "5d",
    " in ",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_any_text_is_a_feature_or_a_clear_error(odd, text):
    with suppress(InputError):
        assert odd.resolve(text) in odd.table([odd.resolve(text)]).columns
