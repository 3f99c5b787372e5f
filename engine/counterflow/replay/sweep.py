"""Laying many counterfactuals out at once, place by place along their routes."""

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from counterflow.profile.waits import QUANTILES
from counterflow.replay.charts import Chart
from counterflow.replay.laid import Laid
from counterflow.replay.layout import Arrivals
from counterflow.replay.scenarios import Edit, Scenarios
from counterflow.replay.timeline import Timeline
from counterflow.values import Bools, Floats, Ints

GOLDEN = 0.6180339887  # steps of this size spread one uniform draw evenly into many
_T = TypeVar("_T", bound=np.generic)


def lay_out(timeline: Timeline, chart: Chart, scenarios: Scenarios) -> Laid:
    return _Sweep(timeline, chart, scenarios).laid()


class _ByActivity(Generic[_T]):
    """A value for each counterfactual at some activities, and `otherwise` at the others."""

    def __init__(self, values: Mapping[int, NDArray[_T]], otherwise: NDArray[_T], activities: int) -> None:
        self._starts = np.zeros(activities + 1, dtype=np.int64)
        self._starts[list(values)] = len(otherwise) * (1 + np.arange(len(values)))
        self._table = np.concatenate([otherwise, *values.values()])

    def at(self, activity: Ints, which: Ints) -> NDArray[_T]:
        return self._table.take(self._starts.take(activity) + which)


class _Amendments:
    """The edits of waits, or those of work, merged into tables of (activities edited, counterfactuals)."""

    def __init__(self, edits: Sequence[Edit], chart: Chart, route: Ints, activities: int) -> None:
        edited = (
            np.flatnonzero(np.any([edit.among for edit in edits], axis=0))
            if edits
            else np.zeros(0, dtype=int)
        )
        self._slots = np.zeros(activities + 1, dtype=np.int64)
        self._slots[edited] = 1 + np.arange(len(edited))
        self._ratio, self._extra, self._new = np.full((3, len(edited) + 1, len(route)), np.nan)
        self._forced, self._last_only = np.zeros((2, len(edited) + 1, len(route)), dtype=bool)
        for edit in edits:
            new = np.full(len(route), np.nan) if edit.new is None else edit.new / _added(edit, chart)[route]
            at = np.flatnonzero(~(np.isnan(edit.ratio) & np.isnan(new)))
            for slot in self._slots[edit.among].tolist():
                self._ratio[slot, at], self._extra[slot, at], self._new[slot, at] = (
                    edit.ratio[at],
                    edit.extra[at],
                    new[at],
                )
                self._forced[slot, at], self._last_only[slot, at] = edit.on_the_wall, not edit.stretch.total

    def touched(self) -> dict[int, Bools]:
        """By activity, the counterfactuals that have an edit of it."""
        slots = enumerate(self._slots.tolist())
        return {activity: ~np.isnan(self._ratio[slot]) for activity, slot in slots if slot}

    def applied(
        self, activity: Ints, which: Ints, is_last: Bools, own: Floats, on_wall: Floats
    ) -> tuple[Floats, Floats]:
        """The amounts on their own clocks, and on the wall's where they are forced, with NaN elsewhere.

        `on_wall` is NaN for an instance that did not really happen.
        """
        if len(self._ratio) == 1:
            return own, np.full(len(own), np.nan)
        cell = self._slots.take(activity) * self._ratio.shape[1] + which
        forced = self._forced.take(cell)
        after = np.where(forced, on_wall, own) * self._ratio.take(cell) + self._extra.take(cell)
        after = np.where(np.isnan(on_wall), self._new.take(cell), after)
        after[self._last_only.take(cell) & ~is_last] = np.nan
        return np.where(forced | np.isnan(after), own, after), np.where(forced, after, np.nan)


def _added(edit: Edit, chart: Chart) -> Ints:
    """By route, how many instances that did not really happen share the edit's time."""
    is_new = edit.among[chart.activity] & (chart.row < 0) & (edit.stretch.total | chart.is_last)
    so_far = np.append(0, np.cumsum(is_new))
    return np.asarray(np.maximum(so_far[chart.first + chart.length] - so_far[chart.first], 1))


class _Sweep:
    def __init__(self, timeline: Timeline, chart: Chart, scenarios: Scenarios) -> None:
        self._timeline, self._chart, self._scenarios = timeline, chart, scenarios
        self._layout, self._waits = timeline.layout, timeline.layout.waits
        self._of_waits, self._of_work = (
            _Amendments(edits, chart, scenarios.route, len(timeline.activities))
            for kind in (True, False)
            for edits in [[edit for edit in scenarios.edits if edit.stretch.is_wait == kind]]
        )
        size, activities = len(scenarios.route), len(timeline.activities)
        changed: dict[int, Bools] = {}
        moved = ((move.activity, move.differs) for move in scenarios.moves)
        for activity, own in (*self._of_waits.touched().items(), *self._of_work.touched().items(), *moved):
            changed[activity] = changed.get(activity, False) | own
        self._changed = _ByActivity(changed, np.zeros(size, dtype=bool), activities)
        self._is_placed = np.isin(np.arange(activities), [move.activity for move in scenarios.moves])

    def laid(self) -> Laid:
        """A step that knows no clock and no queue just moves along with what it waited for."""
        chart, scenarios, waits, size = self._chart, self._scenarios, self._waits, len(self._scenarios.route)
        length, first = chart.length[scenarios.route], chart.first[scenarios.route]
        places = int(length.max(initial=0))
        activities = np.full((places, size), -1)
        ready, start, end = np.zeros((3, places + 1, size))
        end[0] = self._timeline.cases.began[scenarios.situation]
        real_ready, real_start, real_end = (
            waits.ready[chart.row],
            waits.start[chart.row],
            waits.end[chart.row],
        )
        is_odd, rigid = (chart.row < 0) | chart.hidden, self._layout.rigid[chart.row]
        shown, alive, ending = (
            np.where(chart.hidden, -1, chart.activity),
            np.arange(size),
            set(chart.length.tolist()),
        )
        for place in range(places):
            alive = alive[length[alive] > place] if place in ending else alive
            at = slice(None) if len(alive) == size else alive
            visit = first[at] + place
            now = end.take(chart.awaits[0].take(visit) * size + alive)
            for awaited in chart.awaits[1:]:
                if not (others := awaited.take(visit)).any():
                    break
                now = np.maximum(now, end.take(others * size + alive))
            shift, activity = now - real_ready.take(visit), chart.activity.take(visit)
            starts, ends = real_start.take(visit) + shift, real_end.take(visit) + shift
            anew = (
                is_odd.take(visit) | ((shift != 0) & ~rigid.take(visit)) | self._changed.at(activity, alive)
            )
            if len(some := anew.nonzero()[0]):
                starts[some], ends[some] = self._times(alive[some], visit[some], now[some], place)
            activities[place, at], ready[place + 1, at] = shown.take(visit), now
            start[place + 1, at], end[place + 1, at] = starts, ends
        return Laid(self._timeline, scenarios, activities, chart, ready[1:], start[1:], end[1:])

    def _times(self, which: Ints, visit: Ints, ready: Floats, place: int) -> tuple[Floats, Floats]:
        """The starts and ends of those visits, one in each of `which` counterfactuals."""
        chart, waits, layout, cases = self._chart, self._waits, self._layout, self._timeline.cases
        activity, row, situation = chart.activity[visit], chart.row[visit], self._scenarios.situation[which]
        step, is_last = self._timeline.router.steps[activity], chart.is_last[visit]
        # Each step's luck is a different scramble of the counterfactual's, so that errors do not all line up.
        luck = self._scenarios.luck[which] * (2 * (step % 8) + 1) + GOLDEN * step
        luck -= np.floor(luck)
        if len(new := (row < 0).nonzero()[0]):
            quantile = ((luck[new] + GOLDEN * place) % 1 * QUANTILES).astype(np.int64)
            row[new] = waits.instances + step[new] * QUANTILES + quantile
        real_start = waits.start[row]
        on_wall = np.maximum(real_start - waits.ready[row], 0)
        own, forced_wait = self._of_waits.applied(activity, which, is_last, waits.own[row], on_wall)
        work, forced_work = self._of_work.applied(
            activity, which, is_last, waits.work[row], waits.end[row] - real_start
        )
        line, clock, opens = self._places(which, activity, row)
        to_come = new[~np.isnan(cases.not_before[situation[new]])]
        line[to_come] = -1  # the log cannot show a backlog to come
        start = layout.start(Arrivals(row, cases.case[situation], ready, own, line, clock, luck))
        if len(at := (~np.isnan(forced_wait)).nonzero()[0]):
            start[at] = layout.opening(clock[at] * ~waits.follows[row[at]], ready[at] + forced_wait[at])
        if len(to_come):
            not_before = cases.not_before[situation[to_come]]
            start[to_come] = layout.opening(clock[to_come], np.maximum(start[to_come], not_before))
        if len(at := ((opens > 0) & ((start != real_start) | (opens != waits.opens[row]))).nonzero()[0]):
            start[at] = layout.opening(opens[at], start[at])
        work_clock = np.where(opens > 0, opens, clock) * (waits.work_clock[row] > 0)
        stays = (start == real_start) & (opens == waits.opens[row]) & (clock == waits.clock[row])
        work_clock = np.where(stays, waits.work_clock[row], work_clock)
        if layout.has_starts and len(
            at := (~stays & (work > 0) & (opens == 0) & (waits.crews[step, 0] >= 0)).nonzero()[0]
        ):
            work_clock[at] = layout.on_duty(row[at], start[at], luck[at])
        end = layout.end(row, work_clock, start, work * ~chart.hidden[visit])
        return start, np.where(np.isnan(forced_work), end, start + forced_work)

    def _places(self, which: Ints, activity: Ints, row: Ints) -> tuple[Ints, Ints, Ints]:
        """The line, the clock of the wait, and a further clock that must be open, or 0."""
        line, clock, opens = self._waits.line[row], self._waits.clock[row], self._waits.opens[row]
        is_new = row >= self._waits.instances
        placed = (self._is_placed.take(activity) & (is_new | self._changed.at(activity, which))).nonzero()[0]
        present = set(activity[placed].tolist())
        for move in (move for move in self._scenarios.moves if move.activity in present):
            at = placed[activity[placed] == move.activity]
            at = at[move.differs[which[at]] | (is_new[at] & (line[at] < 0))]
            for kept, other in ((line, move.line), (clock if move.personal else opens, move.clock)):
                kept[at] = np.where(other[which[at]] >= 0, other[which[at]], kept[at])
        return line, clock, opens
