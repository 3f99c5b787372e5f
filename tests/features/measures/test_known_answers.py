"""Each measure on a log small enough to work out by eye."""

import pytest

from counterflow.errors import InputError
from counterflow.features.measures import MEASURES

S, U = "SKIPPED", "UNRECORDED"
ANSWERS = {
    "Region": ["north", "south", "north"],
    "Size@Order": [5, 7, U],
    "Rush@Pack": [True, False, S],
    "Region@Pack": ["north", "south", S],
    "org:resource@Pack": ["Ann", "Bob", S],
    "any(Rush@Pack)": [True, False, False],
    "duration()": [10, 7, 2.75],
    "duration(Pack)": [2, 3, S],
    "waiting(Pack)": [2, 1.5, S],
    "waiting(Bill)": [1, 0, S],
    "total_duration(Pack)": [3, 3, 0],
    "total_duration(Pack, Bill)": [4, 5, 0],
    "total_waiting(Pack)": [4, 1.5, 0],
    "timestamp()": ["2024-01-01T00:00:00+00:00", "2024-01-03T00:00:00+00:00", "2024-01-13T06:00:00+00:00"],
    "timestamp(Pack)": ["2024-01-09T00:00:00+00:00", "2024-01-08T00:00:00+00:00", S],
    "hour()": [0, 0, 6],
    "hour(Order)": [0, 0, 6],
    "weekday()": ["Monday", "Wednesday", "Saturday"],
    "weekday(Pack)": ["Sunday", "Friday", S],
    "delay(7d)": [3, 0, -4.25],
    "delay(Due)": [2, -1, 1],
    "delayed(7d)": [True, False, False],
    "between(Pack, Bill)": [7, 5, S],
    "between(Due, Bill)": [2, -1, S],
    "within(Order, Pack, 4d)": [True, False, U],
    "working_time()": [2, 1.25, 0.25],
    "working_time(Pack, Bill)": [1.25, 0.75, S],
    "difference(timestamp(Bill), Due)": [2, -1, S],
    "difference(Size@Order, count(Pack))": [3, 6, U],
    "last(Rush)": [True, False, U],
    "returns(org:resource)": [2, 0, 0],
    "count(Pack)": [2, 1, 0],
    "previous(Bill)": ["Pack", "Order", S],
    "previous(Order)": ["(start)"] * 3,
    "next(Order)": ["Pack", "Pack", "Cancel"],
    "next(Bill)": ["(end)", "(end)", S],
    "outcome(Bill, Cancel)": ["Bill", "Bill", "Cancel"],
    "before(Pack, Bill)": [True, True, S],
    "before(Bill, Pack)": [False, False, S],
    "handovers()": [3, 2, 0],
    "same_resource(Pack, Bill)": [True, False, False],
    "workload()": [0, 1, 2],
    "workload(Pack)": [1, 1, S],
    "open_cases()": [0, 1, 0],
    "open_cases(Bill)": [1, 1, S],
    "waiting_cases()": [0, 1, 0],
    "waiting_cases(Bill)": [0, 1, S],
    "mean_service()": [U, U, 6.25],
    "mean_service(Cancel)": [S, S, 6.25],
    "mean_waiting()": [U, U, 3.25],
    "mean_waiting(Cancel)": [S, S, 3.25],
    "active_events(Pack)": [1, 0, S],
    "waiting_events(Pack)": [2, 1, S],
    "resource_service(Bill)": [2, U, S],
    "resource_waiting(Bill)": [1.75, U, S],
}


@pytest.mark.parametrize("name", ANSWERS)
def test_known_answer(orders, measured, name):
    assert measured(orders, name, calendar="Mon-Fri 09:00-15:00") == ANSWERS[name]


def test_every_measure_has_a_known_answer():
    elsewhere = {"deviation", "log_moves", "model_moves", "choice"}  # in test_conformance.py
    assert {word for word, _ in MEASURES} - {name.split("(")[0] for name in ANSWERS} == elsewhere


def test_the_window_has_the_asked_length(orders, measured):
    assert measured(orders, "workload()", window="3d") == [0, 1, 1]
    with pytest.raises(InputError, match="window"):
        measured(orders, "workload()", window="soon")


def test_overlaps_count_once_when_one_instance_spans_several(make_log, measured):
    log = make_log({"a": [("X", (1, 2)), ("X", (4, 5)), ("Y", (0, 9)), ("X", (11, 12))]})
    assert measured(log, "total_duration(X, Y)") == [10]
    assert measured(log, "total_waiting(X)") == [2]


def test_with_one_timestamp_a_duration_runs_from_the_previous_event(make_log, measured):
    log = make_log({"a": [("X", 1), ("Y", 4)], "b": [("Y", 9)]})
    assert measured(log, "duration(Y)") == [3, U]
    with pytest.raises(InputError, match="one timestamp per event"):
        measured(log, "waiting(Y)")
    with pytest.raises(InputError, match="names no resources"):
        measured(log, "handovers()")


def test_hours_and_weekdays_are_those_of_the_clock_as_written(tmp_path, measured):
    from counterflow.log.read import read_log

    path = tmp_path / "log.csv"
    path.write_text("case:concept:name,concept:name,time:timestamp\na,X,2024-01-02T01:30:00+09:00\n")
    assert measured(read_log(path), "hour(X)") == [1]
    assert measured(read_log(path), "weekday()") == ["Tuesday"]


def test_an_unnamed_resource_is_not_the_same_as_another(make_log, measured):
    log = make_log({"a": [("X", 0), ("Y", 1)], "b": [("X", 0, {"by": "Ann"}), ("Y", 1, {"by": "Ann"})]})
    assert measured(log, "same_resource(X, Y)") == [U, True]
