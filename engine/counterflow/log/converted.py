"""Restores a log that `write_parquet` stored, with nothing interpreted anew."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.log.cases import cases_of_rows
from counterflow.log.dates import microseconds
from counterflow.log.event_log import EventLog
from counterflow.log.frames import as_text
from counterflow.log.sheet import Sheet, Text
from counterflow.log.zones import offsets_at
from counterflow.settings import Reading
from counterflow.values import Ints

_ABOUT, _CHECKSUM = b"counterflow.log.1", b"counterflow.log.crc32"
CASE, ACTIVITY, END, START = "case:concept:name", "concept:name", "time:timestamp", "start_timestamp"
UTC_OFFSET, UNFINISHED = "counterflow:utc_offset", "counterflow:unfinished"
FIRST, LAST = "counterflow:first_event", "counterflow:last_event"


def as_metadata(about: Mapping[str, object]) -> dict[bytes, bytes]:
    """Parquet checks its pages, but not its metadata."""
    text = json.dumps(about).encode()
    return {_ABOUT: text, _CHECKSUM: b"%d" % zlib.crc32(text)}


def restore(sheet: Sheet, metadata: Mapping[bytes, bytes], reading: Reading) -> EventLog | None:
    """None for any other file, for one that was edited, and where `reading` picks other columns."""
    try:
        about = json.loads(metadata[_ABOUT])
    except (KeyError, ValueError):
        return None
    if as_metadata(about)[_CHECKSUM] != metadata.get(_CHECKSUM):
        return None
    if about["columns"] != list(sheet.columns) or about["rows"] != sheet.rows:
        return None
    chosen = {
        *reading.case_column,
        *reading.activity_column,
        *reading.timestamp_column,
        *reading.start_column,
    }
    if chosen & sheet.columns.keys() - {CASE, ACTIVITY, END, START} or not _in_order(sheet):
        return None
    if reading.classifier or reading.object_type:
        raise InputError(
            f"{sheet.name} is a converted log, whose cases and activities are settled. "
            "Give --classifier or --object-type only to `convert`."
        )
    cases, activity = cases_of_rows(sheet, Reading()), as_text(sheet.columns[ACTIVITY])
    rows = np.flatnonzero(activity.codes >= 0)
    case_rows = np.searchsorted(cases.of_event, np.arange(len(cases.ids)))

    def take(name: str, chosen_rows: Ints) -> "pd.Series[Any]":
        cells = sheet.columns.pop(name)
        return (
            (cells.categorical() if isinstance(cells, Text) else cells)
            .take(chosen_rows)
            .reset_index(drop=True)
        )

    def frame(names: list[str], chosen_rows: Ints) -> pd.DataFrame:
        stored = list(sheet.columns)[len(sheet.columns) - len(names) :]
        columns = {name: take(column, chosen_rows) for name, column in zip(names, stored, strict=True)}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(chosen_rows)), copy=False)

    case_attributes = frame(about["case_attributes"], case_rows)
    attributes = frame(about["attributes"], rows)
    has_starts, end = START in sheet.columns, microseconds(take(END, rows))
    log = EventLog(
        name=sheet.name,
        case_ids=cases.ids,
        offsets=np.searchsorted(cases.of_event[rows], np.arange(len(cases.ids) + 1)),
        first=microseconds(take(FIRST, case_rows)),
        last=microseconds(take(LAST, case_rows)),
        activities=tuple(about["activities"]),
        activity=np.asarray(take(ACTIVITY, rows).cat.set_categories(about["activities"]).cat.codes, np.int32),
        start=microseconds(take(START, rows)) if has_starts else end,
        end=end,
        has_starts=has_starts,
        unfinished=take(UNFINISHED, rows).to_numpy(bool),
        utc_offset=take(UTC_OFFSET, rows).to_numpy(np.int32),
        attributes=attributes,
        case_attributes=case_attributes,
        events=about["events"],
        notes=tuple(about["notes"]),
    )
    if reading.zone and (log.utc_offset != offsets_at(log.start, reading.zone)).any():
        raise InputError(
            f"{sheet.name} was converted with another time zone than {reading.timezone}, and no longer shows "
            "which times had one. Convert the original again with --timezone."
        )
    return log


def _in_order(sheet: Sheet) -> bool:
    """Arrow keeps a file's metadata when its rows are sorted anew."""
    next_case = np.diff(pd.factorize(as_text(sheet.columns[CASE]).codes)[0])
    times = sheet.columns[END]
    assert not isinstance(times, Text)
    return bool((next_case >= 0).all() and (np.diff(microseconds(times))[next_case == 0] >= 0).all())
