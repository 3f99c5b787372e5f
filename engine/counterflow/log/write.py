"""An `EventLog` as a Parquet file: a plain table for pandas and pm4py that also reads back whole."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from counterflow import progress
from counterflow.files import replacing
from counterflow.log.columns import utc_series
from counterflow.log.converted import (
    ACTIVITY,
    CASE,
    END,
    FIRST,
    LAST,
    START,
    UNFINISHED,
    UTC_OFFSET,
    as_metadata,
)
from counterflow.log.event_log import EventLog
from counterflow.log.sheet import Arrow, distinct_names

_GROUP_ROWS = 1_000_000


def write_parquet(log: EventLog, path: Path) -> None:
    """A row per activity instance. A case that has none gets one row with no activity."""
    import pyarrow.parquet as pq

    names, sources = _columns(log)
    about = {
        "events": log.events,
        "notes": log.notes,
        "activities": log.activities,
        "attributes": list(log.attributes),
        "case_attributes": list(log.case_attributes),
        "columns": names,
    }
    sizes = np.diff(log.offsets)
    case = np.repeat(np.arange(len(sizes)), np.maximum(sizes, 1))
    instance = pa.array(np.cumsum(sizes[case] > 0) - 1, mask=sizes[case] == 0)
    about["rows"] = len(case)

    def group(rows: slice) -> Any:
        arrays = [
            _plain(values.take(case[rows] if per_case else instance[rows])) for values, per_case in sources
        ]
        return pa.table(arrays, names, metadata=as_metadata(about))

    with (
        replacing(Path(path)) as scratch,
        pq.ParquetWriter(
            scratch, group(slice(0)).schema, compression="zstd", write_page_checksum=True
        ) as file,
    ):
        for start in range(0, len(case), _GROUP_ROWS):
            progress.report("Writing", start, len(case))
            file.write_table(group(slice(start, start + _GROUP_ROWS)))


def _columns(log: EventLog) -> tuple[list[str], list[tuple[Arrow, bool]]]:
    """The names, and each column's values with whether there is one per case. Attributes come last."""
    columns: list[tuple[str, Any, bool]] = [
        (CASE, log.case_ids, True),
        (ACTIVITY, pd.Categorical.from_codes(log.activity, pd.Index(log.activities)), False),
        (END, utc_series(log.end), False),
        *([(START, utc_series(log.start), False)] if log.has_starts else []),
        (UTC_OFFSET, log.utc_offset, False),
        (UNFINISHED, log.unfinished, False),
        (FIRST, utc_series(log.first), True),
        (LAST, utc_series(log.last), True),
        *((str(name), values, False) for name, values in log.attributes.items()),
        *((f"case:{name}", values, True) for name, values in log.case_attributes.items()),
    ]
    names = distinct_names(name for name, _, _ in columns)
    return names, [(pa.array(values), per_case) for _, values, per_case in columns]


def _plain(values: Arrow) -> Arrow:
    """pm4py takes no categoricals. Parquet codes repeated text by itself."""
    if pa.types.is_dictionary(values.type) and not values.type.ordered:
        return values.cast(pa.string())
    return values
