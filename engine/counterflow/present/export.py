"""Tables and JSON as files. Tables are written batch by batch, so their size does not bound memory."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pandas as pd

from counterflow.errors import InputError
from counterflow.files import replacing
from counterflow.present.blocks import printable

TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
PICTURES = (".svg", ".png", ".pdf")
Write = Callable[[pd.DataFrame], object]

_FORMULA = re.compile(r"\t|\s*[=+@-]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_EXCEL_ROWS = 1 << 20
_EXCEL_CHARACTERS = 32_767


def as_json(document: object) -> str:
    return json.dumps(document, allow_nan=False)


def number(value: float) -> float | None:
    """For JSON, which has no NaN."""
    return float(f"{value:.12g}") if math.isfinite(value) else None


def suffix(path: Path, known: Sequence[str]) -> str:
    if path.suffix.lower() not in known:
        raise InputError(f"Cannot tell which format to write to {path}. End its name in {', '.join(known)}.")
    return path.suffix.lower()


@contextmanager
def table_writer(path: Path) -> Iterator[Write]:
    """A function that appends rows. The file appears when the block ends without an error."""
    writer = {".xlsx": _excel, ".parquet": _parquet}.get(suffix(path, TABLES), _csv)
    with replacing(path) as scratch, writer(scratch) as write:
        yield write


def as_csv(frame: pd.DataFrame, header: bool = True, separator: str = ",") -> str:
    return _defused(frame).to_csv(sep=separator, index=False, header=header, lineterminator="\n")


@contextmanager
def _csv(path: Path) -> Iterator[Write]:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    with path.open("w", encoding="utf-8", newline="") as stream:
        yield lambda frame: stream.write(as_csv(frame, not stream.tell(), separator))


@contextmanager
def _parquet(path: Path) -> Iterator[Write]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    writer = None

    def write(frame: pd.DataFrame) -> None:
        nonlocal writer
        table = pa.Table.from_pandas(frame, preserve_index=False)
        writer = writer or stack.enter_context(pq.ParquetWriter(path, table.schema))
        writer.write_table(table)

    with ExitStack() as stack:
        yield write


@contextmanager
def _excel(path: Path) -> Iterator[Write]:
    from lxml.etree import SerialisationError
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet, rows = book.create_sheet("Counterflow"), 0

    def write(frame: pd.DataFrame) -> None:
        nonlocal rows
        if rows + len(frame) >= _EXCEL_ROWS:
            raise InputError(f"Excel holds at most {_EXCEL_ROWS:,} rows. Write .csv or .parquet instead.")
        frame = _defused(frame)
        for name in frame.select_dtypes("datetimetz"):  # Excel has no time zones
            frame[name] = frame[name].dt.tz_localize(None)
        lines = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        for line in lines if rows else [list(frame.columns), *lines]:
            rows += 1
            cells = [printable(cell) if isinstance(cell, str) else cell for cell in line]
            for name, cell in zip(frame.columns, cells, strict=True):
                if isinstance(cell, str) and len(cell) > _EXCEL_CHARACTERS:
                    raise InputError(
                        f"Excel would cut '{str(name)[:60]}' in row {rows}, as a cell holds at most "
                        f"{_EXCEL_CHARACTERS:,} characters. Write .csv or .parquet instead."
                    )
            sheet.append(cells)

    try:
        with closing(sheet):
            yield write
        book.save(path)
    except SerialisationError as error:  # how a full disk reaches us
        raise OSError(str(error)) from error


def _defused(frame: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(["object", "str", "category"]):
        safe[name] = frame[name].map(_as_text, na_action="ignore")
    return safe.rename(columns=_as_text)


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.replace("\r\n", "\n").replace("\r", "\n")  # a bare CR goes unquoted, and would start a row
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
