"""Sources that come with types: DataFrames, Parquet files and pm4py's log objects."""

from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from counterflow import progress
from counterflow.errors import InputError
from counterflow.log.grid import named_columns
from counterflow.log.sheet import Arrow, Cells, Sheet, Text, check_size, encoded, spread
from counterflow.log.traces import Traces

_EXACT = 2**53  # floats hold every whole number up to this


def read_frame(frame: pd.DataFrame, name: str = "the DataFrame") -> Sheet:
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    columns = [_series_cells(series.reset_index(drop=True)) for _, series in frame.items()]
    return _sheet(name, [str(label) for label in frame.columns], columns, len(frame))


def read_parquet(path: Path) -> tuple[Sheet, Mapping[bytes, bytes]]:
    """The file's columns and its metadata."""
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as opened:
            schema = pq.read_schema(opened)
            texts = [field.name for field in schema if _is_text(field.type)]
            file = pq.ParquetFile(opened, read_dictionary=texts, page_checksum_verification=True)
            names = [name for name in schema.names if not name.startswith("__index_level_")]
            check_size(path.name, file.metadata.num_rows, len(names))
            columns: list[Cells] = []
            for name in names:
                progress.report("Reading", len(columns), len(names))
                column = file.read([name]).column(0)
                column.validate(full=True)  # Arrow's reader lets damaged pages through
                if len(column) != file.metadata.num_rows:
                    raise pa.ArrowInvalid(f"the column '{name}' is damaged")
                columns.append(_arrow_cells(column))
    except (pa.ArrowException, OSError, UnicodeError, KeyError) as error:  # KeyError: an unknown time zone
        raise InputError(f"{path.name} cannot be read as Parquet: {error}. Export it again.") from error
    return _sheet(path.name, names, columns, file.metadata.num_rows), schema.metadata or {}


def read_pm4py(log: Any) -> Traces:
    name = "the pm4py log"
    events = pd.DataFrame([dict(event) for trace in log for event in trace], dtype=object)
    cases = pd.DataFrame([dict(trace.attributes) for trace in log], dtype=object)
    return Traces.of(read_frame(events, name), read_frame(cases, name), [len(trace) for trace in log])


def cell_text(value: object) -> str:
    """A typed value, spelled so that it reads back as itself."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if not isinstance(value, float):
        return str(value)
    if value.is_integer() and abs(value) <= _EXACT:
        return str(int(value))
    text = str(value)
    return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 could be a thousand


def as_text(cells: Cells) -> Text:
    """For ids and names, which are text even where they were stored as numbers."""
    if isinstance(cells, Text):
        return cells
    codes, values = pd.factorize(cells)
    spelled = (str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values.tolist())
    return Text.of([pa.DictionaryArray.from_arrays(codes, pa.array(spelled, pa.string()), mask=codes < 0)])


def _sheet(name: str, names: list[str], columns: list[Cells], rows: int) -> Sheet:
    notes: list[str] = []
    named = named_columns(names, columns, notes)
    return Sheet(name, named, rows, lambda row: f"row {row + 1}", typed=True, notes=notes)


def _series_cells(series: "pd.Series[Any]") -> Cells:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        if dtype.ordered or dtype.categories.dtype.kind in "iuf":
            return _as_levels(series)
        is_plain = isinstance(dtype.categories.dtype, pd.StringDtype)
    else:
        is_plain = isinstance(dtype, pd.StringDtype | pd.ArrowDtype) or dtype.kind in "biufM"
    if is_plain and not isinstance(dtype, pd.SparseDtype):
        return _arrow_cells(pa.table({"cells": series}).column(0))
    try:
        spelled = [
            None if gap else cell_text(value) for value, gap in zip(series, series.isna(), strict=True)
        ]
        return Text.of([encoded(spelled)])
    except UnicodeError as error:
        raise InputError(f"The column '{series.name}' is not UTF-8 text. Decode it or drop it.") from error


def _as_levels(series: "pd.Series[Any]") -> "pd.Series[Any]":
    """A categorical whose order, or whose being no number, the user chose."""
    levels = as_text(series.cat.categories.to_series())
    codes = spread(levels.codes, series.cat.codes.to_numpy(), -1)
    return pd.Series(pd.Categorical.from_codes(codes, levels.values.to_pylist(), series.cat.ordered))


def _arrow_cells(column: Arrow) -> Cells:
    kind = column.type
    if pa.types.is_dictionary(kind) and not kind.ordered and _is_text(kind.value_type):
        return Text.of(column.cast(pa.dictionary(pa.int32(), pa.string())).chunks)
    if _is_text(kind) or (pa.types.is_integer(kind) and _too_long(column)):
        return Text.of([pc.dictionary_encode(chunk) for chunk in column.cast(pa.string()).chunks])
    if pa.types.is_boolean(kind):
        return pd.Series(column.to_pandas(types_mapper=lambda _: pd.BooleanDtype()))
    if pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        column = column.cast(pa.string()).cast(pa.float64())  # so that 0.1 stays 0.1
    if pa.types.is_integer(kind) or pa.types.is_floating(column.type):
        numbers = column.cast(pa.float64()).to_numpy()
        return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan), copy=False)
    if pa.types.is_timestamp(kind):
        return pd.Series(column.cast(pa.timestamp("us", kind.tz), safe=False).to_pandas())
    series = column.to_pandas()
    return _series_cells(series if pa.types.is_dictionary(kind) else series.astype(object))


def _too_long(whole_numbers: Arrow) -> bool:
    return any(abs(end or 0) > _EXACT for end in pc.min_max(whole_numbers).as_py().values())


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())
