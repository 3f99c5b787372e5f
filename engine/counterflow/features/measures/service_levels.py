"""The time perspective as service levels state it: in time or not, and in working hours."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from counterflow.features.measures.dates import between as wall_time_between
from counterflow.features.measures.dates import time_of, until_both
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.measures.durations import case_duration
from counterflow.features.process import Process
from counterflow.features.situations import Measured, Phase, Situations, whole_cases
from counterflow.features.table import Cell, Nature
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import Bools, Floats, Ints, Kind, Scale, parse_duration

_elapsed = partial(Measure, perspective="time", nature=Nature.TIME, elapsed=True)


@dataclass(frozen=True, eq=False)
class Response:
    """For each situation, its first instance of one step and the next of another. Rows hold only where found."""

    asked: Bools
    answered: Bools
    in_time: Bools
    origin: Ints
    answer: Ints
    deadline: Ints  # microseconds


def response(situations: Situations, first: str, then: str, limit: str) -> Response:
    """The time runs as in `between`, from the start of one to the completion of the other."""
    log = situations.process.log
    origins, answers = situations.hits(first), situations.hits(then, phase=Phase.DONE)
    origin = origins.first_row
    following = np.searchsorted(answers.rows, origin, side="right")
    answer = answers.rows.take(np.where(following < answers.high, following, answers.last), mode="clip")
    answered = (origins.count > 0) & (answers.count > 0) & (answer > origin)
    deadline = log.start[origin] + round(parse_duration(limit) * MICROSECONDS)
    in_time = answered & (log.end[answer] <= deadline)
    return Response(origins.count > 0, answered, in_time, origin, answer, deadline)


def _until_answered(process: Process, first: str, then: str, limit: str) -> Situations:
    """One per case that has the first step. It ends with the answer, however late, or else at the deadline."""
    cases, log = whole_cases(process, first), process.log
    found = response(cases, first, then, limit)
    late_rows = np.bincount(log.case[log.end > found.deadline[log.case]], minlength=len(cases))
    at_deadline = np.maximum(cases.stop - late_rows, found.origin + 1)
    stop = np.select([found.answered, found.asked], [found.answer + 1, at_deadline], cases.stop)
    pending = np.where(found.asked, ~found.answered & (process.export < found.deadline), cases.pending)
    return Situations.of(process, cases.case, stop, pending).take(found.asked | pending)


@_elapsed(
    "within", Takes.LIMIT, kind=Kind.FLAG, label="whether {1} followed {0} within {2}", cut=_until_answered
)
def within(situations: Situations, first: str, then: str, limit: str) -> Measured:
    process, found = situations.process, response(situations, first, then, limit)
    sees_export = situations.ahead | (situations.whole & (situations.own < 0))
    seen_until = np.where(sees_export, process.export, situations.end)
    known = found.answered | (found.asked & (seen_until >= found.deadline))
    values = np.where(known, found.in_time, np.nan)
    answered_at = situations.moment(process.done[found.answer], Phase.AFTER)
    moments = np.where(found.answered, answered_at, situations.at_end(values).moments)
    cells = situations.hits(first).cells(values, found.asked)
    cells[situations.pending & (cells == Cell.UNRECORDED)] = Cell.PENDING
    return Measured(values, np.where(known, moments, np.nan), cells)


@_elapsed(
    "working_time", Takes.NOTHING, kind=Kind.DURATION, label="the case's working time", needs_calendar=True
)
def case_working_time(situations: Situations) -> Measured:
    log, elapsed = situations.process.log, case_duration(situations)
    start = log.first[situations.case] / MICROSECONDS
    return _on_calendar(situations, elapsed, start, situations.first, situations.last)


@_elapsed(
    "working_time",
    Takes.POINTS,
    kind=Kind.DURATION,
    label="the working time from {0} to {1}",
    cut=until_both,
    needs_calendar=True,
)
def working_time(situations: Situations, origin: str, end: str) -> Measured:
    steps = situations.process.steps.names
    # A date attribute has no clock of its own, so it takes that of the case's nearest end.
    first_row = situations.hits(origin).first_row if origin in steps else situations.first
    last_row = situations.hits(end).last_row if end in steps else situations.last
    start = time_of(situations, origin, last=False).values
    return _on_calendar(situations, wall_time_between(situations, origin, end), start, first_row, last_row)


def _on_calendar(
    situations: Situations, elapsed: Measured, start: Floats, first_row: Ints, last_row: Ints
) -> Measured:
    """Each end is read on the clock as the log wrote it there, so summer time shifts no opening hours."""
    offsets = situations.process.log.utc_offset
    local_start = start + offsets.take(first_row, mode="clip")
    local_end = start + elapsed.values + offsets.take(last_row, mode="clip")
    worked = situations.process.calendar.between(local_start, local_end)
    return replace(elapsed, values=worked, scale=Scale(Kind.DURATION, working=True))
