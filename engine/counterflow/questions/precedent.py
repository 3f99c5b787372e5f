"""What is usual, and what has been seen at all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.questions.evidence.record import Record
from counterflow.values import Bools, Floats, Kind


@dataclass(frozen=True, eq=False)
class Precedents:
    record: Record

    @property
    def table(self) -> SituationTable:
        """Finished situations, with the columns in causal order."""
        return self.record.table

    def in_range(self, name: str, values: Floats) -> Bools:
        """Whether each value lies among those that cases had. A missing one does."""
        known = self.record.ranked[name]
        inside = (values >= known.min(initial=np.inf)) & (values <= known.max(initial=-np.inf))
        return np.asarray(inside | np.isnan(values))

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
            n: float(np.abs(v - v[len(v) // 2]).mean()) if len(v) else 0.0
            for n, v in self.record.ranked.items()
        }
