"""The way in for every log and table."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path

import pandas as pd

from counterflow.errors import InputError
from counterflow.files import refusal
from counterflow.log import ocel
from counterflow.log.archive import unpacked
from counterflow.log.assemble import assemble
from counterflow.log.cases import as_rows
from counterflow.log.columns import Interpreter
from counterflow.log.converted import restore
from counterflow.log.delimited import delimited_rows, read_delimited
from counterflow.log.event_log import EventLog
from counterflow.log.frames import as_text, read_frame, read_parquet, read_pm4py
from counterflow.log.grid import Row
from counterflow.log.roles import CASE, named_like
from counterflow.log.sheet import Sheet, listing
from counterflow.log.stacking import stacked
from counterflow.log.traces import Traces
from counterflow.log.workbook import read_workbook, workbook_rows
from counterflow.log.xes import read_xes
from counterflow.settings import Reading

_XES = (".xes", ".xml")
_PARQUET = (".parquet", ".pq")
_WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNSUPPORTED = (".bz2", ".xz", ".7z", ".rar", ".tar", ".tgz", ".mxml", ".pnml", ".pdf")
_DEFAULTS = Reading()


def read_log(source: object, reading: Reading = _DEFAULTS) -> EventLog:
    """From a path, a list of paths, a DataFrame, or pm4py's `EventLog` or `OCEL`."""
    if isinstance(source, list | tuple) and len(source) == 1:
        return read_log(source[0], reading)
    if isinstance(source, EventLog):
        return source
    if not isinstance(source, str | os.PathLike | list | tuple | pd.DataFrame) and not _pm4py_class(source):
        # Packages that the engine must not import, such as the Java bridge, register their own readers.
        for reader in entry_points(group="counterflow.logs"):
            if isinstance(log := reader.load()(source, reading), EventLog):
                return log
    if isinstance(source, str | os.PathLike):
        with _file(source) as (path, suffix):
            if suffix in _PARQUET:
                sheet, metadata = read_parquet(path)
                return restore(sheet, metadata, reading) or assemble(_flat(sheet, reading), reading)
    return assemble(_read(source, reading, for_log=True), reading)


def read_table(source: object, reading: Reading = _DEFAULTS) -> pd.DataFrame:
    """Typed like an `EventLog`'s attributes, with case ids as text. `attrs["notes"]` has the notes."""
    sheet = _read(source, reading, for_log=False)
    if isinstance(sheet, Traces):
        raise _no_table(sheet.events.name)
    if not sheet.rows:
        raise InputError(f"{sheet.name} has no rows under its header. Was it exported whole?")
    names = list(sheet.columns)
    given = {name.casefold() for name in reading.case_column}
    ids = {*named_like(CASE, names), *(name for name in names if name.casefold() in given)}
    columns = {name: as_text(sheet.columns.pop(name)).categorical() for name in ids}
    columns |= Interpreter(sheet, reading).attributes(sheet.columns)
    frame = pd.DataFrame({name: columns[name] for name in names}, copy=False)
    frame.attrs["notes"] = tuple(sheet.notes)
    return frame


def read_rows(source: object, reading: Reading = _DEFAULTS) -> list[Row]:
    """Every row of a small CSV, text or Excel file as text cells, for a list that may have no header."""
    with _file(source) as (path, suffix):
        return workbook_rows(path) if suffix in _WORKBOOK else delimited_rows(path, reading.encoding)


def _read(source: object, reading: Reading, for_log: bool) -> Sheet | Traces:
    if isinstance(source, list | tuple) and source:
        return _read_as_one(list(source), None, reading, for_log)
    if isinstance(source, pd.DataFrame):
        return _flat(read_frame(source), reading) if for_log else read_frame(source)
    if _pm4py_class(source) == "EventLog":
        return read_pm4py(source)
    if _pm4py_class(source) == "OCEL":
        return ocel.flattened(source, "the pm4py log", reading.object_type)
    with _file(source) as (path, suffix):
        if suffix == ".zip":
            return _read_zip(path, reading, for_log)
        if suffix in (*_XES, *ocel.SUFFIXES) and not for_log:
            raise _no_table(path.name)
        if suffix in ocel.SUFFIXES or (suffix in _XES and ocel.is_ocel(path)):
            return ocel.read_ocel(path, reading.object_type)
        if suffix in _XES:
            _refuse_object_type(path.name, reading)
            return read_xes(path)
        sheet = _sheet(path, suffix, reading, for_log)
        return _flat(sheet, reading) if for_log else sheet


def _read_as_one(sources: list[object], name: str | None, reading: Reading, for_log: bool) -> Sheet | Traces:
    parts = [_read(source, reading, for_log) for source in sources]
    if len(parts) == 1:
        return parts[0]
    sheets = [as_rows(part, reading) if isinstance(part, Traces) else part for part in parts]
    others = sheets[1].name if len(sheets) == 2 else f"{len(sheets) - 1} more files"
    return stacked(name or f"{sheets[0].name} and {others}", [(sheet.name, sheet) for sheet in sheets])


def _read_zip(path: Path, reading: Reading, for_log: bool) -> Sheet | Traces:
    with unpacked(path) as (files, others):
        if inner := [file.name for file in files if file.suffix.lower() == ".zip"]:
            raise InputError(f"{path.name} holds another zip file, {inner[0]}. Unpack it first.")
        whole = _read_as_one(list(files), path.name, reading, for_log)
    if others:
        read = listing(file.name for file in files)
        notes = whole.events.notes if isinstance(whole, Traces) else whole.notes
        notes.append(f"Read {read} of {path.name}, and left out {listing(others)}.")
    return whole


def _pm4py_class(source: object) -> str | None:
    return type(source).__name__ if type(source).__module__.startswith("pm4py.") else None


@contextmanager
def _file(source: object) -> Iterator[tuple[Path, str]]:
    """The path and its suffix before any `.gz`, with the system's refusals put in words."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a file's path, a list of paths, a DataFrame or a pm4py log."
        )
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    try:
        path.open("rb").close()
        yield path, Path(path.name.lower().removesuffix(".gz")).suffix
    except OSError as error:
        raise InputError(f"Cannot read {path}: {refusal(error, 'Check the path.')}") from error


def _sheet(path: Path, suffix: str, reading: Reading, for_log: bool) -> Sheet:
    if suffix in _UNSUPPORTED:
        raise InputError(
            f"Cannot read {path.name}, a {suffix} file. Give XES or CSV (plain, .gz or .zip), OCEL, Excel or Parquet."
        )
    if suffix in _PARQUET:
        return read_parquet(path)[0]
    if suffix in _WORKBOOK:
        return read_workbook(path, reading, for_log)
    return read_delimited(path, reading.encoding)


def _flat(sheet: Sheet, reading: Reading) -> Sheet:
    if ocel.lists_objects(sheet):
        return ocel.flattened_table(sheet, reading.object_type)
    _refuse_object_type(sheet.name, reading)
    return sheet


def _refuse_object_type(name: str, reading: Reading) -> None:
    if reading.object_type:
        raise InputError(f"{name} is not an object-centric log (OCEL). Drop --object-type.")


def _no_table(name: str) -> InputError:
    return InputError(f"{name} is an event log, where a table is needed. Give a CSV, Excel or Parquet file.")
