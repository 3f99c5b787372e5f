"""Counterfactuals that have been laid out in time, and what can be read off them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from counterflow.features.stretches import Span, Stretch
from counterflow.features.timeline import Step
from counterflow.replay.charts import Chart
from counterflow.replay.scenarios import Scenarios
from counterflow.replay.timeline import Timeline
from counterflow.values import Bools, Floats, Ints

_BETWEEN_RUNS = 43_200.0  # seconds; a run that is nearer than this is not worth naming


@dataclass(frozen=True, eq=False)
class Laid:
    """Times as (places, counterfactuals), 0 beyond a route's end."""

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
        is_reminder = np.append(timeline.reminders, False)[self.activity]
        shown, over = self.activity >= 0, np.full(self.activity.shape[1], np.inf)
        for i in reversed(range(len(shown))) if is_reminder.any() else ():
            over = np.where(shown[i] & ~is_reminder[i], self.start[i], over)
            shown[i] &= ~(is_reminder[i] & (self.start[i] > over))
        column, place = np.nonzero(shown.T)
        order = np.lexsort((self.end[place, column], column))
        at = place[order], column[order]
        rows, start = self.chart.row[self.chart.first[self.scenarios.route[at[1]]] + at[0]], self.start[at]
        in_runs = np.array([clock.is_run for clock in timetable.clocks])[waits.clock[rows]] & (rows >= 0)
        fields = (
            np.array(timeline.activities, dtype=object)[self.activity[at]],
            start,
            self.end[at],
            np.full(len(rows), None),
            rows,
            self.ready[at],
            timetable.zone.offset(start),
            in_runs & (np.abs(start - waits.start[rows]) > _BETWEEN_RUNS),
        )
        steps = map(Step._make, zip(*(each.tolist() for each in fields), strict=True))
        return (tuple(islice(steps, count)) for count in shown.sum(axis=0).tolist())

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
