"""From typed pandas columns to float codes and their scale."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.features.table import Column
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import Floats, Kind, Scale

_YES_NO = ({"false": 0.0, "true": 1.0}, {"no": 0.0, "yes": 1.0})


def encode(values: pd.Series) -> tuple[Floats, Scale]:
    """The codes of a column, NaN where it is empty. Levels are the values that occur, sorted."""
    if pd.api.types.is_datetime64_any_dtype(values):
        stamps = pd.DatetimeIndex(values).as_unit("us")
        seconds = stamps.to_numpy(dtype="datetime64[us]").astype(np.int64) / MICROSECONDS
        return np.where(stamps.isna(), np.nan, seconds), Scale(Kind.DATE)
    if pd.api.types.is_timedelta64_dtype(values):
        return values.dt.total_seconds().to_numpy(dtype=float), Scale(Kind.DURATION)
    if pd.api.types.is_numeric_dtype(values):
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        kind = Kind.FLAG if pd.api.types.is_bool_dtype(values) else Kind.NUMBER
        return np.where(np.isfinite(numbers), numbers, np.nan), Scale(kind)
    if isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
        places = values.cat.codes.to_numpy()
        return np.where(places < 0, np.nan, places), Scale(
            Kind.ORDERED, tuple(map(str, values.cat.categories))
        )
    codes, found = pd.factorize(values)
    return _encode_text(codes, [str(value) for value in found.tolist()])


def _encode_text(codes: np.typing.NDArray[np.intp], texts: list[str]) -> tuple[Floats, Scale]:
    for words in _YES_NO:
        if texts and all(text.casefold() in words for text in texts):
            return np.array([*(words[text.casefold()] for text in texts), np.nan])[codes], Scale(Kind.FLAG)
    places, levels = pd.factorize(np.array(texts, dtype=object), sort=True)
    return np.append(places, np.nan)[codes], Scale(Kind.CATEGORY, tuple(levels))


def in_order(column: Column, levels: Sequence[str]) -> Column:
    """The column with the user's levels, lowest first."""
    feature = column.feature
    scale = Scale(Kind.ORDERED, tuple(levels))
    if len(set(levels)) < len(levels):
        raise InputError(f"The order given for '{feature.name}' names a value twice. List each once.")
    codes, found = pd.factorize(column.values)
    try:
        places = [scale.parse(feature.scale.plain(code), feature.name) for code in found]
    except InputError as error:
        missing = {str(feature.scale.plain(code)) for code in found} - set(levels)
        raise InputError(
            f"The order given for '{feature.name}' lacks {', '.join(sorted(missing)[:8])}. List every value."
        ) from error
    return replace(column, feature=replace(feature, scale=scale), values=np.array([*places, np.nan])[codes])
