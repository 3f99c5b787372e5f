"""A feature as plain numbers, for the learners that know nothing of kinds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from counterflow.features.table import Column
from counterflow.values import Floats, Kind

MOST_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Encoding:
    """The value itself, or for a category an indicator of each of its commonest levels."""

    levels: Floats | None

    @classmethod
    def of(cls, column: Column) -> Self:
        return cls(commonest(column) if column.feature.scale.kind is Kind.CATEGORY else None)

    def __call__(self, values: Floats) -> Floats:
        """A row per number. A missing value stays NaN, or is none of the levels."""
        return values[None] if self.levels is None else (values == self.levels[:, None]).astype(np.float64)


def commonest(column: Column) -> Floats:
    """Its commonest values, in that order."""
    levels, counts = np.unique(column.values[column.observed], return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
