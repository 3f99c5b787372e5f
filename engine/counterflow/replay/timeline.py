"""What it takes to lay a study's situations out again, and how its features bear on their steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from counterflow.features.calendar import Calendar
from counterflow.features.own_clocks import own_time
from counterflow.features.stretches import Span, Stretch
from counterflow.features.table import Cell, Column, SituationTable
from counterflow.features.target import Target
from counterflow.log.event_log import MICROSECONDS, RESOURCE
from counterflow.model.mechanisms.streams import Keys, situation_keys
from counterflow.replay.charts import Charts, Traces
from counterflow.replay.layout import Layout
from counterflow.replay.routes import Router, Variant
from counterflow.values import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Placing:
    """A feature that says in which line an activity waits, or on whose clock. The arrays go by its values."""

    feature: str
    activity: int
    values: Floats
    lines: Ints  # -1 where the value does not tell
    clocks: Ints
    personal: bool  # all of its wait is on that clock; else the clock only has to be open

    def look_up(self, table: Ints, values: Floats) -> Ints:
        place = np.minimum(np.searchsorted(self.values, values), len(self.values) - 1)
        return np.where(self.values[place] == values, table[place], -1)


@dataclass(frozen=True, eq=False)
class Cases:
    """An entry for each situation."""

    case: Ints
    first: Ints  # its rows are those from here to `stop`, and `own` if that is one
    stop: Ints
    own: Ints
    began: Floats
    ended: Floats
    not_before: Floats  # what a running case has yet to do comes after this; NaN if it has finished

    def rows(self, situation: int) -> list[int]:
        own = int(self.own[situation])
        return [*range(self.first[situation], self.stop[situation]), *([own] if own >= 0 else [])]


@dataclass(frozen=True, eq=False)
class Timeline:
    """Activities go by the log's codes, after which come those that only a saved profile knows."""

    target: str
    activities: tuple[str, ...]
    charts: Charts
    activity: NDArray[np.int32]  # by row of the log
    in_sitting: Bools
    layout: Layout
    cases: Cases
    keys: Keys
    span: Span | None  # or else the target is a stretch
    stretches: dict[str, Stretch]
    own: dict[str, Floats]  # the stretches as the model has them
    accrued: dict[str, Floats]  # and what of that belongs to instances in the log
    counts: dict[str, int]  # the activity that each count is of
    placings: tuple[Placing, ...]
    reminders: Bools  # by activity: it only marks time within a wait
    calendar: Calendar | None

    @classmethod
    def of(cls, target: Target, table: SituationTable, own: SituationTable) -> "Timeline":
        """`table` has all of the target's situations, and `own` is the same on the steps' own clocks."""
        situations = target.situations
        process, log, order = situations.process, situations.process.log, situations.process.rhythm.order
        instances, names = process.instances, tuple(dict.fromkeys((*log.activities, *order.names)))
        terms = {name: target.vocabulary.term(name) for name in table.columns}
        stretches = {name: each for name, term in terms.items() if (each := Stretch.of(term, process))}
        waited_until = log.last + np.maximum(process.silence, 0)
        cases = Cases(
            situations.case,
            situations.first,
            situations.stop,
            situations.own,
            log.first[situations.case] / MICROSECONDS,
            situations.times,
            np.where(situations.pending, waited_until[situations.case] / MICROSECONDS, np.nan),
        )
        counts = {
            n: names.index(t.step) for n, t in terms.items() if t.measure.word == "count" and t.step in names
        }
        span = Span.of(target.term, situations)
        return cls(
            table.target,
            names,
            Charts(Router(order, order.numbers(names), frozenset(counts.values()))),
            log.activity,
            instances.in_sitting,
            Layout(process.waits, instances.timetable, process.rhythm.whole_days, log.has_starts),
            cases,
            situation_keys(table),
            span,
            stretches,
            {name: own[name].values for name in stretches},
            {name: own_time(terms[name], each, situations) for name, each in stretches.items()},
            counts,
            tuple(_placings(target, table, names)),
            np.isin(names, list(process.timers.awaited)),
            process.calendar if span and span.reads == "working_time" else None,
        )

    @property
    def router(self) -> Router:
        return self.charts.router

    def traces(self, situations: Ints) -> Traces:
        rows = [self.cases.rows(situation) for situation in situations.tolist()]
        length, flat = np.array(list(map(len, rows)), dtype=np.int64), np.fromiter(chain(*rows), np.int64)
        first = np.cumsum(length) - length
        order = np.lexsort((self.layout.waits.start[flat], np.repeat(first, length)))
        began = np.argsort(order) - np.repeat(first, length)
        sits = self.in_sitting[flat] & (np.diff(flat, prepend=-2) == 1)
        columns = self.activity[flat].tolist(), sits.tolist(), began.tolist()
        spans = zip(first.tolist(), (first + length).tolist(), strict=True)
        return self.charts.traces(
            [Variant(*(tuple(each[low:high]) for each in columns)) for low, high in spans], first, flat
        )

    def find(self, table: SituationTable) -> Ints:
        """Where the situations of a batch lie among all."""
        return self._sorter[np.searchsorted(self.keys, situation_keys(table), sorter=self._sorter)]

    def on_own_clocks(self, table: SituationTable) -> SituationTable:
        rows = self.find(table)

        def own(name: str, column: Column) -> Column:
            return replace(
                column, values=np.where(column.cells == Cell.UNRECORDED, np.nan, self.own[name][rows])
            )

        return replace(
            table, columns=table.columns | {n: own(n, table[n]) for n in self.own if n in table.columns}
        )

    def among(self, activities: frozenset[str]) -> Bools:
        """By activity, with a last entry for none."""
        return np.array([*(name in activities for name in self.activities), False])

    @cached_property
    def unheard(self) -> Mapping[str, frozenset[str]]:
        """For each stretch, the counts whose bearing on it is the layout's to say, and not the model's."""
        order, steps = self.router.order, self.router.steps
        related = order.beside | order.beside.T | order.sits_with | order.sits_with.T
        return {
            name: frozenset(
                count
                for count, activity in self.counts.items()
                if among[activity] or related[steps[activity], steps[among[:-1]]].any()
            )
            for name, stretch in self.stretches.items()
            for among in [self.among(stretch.activities)]
        }

    @cached_property
    def _sorter(self) -> Ints:
        return np.argsort(self.keys)


def _placings(target: Target, table: SituationTable, activities: tuple[str, ...]) -> list[Placing]:
    process = target.situations.process
    found = []
    for activity, step in enumerate(process.rhythm.order.numbers(activities).tolist()):
        queue = process.waits.paces[step].queue
        if queue and queue.key and queue.key != RESOURCE and process.waits.lines[step] >= 0:
            found += _by_key(target, table, activities[activity], activity, step, queue.key)
        found += [
            _by_person(target, column, activity, step)
            for column in table.columns.values()
            if (column.feature.attribute, column.feature.activity) == (RESOURCE, activities[activity])
            and column.feature.scale.levels
        ]
    return found


def _by_person(target: Target, column: Column, activity: int, step: int) -> Placing:
    process, levels = target.situations.process, column.feature.scale.levels
    first, numbers = (
        process.waits.lines_of_people[step],
        {n: i for i, n in enumerate(process.instances.people)},
    )
    lines = [first + 1 + numbers[name] if name in numbers and first >= 0 else -1 for name in levels]
    clocks = [process.instances.clock_of_person(name) for name in levels]
    values, personal = np.arange(len(levels), dtype=float), process.waits.paces[step].personal
    return Placing(column.feature.name, activity, values, np.array(lines), np.array(clocks), personal)


def _by_key(
    target: Target, table: SituationTable, name: str, activity: int, step: int, key: str
) -> list[Placing]:
    """Of the features that record the attribute, the one whose values best tell the line."""
    process, hits = target.situations.process, target.situations.hits(name)
    lines, best, found = process.waits.line[hits.last_row], 0, []
    for column in (column for column in table.columns.values() if column.feature.attribute == key):
        known = (hits.count > 0) & column.observed & (lines >= 0)
        values, value = np.unique(column.values[known], return_inverse=True)
        size = int(lines.max()) + 1
        votes = np.bincount(value * size + lines[known], minlength=len(values) * size).reshape(-1, size)
        if len(values) and votes.max(axis=1).sum() > best:
            best = votes.max(axis=1).sum()
            found = [
                Placing(
                    column.feature.name,
                    activity,
                    values,
                    votes.argmax(axis=1),
                    np.full(len(values), -1),
                    False,
                )
            ]
    return found
