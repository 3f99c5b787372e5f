"""The matched comparison: among real cases like this one, those that had a change against those that did not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.model.mechanisms.streams import Keys, situation_keys
from counterflow.questions.evidence.bounds import Share
from counterflow.questions.evidence.likeness import Likeness
from counterflow.questions.evidence.record import Record
from counterflow.questions.results import Change
from counterflow.values import Bools, Floats, Ints, Kind

_CALIPER = 0.3  # standard deviations, over all the axes of likeness together
_BAND = 0.15  # of the cases: those whose amounts rank this near count as having the same
_EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Match:
    """Rows of a record that were like one situation before a change."""

    had: Ints  # nearest first
    lacked: Ints
    no_nearer: Ints  # those of `lacked` that were at least as far from having it as the situation was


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

    def matcher(self, table: SituationTable) -> Callable[[int, Sequence[Change]], Match]:
        """A function from a row of `table`, and changes to it, to the cases to compare."""
        record, likeness = self.record, self.likeness
        traits, keys = likeness.traits_of(table), situation_keys(table)
        axes_for = cache(self._axes)

        def match(row: int, changes: Sequence[Change]) -> Match:
            period = record.period(table.starts[row])
            axes = axes_for(tuple(map(self._treatment, changes)))
            offsets = likeness.traits[period] @ axes - traits[row] @ axes
            distances = np.einsum("ij,ij->i", offsets, offsets)
            near = np.flatnonzero(distances <= _CALIPER**2)
            rows = near + period.start
            comparable = self._keys[rows] != keys[row]
            if table.endings[row] >= 0:
                comparable &= record.table.endings[rows] == table.endings[row]
            had, lacked, no_nearer = comparable, comparable.copy(), comparable.copy()
            for change in changes:
                new, old, beyond = self._sides(change, rows)
                had, lacked, no_nearer = had & new, lacked & old, no_nearer & old & beyond
            nearest_first = np.argsort(distances[near[had]], kind="stable")
            return Match(rows[had][nearest_first], rows[lacked], rows[no_nearer])

        return match

    def share(self, rows: Ints, hits: Bools) -> Share:
        clustered = self.record.independence < 1
        independent = len(np.unique(self.record.table.clusters[rows])) if clustered else len(rows)
        return Share(np.count_nonzero(hits) / len(rows) if len(rows) else np.nan, len(rows), independent)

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
        cases = self.record.table.cases[match.had[self.met[match.had]][: 4 * _EXAMPLES]]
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

    def _sides(self, change: Change, rows: Ints) -> tuple[Bools, Bools, Bools]:
        """Which rows had about the new value, which about the old, and which were no nearer to the new than that."""
        feature, table = change.feature, self.record.table
        values = table[feature.name].values[rows]
        if feature.gate in table.columns:
            values = np.where(table[feature.gate].values[rows] > 0, values, np.nan)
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
    def _treatment(change: Change) -> tuple[str, float | None]:
        """Every change of one amount has the same propensity."""
        return change.feature.name, None if change.feature.scale.ordered else change.after

    def _axes(self, treatments: tuple[tuple[str, float | None], ...]) -> Floats:
        table = self.record.table
        doses = [
            self._ranks(name) if level is None else (table[name].values == level).astype(np.float64)
            for name, level in treatments
        ]
        return self.likeness.axes([name for name, _ in treatments], doses)

    def _ranks(self, name: str) -> Floats:
        if name not in self._known_ranks:
            values, ranked = self.record.table[name].values, self.record.ranked[name]
            ranks = (np.searchsorted(ranked, values) + np.searchsorted(ranked, values, "right")) / 2
            self._known_ranks[name] = np.where(np.isnan(values), len(ranked) / 2, ranks)
        return self._known_ranks[name]

    @cached_property
    def _known_ranks(self) -> dict[str, Floats]:
        return {}

    @cached_property
    def _keys(self) -> Keys:
        return situation_keys(self.record.table)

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
