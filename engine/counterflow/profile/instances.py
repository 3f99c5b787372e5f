"""A log's instances in the light of its rhythm: when each was ready, and on whose clock it waited.

Times are seconds since 1970, UTC.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.log.event_log import MICROSECONDS, RESOURCE
from counterflow.profile.events import Events
from counterflow.profile.order import awaited, ready_times, within_moments
from counterflow.profile.queues import Lined
from counterflow.profile.rhythm import Rhythm, digest
from counterflow.values import Bools, Floats, Ints

_MOST_LINES = 8  # values of an attribute that may each have a queue
_MOST_KEYS = 8
_MOSTLY = 0.8
_NEARLY_ALWAYS = 0.95


class Instances:
    def __init__(self, events: Events, rhythm: Rhythm) -> None:
        log, order = events.log, rhythm.order
        self.events, self.rhythm, self.has_starts = events, rhythm, log.has_starts
        self.timetable = rhythm.timetable(events)
        self._rows = rows = np.arange(len(log.end))
        self.step: Ints = order.numbers(log.activities)[log.activity]
        self.start, self.end = log.start / MICROSECONDS, log.end / MICROSECONDS
        self.after = awaited(events, order, rows)
        self.ready: Floats = ready_times(events, rows, self.after) / MICROSECONDS
        self.wait: Floats = np.maximum(self.start - self.ready, 0)
        self.in_sitting = order.sits_with[self.step[rows - 1], self.step] & within_moments(events, rows)
        # These keep their distance from what came before, whatever the hour.
        self.follows = self.in_sitting | (self.start < self.ready) | ((self.after < 0) & (self.wait == 0))
        self.clock_of_step = np.array([self.timetable.clocks.index(clock) for clock in rhythm.clocks])
        self.step_clock: Ints = self.clock_of_step[self.step]
        self._lines: dict[str, Ints] = {}

    @cached_property
    def people(self) -> list[str]:
        """By their numbers in `events.resources`."""
        if RESOURCE not in self.events.attributes.names:
            return []
        return [str(name) for name in pd.factorize(self.events.attribute(RESOURCE, self._rows))[1]]

    def clock_of_person(self, name: str) -> int:
        """-1 where the log shows too little of that person."""
        clock = self.rhythm.people.get(digest(name))
        return self.timetable.clocks.index(clock) if clock else -1

    @cached_property
    def person_clock(self) -> Ints:
        """Or else the step's."""
        clocks = np.array([*map(self.clock_of_person, self.people), -1])[self.events.resources]
        return np.where(clocks >= 0, clocks, self.step_clock)

    def waiting(self, step: int) -> Ints:
        """The step's instances that had a wait of their own, if only of no length."""
        return np.flatnonzero((self.step == step) & ~self.follows & ~self._carried_on)

    def joined(self, delays: Floats) -> Floats:
        """When each could be taken up, given its step's fixed delay."""
        return np.asarray(self.ready + np.minimum(delays[self.step], self.wait))

    def team(self, step: int) -> Ints:
        """The activities that are mostly done by the same people as this one, and this one."""
        alike = self._by_same_people[step] & self._by_same_people[:, step]
        return np.flatnonzero(alike | (np.arange(len(alike)) == step))

    def members(self, step: int, shared: bool) -> Ints:
        """The instances that stand in the same queue as the step's."""
        steps = np.flatnonzero(self._by_same_people[:, step] & shared)
        return np.flatnonzero(np.isin(self.step, [step, *steps]) & ~self.follows & ~self._carried_on)

    def lined(self, rows: Ints, key: str | None, joined: Floats) -> Lined:
        line = self.line(key)[rows] if key else np.zeros(len(rows), dtype=np.int64)
        return Lined.of(rows, line, joined[rows], self.start[rows], self._sitting_end[rows])

    def keys(self, rows: Ints) -> list[str]:
        """The attributes that could sort those instances into lines."""
        counts = {key: np.bincount(self.line(key)[rows]) for key in self._few_valued}
        return [
            key
            for key, each in counts.items()
            if each[0] <= (1 - _MOSTLY) * len(rows) and each.max() < len(rows)
        ]

    def line(self, key: str) -> Ints:
        """A number from 1 for the value that the attribute last had at each instance; 0 for none."""
        if key not in self._lines:
            events, codes = self.events, np.full(len(self._rows), -1)
            if key in events.attributes.names:
                codes = pd.factorize(events.attribute(key, self._rows))[0]
            if key != RESOURCE:
                recorded = np.maximum.accumulate(np.where(codes >= 0, self._rows, -1))
                codes = np.where(recorded >= events.first[events.log.case], codes[recorded], -1)
            self._lines[key] = codes + 1
        return self._lines[key]

    @cached_property
    def _few_valued(self) -> list[str]:
        log = self.events.log
        sizes = {
            name: frame[name].nunique() for frame in (log.case_attributes, log.attributes) for name in frame
        }
        few = sorted((size, str(name)) for name, size in sizes.items() if 1 < size <= _MOST_LINES)
        names = [name for _, name in few if name != RESOURCE][:_MOST_KEYS]
        return [RESOURCE, *names] if self.rhythm.people else names

    @cached_property
    def _by_same_people(self) -> Bools:
        """Whether most of the row's activity is done by people who also do the column's."""
        size, who = len(self.rhythm.clocks), self.events.resources
        people = int(who.max()) + 1
        done = np.bincount((self.step * people + who)[who >= 0], minlength=size * people).reshape(
            size, people
        )
        return np.asarray(done @ (done > 0).T > _MOSTLY * done.sum(axis=1, keepdims=True))

    @cached_property
    def _carried_on(self) -> Bools:
        """Part of one job with the instance before it: its person nearly always goes straight on to it."""
        who, rows, size = self.events.resources, self._rows, len(self.rhythm.clocks)
        by_person = np.lexsort((self.end, who))
        straight_on = np.zeros(len(rows), dtype=bool)
        straight_on[by_person[1:]] = (np.diff(by_person) == 1) & (np.diff(who[by_person]) == 0)
        straight_on &= (who >= 0) & (self.after == rows - 1) & (self.after >= 0)
        pair = np.where(self.after >= 0, self.step[self.after], size) * size + self.step
        habit = np.bincount(pair, straight_on) > _NEARLY_ALWAYS * np.bincount(pair)
        return np.asarray(self.in_sitting | (straight_on & habit[pair] & (not self.has_starts)))

    @cached_property
    def _sitting_end(self) -> Floats:
        """Whoever takes up an instance is busy until the last of its sitting ends."""
        lasts = np.flatnonzero(~np.append(self._carried_on[1:], False))
        return self.end[lasts[np.searchsorted(lasts, self._rows)]]
