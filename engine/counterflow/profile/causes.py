"""Why instances waited, in seconds of the wall clock."""

from dataclasses import replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.profile.clocks import Timetable
from counterflow.profile.instances import Instances
from counterflow.profile.waits import Waits
from counterflow.values import Floats, Ints

_WORKING_DAYS = 5


class Cause(StrEnum):
    CLOSED = "closed"  # nights, weekends and holidays
    SCHEDULE = "schedule"  # a run or a timer
    QUEUE = "queue"  # those that were ready earlier
    OVERTAKEN = "overtaken"  # those that were ready later
    UNEXPLAINED = "unexplained"


class Causes:
    def __init__(self, instances: Instances, waits: Waits) -> None:
        self._instances, self._waits = instances, waits

    def of(self, rows: Ints) -> dict[Cause, Floats]:
        """They add up to each instance's wait. For a run, the time between two runs is no closed hours."""
        instances, waits, timetable = self._instances, self._waits, self._instances.timetable
        clock, start, whole = (
            waits.clock[rows] * ~waits.follows[rows],
            waits.start[rows],
            instances.wait[rows],
        )
        joined = start - whole + waits.delay[rows]
        opening, last = timetable.read(clock, joined), timetable.read(clock, start)
        turn = np.minimum(opening + waits.queued[rows], last)
        passed = np.clip(timetable.read(clock, np.minimum(self._first_to_pass[rows], start)), turn, last)
        is_run = np.array([each.is_run for each in timetable.clocks])[clock]
        marks = [opening, turn, passed, last]
        begun, *times = (np.clip(timetable.when(clock, each), joined, start) for each in marks[:-1])
        spans = np.where(is_run, np.diff([begun, *times, start], axis=0), np.diff(marks, axis=0))
        schedule = waits.delay[rows] + (begun - joined) * is_run
        closed = np.maximum(whole - schedule - spans.sum(axis=0), 0)
        return dict(zip(Cause, (closed, schedule, spans[0], spans[2], spans[1]), strict=True))

    def closed_days(self, rows: Ints) -> Floats:
        """The part of each wait that lay on days on which its step is not done at all, but between runs."""
        waits, timetable = self._waits, self._instances.timetable
        is_rare = np.array([each.is_run and each.days.sum() < _WORKING_DAYS for each in timetable.clocks])
        clock = waits.clock[rows] * ~waits.follows[rows] * ~is_rare[waits.clock[rows]]
        start = waits.start[rows]
        joined = start - self._instances.wait[rows] + waits.delay[rows]
        return np.round(
            start - joined - (self._by_days.read(clock, start) - self._by_days.read(clock, joined))
        )

    @cached_property
    def _by_days(self) -> Timetable:
        timetable = self._instances.timetable
        return replace(timetable, clocks=tuple(clock.all_day for clock in timetable.clocks))

    @cached_property
    def _first_to_pass(self) -> Floats:
        """When the first was served that came later to the same person, or to the same common queue."""
        instances, waits = self._instances, self._waits
        who, size = instances.events.resources, len(instances.step)
        is_common = np.array([bool(pace.queue) and not pace.personal for pace in waits.paces])[instances.step]
        server = np.where(is_common, -2 - instances.step, who)
        rows = np.flatnonzero((server != -1) & ~instances.follows)
        rows = rows[np.lexsort((instances.start[rows], instances.ready[rows]))[::-1]]
        found = np.full(size, np.inf)
        found[rows] = pd.Series(instances.start[rows]).groupby(server[rows]).cummin()
        return found
