"""The situation feature table as a view."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from counterflow.features.table import Column, SituationTable
from counterflow.present.blocks import Block, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.frames import typed
from counterflow.present.phrases import counted
from counterflow.present.view import Json, Plottable
from counterflow.values import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_IDS = ("case", "situation")
_PREVIEW_ROWS = 3


@dataclass(frozen=True, repr=False)
class TableView(Plottable):
    context: Context
    table: SituationTable

    @property
    def features(self) -> list[str]:
        """The target comes last."""
        return list(self.table.columns)

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, name: str) -> pd.Series:
        return self.to_frame()[name]

    def blocks(self) -> list[Block]:
        """The first rows, on their side: there are more features than a screen is wide."""
        first = self.table.take(np.arange(min(len(self), _PREVIEW_ROWS)))
        titles = [self.context.title(self.context.situation(row)) for row in range(len(first))]
        rows = [
            [name, column.feature.scale.kind.value, *map(column.feature.scale.format, _observed(column))]
            for name, column in first.columns.items()
        ]
        size = f"{counted(len(self), self.context.noun)} and {counted(len(rows), 'feature')}"
        return [
            Paragraph(f"{size}. The target is {first.target}."),
            Table(["Feature", "Kind", *titles], rows),
        ]

    def to_dict(self) -> Json:
        table = self.table
        columns = {"case": table.cases.tolist(), "situation": table.situations.tolist()} | {
            _heading(name): list(map(column.feature.scale.plain, _observed(column).tolist()))
            for name, column in table.columns.items()
        }
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return {"target": table.target, "rows": rows, "notes": list(self.context.notes)}

    def to_frame(self) -> pd.DataFrame:
        """`case` and `situation`, then a column per feature, which is empty where nothing was observed."""
        ids = {
            "case": pd.Series(self.table.cases, dtype="str"),
            "situation": pd.Series(self.table.situations),
        }
        return pd.DataFrame(
            ids | {_heading(name): _series(each) for name, each in self.table.columns.items()}
        )

    def plot(self) -> "Figure":
        """The spread of the target, against the goal."""
        from counterflow.present.figures.outcomes import spread_figure

        return spread_figure(self.context.narrator, _observed(self.table[self.table.target]))


def _heading(name: str) -> str:
    return f"case:{name}" if name in _IDS else name


def _observed(column: Column) -> Floats:
    return np.where(column.observed, column.values, np.nan)


def _series(column: Column) -> pd.Series:
    series = typed(column.feature.scale, _observed(column))
    known = column.values[column.observed]
    whole = series.dtype == float and np.all((known % 1 == 0) & (np.abs(known) < 2**53))
    return series.astype("Int64" if series.hasnans else "int64") if whole else series
