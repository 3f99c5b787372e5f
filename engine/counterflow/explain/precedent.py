"""Whether the log has seen the like of a change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.explain.levers import Lever
from counterflow.features.table import Role, SituationTable
from counterflow.question.values import DAY, Bools, Floats, Kind

_ENOUGH = 3
_NEAR = 0.1  # in ranks, as a share of the cases
_ON_STAFF = 60 * DAY


@dataclass(frozen=True, eq=False)
class Precedents:
    """`table` holds finished situations, with its columns in causal order."""

    table: SituationTable

    def supported(self, changed: Collection[str], values: Mapping[str, Floats]) -> Bools:
        """Whether each change has cases near it, in itself and in the features that it goes together with."""
        result = np.ones(len(values[self.table.target]), dtype=bool)
        for name in changed:
            near = self._near(name, values[name])
            for other in self._companions[name]:
                near &= self._near(other, values[other])
            column = self.table[name].values
            inside = (values[name] >= np.nanmin(column)) & (values[name] <= np.nanmax(column))
            result &= inside & (near.sum(1) >= min(_ENOUGH, len(self.table) // 50 + 1))
        return result

    def open_to(self, lever: Lever, situations: SituationTable) -> Bools:
        """Which values of the lever's grid cases like each situation have had, as (values, situations).

        So a step that every case with this ending takes is not skipped, nor one done out of its branch, and work
        goes to nobody who had left or not yet come.
        """
        result = np.ones((len(lever.grid), len(situations)), dtype=bool)
        column, role = self.table[lever.name], lever.feature.role
        if lever.feature.scale.numeric and role is not Role.OCCURRENCE:
            # An outcome that is no number shows too little of a curve's shape to carry it beyond the cases.
            return (
                result
                if self.table[self.table.target].feature.scale.numeric
                else self._usual(lever, situations)
            )
        had = column.values == lever.grid[:, None]
        result &= _seen_with(
            had, column.observed, self.table.endings, situations.endings, role is Role.OCCURRENCE
        )
        if role is Role.OWNER:
            times = np.where(had, self.table.times, np.nan)
            first, last = np.fmin.reduce(times, 1, keepdims=True), np.fmax.reduce(times, 1, keepdims=True)
            result &= ~((situations.times < first - _ON_STAFF) | (situations.times > last + _ON_STAFF))
        if role is Role.OCCURRENCE:
            alike = (column.values > 0) == (lever.grid[:, None] > 0)
            for name in list(self.table.columns)[: list(self.table.columns).index(lever.name)]:
                if self.table[name].feature.role is Role.OCCURRENCE:
                    done = np.where(situations[name].observed, situations[name].values > 0, -1)
                    result &= _seen_with(alike, column.observed, self.table[name].values > 0, done, True)
        return result

    def _usual(self, lever: Lever, situations: SituationTable) -> Bools:
        """Which values lie within those of cases in like circumstances."""
        near = np.ones((len(situations), len(self.table)), dtype=bool)
        for name in self._companions[lever.name]:
            if self.table[name].feature.role is Role.CIRCUMSTANCE:
                near &= self._near(name, situations[name].values)
        values = np.where(near, self.table[lever.name].values, np.nan)
        return ~(
            (lever.grid[:, None] < np.fmin.reduce(values, 1))
            | (lever.grid[:, None] > np.fmax.reduce(values, 1))
        )

    def _near(self, name: str, values: Floats) -> Bools:
        column = self.table[name]
        if not column.feature.scale.numeric:
            return np.asarray((column.values == values[:, None]) | np.isnan(values)[:, None])
        known = self._sorted[name]
        reach = int(_NEAR * len(known))
        place = np.searchsorted(known, values), np.searchsorted(known, values, "right")
        low = known[np.clip(place[1] - 1 - reach, 0, len(known) - 1)]
        high = known[np.clip(place[0] + reach, 0, len(known) - 1)]
        within = (column.values >= np.minimum(low, values)[:, None]) & (
            column.values <= np.maximum(high, values)[:, None]
        )
        return np.asarray(within | np.isnan(values)[:, None])

    @cached_property
    def _sorted(self) -> dict[str, Floats]:
        return {name: np.sort(column.values[column.observed]) for name, column in self.table.columns.items()}

    @cached_property
    def _companions(self) -> dict[str, list[str]]:
        """The two features that go most closely with each, if they do at all."""
        columns = {
            name: column.values
            for name, column in self.table.columns.items()
            if column.feature.scale.kind is not Kind.CATEGORY and name != self.table.target
        }
        closeness = pd.DataFrame(columns).rank().corr(min_periods=20).abs()
        found = {name: closeness[name].drop(name).nlargest(2) for name in columns}
        return {name: [] for name in self.table.columns} | {
            n: list(c.index[c > 0.5]) for n, c in found.items()
        }


def _seen_with(had: Bools, known: Bools, groups: np.ndarray, wanted: np.ndarray, common: bool) -> Bools:
    """Whether enough cases of each situation's group had each value. A group below 0 is unknown."""
    result = np.ones((len(had), len(wanted)), dtype=bool)
    for group in np.unique(wanted[wanted >= 0]):
        rows = known & (groups == group)
        enough = max(min(_ENOUGH, rows.sum() // 10 + 1), 0.02 * rows.sum() * common)
        result[:, wanted == group] = had[:, rows].sum(1, keepdims=True) >= enough
    return result
