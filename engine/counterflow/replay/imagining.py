"""What a model takes to be usual: values and whole situations that it draws itself."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from counterflow.features.table import Cell, SituationTable
from counterflow.model.causal_model import CausalModel
from counterflow.replay.replayer import Replayer

_SEEDS = 16  # situations, each of which gives a row per draw


def imagined(model: CausalModel, like: SituationTable) -> SituationTable:
    """About as many as the model was learned from, with the features of `like`."""
    blank = unrecorded(_numbered(like, _SEEDS), like.columns)
    drawn = Replayer(model).abduct(blank).replay({}, list(like.columns))
    rows = {
        name: values.ravel()[: model.rows]
        for name, values in zip(drawn, np.broadcast_arrays(*drawn.values()), strict=True)
    }
    table = _numbered(like, len(rows[like.target]))
    cells = {
        name: np.where(np.isnan(values), Cell.SKIPPED, Cell.OBSERVED).astype(np.int8)
        for name, values in rows.items()
    }
    return replace(table, columns={n: replace(table[n], values=rows[n], cells=cells[n]) for n in rows})


def _numbered(like: SituationTable, count: int) -> SituationTable:
    numbers = np.arange(count)
    return replace(
        like.take(numbers * 0),
        cases=numbers.astype(str).astype(object),
        finished=np.ones(count, dtype=bool),
        clusters=numbers,
        endings=np.full(count, -1),
        times=np.full(count, np.nan),
        starts=np.full(count, np.nan),
    )


def unrecorded(table: SituationTable, names: Iterable[str]) -> SituationTable:
    """The table as if those features had not been recorded, so that a model draws what is usual for them."""
    values, cells = np.full(len(table), np.nan), np.full(len(table), Cell.UNRECORDED, dtype=np.int8)
    return replace(
        table, columns=table.columns | {n: replace(table[n], values=values, cells=cells) for n in names}
    )
