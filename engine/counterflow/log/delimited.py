"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from counterflow.errors import InputError
from counterflow.log.grid import TOP_ROWS, Row, columns_of, find_header, no_header, sheet_of
from counterflow.log.sheet import Arrow, Sheet, check_size, matches
from counterflow.log.stream import Stream

_SEPARATORS = "\t;|,"  # the comma is last, as it also occurs inside numbers
_BLOCK_CHARACTERS = 4 << 20
_QUOTE_TROUBLE = r'(?s).*[\r\n].*| +".*'
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")  # how database clients end their output


def read_delimited(path: Path, encoding: str | None) -> Sheet:
    with _decoding(path, encoding) as known:
        return _read(path, known)


def delimited_rows(path: Path, encoding: str | None) -> list[Row]:
    """Every row of a small file, which need not have a header."""
    with _decoding(path, encoding) as known, _open(path, known) as text:
        lines = list(text)
    return _top(lines, _separator(lines[:TOP_ROWS]))


@contextmanager
def _decoding(path: Path, encoding: str | None) -> Iterator[str]:
    try:
        yield encoding or "utf-8-sig"
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not {encoding or 'UTF-8'} text. Name its encoding with --encoding "
            "(Windows often writes cp1252 or utf-16), or save it as UTF-8."
        ) from error


def _read(path: Path, encoding: str) -> Sheet:
    with _open(path, encoding) as text:
        lines = list(islice(io.StringIO(text.read(_BLOCK_CHARACTERS), newline=""), TOP_ROWS))
    if lines and "\0" in lines[0]:
        raise UnicodeError
    separator = _separator(lines)
    top = _top(lines, separator)
    header = find_header(top)
    if header is None:
        raise no_header(path.name)
    names = top[header]
    check_size(path.name, 0, len(names))
    chunks = None
    if len(top) == len(lines) and separator != " ":
        with _open(path, encoding) as text:
            chunks = _regular_columns(_blocks(text, header + 1), separator, len(names), path.name)
    if chunks is None:
        with _open(path, encoding) as text:
            chunks = columns_of(_rows(text, separator, header, names, path.name), len(names), path.name)
    sheet = sheet_of(path.name, top, header, chunks)
    sheet.separator = separator
    return sheet


def _open(path: Path, encoding: str) -> io.TextIOWrapper:
    stream = io.BufferedReader(Stream(path))
    try:
        return io.TextIOWrapper(stream, encoding, newline="")
    except LookupError as error:
        stream.close()
        raise InputError(f"There is no encoding '{encoding}'. Give --encoding a name like cp1252.") from error


def _top(lines: Iterable[str], separator: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):  # reading the whole file reports it, with its place
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return rows


def _separator(lines: Sequence[str]) -> str:
    """The one under which the most rows are as wide as the header."""

    def agreement(separator: str) -> int:
        top = _top(lines, separator) if any(separator in line for line in lines) else []
        header = find_header(top)
        if header is None or len(top[header]) < 2:
            return 0
        return sum(_fits(row, top[header]) for row in top[header:] if any(row))

    best = max(_SEPARATORS, key=agreement)
    if agreement(best):
        return best
    return " " if agreement(" ") == sum(bool(line.strip()) for line in lines) else ","


def _fits(row: Row, names: Row) -> bool:
    """Whichever of the two is longer may end in empty cells."""
    return not "".join([*row[len(names) :], *names[len(row) :]]).strip()


def _blocks(text: io.TextIOWrapper, skipped_lines: int) -> Iterator[bytes]:
    for _ in range(skipped_lines):
        text.readline()
    while block := text.read(_BLOCK_CHARACTERS) + text.readline():
        yield (block if block[-1] in "\r\n" else block + "\n").encode()


def _regular_columns(
    blocks: Iterable[bytes], separator: str, width: int, name: str
) -> list[list[Arrow]] | None:
    """Arrow is several times as fast as `csv`, but lax about quotes. None if the file needs more care."""
    types = {str(number): pa.dictionary(pa.int32(), pa.string()) for number in range(width)}
    options = (
        pyarrow.csv.ReadOptions(
            column_names=list(types), use_threads=False, block_size=8 * _BLOCK_CHARACTERS
        ),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=types),
    )
    columns: list[list[Arrow]] = [[] for _ in types]
    rows = 0
    for block in blocks:
        try:
            table = pyarrow.csv.read_csv(pa.py_buffer(block), *options)
        except pa.ArrowInvalid:
            return None
        rows += len(table)
        check_size(name, rows, width)
        for chunks, column in zip(columns, table.columns, strict=True):
            if b'"' in block and any(
                matches(chunk.dictionary, _QUOTE_TROUBLE).any() for chunk in column.chunks
            ):
                return None
            chunks += column.chunks
    return columns


def _rows(text: Iterable[str], separator: str, header: int, names: Row, name: str) -> Iterator[Row]:
    """The rows under the header, each made as wide as it."""
    width = len(names)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    number = header + 1
    try:
        for number, row in enumerate(islice(reader, header + 1, None), header + 2):
            if len(row) == width:
                yield row
            elif len(row) == 1 and _ROW_COUNT.fullmatch(row[0].strip()):
                continue
            elif "".join(row).strip() and not _fits(row, names):
                raise InputError(
                    f"In {name}, row {number} has {len(row)} cells where the header has {width}: "
                    f"'{separator.join(row)[:80]}'. Give every row one cell per column, even if empty, and "
                    f"put quotes around text or numbers that hold {separator!r}. Is the file cut off?"
                )
            else:
                yield (row + [""] * width)[:width]
    except csv.Error as error:
        raise InputError(
            f"In {name}, row {number + 1} cannot be read: {error}. Is a quote left open, or the file cut off?"
        ) from error
