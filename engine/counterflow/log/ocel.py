"""Object-centric logs (OCEL 1 and 2), flattened: each object of one type is a case, with the events that name it."""

import io
import re
import warnings
from collections.abc import Iterable
from contextlib import redirect_stderr
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from counterflow.errors import InputError
from counterflow.log.converted import ACTIVITY, CASE, END
from counterflow.log.frames import as_text, read_frame
from counterflow.log.sheet import EVENT_ID, Sheet, Text, cells_at, encoded, listing
from counterflow.log.stream import Stream
from counterflow.spelling import Spellings

SUFFIXES = (".json", ".jsonocel", ".xmlocel", ".sqlite", ".sqlite3", ".db")
_TYPE_PREFIX = "ocel:type:"
_RENAMED = {"ocel:activity": ACTIVITY, "ocel:timestamp": END, "ocel:eid": EVENT_ID}
_HEAD_BYTES = 64 << 10
_IMPORTERS = {  # pm4py's modules, by what shows near the start of a file
    rb"(?s)^SQLite format 3.*event_map_type": "sqlite.variants.ocel20",
    rb"^SQLite format 3": "sqlite.variants.pandas_importer",
    rb"<(\w+:)?(object|event)-types\b": "xmlocel.variants.ocel20",
    rb"<events>": "xmlocel.variants.classic",
    rb'"ocel:(global-|events|objects)': "jsonocel.variants.classic",
    rb'"(objectTypes|eventTypes|objects|events)"\s*:': "jsonocel.variants.ocel20_standard",
}
_LISTED_ID = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,\[\]][^,\[\]]*)""")


def is_ocel(path: Path) -> bool:
    return _importer(path) is not None


def read_ocel(path: Path, object_type: str | None) -> Sheet:
    importer = _importer(path)
    if importer is None:
        raise InputError(f"{path.name} is no object-centric log (OCEL). Export the log as XES or CSV.")
    with redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):  # its banner
        module = import_module(f"pm4py.objects.ocel.importer.{importer}")
        try:
            log = module.apply(str(path))
        except Exception as error:  # pm4py checks nothing, so a damaged file can raise anything
            raise InputError(f"{path.name} cannot be read as OCEL: {error}. Export it again.") from error
    return flattened(log, path.name, object_type)


def flattened(log: Any, name: str, object_type: str | None) -> Sheet:
    """From pm4py's `OCEL`."""
    from pm4py.objects.ocel.util.flattening import flatten

    chosen = _chosen_type(log.relations[log.object_type_column].unique(), object_type, name)
    events = flatten(log, chosen).drop(columns=f"case:{log.object_type_column}").dropna(axis=1, how="all")
    ids = events[log.event_id_column]
    sheet = replace(
        read_frame(events.rename(columns=_RENAMED), name), place=lambda row: f"event {ids.iloc[row]}"
    )
    sheet.notes += _flattening_notes(chosen, len(log.events) - ids.nunique(), ids[ids.duplicated()].nunique())
    changes = log.object_changes[log.object_changes[log.object_type_column] == chosen]
    if len(changes):
        changing = listing(sorted(changes[log.changed_field].unique()))
        sheet.notes.append(f"As case attributes, these have each object's first value: {changing}.")
    return sheet


def lists_objects(sheet: Sheet) -> bool:
    """OCEL's table has a column per type, whose cells list objects: `['o1', 'o2']`."""
    return any(name.lower().startswith(_TYPE_PREFIX) for name in sheet.columns)


def flattened_table(sheet: Sheet, object_type: str | None) -> Sheet:
    lists = {
        name[len(_TYPE_PREFIX) :]: sheet.columns.pop(name)
        for name in list(sheet.columns)
        if name.lower().startswith(_TYPE_PREFIX)
    }
    chosen = _chosen_type(lists, object_type, sheet.name)
    cells = as_text(lists[chosen])
    ids = [list(dict.fromkeys(map("".join, _LISTED_ID.findall(cell)))) for cell in cells.values.to_pylist()]
    of_row = [ids[code] if code >= 0 else [] for code in cells.codes.tolist()]
    counts = np.array([len(each) for each in of_row], np.int64)
    rows = np.repeat(np.arange(sheet.rows), counts)
    columns = {
        _RENAMED.get(name.lower(), name): cells_at(column, rows) for name, column in sheet.columns.items()
    }
    columns[CASE] = Text.of([encoded([each for listed in of_row for each in listed])])
    sheet.notes += _flattening_notes(chosen, int((counts == 0).sum()), int((counts > 1).sum()))
    return replace(sheet, columns=columns, rows=len(rows), place=lambda row: sheet.place(int(rows[row])))


def _importer(path: Path) -> str | None:
    with Stream(path) as stream:
        head = stream.read(_HEAD_BYTES) or b""
    if re.search(rb"<(\w+:)?trace\b|<!DOCTYPE", head):  # the XES reader refuses the latter
        return None
    return next((module for sign, module in _IMPORTERS.items() if re.search(sign, head)), None)


def _chosen_type(types: Iterable[str], given: str | None, name: str) -> str:
    known = Spellings(sorted(types))
    if given is None:
        raise InputError(
            f"{name} is an object-centric log, with objects of the types {listing(known.names, 40)}. "
            "Say which are the cases with --object-type."
        )
    return known.require(given, "object type", name)


def _flattening_notes(object_type: str, unrelated: int, shared: int) -> list[str]:
    counts = {
        f"Events of no '{object_type}', which were left out": unrelated,
        f"Events of more than one '{object_type}', which count in each of those cases": shared,
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]
