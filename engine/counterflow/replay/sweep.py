"""Laying many counterfactuals out at once, step by step, and measuring on the result.

Every array has an entry for each counterfactual, which is one draw of one candidate in one situation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.features.stretches import Span, Stretch
from counterflow.features.timeline import Step
from counterflow.profile.waits import QUANTILES
from counterflow.replay.charts import Chart
from counterflow.replay.layout import Arrivals
from counterflow.replay.timeline import Timeline
from counterflow.values import Bools, Floats, Ints

_BETWEEN_RUNS = 43_200.0  # seconds; a run that is nearer than this has the same date, and is not worth naming
_GOLDEN = 0.6180339887  # steps of this size spread one uniform draw into many


@dataclass(frozen=True, eq=False)
class Edit:
    """What becomes of a stretch's instances. NaN leaves one be."""

    stretch: Stretch
    among: Bools  # by activity
    ratio: Floats  # of each real instance's time
    extra: Floats  # seconds added to it
    new: Floats | None = None  # the time of all the instances that did not really happen
    on_the_wall: bool = False  # it is forced, in seconds of the wall clock


@dataclass(frozen=True, eq=False)
class Move:
    """An activity's line and clock, or -1."""

    activity: int
    line: Ints
    clock: Ints
    differs: Bools  # from the real one
    personal: bool


@dataclass(frozen=True, eq=False)
class Scenarios:
    situation: Ints
    route: Ints
    luck: Floats
    edits: Sequence[Edit] = ()
    moves: Sequence[Move] = ()


@dataclass(frozen=True, eq=False)
class Laid:
    """Times as (places, counterfactuals), NaN beyond a route's end."""

    timeline: Timeline
    scenarios: Scenarios
    activity: Ints  # -1 for none, and for a hidden visit
    chart: Chart
    ready: Floats
    start: Floats
    end: Floats

    def steps(self) -> Iterator[tuple[Step, ...]]:
        """Each counterfactual's, in order of their ends. No reminder is sent once the wait is over."""
        timeline, waits, timetable = self.timeline, self.timeline.layout.waits, self.timeline.layout.timetable
        visits = self.chart.first[self.scenarios.route] + np.arange(len(self.activity))[:, None]
        rows = self.chart.row.take(visits, mode="clip")
        in_runs = np.array([clock.is_run for clock in timetable.clocks])[waits.clock[rows]] & (rows >= 0)
        other_run = in_runs & (np.abs(self.start - waits.start[rows]) > _BETWEEN_RUNS)
        fields = (
            self.activity,
            self.start,
            self.end,
            rows,
            self.ready,
            timetable.zone.offset(self.start),
            other_run,
        )
        for columns in zip(*(each.T.tolist() for each in fields), strict=True):
            shown, over = [], np.inf
            for activity, start, end, *rest in reversed(list(zip(*columns, strict=True))):
                if activity >= 0 and not (timeline.reminders[activity] and start > over):
                    over = over if timeline.reminders[activity] else start
                    shown.append(Step(timeline.activities[activity], start, end, None, *rest))
            shown.reverse()
            yield tuple(sorted(shown, key=lambda step: step.end))

    def count(self, activity: int) -> Floats:
        return np.asarray((self.activity == activity).sum(axis=0), dtype=float)

    def stretch(self, stretch: Stretch) -> Floats:
        """In seconds of the wall clock."""
        among = self.timeline.among(stretch.activities)[self.activity]
        places = np.flatnonzero(among.any(axis=1))
        since, until = (self.ready, self.start) if stretch.is_wait else (self.start, self.end)
        seconds = np.maximum(until[places] - since[places], 0)
        if stretch.total:
            return np.asarray(np.where(among[places], seconds, 0).sum(axis=0))
        return _picked(among[places][::-1], seconds[::-1])

    def points(self, span: Span) -> tuple[Floats, Floats]:
        timeline, situation = self.timeline, self.scenarios.situation
        origins = timeline.among(span.origin)[self.activity] if isinstance(span.origin, frozenset) else None
        origin = (
            span.origin[situation] if isinstance(span.origin, np.ndarray) else _picked(origins, self.start)
        )
        ends = (np.append(~timeline.reminders, False) if span.end is None else timeline.among(span.end))[
            self.activity
        ]
        if span.reads == "within" and origins is not None:
            return origin, _picked(ends & (np.cumsum(origins, axis=0) > origins), self.end)
        return origin, np.fmax.reduce(np.where(ends, self.end, np.nan), axis=0, initial=np.nan)


def _picked(wanted: Bools | None, values: Floats) -> Floats:
    """In each column the first value that is wanted."""
    assert wanted is not None
    found = np.full(wanted.shape[1], np.nan)
    for place in np.flatnonzero(wanted.any(axis=1))[::-1]:
        found = np.where(wanted[place], values[place], found)
    return found


def lay_out(timeline: Timeline, chart: Chart, scenarios: Scenarios) -> Laid:
    return _Sweep(timeline, chart, scenarios).laid()


class _Sweep:
    def __init__(self, timeline: Timeline, chart: Chart, scenarios: Scenarios) -> None:
        self._timeline, self._chart, self._scenarios = timeline, chart, scenarios
        self._layout, self._waits = timeline.layout, timeline.layout.waits
        self._edited = np.zeros(len(timeline.activities) + 1, dtype=bool)
        for edit in scenarios.edits:
            self._edited |= edit.among
        self._edited[[move.activity for move in scenarios.moves]] = True
        self._new_visits = [self._added(edit) for edit in scenarios.edits]

    def laid(self) -> Laid:
        chart, scenarios, waits = self._chart, self._scenarios, self._waits
        length, first, size = (
            chart.length[scenarios.route],
            chart.first[scenarios.route],
            len(scenarios.route),
        )
        places = int(length.max(initial=0))
        activity = np.full((places, size), -1)
        ready, start, end = np.full((3, places + 1, size), np.nan)
        end[0] = self._timeline.traces.began[scenarios.situation]
        real_ready = np.where(
            (chart.row < 0) | chart.hidden | self._edited[chart.activity], np.nan, waits.ready[chart.row]
        )
        real_start, real_end, shown = (
            waits.start[chart.row],
            waits.end[chart.row],
            np.where(chart.hidden, -1, chart.activity),
        )
        alive = np.arange(size)
        for place in range(places):
            if (length[alive] <= place).any():
                alive = alive[length[alive] > place]
            at = slice(None) if len(alive) == size else alive
            visit = first[at] + place
            now = end.take(chart.awaits[0].take(visit) * size + alive)
            for awaited in chart.awaits[1:]:
                if not (others := awaited.take(visit)).any():
                    break
                now = np.maximum(now, end.take(others * size + alive))
            starts, ends = real_start.take(visit), real_end.take(visit)
            if len(moved := np.flatnonzero(now != real_ready.take(visit))):
                starts[moved], ends[moved] = self._times(alive[moved], visit[moved], now[moved])
            activity[place, at], ready[place + 1, at] = shown.take(visit), now
            start[place + 1, at], end[place + 1, at] = starts, ends
        return Laid(self._timeline, scenarios, activity, chart, ready[1:], start[1:], end[1:])

    def _times(self, which: Ints, visit: Ints, ready: Floats) -> tuple[Floats, Floats]:
        """The starts and ends of those visits, one in each of `which` counterfactuals."""
        chart, waits, layout, traces = self._chart, self._waits, self._layout, self._timeline.traces
        activity, row, situation = chart.activity[visit], chart.row[visit], self._scenarios.situation[which]
        luck = self._scenarios.luck[which] + self._offsets[activity]
        luck -= luck >= 1
        is_new = row < 0
        if is_new.any():
            quantile = (
                (luck[is_new] + _GOLDEN * (visit - chart.first[self._scenarios.route[which]])[is_new])
                % 1
                * QUANTILES
            )
            row[is_new] = (
                waits.instances
                + self._timeline.router.steps[activity[is_new]] * QUANTILES
                + quantile.astype(np.int64)
            )
        own, work, forced_wait, forced_work = self._amounts(which, visit, row, is_new)
        line, clock, opens = self._places(which, activity, row, is_new)
        not_before = traces.not_before[situation]
        line = np.where(is_new & ~np.isnan(not_before), -1, line)  # the log cannot show a backlog to come
        start = layout.start(Arrivals(row, traces.case[situation], ready, own, line, clock, luck))
        if forced_wait is not None and len(at := np.flatnonzero(~np.isnan(forced_wait))):
            start[at] = layout.opening(clock[at] * ~waits.follows[row[at]], ready[at] + forced_wait[at])
        if len(at := np.flatnonzero(is_new & (start < not_before))):
            start[at] = layout.opening(clock[at], not_before[at])
        if len(at := np.flatnonzero(opens > 0)):
            start[at] = layout.opening(opens[at], start[at])
        work_clock = np.where(waits.work_clock[row] > 0, np.where(opens > 0, opens, clock), 0)
        end = layout.end(row, work_clock, start, work * ~chart.hidden[visit])
        if forced_work is not None and len(at := np.flatnonzero(~np.isnan(forced_work))):
            end[at] = start[at] + forced_work[at]
        return start, end

    def _amounts(
        self, which: Ints, visit: Ints, row: Ints, is_new: Bools
    ) -> tuple[Floats, Floats, Floats | None, Floats | None]:
        """The wait and the work on their own clocks, and on the wall's where they are forced."""
        chart, waits = self._chart, self._waits
        own, work, activity = waits.own[row], waits.work[row], chart.activity[visit]
        forced: dict[bool, Floats] = {}
        for edit, new_visits in zip(self._scenarios.edits, self._new_visits, strict=True):
            stretch, at = edit.stretch, np.flatnonzero(edit.among[activity])
            if not len(at := at if stretch.total else at[chart.is_last[visit[at]]]):
                continue
            rows, each = row[at], which[at]
            amounts = own if stretch.is_wait else work
            before = amounts[at]
            if edit.on_the_wall:
                amounts = forced.setdefault(stretch.is_wait, np.full(len(row), np.nan))
                since, until = (waits.ready, waits.start) if stretch.is_wait else (waits.start, waits.end)
                before = np.fmax(until[rows] - since[rows], 0)
            after = before * edit.ratio[each] + edit.extra[each]
            if edit.new is not None:
                after = np.where(is_new[at], edit.new[each] / new_visits[self._scenarios.route[each]], after)
            elif not edit.on_the_wall:
                after[is_new[at]] = np.nan
            amounts[at] = np.where(np.isnan(after), amounts[at], after)
        return own, work, forced.get(True), forced.get(False)

    def _places(self, which: Ints, activity: Ints, row: Ints, is_new: Bools) -> tuple[Ints, Ints, Ints]:
        """The line, the clock of the wait, and a further clock that must be open, or 0."""
        line, clock, opens = self._waits.line[row], self._waits.clock[row], np.zeros(len(row), dtype=np.int64)
        for move in self._scenarios.moves:
            at = np.flatnonzero(activity == move.activity)
            at = at[move.differs[which[at]] | (is_new[at] & (line[at] < 0))]
            for kept, other in ((line, move.line), (clock if move.personal else opens, move.clock)):
                kept[at] = np.where(other[which[at]] >= 0, other[which[at]], kept[at])
        return line, clock, opens

    def _added(self, edit: Edit) -> Ints:
        """By route, how many instances that did not really happen share the edit's time."""
        chart = self._chart
        is_new = edit.among[chart.activity] & (chart.row < 0) & (edit.stretch.total | chart.is_last)
        so_far = np.append(0, np.cumsum(is_new))
        return np.asarray(np.maximum(so_far[chart.first + chart.length] - so_far[chart.first], 1))

    @property
    def _offsets(self) -> Floats:
        return np.asarray(self._timeline.router.steps * _GOLDEN % 1, dtype=float)
