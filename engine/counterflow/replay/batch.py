"""What a batch of situations really had, worked out once for all the replays of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.replay.charts import Chart, Traces, chart
from counterflow.replay.laid import Laid
from counterflow.replay.scenarios import Scenarios
from counterflow.replay.sweep import lay_out
from counterflow.replay.timeline import Timeline
from counterflow.values import Floats, Ints


@dataclass(frozen=True, eq=False)
class Batch:
    timeline: Timeline
    table: SituationTable
    rows: Ints  # among the timeline's situations
    luck: Floats  # uniform, as (draws, situations)

    def chart(self, situations: Ints, counts: Sequence[Mapping[int, int]]) -> Chart:
        return chart(self._traces, situations, counts)

    @cached_property
    def _traces(self) -> Traces:
        return self.timeline.traces(self.rows)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self._traces.first, append=len(self._traces.rows))

    @cached_property
    def laid(self) -> Laid:
        real = self.chart(np.arange(len(self.rows)), [{}] * len(self.rows))
        return lay_out(self.timeline, real, Scenarios(self.rows, np.arange(len(self.rows)), self.luck[0]))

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
            np.nan_to_num(self.timeline.cases.ended[self.rows] - self.laid.points(span)[1])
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
