"""Whether the log has seen the like of a change."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.explain.levers import Lever
from counterflow.explain.predictor import Predictor
from counterflow.features.table import Cell, Role, SituationTable
from counterflow.question.values import DAY, Bools, Floats, Kind

_ENOUGH = 3
_NEAR = 0.1  # in ranks, as a share of the cases
_SKIPPED, _REPEATED = (
    0.08,
    0.02,
)  # the shares of cases that make it usual to skip a step, or to do it so often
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

    def open_to(self, lever: Lever, situations: SituationTable, predictor: Predictor) -> Bools:
        """Which values of the lever's grid cases like each situation have had, as (values, situations).

        So a step that every case with this ending takes is not skipped, nor one done out of its branch or many
        more times, and work goes to nobody who had left or not yet come.
        """
        result = np.ones((len(lever.grid), len(situations)), dtype=bool)
        column, role, grid = self.table[lever.name], lever.feature.role, lever.grid[:, None]
        counted, numeric = role is Role.OCCURRENCE, lever.feature.scale.numeric
        had = column.values == grid
        if counted or not numeric:
            for ending in np.unique(situations.endings[situations.endings >= 0]):
                alike = column.observed & (self.table.endings == ending)
                usual = np.where(grid == 0, _SKIPPED, _REPEATED) * alike.sum() * counted
                enough = np.maximum(min(_ENOUGH, alike.sum() // 10 + 1), usual)
                result[:, situations.endings == ending] = had[:, alike].sum(1, keepdims=True) >= enough
        if counted:
            result &= ~(grid > situations[lever.name].values + 1)
        if counted and lever.feature.ending:
            result &= (grid > 0) & (situations[lever.name].values > 0)
        if role is Role.OWNER:
            times = np.where(had, self.table.times, np.nan)
            first, last = np.fmin.reduce(times, 1, keepdims=True), np.fmax.reduce(times, 1, keepdims=True)
            result &= ~((situations.times < first - _ON_STAFF) | (situations.times > last + _ON_STAFF))
        # An outcome that is no number shows too little of a curve's shape to carry it beyond the cases,
        # so there an amount that closely follows others stays near them.
        if counted or (numeric and not self.table[self.table.target].feature.scale.numeric):
            drawn = predictor.abduct(_unknown(situations, [lever.name])).replay({}, [lever.name])[lever.name]
            low, high = np.quantile(drawn, [0.01, 0.99], axis=(0, 1, 2), method="inverted_cdf")
            anchored = counted or high - low < 0.5 * np.ptp(np.nanquantile(column.values, [0.01, 0.99]))
            result &= ~(((grid < low) | (grid > high)) & anchored)
        return result

    @cached_property
    def typical(self) -> dict[str, float]:
        """Each feature's median or commonest value, where its activity happens as often as is typical."""
        found: dict[str, float] = {}
        for name, column in self.table.columns.items():
            gate, rows = column.feature.gate, column.observed
            if gate in found and name != self.table.target:
                rows = rows & (self.table[gate].values == found[gate])
            values = np.sort(column.values[rows])
            if column.feature.scale.kind is Kind.CATEGORY and len(values):
                values = np.array([np.bincount(values.astype(np.int64)).argmax()])
            found[name] = float(values[len(values) // 2]) if len(values) else np.nan
        return found

    @cached_property
    def spreads(self) -> dict[str, float]:
        """Each feature's mean deviation from its median."""
        return {
            n: float(np.abs(v - v[len(v) // 2]).mean()) if len(v) else 0.0 for n, v in self._sorted.items()
        }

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


def _unknown(table: SituationTable, names: Iterable[str]) -> SituationTable:
    """The table as if those features had not been recorded, so that a model draws what is usual for them."""
    blank = np.full(len(table), np.nan), np.full(len(table), Cell.UNRECORDED, dtype=np.int8)
    hidden = {name: replace(table[name], values=blank[0], cells=blank[1]) for name in names}
    return replace(table, columns=table.columns | hidden)
