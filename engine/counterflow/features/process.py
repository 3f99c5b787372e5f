"""A log with the user's groups and what its structure shows, each worked out on first use."""

from functools import cached_property

import numpy as np

from counterflow.features.alignments import Aligner
from counterflow.features.calendar import Calendar
from counterflow.features.groups import members
from counterflow.features.holidays import read_holidays
from counterflow.log.event_log import EventLog
from counterflow.profile.batches import find_parent
from counterflow.profile.endings import Endings, closed_by, closing, learn_endings
from counterflow.profile.events import Events
from counterflow.profile.instances import Instances
from counterflow.profile.order import awaited, ready_times
from counterflow.profile.paces import learn_paces
from counterflow.profile.process_profile import ProcessProfile
from counterflow.profile.rhythm import Rhythm, learn_rhythm
from counterflow.profile.running import Stop, cut_off, learn_stops
from counterflow.profile.timers import Timers, find_timers
from counterflow.profile.waits import Waits, split_waits
from counterflow.settings import Measuring, Reading
from counterflow.spelling import Spellings
from counterflow.values import Bools, Ints

_NEARLY_ALWAYS = 0.8
_RARELY = 0.02


class Process(Events):
    """A step is an activity or a named group. What a `saved` profile says is not read from the log again."""

    def __init__(self, log: EventLog, settings: Measuring, saved: ProcessProfile | None = None) -> None:
        super().__init__(log)
        self.settings, self.saved = settings, saved or ProcessProfile()
        absent = dict.fromkeys(self.saved.activities, np.zeros(0, dtype=np.int64))
        groups = {name: members(self, name, group) for name, group in settings.groups.items()}
        self._rows = absent | self.by_activity | groups
        self.steps = Spellings(self._rows)

    def step(self, text: str) -> str:
        return self.steps.require(text, "activity or group", self.log.name)

    def rows(self, *steps: str) -> Ints:
        """The instances of any of the steps, in the order of the log."""
        if len(steps) == 1:
            return self._rows[steps[0]]
        rows = np.sort(np.concatenate([self._rows[step] for step in steps]), kind="stable")
        return rows[np.diff(rows, prepend=-1) > 0]

    def activities_of(self, step: str) -> frozenset[str]:
        if step not in self.settings.groups:
            return frozenset({step})
        return frozenset(self.log.activities[code] for code in np.unique(self.log.activity[self.rows(step)]))

    def counts(self, *steps: str) -> Ints:
        """How many of those instances each case has."""
        return np.bincount(self.log.case[self.rows(*steps)], minlength=len(self.first))

    @property
    def profile(self) -> ProcessProfile:
        ends = self._closers, self._stops, self.endings
        return ProcessProfile(tuple(self.by_activity), *ends, self.timers, self.rhythm, self.waits.paces)

    @cached_property
    def running(self) -> Bools:
        """The cases that had not finished when the log was exported."""
        unclosed = self._closed < 0
        return unclosed if self.settings.end_activities else cut_off(self, unclosed, self._stops)

    @cached_property
    def endings(self) -> Endings:
        return self.saved.endings or learn_endings(self, self._closed, self.running)

    @cached_property
    def ending_codes(self) -> Ints:
        """How each case ended; -1 while it is running."""
        return self.endings.codes(self, self.running)

    @cached_property
    def timers(self) -> Timers:
        return self.saved.timers or find_timers(self)

    @cached_property
    def rhythm(self) -> Rhythm:
        return self.saved.rhythm or learn_rhythm(self, self.timers, ~self.running)

    @cached_property
    def instances(self) -> Instances:
        return Instances(self, self.rhythm)

    @cached_property
    def waits(self) -> Waits:
        return split_waits(self.instances, self.saved.paces or learn_paces(self.instances))

    def waited(self, rows: Ints) -> Ints:
        """How long each instance was waited for. What went on beside it does not cut its wait short."""
        order = self.rhythm.order
        has_company = np.asarray(order.beside.any(axis=0))[order.numbers(self.log.activities)][
            self.log.activity[rows]
        ]
        waits, some = self.idle[rows], rows[has_company]
        waits[has_company] = np.maximum(
            self.log.start[some] - ready_times(self, some, awaited(self, order, some)), 0
        )
        return waits

    @cached_property
    def parent(self) -> str | None:
        """The attribute that the cases of a batch share."""
        if not (named := self.settings.cluster):
            return find_parent(self)
        return self.case_attributes.find(named) or self.attributes.require(named, "attribute", self.log.name)

    @cached_property
    def calendar(self) -> Calendar:
        settings = self.settings
        reading = settings if isinstance(settings, Reading) else Reading()
        holidays = read_holidays(settings.holidays, reading) if settings.holidays else np.empty(0)
        return Calendar.parse(settings.calendar or "", holidays)

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(self, self.settings.net, self.filled[~self.running[self.filled]])

    @cached_property
    def _closers(self) -> tuple[str, ...]:
        if named := self.settings.end_activities:
            return tuple(name for step in named for name in sorted(self.activities_of(self.step(step))))
        return closing(self) if self.saved.closers is None else self.saved.closers

    @cached_property
    def _stops(self) -> tuple[Stop, ...]:
        """With end activities there are none: no other case has ended."""
        if self.settings.end_activities:
            return ()
        return learn_stops(self, self._closed < 0) if self.saved.stops is None else self.saved.stops

    @cached_property
    def _closed(self) -> Ints:
        """The activity that closed each case, or -1."""
        if not self.settings.end_activities:
            return closed_by(self, self._closers)
        rows = self.rows(*map(self.step, self.settings.end_activities))
        closed = np.full(len(self.first), -1)
        closed[self.log.case[rows]] = self.log.activity[rows]
        return closed

    @cached_property
    def silence(self) -> Ints:
        """How long each running case had been silent at the export; -1 if longer than any finished case took."""
        silent, spans = self.running & (self.stop > self.first), self.log.last - self.log.first
        silence = np.where(silent, self.export - self.log.last, 0)
        return np.where(silence > spans[~self.running].max(initial=0), -1, silence)

    def awaiting(self, *steps: str) -> Ints:
        """That silence, where one of the steps nearly always comes next; else 0."""
        log, rows, last = self.log, self.rows(*steps), self.log.activity[self.stop - 1]
        size, later = len(log.activities), rows[rows > self.first[log.case[rows]]]
        goes_on = np.bincount(log.activity, minlength=size) - np.bincount(last[self.filled], minlength=size)
        likely = np.bincount(log.activity[later - 1], minlength=size) > _NEARLY_ALWAYS * goes_on
        return np.asarray(np.maximum(self.silence, 0) * likely[last])

    def may_come(self, *steps: str) -> Bools:
        """The running cases in which one of the steps can still happen, going by the finished ones."""
        if not self.running.any():
            return self.running
        known = self.rows_of(self.sample[~self.running[self.sample]])
        rows, log, counts = self.rows(*steps), self.log, self.counts(*steps)
        last = np.full(len(self.first), -1)
        last[log.case[rows]] = rows
        seen = np.bincount(log.activity[known], minlength=len(log.activities))
        followed = np.bincount(log.activity[known], last[log.case[known]] > known, len(seen))
        ahead = (followed >= _RARELY * seen)[log.activity[self.stop - 1]] | (self.stop == self.first)
        return np.asarray(self.running & ahead & ((counts == 0) | (counts.max() > 1)))
