"""The time perspective: when things happened, and the time between them."""

from dataclasses import replace
from functools import partial

import numpy as np

from counterflow.features.coding import encode
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.process import Process
from counterflow.features.situations import (
    Measured,
    Phase,
    Situations,
    each_instance,
    recorded,
    whole_cases,
)
from counterflow.features.table import Cell, Nature
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import DAY, Floats, Ints, Kind, Scale, parse_duration

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_when = partial(Measure, perspective="time", nature=Nature.CIRCUMSTANCE)
_elapsed = partial(Measure, perspective="time", nature=Nature.TIME, elapsed=True)


@_when("timestamp", Takes.NOTHING, kind=Kind.DATE, label="the case's start date")
def case_timestamp(situations: Situations) -> Measured:
    return situations.at_start(situations.process.log.first[situations.case] / MICROSECONDS)


@_when("timestamp", Takes.STEP, kind=Kind.DATE, label="the time of {0}", cut=each_instance)
def timestamp(situations: Situations, step: str) -> Measured:
    return situations.at_last(step, lambda rows: situations.process.log.end[rows] / MICROSECONDS, Phase.DONE)


@_when("hour", Takes.NOTHING, kind=Kind.NUMBER, label="the hour at which the case started")
@_when("hour", Takes.STEP, kind=Kind.NUMBER, label="the hour of {0}", cut=each_instance)
def hour(situations: Situations, step: str | None = None) -> Measured:
    clock = _clock(situations, step)
    return replace(clock, values=np.floor(clock.values / 3600) % 24)


@_when("weekday", Takes.NOTHING, kind=Kind.CATEGORY, label="the weekday on which the case started")
@_when("weekday", Takes.STEP, kind=Kind.CATEGORY, label="the weekday of {0}", cut=each_instance)
def weekday(situations: Situations, step: str | None = None) -> Measured:
    clock = _clock(situations, step)
    return replace(
        clock, values=(np.floor(clock.values / DAY) + 3) % 7, scale=Scale(Kind.CATEGORY, WEEKDAYS)
    )  # 1970 began on a Thursday


def _clock(situations: Situations, step: str | None) -> Measured:
    process = situations.process
    if step:
        return situations.at_last(step, process.clock, Phase.START)
    offset = process.log.utc_offset.take(situations.first, mode="clip")
    return situations.at_start(process.log.first[situations.case] / MICROSECONDS + offset)


@_elapsed("delay", Takes.DEADLINE, kind=Kind.DURATION, label="the delay past {0}")
def delay(situations: Situations, deadline: str) -> Measured:
    log = situations.process.log
    if deadline in log.case_attributes:
        return situations.at_end(situations.times - _dates(situations.process, deadline)[situations.case])
    elapsed = (situations.end - log.first[situations.case]) / MICROSECONDS
    return situations.at_end(elapsed - parse_duration(deadline))


@_elapsed("delayed", Takes.DEADLINE, kind=Kind.FLAG, label="whether the case ran past {0}")
def delayed(situations: Situations, deadline: str) -> Measured:
    late = delay(situations, deadline)
    return replace(late, values=np.where(np.isnan(late.values), np.nan, late.values > 0))


def until_both(process: Process, origin: str, end: str) -> Situations:
    """One per case that has both points, ending at the later."""
    cases = whole_cases(process, *(point for point in (origin, end) if point in process.steps.names))
    cells = between(cases, origin, end).cells
    pending = (cells == Cell.PENDING) | (process.running & (cells == Cell.UNRECORDED))
    stop = np.maximum(_stop_after(cases, origin, last=False), _stop_after(cases, end, last=True))
    found = Situations.of(process, cases.case, np.where(pending, cases.stop, stop), pending)
    return found.take(cells != Cell.SKIPPED)


@_elapsed("between", Takes.POINTS, kind=Kind.DURATION, label="the time from {0} to {1}", cut=until_both)
def between(situations: Situations, origin: str, end: str) -> Measured:
    early, late = time_of(situations, origin, last=False), time_of(situations, end, last=True)
    values = np.round(late.values - early.values, 6)
    cells = recorded(values)
    for state in (Cell.PENDING, Cell.SKIPPED):
        cells[(early.cells == state) | (late.cells == state)] = state
    return Measured(values, np.maximum(early.moments, late.moments), cells)


def time_of(situations: Situations, point: str, *, last: bool) -> Measured:
    """A date attribute, the start of a step's first instance, or the completion of its last."""
    process = situations.process
    if point not in process.steps.names:
        return situations.of_case(process.log.case_attributes[point])
    hits = situations.hits(point, phase=Phase.DONE if last else Phase.START)
    if last:
        found = timestamp(situations, point)
        return replace(found, cells=hits.cells(found.values, (hits.count > 0) & ~hits.may_come))
    values = np.where(hits.count > 0, process.log.start[hits.first_row] / MICROSECONDS, np.nan)
    moments = np.where(hits.count > 0, situations.moment(process.began[hits.first_row], Phase.START), np.nan)
    return Measured(values, moments, hits.cells(values, hits.count > 0))


def _stop_after(cases: Situations, point: str, *, last: bool) -> Ints:
    process, log = cases.process, cases.process.log
    if point in process.steps.names:
        hits = cases.hits(point)
        return (hits.last_row if last else hits.first_row) + 1
    later = log.end / MICROSECONDS > _dates(process, point)[log.case]
    return cases.stop - np.bincount(log.case[later], minlength=len(cases))


def _dates(process: Process, name: str) -> Floats:
    return encode(process.log.case_attributes[name])[0]
