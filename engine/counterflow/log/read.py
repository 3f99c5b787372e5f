"""The way in for every log and table."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path

import pandas as pd

from counterflow.errors import InputError
from counterflow.log.assemble import assemble
from counterflow.log.columns import Interpreter
from counterflow.log.converted import restore
from counterflow.log.delimited import read_delimited
from counterflow.log.event_log import EventLog
from counterflow.log.frames import as_text, read_frame, read_parquet, read_pm4py
from counterflow.log.roles import CASE, named_like
from counterflow.log.sheet import Sheet
from counterflow.log.workbook import read_workbook
from counterflow.log.xes import read_xes
from counterflow.settings import Reading

_XES = (".xes", ".xml")
_PARQUET = (".parquet", ".pq")
_WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNSUPPORTED = (
    ".zip",
    ".bz2",
    ".xz",
    ".7z",
    ".json",
    ".jsonocel",
    ".xmlocel",
    ".mxml",
    ".sqlite",
    ".pnml",
    ".pdf",
)
_DEFAULTS = Reading()


def read_log(source: object, reading: Reading = _DEFAULTS) -> EventLog:
    """From a path, a DataFrame or a pm4py log."""
    if isinstance(source, EventLog):
        return source
    if isinstance(source, pd.DataFrame):
        return assemble(read_frame(source), reading)
    if type(source).__module__.startswith("pm4py.") and type(source).__name__ == "EventLog":
        return assemble(read_pm4py(source), reading)
    if not isinstance(source, str | os.PathLike):
        # Packages that the engine must not import, such as the Java bridge, register their own readers.
        for reader in entry_points(group="counterflow.logs"):
            if isinstance(log := reader.load()(source, reading), EventLog):
                return log
    with _file(source) as (path, suffix):
        if suffix in _XES:
            return assemble(read_xes(path), reading)
        if suffix in _PARQUET:
            sheet, metadata = read_parquet(path)
            return restore(sheet, metadata, reading) or assemble(sheet, reading)
        return assemble(_sheet(path, suffix, reading, for_log=True), reading)


def read_table(source: object, reading: Reading = _DEFAULTS) -> pd.DataFrame:
    """Typed like an `EventLog`'s attributes, with case ids as text. `attrs["notes"]` has the notes."""
    if isinstance(source, pd.DataFrame):
        sheet = read_frame(source)
    else:
        with _file(source) as (path, suffix):
            sheet = _sheet(path, suffix, reading, for_log=False)
    if not sheet.rows:
        raise InputError(f"{sheet.name} has no rows under its header. Was it exported whole?")
    names = list(sheet.columns)
    given = (reading.case_column or "").casefold()
    ids = {*named_like(CASE, names), *(name for name in names if name.casefold() == given)}
    columns = {name: as_text(sheet.columns.pop(name)).categorical() for name in ids}
    columns |= Interpreter(sheet, reading.date_format).attributes(sheet.columns)
    frame = pd.DataFrame({name: columns[name] for name in names}, copy=False)
    frame.attrs["notes"] = tuple(sheet.notes)
    return frame


@contextmanager
def _file(source: object) -> Iterator[tuple[Path, str]]:
    """The path and its suffix before any `.gz`, with the system's refusals put in words."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a file's path, a DataFrame or a pm4py EventLog."
        )
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    try:
        path.open("rb").close()
        yield path, Path(path.name.lower().removesuffix(".gz")).suffix
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error


def _sheet(path: Path, suffix: str, reading: Reading, for_log: bool) -> Sheet:
    if suffix in _XES:
        raise InputError(
            f"{path.name} is an event log, where a table is needed. Give a CSV, Excel or Parquet file."
        )
    if suffix in _UNSUPPORTED:
        raise InputError(
            f"Cannot read {path.name}, a {suffix} file. Give XES or CSV (plain or .gz), Excel or Parquet."
        )
    if suffix in _PARQUET:
        return read_parquet(path)[0]
    if suffix in _WORKBOOK:
        return read_workbook(path, for_log)
    return read_delimited(path, reading.encoding)
