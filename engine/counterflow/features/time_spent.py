"""Where the time of a slow situation went, and why it waited.

Only what the target had to wait for counts: the critical path, within the target's own span.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from counterflow.features.measures.definition import Takes, Term
from counterflow.features.stretches import Span, Stretch
from counterflow.features.table import Feature
from counterflow.features.target import Target
from counterflow.log.event_log import MICROSECONDS
from counterflow.profile.causes import Cause, Causes
from counterflow.values import Floats, Ints


@dataclass(frozen=True)
class TimeSpent:
    feature: Feature  # its name is a valid target
    seconds: float
    typical: float  # the median over the finished situations with the same ending
    share: float  # of the situation's time
    causes: Mapping[Cause, float] = field(default_factory=dict)  # of a wait; they add up to it
    closed_days: float = 0.0  # the part of it that lay on weekends and holidays


class TimeUse:
    """A time target's situations, cut up into each activity's waits and work."""

    def __init__(self, target: Target) -> None:
        self._target, self._process = target, target.situations.process
        self._span = Span.of(target.term, target.situations)
        self._whole = Stretch.of(target.term, self._process)

    def spent(self, rows: Ints) -> list[tuple[TimeSpent, ...]]:
        """For each row the stretches that took longer than is typical, the largest excess first; else the longest."""
        if not self.features or not len(rows):
            return [() for _ in rows]
        seconds = self.seconds[rows]
        typical = np.array([self._typical(ending) for ending in self._target.endings[rows].tolist()])
        shown = seconds > typical + 1
        shown[np.arange(len(rows)), seconds.argmax(axis=1)] |= ~shown.any(axis=1) & seconds.any(axis=1)
        causes, closed_days = self.causes(rows)
        whole = np.fmax(seconds.sum(axis=1), self._elapsed(rows))
        return [
            tuple(
                TimeSpent(
                    self.features[i],
                    float(took[i]),
                    float(usual[i]),
                    float(took[i] / whole[row]),
                    {cause: float(each[row, i]) for cause, each in causes.items() if each[row, i] >= 1},
                    float(closed_days[row, i]),
                )
                for i in np.argsort(usual - took, kind="stable").tolist()
                if shown[row, i]
            )
            for row, (took, usual) in enumerate(zip(seconds, typical, strict=True))
        ]

    @cached_property
    def features(self) -> list[Feature]:
        return [self._target.feature(term) for term, _ in self._stretches]

    @cached_property
    def seconds(self) -> Floats:
        """As (situations, stretches). A running case has been waiting for its next step until the export."""
        situations = self._target.situations
        everyone = np.arange(len(situations))
        situation, row, waited, worked = self._pieces(everyone)
        seconds = self._summed(everyone, situation, row, waited, True) + self._summed(
            everyone, situation, row, worked, False
        )
        for i, (term, stretch) in enumerate(self._stretches if situations.pending.any() else ()):
            if stretch.is_wait:
                silence = self._process.awaiting(*term.steps)[situations.case] / MICROSECONDS
                seconds[:, i] += silence * situations.pending
        return np.round(seconds, 3)

    def causes(self, rows: Ints) -> tuple[dict[Cause, Floats], Floats]:
        """The seconds of each cause and those of closed days, as (rows, stretches)."""
        situation, row, waited, _ = self._pieces(rows)
        inside = waited / np.maximum(self._process.instances.wait[row], 1e-9)
        found = {
            cause: self._summed(rows, situation, row, inside * each, True)
            for cause, each in self._causes.of(row).items()
        }
        is_wait = np.array([stretch.is_wait for _, stretch in self._stretches])
        found[Cause.UNEXPLAINED] += np.maximum(self.seconds[rows] * is_wait - sum(found.values()), 0)
        return found, self._summed(rows, situation, row, inside * self._causes.closed_days(row), True)

    @cached_property
    def _causes(self) -> Causes:
        return Causes(self._process.instances, self._process.waits)

    @cached_property
    def _stretches(self) -> list[tuple[Term, Stretch]]:
        return [(term, stretch) for term in self._terms() if (stretch := Stretch.of(term, self._process))]

    def _terms(self) -> Iterator[Term]:
        """A wait that is the target is its own only stretch."""
        target, process = self._target, self._process
        if self._whole and len(target.term.steps) == 1:
            yield from [target.term] if self._whole.is_wait else []
        elif self._whole or self._span:
            words = ("total_waiting", "total_duration") if process.log.has_starts else ("total_duration",)
            steps = (step for step in process.by_activity if step not in process.timers.awaited)
            terms = (target.vocabulary.call(word, Takes.STEPS, step) for step in steps for word in words)
            yield from terms if self._span else filter(target.holds, terms)

    def _elapsed(self, rows: Ints) -> Floats:
        """More than the stretches where a case ends with an event that is no step, such as work put on a list."""
        if not self._span:
            return np.zeros(len(rows))
        situations = self._target.situations
        began = self._process.log.first[situations.case[rows]] / MICROSECONDS
        return np.asarray(situations.times[rows] - np.fmax(self._origins[rows], began))

    def _typical(self, ending: int) -> Floats:
        if ending not in self._medians:
            finished = ~self._target.situations.pending
            alike = finished & ((self._target.endings == ending) | (ending < 0))
            self._medians[ending] = np.median(
                self.seconds[alike] if alike.any() else 0 * self.seconds, axis=0
            )
        return self._medians[ending]

    @cached_property
    def _medians(self) -> dict[int, Floats]:
        return {}

    def _pieces(self, rows: Ints) -> tuple[Ints, Ints, Floats, Floats]:
        """The instances that count: each one's place among the `rows`, its row in the log, its wait and its work."""
        situations, instances = self._target.situations.take(rows), self._process.instances
        situation, row = np.flatnonzero(~situations.empty), situations.last[~situations.empty]
        since, until = self._origins[rows], situations.times[situation]
        pieces = [(situation[:0], row[:0], until[:0], until[:0])]
        while len(row):
            ready, start, end = (
                np.clip(times[row], np.fmin(since[situation], until), until)
                for times in (instances.ready, instances.start, instances.end)
            )
            pieces.append((situation, row, np.maximum(start - ready, 0), end - start))
            if self._span:
                row, until = instances.after[row], np.minimum(ready, start)
            else:
                row = row - 1 if self._whole and self._whole.total else 0 * row - 1
            more = row >= situations.first[situation]
            situation, row, until = situation[more], row[more], until[more]
        situation, row, waited, worked = map(np.concatenate, zip(*pieces, strict=True))
        return situation, row, waited, worked

    @cached_property
    def _origins(self) -> Floats:
        """When the target's time begins. All of a case counts towards its being late for a date."""
        situations, term = self._target.situations, self._target.term
        if not (self._span and isinstance(self._span.origin, frozenset)):
            return np.full(len(situations), -np.inf)
        hits = situations.hits(term.arguments[0])
        return np.where(hits.count > 0, self._process.instances.start[hits.first_row], np.inf)

    def _summed(self, rows: Ints, situation: Ints, row: Ints, seconds: Floats, is_wait: bool) -> Floats:
        log, size = self._process.log, len(self._stretches) + 1
        place = {
            name: i
            for i, (_, each) in enumerate(self._stretches)
            if each.is_wait == is_wait
            for name in each.activities
        }
        column = np.array([place.get(name, size - 1) for name in log.activities])[log.activity[row]]
        sums = np.bincount(situation * size + column, seconds, len(rows) * size)
        return sums.reshape(len(rows), size)[:, :-1].astype(float)
