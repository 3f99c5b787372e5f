"""A level that a model file does not know may act like any that it does."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from counterflow.features.table import Cell, SituationTable
from counterflow.features.timeline import Step
from counterflow.replay.predictor import Depth, Twins, Wrapping
from counterflow.values import Floats, Ints


@dataclass(frozen=True, eq=False)
class UnknownLevels(Wrapping):
    """A `Predictor` that draws a known level in place of each unknown one, so that its answers spread."""

    known: Mapping[str, int]  # how many of a feature's levels the model knows; the others come after them

    def abduct(self, situations: SituationTable, depth: Depth = Depth.FULL) -> Twins:
        columns, strangers = dict(situations.columns), {}
        for name, count in self.known.items():
            column = columns[name]
            if (unknown := column.values >= count).any():
                strangers[name] = np.where(unknown, column.values, np.nan)
                cells = np.where(unknown, Cell.UNRECORDED, column.cells).astype(np.int8)
                columns[name] = replace(column, values=np.where(unknown, np.nan, column.values), cells=cells)
        twins = self.inner.abduct(replace(situations, columns=columns), depth)
        return _Twins(twins, strangers) if strangers else twins


@dataclass(frozen=True, eq=False)
class _Twins:
    inner: Twins
    strangers: Mapping[str, Floats]  # the unknown levels; NaN where a situation has a known one

    def take(self, situations: Ints) -> Self:
        return type(self)(
            self.inner.take(situations), {n: each[situations] for n, each in self.strangers.items()}
        )

    def timelines(self, changes: Mapping[str, Floats], draws: Ints) -> list[tuple[Step, ...]]:
        return self.inner.timelines(changes, draws)

    def replay(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        """What is told of the feature itself is its real level, unless that is changed or its step skipped."""
        drawn = self.inner.replay(changes, wanted)
        for name in self.strangers.keys() & {*wanted}:
            left_alone = np.isnan(changes[name][:, None, None, :]) if name in changes else True
            own = left_alone & ~np.isnan(self.strangers[name] + drawn[name])
            drawn[name] = np.where(own, self.strangers[name], drawn[name])
        return drawn
