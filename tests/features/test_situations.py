import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterflow.features.table import Cell
from counterflow.log.read import read_log

S, P = "SKIPPED", "PENDING"
PAPER = [
    (1, "Business case development", "2018-10-20", 2, None),
    (1, "Feasibility study", "2019-01-15", None, None),
    (1, "Product backlog", "2019-02-19", None, None),
    (1, "Team charter", "2019-03-19", None, 21),
    (1, "Development", "2019-11-19", None, None),
    (1, "Test", "2020-02-06", None, None),
    (1, "Release", "2020-02-08", None, None),
    (2, "Business case development", "2019-02-20", 1, None),
    (2, "Feasibility study", "2019-02-22", None, None),
    (2, "Product backlog", "2019-04-26", None, None),
    (2, "Team charter", "2019-05-03", None, 33),
    (2, "Development", "2020-02-03", None, None),
    (2, "Test", "2020-04-17", None, None),
    (2, "Release", "2020-04-25", None, None),
    (2, "Development", "2021-03-31", None, None),
    (2, "Test", "2021-07-26", None, None),
    (2, "Release", "2021-07-29", None, None),
]


def test_the_second_papers_example(measured):
    columns = ["case:concept:name", "concept:name", "time:timestamp", "Priority", "Team size"]
    log = read_log(pd.DataFrame(PAPER, columns=columns))
    names = [
        "Team size@Team charter",
        "duration(Product backlog)",
        "Priority@Business case development",
        "duration(Development)",
    ]
    table = [measured(log, name, "duration(Development)") for name in names]
    assert list(zip(*table, strict=True)) == [(21, 35, 2, 245), (33, 63, 1, 276), (33, 63, 1, 340)]
    assert measured(log, "total_duration(Development, Test)") == [324, 807]
    assert measured(log, "count(Release)", "total_duration(Development, Test)") == [0, 1]


def test_an_event_target_has_a_situation_per_instance(orders, catalogue, measured):
    table = catalogue(orders, "Rush@Pack").table([])
    assert list(zip(table.cases, table.situations, strict=True)) == [("a", 1), ("a", 2), ("b", 1)]
    assert table.clusters[0] == table.clusters[1] != table.clusters[2]
    assert measured(orders, "resource@Pack", "Rush@Pack") == ["Bob", "Ann", "Bob"]
    assert measured(orders, "duration(Bill)", "Rush@Pack") == [S] * 3


def test_a_wait_ends_its_situation_when_the_work_starts(orders, measured):
    assert measured(orders, "count(Pack)", "waiting(Bill)") == [2, 0]
    assert measured(orders, "duration(Pack)", "waiting(Pack)") == [S, 1, S]
    assert measured(orders, "duration()", "waiting(Pack)") == [3, 6, 2]


def test_an_outcome_ends_its_situation_just_before_it(orders, measured):
    target = "outcome(Cancel, Pack)"
    assert measured(orders, target, target) == ["Pack", "Pack", "Cancel"]
    assert measured(orders, "duration()", target) == [1, 0.5, 0.75]


def test_a_choice_follows_each_instance(orders, measured):
    assert measured(orders, "next(Pack)", "next(Pack)") == ["Pack", "Bill", "Bill"]
    assert measured(orders, "count(Bill)", "next(Pack)") == [0, 0, 0]
    assert measured(orders, "next(Bill)", "duration(Bill)") == ["UNRECORDED"] * 2


@pytest.mark.parametrize(
    "target",
    [
        "total_waiting(Pack)",
        "between(Order, Bill)",
        "any(Rush@Pack)",
        "before(Order, Pack)",
        "same_resource(Order, Pack)",
    ],
)
def test_a_case_without_the_targets_activity_is_no_situation(orders, catalogue, target):
    assert list(catalogue(orders, target).table([]).cases) == ["a", "b"]


def test_a_date_ends_a_situation_too(make_log, measured):
    dates = [pd.Timestamp("2024-01-01", tz="UTC")], [pd.Timestamp("2024-01-04", tz="UTC")]
    log = make_log({"a": [("X", 1), ("X", 3), ("X", 5)]}, Opened=dates[0], Closed=dates[1])
    assert measured(log, "count(X)", "between(Opened, Closed)") == [2]


def test_moments_within_and_between_instances(orders, catalogue):
    names = [
        "Region",
        "workload()",
        "Size@Order",
        "count(Pack)",
        "workload(Pack)",
        "org:resource@Pack",
        "waiting(Pack)",
        "weekday(Pack)",
        "Rush@Pack",
        "duration(Pack)",
        "count(Bill)",
        "duration()",
    ]
    table = catalogue(orders).table(names)
    assert (np.diff([table[name].moments[0] for name in names]) > 0).all()
    assert table["count(Bill)"].moments[1] < table["duration(Pack)"].moments[1]  # they overlap
    assert np.isnan(table["count(Pack)"].moments[2])


def test_a_running_case_keeps_its_past_and_leaves_the_rest_open(make_log, catalogue, measured):
    done = [("Open", 0), ("Triage", 1), ("Fix", 2, {"Cost": 4}), ("Fix", 3, {"Cost": 5}), ("Close", 4)]
    log = make_log({"done": done, "early": done[:1], "late": [done[0], done[2]]})
    ends = {"end_activities": "Close"}
    table = catalogue(log, **ends).table(["count(Fix)"])
    assert list(table.finished) == [True, False, False]
    assert list(table.endings) == [0, -1, -1]
    assert list(table["count(Fix)"].cells) == [Cell.OBSERVED, Cell.PENDING, Cell.PENDING]
    assert list(table["count(Fix)"].values) == [2, 0, 1]
    assert measured(log, "Cost@Fix", **ends) == [5, P, 4]
    assert measured(log, "duration(Triage)", **ends) == [1, P, S]
    assert measured(log, "Cost@Fix", "Cost@Fix", **ends) == [4, 5, P, 4]
    assert measured(log, "next(Fix)", "next(Fix)", **ends) == ["Fix", "Close", P, P]
    assert measured(log, "between(Open, Close)", "between(Open, Close)", **ends) == [4, P, P]


NAMES = [
    "count(A)", "Cost@A", "resource@A", "duration(A)", "waiting(A)", "total_duration(A)", "total_duration(A, B)",
    "total_waiting(A)", "timestamp(A)", "hour(A)", "weekday(A)", "previous(A)", "next(A)", "outcome(A, B)",
    "before(A, B)", "between(A, B)", "any(Cost@A)", "same_resource(A, B)", "workload()", "workload(A)",
    "open_cases(A)", "waiting_cases(A)", "mean_service(A)", "mean_waiting(A)", "active_events(A)",
    "waiting_events(A)", "resource_service(A)", "resource_waiting(A)",
]  # fmt: skip
_SMALL = st.integers(0, 3)


def _cases(activities, least):
    return st.lists(
        st.tuples(st.sampled_from(activities), _SMALL, _SMALL, _SMALL), min_size=least, max_size=6
    )


def _plain(column):
    return [column.feature.scale.plain(value) for value in column.values]


def _events(steps, now=0):
    events = []
    for activity, wait, work, value in steps:
        events.append((activity, (now + wait, now + wait + work), {"Cost": value, "by": f"R{value % 2}"}))
        now += wait + work
    return events


@given(steps=_cases("ABC", 1), other=_cases("ABC", 0), future=_cases("CD", 0))
def test_changing_what_follows_a_cells_moment_never_changes_it(make_log, catalogue, steps, other, future):
    """The case is cut after each instance in turn and given another future."""
    versions = {cut: [*steps[:cut], *future] for cut in range(1, len(steps) + 1)}
    other = _events([("A", 0, 1, 1), ("B", 1, 1, 0), *other], now=-3)

    def table(steps):
        log = make_log({"it": _events(steps), "other": other})
        return catalogue(log, end_activities=sorted(set(log.activities))).table(NAMES).take([0])

    whole = table(steps)
    places = {name: (column.moments[0] - 1) // 2 + 1 for name, column in whole.columns.items()}
    del places["duration()"]
    if steps[-1][0] == "A":
        del places["next(A)"]  # its value is the end of the case
    for cut in {place for place in places.values() if place >= 1}:
        changed = table(versions[cut])
        for name in [name for name, place in places.items() if place <= cut]:
            assert _plain(changed[name]) == _plain(whole[name]), name


@given(steps=_cases("ABC", 1), future=_cases("ABC", 1), target=st.sampled_from(["Cost@A", "waiting(A)"]))
def test_nothing_after_an_event_target_enters_its_row(make_log, catalogue, steps, future, target):
    steps = [("B", 0, 1, 0), *steps, ("A", 1, 1, 1)]
    names = [*NAMES, "duration()", "handovers()", "delay(1d)"]
    logs = [make_log({"it": _events(some)}) for some in (steps, steps + future)]
    short, long = (catalogue(log, target, end_activities="B").table(names) for log in logs)
    for name, column in short.columns.items():
        assert _plain(long[name])[: len(short)] == _plain(column), name


@given(
    st.lists(st.tuples(st.sampled_from("AB"), st.integers(0, 20), st.integers(0, 6)), min_size=1, max_size=8)
)
def test_work_and_waits_make_up_a_case_however_they_overlap(make_log, measured, spans):
    spans = [("A", 0, 1), ("B", 1, 1), *spans]
    log = make_log({"it": [(name, (start, start + length)) for name, start, length in spans]})
    busy = len({day for _, start, length in spans for day in range(start, start + length)})
    assert measured(log, "total_duration(A, B)") == [busy]
    assert measured(log, "total_waiting(A, B)") == [measured(log, "duration()")[0] - busy]
