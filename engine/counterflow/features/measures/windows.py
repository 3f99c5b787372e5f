"""How busy the process was, over a window of time that ends at the feature's moment.

Without an argument that moment is the case's start. With one, it is when the case became ready for
that step: the end of the work before it. Every case of the log counts, whatever `where` says.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.process import Process
from counterflow.features.situations import Measured, Phase, Situations, each_instance
from counterflow.features.table import Nature
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import DAY, Floats, Ints, Kind, Scale

Gauge = Callable[[Process, Ints, Ints], Floats]
"""Reads the process at some instants, each on behalf of a case."""

_LONGEST = 365_000 * DAY
_window = partial(Measure, perspective="workload", nature=Nature.CIRCUMSTANCE, costly=True)
_at_step = partial(_window, takes=Takes.STEP, cut=each_instance)


def _gauge(word: str, kind: Kind, label: str, *, needs_starts: bool = False) -> Callable[[Gauge], Gauge]:
    """Define a measure of the whole process, both at the case's start and at a step."""

    def define(gauge: Gauge) -> Gauge:
        def compute(situations: Situations, step: str | None = None) -> Measured:
            process, log = situations.process, situations.process.log
            if step is None:
                return situations.at_start(gauge(process, log.first[situations.case], situations.case))
            return situations.at_last(
                step, lambda rows: gauge(process, _ready(process, rows), log.case[rows]), Phase.READY
            )

        _window(word, Takes.NOTHING, kind=kind, label=f"{label} at the start", needs_starts=needs_starts)(
            compute
        )
        _at_step(word, kind=kind, label=f"{label} before {{0}}", needs_starts=needs_starts)(compute)
        return gauge

    return define


@_gauge("workload", Kind.NUMBER, "the workload")
def workload(process: Process, now: Ints, case: Ints) -> Floats:
    return _overlapping(*_lives(process), now, _length(process)) - (process.log.first[case] < now)


@_gauge("open_cases", Kind.NUMBER, "the number of open cases")
def open_cases(process: Process, now: Ints, case: Ints) -> Floats:
    return _overlapping(*_lives(process), now, 0) - (process.log.first[case] < now)


@_gauge("waiting_cases", Kind.NUMBER, "the number of waiting cases", needs_starts=True)
def waiting_cases(process: Process, now: Ints, _: Ints) -> Floats:
    rows = np.flatnonzero(process.idle > 0)
    silent = process.log.end[process.stop[process.filled[process.running[process.filled]]] - 1]
    waits = _overlapping(_ready(process, rows), process.log.start[rows], now, 0)
    return waits + np.searchsorted(np.sort(silent), now)


@_gauge("mean_service", Kind.DURATION, "recent cases' mean service time")
def mean_service(process: Process, now: Ints, _: Ints) -> Floats:
    return _of_recent_cases(process, now, process.log.end - process.opened(np.arange(len(process.log.end))))


@_gauge("mean_waiting", Kind.DURATION, "recent cases' mean waiting time", needs_starts=True)
def mean_waiting(process: Process, now: Ints, _: Ints) -> Floats:
    return _of_recent_cases(process, now, process.idle)


@_at_step("active_events", kind=Kind.NUMBER, label="the number of times {0} was recently under way")
def active_events(situations: Situations, step: str) -> Measured:
    process = situations.process
    rows = process.rows(step)
    found = _overlapping(process.opened(rows), process.log.end[rows], _ready(process, rows), _length(process))
    return situations.at_last(step, lambda _: found, Phase.READY)


@_at_step("waiting_events", kind=Kind.NUMBER, label="the recent queue for {0}", needs_starts=True)
def waiting_events(situations: Situations, step: str) -> Measured:
    process = situations.process
    rows = process.rows(step)
    waited = rows[process.idle[rows] > 0]
    found = _overlapping(
        _ready(process, waited), process.log.start[waited], _ready(process, rows), _length(process)
    )
    return situations.at_last(step, lambda _: found, Phase.READY)


@_at_step(
    "resource_service",
    kind=Kind.DURATION,
    label="the recent mean service time of the resource at {0}",
    needs_resources=True,
)
def resource_service(situations: Situations, step: str) -> Measured:
    process = situations.process
    seconds = process.durations(np.arange(len(process.log.end)))
    return _of_resource(situations, step, seconds)


@_at_step(
    "resource_waiting",
    kind=Kind.DURATION,
    label="the recent mean wait for the resource at {0}",
    needs_resources=True,
    needs_starts=True,
)
def resource_waiting(situations: Situations, step: str) -> Measured:
    process = situations.process
    return _of_resource(situations, step, process.idle / MICROSECONDS)


def _length(process: Process) -> int:
    seconds = Scale(Kind.DURATION).parse(process.settings.window, "window")
    if seconds < 0:
        raise InputError(f"The window cannot be '{process.settings.window}'. Give a length, such as 7d.")
    return round(min(seconds, _LONGEST) * MICROSECONDS)


def _ready(process: Process, rows: Ints) -> Ints:
    return process.log.start[rows] - process.idle[rows]


def _lives(process: Process) -> tuple[Ints, Ints]:
    log, cases = process.log, process.filled
    return log.first[cases], np.where(process.running[cases], np.iinfo(np.int64).max, log.last[cases])


def _overlapping(starts: Ints, ends: Ints, now: Ints, length: int) -> Floats:
    """How many of the intervals began before each instant and had not ended before its window."""
    return (np.searchsorted(np.sort(starts), now) - np.searchsorted(np.sort(ends), now - length)).astype(
        float
    )


def _recent_mean(times: Ints, seconds: Floats, now: Ints, length: int) -> Floats:
    order = np.argsort(times)
    sums = np.concatenate(([0], np.cumsum(np.round(seconds[order] * MICROSECONDS).astype(np.int64))))
    low, high = np.searchsorted(times[order], (now - length, now))
    return np.where(high > low, (sums[high] - sums[low]) / np.maximum(high - low, 1) / MICROSECONDS, np.nan)


def _of_recent_cases(process: Process, now: Ints, amounts: Ints) -> Floats:
    """The mean total of the cases that finished in the window."""
    totals = np.add.reduceat(amounts, process.first[process.filled]) / MICROSECONDS
    return _recent_mean(_lives(process)[1], totals, now, _length(process))


def _of_resource(situations: Situations, step: str, seconds: Floats) -> Measured:
    """The mean over the instances, of any activity, that the step's resource completed in the window."""
    process = situations.process
    rows, resources, length = process.rows(step), process.resources, _length(process)
    now, means = _ready(process, rows), np.full(len(rows), np.nan)
    work = pd.Series(resources).groupby(np.where(np.isnan(seconds), -1, resources)).indices
    for resource, asked in pd.Series(rows).groupby(resources[rows]).indices.items():
        if resource != -1 and resource in work:
            done = work[resource]
            means[asked] = _recent_mean(process.log.end[done], seconds[done], now[asked], length)
    return situations.at_last(step, lambda _: means, Phase.OWNER)
