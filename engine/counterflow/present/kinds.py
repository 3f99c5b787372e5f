"""The kind of case that a lever saves: the one condition that best sets the saved cases apart."""

from collections.abc import Iterator, Sequence

import numpy as np

from counterflow.features.table import Column, SituationTable
from counterflow.present.sentences import title
from counterflow.values import Bools, Ints

_LEAST_Z = 4.0  # high, as hundreds of conditions are tried
_FEWEST = 10
_MOST_LEVELS = 12


def kind_of_case(table: SituationTable, missed: Ints, saved_rows: Sequence[int], lever: str) -> str:
    """As in "Priority is 1 (85%, against 10% elsewhere)". Empty where nothing stands out."""
    saved = np.isin(missed, saved_rows)
    spread = float(saved.std())
    best, kind = _LEAST_Z, ""
    for name, column in table.columns.items():
        if len(saved_rows) < _FEWEST or not spread or name in (table.target, lever) or column.feature.part:
            continue
        for words, inside in _conditions(column.take(missed)):
            if inside.all() or not inside.any():
                continue
            here, elsewhere = saved[inside].mean(), saved[~inside].mean()
            z = (here - elsewhere) / spread * np.sqrt(len(saved) * inside.var())
            if z > best:
                best, kind = (
                    z,
                    f"{words} ({here:.0%}, against {elsewhere:.0%} elsewhere)",
                )
    return kind


def _conditions(column: Column) -> Iterator[tuple[str, Bools]]:
    scale, values = column.feature.scale, np.where(column.observed, column.values, np.nan)
    known, name = values[column.observed], title(column.feature)
    if not scale.numeric:
        levels, counts = np.unique(known, return_counts=True)
        for level in levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]:
            yield f"{name} is {scale.format(level)}", values == level
    elif len(known):
        for cut in np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="lower")):
            yield f"{name} is at most {scale.format(cut)}", values <= cut
            yield f"{name} is over {scale.format(cut)}", values > cut
