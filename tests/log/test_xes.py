import gzip
import random
from contextlib import suppress

import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.log import sheet, xes
from counterflow.log.read import read_log

EVENT = (
    '<event><string key="concept:name" value="A"/><date key="time:timestamp" value="2024-01-15"/>{}</event>'
)


def one_event(attributes="", before=""):
    return f"{before}<log><trace>{EVENT.format(attributes)}</trace></log>"


@pytest.fixture
def form(data):
    return lambda name: read_log(data / "formats" / "xes_forms" / f"{name}.xes")


@pytest.mark.parametrize(
    "name",
    """latin1 utf16 utf8_bom one_line single_quotes open_close_tags value_before_key commented_event
    date_offset_no_colon date_space nested_event_attr nested_shadows_name event_list""".split(),  # noqa: SIM905
)
def test_forms_of_the_same_log(form, assert_same, name):
    assert_same(form(name), form("base"))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("bool_spellings", [True, True, False, True]),
        *((name, [1, 2.5, 3, 4]) for name in ("mixed_int_float", "int_holds_decimal", "float_comma")),
        *(
            (name, [1, None, 3, 4])
            for name in ("global_default_omitted", "int_empty", "float_nan", "mixed_int_string")
        ),
    ],
)
def test_values_as_written(form, name, values):
    assert [None if pd.isna(value) else value for value in form(name).attributes["n"]] == values


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("date_z", "2020-04-01T10"),
        ("date_only", "2020-04-01T00"),
        ("date_no_tz", "2020-04-01T10"),
        ("date_year_9999", "9999-12-31T00"),
    ],
)
def test_dates_as_written(form, clock, name, time):
    assert clock(form(name).end[:2], "h") == ["2020-03-01T09", time]


def test_other_forms(form):
    assert 'R&D <5> "x" é' in form("entities").activities
    assert form("trace_attr_after_events").case_attributes["k"].tolist() == ["late", "late"]
    assert "'n' as missing, such as 'n/a' at event 2 of trace 1" in form("mixed_int_string").notes[0]
    for name, second in (("duplicate_case_id", "c1 (trace 2)"), ("no_case_id", "trace 2")):
        assert form(name).case_ids.tolist() == ["c1", second] and second in form(name).notes[0]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("truncated_after_trace", "is cut off"),
        ("truncated_mid_trace", "is cut off"),
        ("date_unparseable", "event 2 of trace 1: 'time:timestamp' has the value '01/04/2020 10:00'"),
    ],
)
def test_refused_forms(form, name, message):
    with pytest.raises(InputError, match=message):
        form(name)


def test_a_repeated_key_keeps_every_value_unless_it_names_the_event(log_of):
    log = log_of(one_event('<int key="n" value="1"/><int key="n" value="2"/>'), "log.xes")
    assert log.case_attributes.to_dict("list") == {"n": [1], "n (2)": [2]} and "occur twice" in log.notes[0]
    with pytest.raises(InputError, match="several values of 'concept:name', such as 'B'"):
        log_of(one_event('<string key="concept:name" value="B"/>'), "log.xes")


def test_an_attribute_may_first_appear_in_a_later_batch(log_of, monkeypatch):
    monkeypatch.setattr(xes, "_BATCH_VALUES", 1)
    extras = ["", '<int key="n" value="5"/>', "", '<int key="n" value="6"/>', ""]
    log = log_of(
        "<log>" + "".join(f"<trace>{EVENT.format(extra)}</trace>" for extra in extras) + "</log>", "log.xes"
    )
    assert log.case_attributes["n"].fillna(0).tolist() == [0, 5, 0, 6, 0]


def test_no_entity_is_resolved(log_of, saved):
    secret = saved("<string key='leak' value='secret'/>", "secret.txt").as_uri()
    bomb = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for declarations, use in (
        (f'<!ENTITY x SYSTEM "{secret}">', "&x;"),
        (f'<!ENTITY x SYSTEM "{secret}">', '<string key="k" value="&x;"/>'),
        (f'<!ENTITY e0 "ha">{bomb}', '<string key="k" value="&e9;"/>'),
    ):
        with pytest.raises(InputError, match=r"DOCTYPE|not valid XML"):
            log_of(one_event(use, f"<!DOCTYPE log [{declarations}]>"), "log.xes")


def test_limits(log_of, monkeypatch):
    with pytest.raises(InputError, match="256 nested levels"):
        log_of(one_event('<list key="k">' * 300 + "</list>" * 300), "log.xes")
    with pytest.raises(InputError, match="limit of 10,000 attributes"):
        log_of(
            one_event("".join(f'<int key="k{n}" value="1"/>' for n in range(sheet.MAX_COLUMNS))), "log.xes"
        )
    with pytest.raises(InputError, match="unpacks to over 500 times"):
        log_of(gzip.compress(b"<log>" + (b"<trace/>" + b" " * 100_000) * 400), "log.xes.gz")
    monkeypatch.setattr(xes, "MAX_TRACE_BYTES", 100_000)
    with pytest.raises(InputError, match="a trace over the limit"):
        log_of("<log><trace>" + EVENT.format("") * 2000 + "</trace></log>", "log.xes")


def test_fuzzed_xes_gives_a_log_or_an_input_error(log_of):
    steps = '<string key="lifecycle:transition" value="{}"/><float key="n" value="1.5"/><boolean key="b" value="1"/>'
    events = EVENT.format(steps.format("start")) + EVENT.format(steps.format("complete"))
    clean = "<log>" + f'<trace><string key="concept:name" value="c"/>{events}</trace>' * 2 + "</log>"
    pieces = [
        *clean.split('"'),
        "",
        "<trace/>",
        "<event/>",
        "&x;",
        "<!--",
        "\0",
        "é",
        "NaN",
        "1e999",
        "0001-01-01T00:00+14:00",
    ]
    rng, read = random.Random(0), 0
    for _ in range(300):
        separator = rng.choice('""<')
        parts = clean.split(separator)
        for _ in range(rng.randint(1, 3)):
            parts[rng.randrange(len(parts))] = rng.choice(pieces + parts)
        with suppress(InputError):
            log = log_of(separator.join(parts), "log.xes")
            assert log.offsets[-1] == len(log.end) == len(log.attributes) <= log.events
            read += 1
    assert read > 10
