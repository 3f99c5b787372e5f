"""Codes as typed DataFrame columns. The types depend on the scale alone, so that batches fit together."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from counterflow.values import Floats, Kind, Scale

_ANSWER_COLUMNS: dict[str, Any] = {  # None stands for the target's own type
    "case": "str",
    "situation": "int64",
    "observed": None,
    "status": "str",
    "rank": "int64",
    "changes": "str",
    "predicted": None,
    "low": None,
    "high": None,
    "probability": "float64",
    "distance": "float64",
    "supported": "boolean",
    "text": "str",
}


def answers_frame(target: Scale, records: Sequence[Mapping[str, Any]], *, ranked: bool) -> pd.DataFrame:
    """A what-if is not `ranked`: it has no status, rank or distance."""
    columns = {}
    for name, dtype in _ANSWER_COLUMNS.items():
        if ranked or name not in ("status", "rank", "distance"):
            values: list[Any] = [record.get(name) for record in records]
            columns[name] = typed(target, values) if dtype is None else pd.Series(values, dtype=dtype)
    return pd.DataFrame(columns)


def typed(scale: Scale, codes: Floats | Sequence[float]) -> pd.Series:
    values = np.asarray(codes, dtype=float)
    if scale.levels:
        indices = np.nan_to_num(values, nan=-1).astype(np.int64)
        return pd.Series(
            pd.Categorical.from_codes(indices, pd.Index(scale.levels), scale.kind is Kind.ORDERED)
        )
    if scale.kind is Kind.FLAG:
        return pd.Series(values).astype("boolean")
    if scale.kind is Kind.DATE:
        micros = pd.Series(np.round(values * 1e6)).astype("Int64")
        return pd.to_datetime(micros, unit="us", utc=True)
    return pd.Series(values)
