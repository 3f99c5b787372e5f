"""The matched comparison: among real cases like this one, those that had a change against those that did not."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.questions.evidence.bounds import Share
from counterflow.questions.evidence.likeness import Likeness
from counterflow.questions.evidence.neighbours import CALIPER, Neighbours
from counterflow.questions.evidence.record import Record
from counterflow.questions.results import Change
from counterflow.values import Bools, Floats, Ints, Kind

_NEAREST = 200  # cases that are asked for a precedent, where fewer lie within the caliper
_BAND = 0.15  # of the cases: those whose amounts rank this near count as having the same
_EXAMPLES = 3
FEWEST = 5  # cases on each side, below which a share says nothing

_Treatment = tuple[str, float | None]


@dataclass(frozen=True, eq=False)
class Match:
    """Rows of a record that were like one situation before a change."""

    had: Ints
    distances: Floats  # of those
    lacked: Ints
    no_nearer: Ints  # those of `lacked` that were at least as far from having it as the situation was
    close: bool  # they lie within the caliper


@dataclass(frozen=True, eq=False)
class Comparison:
    record: Record
    goal: Goal | None

    @cached_property
    def met(self) -> Bools:
        return self.goal.met(self._target) if self.goal else np.zeros(len(self.record), dtype=bool)

    @cached_property
    def likeness(self) -> Likeness:
        """Of a number the rank counts, as the goal alone would not tell a near miss from a wide one."""
        if self.record.table[self.record.table.target].feature.scale.kind is Kind.CATEGORY:
            return Likeness(self.record, self.met.astype(np.float64))
        return Likeness(self.record, self._ranks(self.record.table.target))

    def matches(
        self, table: SituationTable, rows: Ints, plans: Sequence[Sequence[Change]]
    ) -> Iterator[tuple[int, Match]]:
        """The cases to compare for each plan and its row of `table`, with its place among the plans."""
        kinds: dict[tuple[_Treatment, ...], list[int]] = {}
        for place, changes in enumerate(plans):
            kinds.setdefault(tuple(map(self._treatment, changes)), []).append(place)
        situations = Neighbours(self.record, self.likeness, table)
        for treatments, places in kinds.items():
            names = [name for name, _ in treatments]
            axes = self.likeness.axes(names, list(map(self._pull, treatments)))
            for which, period, distances in situations.distances(rows[places], axes):
                for i, own in zip(which.tolist(), distances, strict=True):
                    yield places[i], self._match(plans[places[i]], own, period.start)

    def precedents(self, table: SituationTable, lever: str, values: Floats) -> tuple[Ints, Ints]:
        """How many of the cases nearest to each situation had each value, as (values, situations), and of how many.

        An amount counts as far as some had as little, and some as much.
        """
        column, known = self.record.table[lever], self._known(lever)
        pulls = [self._pull((lever, None))] if column.feature.scale.ordered else []
        axes, counts = self.likeness.axes([lever], pulls), np.zeros((len(values), len(table)), dtype=np.int64)
        rows, sizes = (
            np.flatnonzero(table[lever].observed | ~table.finished),
            np.zeros(len(table), dtype=np.int64),
        )
        for which, period, distances in Neighbours(self.record, self.likeness, table).distances(rows, axes):
            seen = known[period, None]
            distances[:, np.isnan(seen[:, 0])] = np.inf
            last, near = min(_NEAREST, distances.shape[1]) - 1, (distances <= CALIPER**2).astype(np.float32)
            if len(few := np.flatnonzero(near.sum(axis=1) <= last)):
                radius = np.partition(distances[few], last, axis=1)[:, last, None]
                near[few] = distances[few] <= np.minimum(radius, np.finfo(np.float32).max)
            sides = [seen == values] if self.record.is_choice(lever) else [seen <= values, seen >= values]
            counts[:, rows[which]] = np.min([near @ side.astype(np.float32) for side in sides], axis=0).T
            sizes[rows[which]] = near.sum(axis=1)
        return counts, sizes

    def share(self, rows: Ints, hits: Bools) -> Share:
        clustered = self.record.independence < 1
        independent = len(np.unique(self.record.table.clusters[rows])) if clustered else len(rows)
        return Share(int(np.count_nonzero(hits)) / len(rows) if len(rows) else np.nan, len(rows), independent)

    def rate(self, changes: Sequence[Change]) -> float:
        """The share of all cases that took these alternatives; 0 where an amount changes, which has a curve."""
        table = self.record.table
        if not all(self.record.is_choice(each.feature.name) for each in changes):
            return 0.0
        return float(
            np.all([table[each.feature.name].values == each.after for each in changes], axis=0).mean()
        )

    def examples(self, match: Match) -> tuple[str, ...]:
        """The nearest cases that had the change and met the goal."""
        met = self.met[match.had]
        nearest = np.argsort(match.distances[met], kind="stable")[: 4 * _EXAMPLES]
        cases = self.record.table.cases[match.had[met][nearest]]
        return tuple(dict.fromkeys(cases.tolist()))[:_EXAMPLES]

    def no_worse_off(
        self, match: Match, goal: Goal, observed: float, stretches: Mapping[str, float]
    ) -> Share:
        """The cases without the change that missed the goal, and would be saved at least as easily as this one.

        They missed by no more, with or without the `stretches` of time that the change moves. For an outcome that
        is no number, they are all that missed: 1 - p0.
        """
        rows, table = match.no_nearer, self.record.table
        outcomes, own = self._target[rows], np.array(observed)
        easier = ~self.met[rows] & (goal.shortfall(outcomes) <= goal.shortfall(own))
        if stretches:
            rests = outcomes - sum(np.fmax(table[name].values[rows], 0) for name in stretches)
            own_rest = observed - sum(np.fmax(value, 0) for value in stretches.values())
            easier &= rests <= own_rest if observed > goal.high else rests >= own_rest
        return self.share(rows, easier)

    def _match(self, changes: Sequence[Change], distances: Floats, first: int) -> Match:
        """Where the caliper leaves too few cases on a side, one twice as wide is tried."""
        near = np.flatnonzero(distances <= (2 * CALIPER) ** 2)
        rows = near + first
        had, lacked, no_nearer = self._sides(changes[0], rows)
        for change in changes[1:]:
            new, old, beyond = self._sides(change, rows)
            had, lacked, no_nearer = had & new, lacked & old, no_nearer & beyond
        close = distances[near] <= CALIPER**2
        if is_close := min(np.count_nonzero(had & close), np.count_nonzero(lacked & close)) >= FEWEST:
            had, lacked = had & close, lacked & close
        return Match(rows[had], distances[near[had]], rows[lacked], rows[lacked & no_nearer], bool(is_close))

    def _sides(self, change: Change, rows: Ints) -> tuple[Bools, Bools, Bools]:
        """Which rows had about the new value, which about the old, and which were no nearer to the new than that."""
        feature = change.feature
        values = self._known(feature.name)[rows]
        everyone, ranked = np.ones(len(rows), dtype=bool), self.record.ranked[feature.name]
        unknown = np.isnan(change.before)
        if not feature.scale.ordered or not len(ranked):
            new = values == change.after
            return new, ~new & ~np.isnan(values) if unknown else values == change.before, everyone
        usual = ranked[len(ranked) // 2] if unknown else change.before
        rising = change.after > usual
        new = _between(values, change.after, _further(ranked, change.after, rising))
        if unknown:
            return new, ~new & ~np.isnan(values), everyone
        lowest, highest = (_further(ranked, change.before, up) for up in (False, True))
        on_its_side = np.abs(values - change.before) < np.abs(values - change.after)
        beyond = values <= change.before if rising else values >= change.before
        return new, _between(values, lowest, highest) & on_its_side, beyond

    @staticmethod
    def _treatment(change: Change) -> _Treatment:
        """Every change of one amount has the same propensity."""
        return change.feature.name, None if change.feature.scale.ordered else change.after

    @cached_property
    def _pull(self) -> Callable[[_Treatment], Floats]:
        @cache
        def pull(treatment: _Treatment) -> Floats:
            name, level = treatment
            return self.likeness.pull(
                self._ranks(name) if level is None else 1.0 * (self._known(name) == level)
            )

        return pull

    @cached_property
    def _known(self) -> Callable[[str], Floats]:
        """A feature's values, but for the totals of a step that was skipped."""
        table = self.record.table

        @cache
        def known(name: str) -> Floats:
            gate, values = table[name].feature.gate, table[name].values
            return np.where(table[gate].values > 0, values, np.nan) if gate in table.columns else values

        return known

    def _ranks(self, name: str) -> Floats:
        values, ranked = self.record.table[name].values, self.record.ranked[name]
        ranks = (np.searchsorted(ranked, values) + np.searchsorted(ranked, values, "right")) / 2
        return np.where(np.isnan(values), len(ranked) / 2, ranks)

    def __reduce__(self) -> tuple[type[Self], tuple[Record, Goal | None]]:
        """A worker works the rest out sooner than it would receive it."""
        return type(self), (self.record, self.goal)

    @property
    def _target(self) -> Floats:
        return self.record.table[self.record.table.target].values


def _further(ranked: Floats, value: float, up: bool) -> float:
    """The end of the band that begins at `value`. A value that many cases have fills the band by itself."""
    reach = int(_BAND * len(ranked))
    if up:
        return max(value, float(ranked[min(int(ranked.searchsorted(value)) + reach, len(ranked) - 1)]))
    return min(value, float(ranked[max(int(ranked.searchsorted(value, "right")) - 1 - reach, 0)]))


def _between(values: Floats, one: float, other: float) -> Bools:
    return (values >= min(one, other)) & (values <= max(one, other))
