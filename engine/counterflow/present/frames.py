"""Codes as typed DataFrame columns. The types depend on the scale alone, so that batches fit together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from counterflow.question.values import Floats, Kind, Scale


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
