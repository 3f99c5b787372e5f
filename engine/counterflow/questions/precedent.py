"""Whether the log has seen the like of a change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.features.table import Nature, SituationTable
from counterflow.questions.levers import Lever
from counterflow.replay.imagining import unrecorded
from counterflow.replay.predictor import Predictor
from counterflow.values import DAY, Bools, Floats, Kind

_ENOUGH = 3
_NEAR = 0.1  # in ranks, as a share of the cases
_SKIPPED, _REPEATED = (
    0.08,
    0.02,
)  # the shares of cases that make it usual to skip a step, or to do it so often
_POSSIBLE = 0.01  # by the model, given what came before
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
            inside = (values[name] >= np.fmin.reduce(column)) & (values[name] <= np.fmax.reduce(column))
            result &= inside & (near.sum(1) >= min(_ENOUGH, len(self.table) // 50 + 1))
        return result

    def open_to(self, lever: Lever, situations: SituationTable, predictor: Predictor) -> Bools:
        """Which values of the lever's grid cases like each situation have had, as (values, situations)."""
        name, role, grid = lever.name, lever.feature.nature, lever.grid[:, None]

        def usual() -> Floats:
            drawn = predictor.abduct(unrecorded(situations, [name])).replay({}, [name])[name]
            return drawn.reshape(-1, len(situations))

        if role is Nature.OCCURRENCE:
            drawn = usual()
            possible = np.isnan(drawn).all(0) | ((drawn == grid[:, None]).mean(1) >= _POSSIBLE)
            often = self._with_ending(lever, situations, np.where(grid == 0, _SKIPPED, _REPEATED))
            return np.asarray(possible & often & self._repeatable(lever, situations[name].values))
        if not lever.feature.scale.numeric:
            return self._with_ending(lever, situations, np.zeros(1)) & self._on_staff(lever, situations.times)
        if self.table[self.table.target].feature.scale.numeric:
            return np.ones((len(grid), len(situations)), dtype=bool)
        # An outcome that is no number shows too little of a curve's shape to carry it beyond the cases,
        # so there an amount that closely follows others stays near them.
        ends = (_POSSIBLE, 1 - _POSSIBLE)
        low, high = np.quantile(usual(), ends, axis=0, method="inverted_cdf")
        anchored = high - low < 0.5 * np.ptp(np.nanquantile(self.table[name].values, ends))
        return np.asarray(~(((grid < low) | (grid > high)) & anchored))

    def _with_ending(self, lever: Lever, situations: SituationTable, share: Floats) -> Bools:
        """The values that some cases with the same ending had, and at least that `share` of them."""
        column, result = self.table[lever.name], np.ones((len(lever.grid), len(situations)), dtype=bool)
        for ending in np.intersect1d(situations.endings, self.table.endings[self.table.endings >= 0]):
            alike = column.values[column.observed & (self.table.endings == ending)]
            enough = np.maximum(min(_ENOUGH, len(alike) // 10 + 1), share * len(alike))
            result[:, situations.endings == ending] = (alike == lever.grid[:, None]).sum(
                1, keepdims=True
            ) >= enough
        return result

    def _repeatable(self, lever: Lever, done: Floats) -> Bools:
        """Going round once more may change an outcome, but it saves no time. A deciding step stays done, or not."""
        grid, timed = lever.grid[:, None], self.table[self.table.target].feature.scale.kind is Kind.DURATION
        modest = ~(grid > (np.maximum(done, 1) if timed else done + 1))
        return np.asarray(modest & (grid > 0) & (done > 0) if lever.feature.ending else modest)

    def _on_staff(self, lever: Lever, times: Floats) -> Bools:
        """Work goes to nobody who had left or not yet come."""
        if lever.feature.nature is not Nature.OWNER:
            return np.ones(1, dtype=bool)
        seen = np.where(self.table[lever.name].values == lever.grid[:, None], self.table.times, np.nan)
        first, last = np.fmin.reduce(seen, 1, keepdims=True), np.fmax.reduce(seen, 1, keepdims=True)
        return np.asarray(~((times < first - _ON_STAFF) | (times > last + _ON_STAFF)))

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
        known = self._sorted[name] if len(self._sorted[name]) else np.full(1, np.nan)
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
            if column.feature.scale.ordered and name != self.table.target
        }
        closeness = pd.DataFrame(columns).rank().corr(min_periods=20).abs()
        found = {name: closeness[name].drop(name).nlargest(2) for name in columns}
        return {name: [] for name in self.table.columns} | {
            n: list(c.index[c > 0.5]) for n, c in found.items()
        }
