"""Twins for a time target. The model says what happens, who does it and how long it takes on its own clock;
the case is then laid out in time again, and the target is measured on that."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from counterflow.features.table import SituationTable
from counterflow.features.timeline import Step
from counterflow.model.mechanisms.streams import Draws, situation_keys
from counterflow.model.wiring import Wiring
from counterflow.replay.charts import Chart, Charts
from counterflow.replay.sweep import Edit, Laid, Move, Scenarios, lay_out
from counterflow.replay.timeline import Timeline
from counterflow.replay.twins import Twins
from counterflow.values import Bools, Floats, Ints

_AT_ONCE = 16_384  # counterfactuals, so that their arrays stay in the processor's cache
Shape = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class _Real:
    """What a batch's situations really had. `take` leaves it as it is."""

    timeline: Timeline
    table: SituationTable
    rows: Ints  # among the timeline's situations
    luck: Floats  # (repeats, members, situations)
    charts: Charts

    @cached_property
    def laid(self) -> Laid:
        chart = self.charts.chart([(row, {}) for row in self.rows.tolist()])
        return lay_out(self.timeline, chart, Scenarios(self.rows, np.arange(len(self.rows)), self.luck[0, 0]))

    @cached_property
    def counts(self) -> Ints:
        """As (activities, situations)."""
        size, situations = len(self.timeline.activities) + 1, len(self.rows)
        cells = (self.laid.activity + 1) * situations + np.arange(situations)
        return np.bincount(cells.ravel(), minlength=size * situations).reshape(size, situations)[1:]

    @cached_property
    def stretches(self) -> dict[str, Floats]:
        return {name: self.laid.stretch(stretch) for name, stretch in self.timeline.stretches.items()}

    @cached_property
    def tail(self) -> Floats:
        """The time from the end of a finished case's last step to its last event."""
        span = self.timeline.span
        if span is None or span.end is not None:
            return np.zeros(len(self.rows))
        return (
            np.nan_to_num(self.timeline.traces.ended[self.rows] - self.laid.points(span)[1])
            * self.table.finished
        )

    @cached_property
    def to_come(self) -> Floats:
        """The chance that a running case has yet to do each activity for the first time."""
        router, activity = self.timeline.router, self.laid.activity
        last = (
            activity[np.maximum((activity >= 0).sum(axis=0) - 1, 0), np.arange(len(self.rows))]
            if len(activity)
            else 0 * self.rows
        )
        chances = router.order.to_come[np.ix_(router.steps[last], router.steps)].T
        return np.asarray(
            chances * ((self.counts == 0) & ~self.table.finished & ~self.timeline.reminders[:, None])
        )


@dataclass(frozen=True, eq=False)
class TimedTwins:
    structural: Twins
    real: _Real
    situations: Ints  # within the batch

    @classmethod
    def of(cls, timeline: Timeline, wiring: Wiring, table: SituationTable, seed: int, count: int) -> Self:
        structural = Twins.of(wiring, timeline.on_own_clocks(table), seed, count, timeline.unheard)
        draws = Draws(seed, situation_keys(table), count // wiring.members, wiring.members).named("timeline")
        real = _Real(timeline, table, timeline.find(table), draws.uniform(), Charts(timeline))
        return cls(structural, real, np.arange(len(table)))

    def take(self, situations: Ints) -> Self:
        return replace(
            self, structural=self.structural.take(situations), situations=self.situations[situations]
        )

    def replay(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        timeline = self.real.timeline
        timed = [name for name in wanted if name == timeline.target or name in timeline.stretches]
        if not timed:
            return self.structural.replay(_but(changes, timeline.stretches), wanted)
        world = _World(self, changes, [name for name in wanted if name not in timed])
        found = {name: world.drawn(name) for name in wanted if name not in timed}
        measured = [*timed, *(name for name in found if name in timeline.counts and world.counts)]
        values = {name: np.broadcast_to(self._seen(name), world.shape).flatten() for name in measured}
        for which, laid in world.laid_out():
            for name in measured:
                values[name][which] = self._measured(
                    name, laid, self.situations[which % len(self.situations)]
                )
        return found | {name: each.reshape(world.shape) for name, each in values.items()}

    def timelines(self, changes: Mapping[str, Floats], draws: Ints) -> list[tuple[Step, ...]]:
        chosen = draws * len(self.situations) + np.arange(len(self.situations))
        return [steps for _, laid in _World(self, changes, []).laid_out(chosen) for steps in laid.steps()]

    def _seen(self, name: str) -> Floats:
        return np.asarray(self.real.table[name].values[self.situations])

    def _measured(self, name: str, laid: Laid, situation: Ints) -> Floats:
        """The log's own value where nothing moved, to the last digit."""
        real, timeline = self.real, self.real.timeline
        column = real.table[name]
        if name in timeline.counts:
            return laid.count(timeline.counts[name])
        if name in timeline.stretches:
            after, before = laid.stretch(timeline.stretches[name]), real.stretches[name][situation]
            moved = np.maximum(after + np.nan_to_num(column.values[situation] - before), 0)
            return np.where(column.observed[situation] & (after > 0), moved, after)
        assert timeline.span
        origin, end = laid.points(timeline.span)
        end = end + real.tail[situation]
        if timeline.span.end is None:
            end = np.fmax(end, timeline.traces.not_before[real.rows[situation]])
        if timeline.calendar:
            offset = timeline.layout.timetable.zone.offset
            return timeline.calendar.between(origin + offset(origin), end + offset(end))
        seconds = np.round(end - origin, 3)
        if timeline.span.reads == "within":
            return np.where(np.isnan(origin), np.nan, seconds <= timeline.span.limit)
        if timeline.span.reads == "delayed":
            return np.where(np.isnan(seconds), np.nan, seconds > 0)
        return np.where(np.abs(seconds - column.values[situation]) < 0.001, column.values[situation], seconds)


def _but(values: Mapping[str, Floats], names: Collection[str]) -> dict[str, Floats]:
    return {name: each for name, each in values.items() if name not in names}


class _World:
    """What the model makes of some changes, put as the layout needs it. A forced time changes only the layout."""

    def __init__(self, twins: TimedTwins, changes: Mapping[str, Floats], wanted: Collection[str]) -> None:
        self._twins, self._real, self._timeline = twins, twins.real, twins.real.timeline
        timeline, structural, self._situations = self._timeline, twins.structural, twins.situations
        needed = {
            *wanted,
            *timeline.stretches,
            *timeline.counts,
            *(each.feature for each in timeline.placings),
        }
        self._changed = structural.changed(
            _but(changes, timeline.stretches), needed & structural.wiring.uses.keys()
        )
        self._forced = {name: each[:, None, None] for name, each in changes.items()}
        self._running = ~self._real.table.finished[self._situations]
        self.counts = self._counts()
        self._edits = [*self._drawn_edits(), *self._forced_edits()]
        self._moves = list(self._placed())
        candidates = max((len(each) for each in changes.values()), default=1)
        self.shape = (candidates, *self._real.luck.shape[:2], len(self._situations))

    def drawn(self, name: str) -> Floats:
        values = self._changed[name] if name in self._changed else self._twins.structural.world[name]
        return values.reshape((1,) * (4 - values.ndim) + values.shape)

    def laid_out(self, chosen: Ints | None = None) -> Iterator[tuple[Ints, Laid]]:
        """The counterfactuals in which anything differs, or the chosen ones, by their flat index."""
        which = np.flatnonzero(np.broadcast_to(self._touched(), self.shape)) if chosen is None else chosen
        if chosen is None:  # draws of one situation lie close in time, which speeds up every look-up
            which = which[np.argsort(which % len(self._situations), kind="stable")]
        for first in range(0, len(which), _AT_ONCE):
            part = which[first : first + _AT_ONCE]
            yield part, lay_out(self._timeline, *self._scenarios(part))

    def _touched(self) -> Bools:
        touched = self._running
        for activity, count in self.counts.items():
            touched = touched | (count != self._real.counts[activity, self._situations])
        for edit in self._edits:
            touched = touched | ~np.isnan(edit.ratio)
        for move in self._moves:
            touched = touched | move.differs
        return touched

    def _scenarios(self, which: Ints) -> tuple[Chart, Scenarios]:
        index = np.unravel_index(which, self.shape)
        places: dict[Shape, Ints] = {}

        def flat(values: np.ndarray) -> np.ndarray:
            shape = (1,) * (4 - values.ndim) + values.shape
            if shape not in places:
                places[shape] = np.ravel_multi_index(index, shape, mode="clip")
            return values.take(places[shape])

        situation = self._situations[index[3]]
        counts = {activity: flat(count) for activity, count in self.counts.items()}
        route = pd.factorize(situation)[0]
        for count in counts.values():
            route = pd.factorize(route * (int(count.max()) + 1) + count)[0]
        example = np.zeros(int(route.max()) + 1, dtype=np.int64)
        example[route] = np.arange(len(route))
        wanted = np.array([count[example] for count in counts.values()]).reshape(len(counts), len(example))
        real = self._real.counts[np.ix_(np.array(list(counts), dtype=np.int64), situation[example])]
        routes = [
            (
                row,
                {
                    activity: now
                    for activity, now, before in zip(counts, nows, befores, strict=True)
                    if now != before
                },
            )
            for row, nows, befores in zip(
                self._real.rows[situation[example]].tolist(), wanted.T.tolist(), real.T.tolist(), strict=True
            )
        ]
        edits = [
            replace(e, ratio=flat(e.ratio), extra=flat(e.extra), new=None if e.new is None else flat(e.new))
            for e in self._edits
        ]
        moves = [
            replace(m, line=flat(m.line), clock=flat(m.clock), differs=flat(m.differs)) for m in self._moves
        ]
        luck = self._real.luck[index[1], index[2], situation]
        return self._real.charts.chart(routes), Scenarios(
            self._real.rows[situation], route, luck, edits, moves
        )

    def _counts(self) -> dict[int, Ints]:
        """Of the activities that may happen more or less often, the forced ones first."""
        timeline, real, found = self._timeline, self._real, {}
        for name in sorted(timeline.counts, key=lambda name: name not in self._forced):
            if name in self._changed or (self._running.any() and name in self._twins.structural.wiring.uses):
                found[timeline.counts[name]] = np.maximum(np.nan_to_num(self.drawn(name)), 0).astype(np.int64)
        if self._running.any():
            chances, luck = real.to_come[:, self._situations], real.luck[..., self._situations]
            for activity in np.flatnonzero(chances.any(axis=1)).tolist():
                found.setdefault(
                    activity, real.counts[activity, self._situations] + (luck < chances[activity])
                )
        return found

    def _drawn_edits(self) -> Iterator[Edit]:
        """Each activity's wait and work heed one feature: a total before a last instance, and one's own first."""
        timeline, structural = self._timeline, self._twins.structural
        heeded: set[tuple[str, bool]] = set()
        for name, stretch in sorted(
            timeline.stretches.items(), key=lambda each: (len(each[1].activities), not each[1].total)
        ):
            free = frozenset(
                activity for activity in stretch.activities if (activity, stretch.is_wait) not in heeded
            )
            if not free or name not in structural.wiring.uses:
                continue
            heeded |= {(activity, stretch.is_wait) for activity in free}
            if name not in self._changed and not self._running.any():
                continue
            gate, among = self._real.table[name].feature.gate, timeline.among(free)
            accrued = timeline.accrued[name][self._real.rows[self._situations]]
            whole = self.drawn(name)
            kept = structural.natural(name, _but(self._changed, [gate])) if gate in self._changed else whole
            kept = np.where(self._running | ~self._real.table[name].observed[self._situations], accrued, kept)
            ratio, extra = self._shares(kept, accrued, among, stretch.total)
            new = None
            if gate in self._changed or self._running.any():
                new = np.maximum(
                    whole - (np.nan_to_num(kept) * (self._instances(among) > 0) if stretch.total else 0), 0
                )
            yield Edit(stretch, among, ratio, extra, new)

    def _forced_edits(self) -> Iterator[Edit]:
        for name, stretch in self._timeline.stretches.items():
            if name in self._forced:
                among, before = (
                    self._timeline.among(stretch.activities),
                    self._real.stretches[name][self._situations],
                )
                forced = self._forced[name]
                unmoved = np.abs(forced - self._real.table[name].values[self._situations]) < 0.001
                forced = np.where(unmoved & ~self._running, np.nan, forced)
                ratio, extra = self._shares(
                    np.where(self._running & (before > 0), np.nan, forced), before, among, stretch.total
                )
                new = np.where(
                    self._running | ~(before > 0), np.maximum(forced - np.nan_to_num(before), 0), np.nan
                )
                yield Edit(stretch, among, ratio, extra, new, on_the_wall=True)

    def _shares(self, after: Floats, before: Floats, among: Bools, total: bool) -> tuple[Floats, Floats]:
        """Instances keep their shares of a total, or share it evenly if it was nothing."""
        instances = np.maximum(self._instances(among), 1) if total else 1
        differs = np.abs(after - before) > 0.001
        ratio = np.where(differs, after / np.where(before > 0, before, np.inf), np.nan)
        return ratio, np.where(before > 0, 0, after / instances)

    def _instances(self, among: Bools) -> Ints:
        return np.asarray(self._real.counts[among[:-1]].sum(axis=0)[self._situations])

    def _placed(self) -> Iterator[Move]:
        for placing in self._timeline.placings:
            name = placing.feature
            if name in self._changed or (
                placing.activity in self.counts and name in self._twins.structural.wiring.uses
            ):
                column, values = self._real.table[name], self.drawn(name)
                differs = (values != column.values[self._situations]) & ~np.isnan(values)
                if name not in self._forced:  # who takes up new work is left to its queue
                    differs &= column.observed[self._situations]
                lines, clocks = (placing.look_up(each, values) for each in (placing.lines, placing.clocks))
                yield Move(placing.activity, lines, clocks, differs, placing.personal)
