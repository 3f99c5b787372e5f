"""The time perspective: how long things took."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.process import Process
from counterflow.features.situations import Measured, Phase, Situations, each_instance, until_last
from counterflow.features.table import Cell, Nature
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import Floats, Ints, Kind

_span = partial(Measure, perspective="time", kind=Kind.DURATION, nature=Nature.TIME)


@_span("duration", Takes.NOTHING, label="the case's duration", elapsed=True)
def case_duration(situations: Situations) -> Measured:
    """A running case has lasted until the export."""
    log = situations.process.log
    end = situations.end + situations.pending * np.maximum(situations.process.silence[situations.case], 0)
    return situations.at_end((end - log.first[situations.case]) / MICROSECONDS)


@_span("duration", Takes.STEP, label="the duration of {0}", cut=each_instance)
def duration(situations: Situations, step: str) -> Measured:
    return situations.at_last(step, partial(_durations, situations.process), Phase.DONE)


@_span(
    "waiting",
    Takes.STEP,
    label="the wait for {0}",
    cut=partial(each_instance, under_way=True),
    needs_starts=True,
)
def waiting(situations: Situations, step: str) -> Measured:
    return situations.at_last(step, lambda rows: situations.process.waited(rows) / MICROSECONDS, Phase.WAIT)


@_span("total_duration", Takes.STEPS, label="the time spent on {all}", cut=until_last, total=True)
def total_duration(situations: Situations, *steps: str) -> Measured:
    found = situations.total(steps, partial(_covered, situations.process), Phase.DONE, MICROSECONDS)
    return found if situations.process.log.has_starts else _with_silence(found, situations, steps)


@_span(
    "total_waiting", Takes.STEPS, label="the wait for {all}", cut=until_last, total=True, needs_starts=True
)
def total_waiting(situations: Situations, *steps: str) -> Measured:
    found = situations.total(steps, situations.process.waited, Phase.WAIT, MICROSECONDS)
    return _with_silence(found, situations, steps)


def _with_silence(found: Measured, situations: Situations, steps: tuple[str, ...]) -> Measured:
    """A running case has been waiting for its next step until the export."""
    if not situations.pending.any():
        return found
    silence = situations.process.awaiting(*steps)[situations.case] * (found.cells == Cell.PENDING)
    return replace(found, values=found.values + silence / MICROSECONDS)


def _opened(process: Process, rows: Ints) -> Ints:
    """With one timestamp per event, an activity's duration is the time until it."""
    return process.log.start[rows] - (0 if process.log.has_starts else process.waited(rows))


def _durations(process: Process, rows: Ints) -> Floats:
    seconds = (process.log.end[rows] - _opened(process, rows)) / MICROSECONDS
    return np.where(np.isnan(process.durations(rows)), np.nan, seconds)


def _covered(process: Process, rows: Ints) -> Ints:
    """The time since the previous of these instances completed in which any of them was under way."""
    case, start, end = process.log.case[rows], _opened(process, rows), process.log.end[rows]
    previous = np.where(np.diff(case, prepend=-1) == 0, np.roll(end, 1), np.iinfo(np.int64).min)
    if (start < previous).any():
        start = pd.Series(start[::-1]).groupby(case[::-1]).cummin().to_numpy()[::-1]
    return np.asarray(end - np.maximum(start, previous))
