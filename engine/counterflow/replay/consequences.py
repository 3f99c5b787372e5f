"""What the model makes of some changes, put as the layout needs it. A forced time changes only the layout."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.replay.batch import Batch
from counterflow.replay.charts import Chart
from counterflow.replay.scenarios import Edit, Move, Scenarios
from counterflow.replay.twins import Twins
from counterflow.values import Bools, Floats, Ints

_MOST = 0.7  # of the situations; with more, picking them out saves nothing


def without(values: Mapping[str, Floats], names: Collection[str]) -> dict[str, Floats]:
    return {name: each for name, each in values.items() if name not in names}


def _in_four_axes(values: NDArray[Any]) -> NDArray[Any]:
    return values.reshape((1,) * (4 - values.ndim) + values.shape)


def _propagated(twins: Twins, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
    """The model is asked once where candidates differ only in their waits, and not where they change nothing else."""
    candidates = max(map(len, changes.values()), default=1)
    is_new = np.arange(candidates) == 0
    for each in (each for each in changes.values() if len(each) > 1):
        is_new[1:] |= ((each[1:] != each[:-1]) & ~(np.isnan(each[1:]) & np.isnan(each[:-1]))).any(axis=1)
    distinct = {name: each[is_new] if len(each) > 1 else each for name, each in changes.items()}
    found = _where_asked(twins, distinct, wanted)
    if is_new.all():
        return found
    return {
        name: each[is_new.cumsum() - 1] if each.ndim == 4 and len(each) > 1 else each
        for name, each in found.items()
    }


def _where_asked(twins: Twins, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
    asked = np.any([~np.isnan(each).all(axis=0) for each in changes.values()], axis=0)
    if not changes or asked.mean() > _MOST:
        return twins.changed(changes, wanted)
    at, found = np.flatnonzero(asked), {}
    for name, some in twins.take(at).changed({n: each[:, at] for n, each in changes.items()}, wanted).items():
        real = twins.world[name]
        found[name] = np.empty((*np.broadcast_shapes(some.shape[:-1], real.shape[:-1]), len(asked)))
        found[name][...] = real
        found[name][..., at] = some
    return found


class Consequences:
    """Its arrays broadcast to (candidates, repeats, members, situations)."""

    def __init__(
        self,
        batch: Batch,
        situations: Ints,
        structural: Twins,
        changes: Mapping[str, Floats],
        wanted: Collection[str],
    ) -> None:
        self._real, self._timeline, self._structural, self._situations = (
            batch,
            batch.timeline,
            structural,
            situations,
        )
        timeline, inputs = self._timeline, structural.wiring.uses[batch.timeline.target]
        self._placings = [
            each for each in timeline.placings if each.feature in inputs or each.feature in changes
        ]
        needed = {*wanted, *timeline.stretches, *timeline.counts, *(each.feature for each in self._placings)}
        self._changed = _propagated(
            structural, without(changes, timeline.stretches), needed & structural.wiring.uses.keys()
        )
        self._forced = {name: each[:, None, None] for name, each in changes.items()}
        self._running = ~batch.table.finished[situations]
        self.counts = self._counts()
        self._edits = [*self._drawn_edits(), *self._forced_edits()]
        self._moves = list(self._placed())
        self._candidates = max((len(each) for each in changes.values()), default=1)

    def drawn(self, name: str) -> Floats:
        return _in_four_axes(self._changed[name] if name in self._changed else self._structural.world[name])

    def reach(self) -> tuple[Bools, Bools]:
        """Where anything differs from what happened, and where the model's draws have a say in how.

        Both are (candidates, situations).
        """
        touched = np.zeros((self._candidates, len(self._situations)), dtype=bool) | self._running
        varies = touched.copy()
        parts: list[tuple[Any, ...]] = [(~np.isnan(each.ratio), each.ratio, each.new) for each in self._edits]
        parts += [(each.differs, each.differs, each.line, each.clock) for each in self._moves]
        for activity, count in self.counts.items():
            parts.append((count != self._real.counts[activity, self._situations], count))
        for differs, *arrays in parts:
            touched |= _in_four_axes(differs).any(axis=(1, 2))
            for values in (_in_four_axes(each) for each in arrays if each is not None):
                if values.shape[2] > 1:
                    first = values[:, :1, :1]
                    varies |= ((values != first) & ((values == values) | (first == first))).any(axis=(1, 2))
        return touched, varies

    def scenarios(self, candidate: Ints, draw: Ints, column: Ints) -> tuple[Chart, Scenarios]:
        index = candidate, *np.divmod(draw, self._structural.wiring.members), column
        places: dict[tuple[int, ...], Ints] = {}

        def flat(values: NDArray[Any]) -> NDArray[Any]:
            shape = _in_four_axes(values).shape
            if shape not in places:
                places[shape] = np.ravel_multi_index(index, shape, mode="clip")
            return values.take(places[shape])

        situation = self._situations[column]
        chart, route = self._routes(
            situation, {activity: flat(count) for activity, count in self.counts.items()}
        )
        edits = [
            replace(
                each,
                ratio=flat(each.ratio),
                extra=flat(each.extra),
                new=None if each.new is None else flat(each.new),
            )
            for each in self._edits
        ]
        moves = [
            replace(each, line=flat(each.line), clock=flat(each.clock), differs=flat(each.differs))
            for each in self._moves
        ]
        return chart, Scenarios(
            self._real.rows[situation], route, self._real.luck[draw, situation], edits, moves
        )

    def _routes(self, situation: Ints, counts: Mapping[int, Ints]) -> tuple[Chart, Ints]:
        """The distinct routes, and each counterfactual's among them."""
        route = pd.factorize(situation)[0]
        for count in counts.values():
            route = pd.factorize(route * (int(count.max()) + 1) + count)[0]
        example = np.zeros(int(route.max()) + 1, dtype=np.int64)
        example[route] = np.arange(len(route))
        differing: list[dict[int, int]] = [{} for _ in example]
        for activity, count in counts.items():
            wanted = count[example]
            at = np.flatnonzero(wanted != self._real.counts[activity, situation[example]])
            for number, value in zip(at.tolist(), wanted[at].tolist(), strict=True):
                differing[number][activity] = value
        return self._real.chart(situation[example], differing), route

    def _counts(self) -> dict[int, Ints]:
        """Of the activities that may happen more or less often, causes before their effects."""
        timeline, real, found = self._timeline, self._real, {}
        for name in (name for name in self._structural.wiring.mechanisms if name in timeline.counts):
            if name in self._changed or self._running.any():
                found[timeline.counts[name]] = np.maximum(np.nan_to_num(self.drawn(name)), 0).astype(np.int64)
        if self._running.any():
            chances, luck = real.to_come[:, self._situations], real.luck[:, self._situations]
            luck = luck.reshape(-1, self._structural.wiring.members, len(self._situations))
            for activity in np.flatnonzero(chances.any(axis=1)).tolist():
                found.setdefault(
                    activity, real.counts[activity, self._situations] + (luck < chances[activity])
                )
        return found

    def _drawn_edits(self) -> Iterator[Edit]:
        """Each activity's wait and work heed one feature: a total before a last instance, and one's own first."""
        timeline, structural = self._timeline, self._structural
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
            if edit := self._drawn_edit(name, timeline.among(free)):
                yield edit

    def _drawn_edit(self, name: str, among: Bools) -> Edit | None:
        """The model's value is that of the real instances. What further ones would add to it is theirs."""
        timeline, structural, column = self._timeline, self._structural, self._real.table[name]
        gate, stretch = column.feature.gate, timeline.stretches[name]
        grows = self._running
        if gate in self._changed:
            grows = grows | (self._changed[gate] > structural.world[gate])
        if name not in self._changed and not grows.any():
            return None
        accrued = timeline.accrued[name][self._real.rows[self._situations]]
        as_it_was = self._running | ~column.observed[self._situations]
        if gate in self._changed:  # a wait that a sitting inherits is the real one
            as_it_was = as_it_was | (self._changed[gate] <= 0)
        kept = np.where(as_it_was, accrued, self.drawn(name))
        ratio, extra = self._shares(kept, accrued, among, stretch.total)
        if not grows.any():
            return Edit(stretch, among, ratio, extra)
        added = structural.natural(name, self._changed, heard=gate) - np.nan_to_num(kept) * stretch.total
        return Edit(stretch, among, ratio, extra, np.where(grows, np.maximum(added, 0), np.nan))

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
        """Who takes up new work is left to its queue, unless the target's timeline depends on that."""
        inputs = self._structural.wiring.uses[self._timeline.target]
        for placing in self._placings:
            name, column = placing.feature, self._real.table[placing.feature]
            if name not in self._changed and placing.activity not in self.counts:
                continue
            is_forced = ~np.isnan(self._forced.get(name, np.full(1, np.nan)))
            before = column.values[self._situations]
            is_new = (
                self.counts.get(placing.activity, 0) > self._real.counts[placing.activity, self._situations]
            )
            values = np.where(is_forced | (name in inputs), self.drawn(name), np.nan)
            differs = (values != before) & ~np.isnan(values) & (is_forced | column.observed[self._situations])
            values = np.where(differs | is_new, values, np.nan)
            lines, clocks = (placing.look_up(each, values) for each in (placing.lines, placing.clocks))
            yield Move(placing.activity, lines, clocks, differs, placing.personal)
