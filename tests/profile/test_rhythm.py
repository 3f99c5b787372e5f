from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterflow.features.process import Process
from counterflow.log.read import read_log
from counterflow.profile.clocks import WALL, Clock, Timetable, Zone
from counterflow.settings import Settings
from counterflow.values import DAY
from tests.logs import MONDAY, played
from tests.offices import HOLIDAY, HOUR, office, payments, run, timed

OFFICE = Clock(tuple(day * 96 + edge for day in range(5) for edge in (36, 68)), keeps_holidays=True)


def process_of(events):
    return Process(read_log(events), Settings())


def of(process, activity):
    number = process.rhythm.order.names.index(activity)
    return process.rhythm.clocks[number], process.waits.paces[number]


def beside(process):
    order = process.rhythm.order
    return {
        (order.names[first], order.names[second]) for first, second in np.argwhere(order.beside[:-1, :-1])
    }


@cache
def paid():
    return process_of(timed(payments, 1500))


def test_office_hours_runs_and_holidays_are_read_from_the_log():
    assert of(paid(), "Submit")[0] == WALL
    assert of(paid(), "Approve")[0] == OFFICE
    pay = of(paid(), "Pay")[0]
    assert pay.is_run and np.flatnonzero(pay.days).tolist() == [0, 3]
    assert paid().rhythm.holidays.tolist() == [HOLIDAY.timestamp() // DAY]


def test_a_wait_on_its_own_clock_has_no_nights_in_it():
    waits, rows = paid().waits, paid().rows("Call")
    assert paid().instances.wait[rows].max() > 2 * DAY
    assert 3600 <= waits.own[rows].min() < waits.own[rows].max() <= 7200


@given(st.integers(0, 60 * 86_400), st.integers(0, 100 * 3600))
def test_a_timetable_counts_as_the_office_does(since, work):
    start = MONDAY + pd.Timedelta(seconds=since)
    times, clock = np.array([start.timestamp()]), np.ones(1, dtype=int)
    holidays = np.array([HOLIDAY.timestamp() // DAY], dtype=int)
    timetable = Timetable.around(times, [WALL, OFFICE], holidays, Zone(times, np.zeros(1)))
    found = timetable.when(clock, timetable.read(clock, times) + work)
    assert found[0] == pytest.approx(office(start, work / 3600).timestamp(), abs=0.01)


def test_hours_keep_to_the_local_clock_through_summer_time():
    events = timed(payments, 900, days=150)
    local = events["timestamp"].dt.tz_localize("Europe/Berlin", nonexistent="shift_forward")
    assert of(process_of(events.assign(timestamp=local)), "Approve")[0] == OFFICE


def test_a_customer_waits_on_the_wall_clock_and_a_run_may_need_notice():
    def course(rng, arrival):
        yield "Ask", (now := office(arrival, rng.uniform(0, 8)))
        yield "Reply", (now := office(now + rng.uniform(60, 80) * HOUR))
        yield "Book", (now := office(now, rng.uniform(1, 20)))
        yield "Pay", run(now + 48 * HOUR)

    process = process_of(timed(course))
    reply = of(process, "Reply")[1]
    assert reply.on_wall or reply.delay > 2 * DAY
    assert of(process, "Pay")[1].delay == pytest.approx(2 * DAY, rel=0.1)
    assert not of(process, "Book")[1].on_wall


def test_a_branch_is_parallel_though_it_always_ends_first():
    def course(rng):
        short, long = rng.uniform(0.5, 2.5), rng.uniform(3, 4)
        yield from [("Order", 0), ("Credit", short), ("Make", long - short), ("Ship", rng.uniform(1, 2))]

    assert beside(process_of(played(course))) == {("Credit", "Make")}


def test_neither_a_loop_nor_an_export_of_cases_of_one_length_is_parallel():
    def looping(rng):
        yield from [("Submit", 0), ("Review", rng.uniform(1, 2))]
        yield from [("Reject", 1), ("Submit", rng.uniform(1, 2)), ("Review", 1)] * rng.integers(3)

    def of_one_length(rng):
        waits = np.zeros(2)
        while not 30 < waits.sum() < 50:
            waits = rng.exponential(12), rng.uniform(5, 45)
            waits = np.array(waits)
        yield from [("Open", 0), ("Resolve", waits[0]), ("Close", waits[1])]

    assert not beside(process_of(played(looping)))
    assert not beside(process_of(played(of_one_length, 1500)))


@pytest.mark.parametrize("servers", [1, 3])
def test_a_queue_has_as_many_servers_as_the_log_shows(servers):
    free = [MONDAY] * servers

    def course(rng, arrival):
        yield "Open", arrival
        free.sort()
        free[0] = max(free[0], arrival) + rng.uniform(1, 3) * servers * HOUR
        yield "Handle", free[0]
        yield "Reply", free[0] + rng.exponential(20) * HOUR

    process = process_of(timed(course, 900))
    assert (of(process, "Handle")[1].queue.servers, of(process, "Handle")[1].queue.doubt) == (servers, 0)
    assert of(process, "Reply")[1].queue is None
    assert process.waits.own[process.rows("Handle")].max() <= 3 * servers * 3600 + 1


def test_hours_that_only_echo_regular_arrivals_are_no_clock():
    def course(rng):
        yield "Order", 0
        yield "Bill", rng.uniform(3, 5) / 24

    assert of(process_of(played(course, apart=1)), "Bill")[0] == WALL
