"""Twins for a time target. The model says what happens, who does it and how long it takes on its own clock;
the case is then laid out in time again, and the target is measured on that."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.features.timeline import Step
from counterflow.model.mechanisms.streams import Draws, situation_keys
from counterflow.model.wiring import Wiring
from counterflow.replay.batch import Batch
from counterflow.replay.consequences import Consequences, without
from counterflow.replay.laid import Laid
from counterflow.replay.predictor import Depth
from counterflow.replay.sweep import GOLDEN, lay_out
from counterflow.replay.timeline import Timeline
from counterflow.replay.twins import Twins
from counterflow.values import Floats, Ints

_AT_ONCE = 16_384  # counterfactuals, so that their arrays stay in the processor's cache
# How many draws are laid out: where the model's draws differ, and where only the layout's own luck does.
_DRAWS = {Depth.GLANCE: (3, 3), Depth.ROUGH: (16, 6), Depth.FULL: (48, 16)}


@dataclass(frozen=True, eq=False)
class TimedTwins:
    structural: Twins
    batch: Batch
    situations: Ints  # within the batch
    draws: tuple[int, int]

    @classmethod
    def of(cls, timeline: Timeline, wiring: Wiring, table: SituationTable, seed: int, depth: Depth) -> Self:
        count, fewest = _DRAWS[depth]
        wiring = wiring.first(count)
        structural = Twins.of(wiring, timeline.on_own_clocks(table), seed, count, timeline.unheard)
        first = Draws(seed, situation_keys(table), 1, 1, "timeline").uniform()[0]
        luck = (first + GOLDEN * np.arange(count)[:, None]) % 1
        batch = Batch(timeline, table, timeline.find(table), luck)
        return cls(
            structural, batch, np.arange(len(table)), (count, fewest if timeline.layout.has_luck else 1)
        )

    def take(self, situations: Ints) -> Self:
        return replace(
            self, structural=self.structural.take(situations), situations=self.situations[situations]
        )

    def replay(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        timeline, members = self.batch.timeline, self.structural.wiring.members
        timed = [name for name in wanted if name == timeline.target or name in timeline.stretches]
        if not timed:
            return self.structural.replay(without(changes, timeline.stretches), wanted)
        consequences = self._consequences(changes, [name for name in wanted if name not in timed])
        found = {name: consequences.drawn(name) for name in wanted if name not in timed}
        measured = [*timed, *(name for name in found if name in timeline.counts and consequences.counts)]
        draws = self._distinct_draws(consequences)
        # Long traces are laid out together, as a sweep takes as many steps as its longest one.
        pairs = np.argsort(np.tile(self.batch.lengths[self.situations], len(draws)), kind="stable")
        pair, first = np.repeat(pairs, draws.take(pairs)), np.zeros_like(draws)
        first.put(pairs, np.cumsum(draws.take(pairs)) - draws.take(pairs))
        candidate, column = np.divmod(pair, len(self.situations))
        parts = [
            [self._measured(name, laid, self.situations[column[part]]) for name in measured]
            for part, laid in self._laid_out(
                consequences, candidate, np.arange(len(pair)) - first.take(pair), column
            )
        ]
        each = (
            np.arange(len(self.batch.luck)).reshape(-1, members, 1)
            if draws.max(initial=0) > 1
            else np.zeros((1, 1, 1), dtype=np.int64)
        )
        places = first[:, None, None] + each % np.maximum(draws, 1)[:, None, None]
        places = np.where((draws > 0)[:, None, None], places, len(pair) + np.arange(len(self.situations)))
        for i, name in enumerate(measured):
            seen = self.batch.table[name].values[self.situations]
            found[name] = np.concatenate([*(part[i] for part in parts), seen]).take(places)
        return found

    def timelines(self, changes: Mapping[str, Floats], draws: Ints) -> list[tuple[Step, ...]]:
        consequences, columns = self._consequences(changes, ()), np.arange(len(self.situations))
        draws = draws % np.maximum(self._distinct_draws(consequences)[0], 1)
        return [
            steps
            for _, laid in self._laid_out(consequences, 0 * columns, draws, columns)
            for steps in laid.steps()
        ]

    def _consequences(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> Consequences:
        return Consequences(self.batch, self.situations, self.structural, changes, wanted)

    def _distinct_draws(self, consequences: Consequences) -> Ints:
        """How many are laid out for each candidate in each situation. The others repeat them."""
        touched, varies = consequences.reach()
        return np.asarray(np.where(varies, *self.draws) * touched)

    def _laid_out(self, consequences: Consequences, *index: Ints) -> Iterator[tuple[slice, Laid]]:
        for first in range(0, len(index[0]), _AT_ONCE):
            part = slice(first, first + _AT_ONCE)
            yield part, lay_out(self.batch.timeline, *consequences.scenarios(*(each[part] for each in index)))

    def _measured(self, name: str, laid: Laid, situation: Ints) -> Floats:
        """The log's own value where nothing moved, to the last digit."""
        batch, timeline = self.batch, self.batch.timeline
        column = batch.table[name]
        if name in timeline.counts:
            return laid.count(timeline.counts[name])
        if name in timeline.stretches:
            after, before = laid.stretch(timeline.stretches[name]), batch.stretches[name][situation]
            moved = np.maximum(after + np.nan_to_num(column.values[situation] - before), 0)
            return np.where(column.observed[situation] & (after > 0), moved, after)
        assert timeline.span
        origin, end = laid.points(timeline.span)
        end = end + batch.tail[situation]
        if timeline.span.end is None:
            end = np.fmax(end, timeline.cases.not_before[batch.rows[situation]])
        if timeline.calendar:
            offset = timeline.layout.timetable.zone.offset
            return timeline.calendar.between(origin + offset(origin), end + offset(end))
        seconds = np.round(end - origin, 3)
        if timeline.span.reads == "within":
            return np.where(np.isnan(origin), np.nan, seconds <= timeline.span.limit)
        if timeline.span.reads == "delayed":
            return np.where(np.isnan(seconds), np.nan, seconds > 0)
        return np.where(np.abs(seconds - column.values[situation]) < 0.001, column.values[situation], seconds)
