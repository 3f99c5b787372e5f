r"""The messages that cross between Java and Python.

A count is 4 bytes, a text is a count and that many bytes of UTF-8, and all is little-endian.

    message = count (version 1), text (verb), count, options, count, tables
    option  = text (name), text
    table   = text (name), count (rows), count, columns
    column  = text (name), count (type), cells

    Type       Cells                                                   Missing
    0, text    A count of texts, those texts, a 4-byte index per row   -1
    1, number  8-byte floats                                           NaN
    2, yes/no  Bytes                                                   -1
    3, time    8 bytes: microseconds since 1970, UTC                   -2^63

A request names its log and carries its study file, so a restarted engine can answer it. The engine sends
`progress`, then `done`, `error`, `cancelled` or `unloaded`; Java may send `cancel`.

The worker first writes \0counterflow\0, then each message after its length. It ends when its input closes.
A message holds at most 2,000 MB, 64 options and 64 tables; a table, 100 million rows and 10,000 columns.
"""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.errors import InputError

VERSION = 1
MAX_PARTS = 64  # options, and tables
MAX_COLUMNS = 10_000
MAX_ROWS = 100_000_000
_COUNT = struct.Struct("<I")

T = TypeVar("T")


class _Type(IntEnum):
    TEXT = 0
    NUMBER = 1
    FLAG = 2
    TIME = 3


@dataclass(frozen=True, eq=False)
class Message:
    """Columns are categorical text, float64, nullable boolean or `datetime64[us, UTC]`."""

    verb: str
    options: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    def option(self, name: str) -> str:
        if name not in self.options:
            raise damaged(f"it lacks the option '{name}'")
        return self.options[name]

    def choice(self, option: str, choices: Mapping[str, T]) -> T:
        if self.option(option) not in choices:
            raise damaged(f"its option '{option}' is unknown")
        return choices[self.option(option)]

    def table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise damaged(f"it lacks the table '{name}'")
        return self.tables[name]

    def texts(self, table: str) -> list[str]:
        """A list, which crosses as a table with the one column `text`."""
        return [str(value) for value in self._list(table, "text", "O")]

    def numbers(self, table: str) -> NDArray[np.float64]:
        return np.asarray(self._list(table, "number", "f"), float)

    def _list(self, table: str, column: str, kind: str) -> "pd.Series[Any]":
        frame = self.table(table)
        if len(frame) and (column not in frame or frame[column].dtype.kind != kind):
            raise damaged(f"its table '{table}' lacks the column '{column}'")
        return frame[column] if len(frame) else pd.Series()


def damaged(cause: str) -> InputError:
    return InputError(
        f"The engine cannot read a message from Java: {cause}. If the jar is older than the engine, "
        "build it again; in ProM, install the package again."
    )


def encode(message: Message) -> bytes:
    parts = [_COUNT.pack(VERSION), _text(message.verb), _COUNT.pack(len(message.options))]
    parts += [_text(name) + _text(option) for name, option in message.options.items()]
    parts.append(_COUNT.pack(len(message.tables)))
    for name, frame in message.tables.items():
        parts += [_text(name), _COUNT.pack(len(frame)), _COUNT.pack(frame.shape[1])]
        for key, column in frame.items():
            parts += [_text(str(key)), *_column(column)]
    return b"".join(parts)


def _text(text: str) -> bytes:
    encoded = text.encode(errors="replace")
    return _COUNT.pack(len(encoded)) + encoded


def _column(column: "pd.Series[Any]") -> Iterator[bytes]:
    if column.dtype.kind == "b":
        yield _COUNT.pack(_Type.FLAG) + column.astype("Int8").to_numpy("i1", na_value=-1).tobytes()
    elif column.dtype.kind in "iuf":
        yield _COUNT.pack(_Type.NUMBER) + column.to_numpy("<f8", na_value=np.nan).tobytes()
    elif column.dtype.kind == "M":
        yield _COUNT.pack(_Type.TIME) + column.to_numpy("<M8[us]").tobytes()
    else:
        codes, words = pd.factorize(column)
        yield _COUNT.pack(_Type.TEXT) + _COUNT.pack(len(words))
        yield from (_text(str(word)) for word in words)
        yield codes.astype("<i4").tobytes()


def decode(data: bytes) -> Message:
    """Every size is checked against the limits and the bytes that are there before it is allocated."""
    reader = _Reader(data)
    if reader.count() != VERSION:
        raise damaged("it is of another version of the protocol")
    verb = reader.text()
    options = {reader.text(): reader.text() for _ in range(reader.limited(MAX_PARTS, "options"))}
    tables = {reader.text(): reader.table() for _ in range(reader.limited(MAX_PARTS, "tables"))}
    if reader.position < len(data):
        raise damaged("it goes on past its end")
    return Message(verb, options, tables)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def skip(self, size: int) -> int:
        """The position of the next `size` bytes."""
        start, self.position = self.position, self.position + size
        if self.position > len(self.data):
            raise damaged("it is cut off")
        return start

    def count(self) -> int:
        return int(_COUNT.unpack_from(self.data, self.skip(_COUNT.size))[0])

    def limited(self, limit: int, what: str) -> int:
        if (count := self.count()) > limit:
            raise InputError(f"A message from Java has {count:,} {what}; the limit is {limit:,}. Send fewer.")
        return count

    def text(self) -> str:
        start = self.skip(self.count())
        try:
            return self.data[start : self.position].decode()
        except UnicodeDecodeError as error:
            raise damaged("it holds text that is not UTF-8") from error

    def array(self, dtype: str, rows: int) -> NDArray[Any]:
        start = self.skip(rows * np.dtype(dtype).itemsize)
        return np.frombuffer(self.data, dtype, rows, start).copy()  # aligned, and free of the message

    def table(self) -> pd.DataFrame:
        rows = self.limited(MAX_ROWS, "rows in a table")
        columns = {self.text(): self.column(rows) for _ in range(self.limited(MAX_COLUMNS, "attributes"))}
        return pd.DataFrame(columns, index=pd.RangeIndex(rows), copy=False)

    def column(self, rows: int) -> object:
        match self.count():
            case _Type.TEXT:
                return self.categories(rows)
            case _Type.NUMBER:
                return self.array("<f8", rows)
            case _Type.FLAG:
                flags = self.array("i1", rows)
                return pd.arrays.BooleanArray(flags > 0, flags < 0)
            case _Type.TIME:
                return pd.DatetimeIndex(self.array("<M8[us]", rows), tz="UTC")
        raise damaged("a column has an unknown type")

    def categories(self, rows: int) -> pd.Categorical:
        words = [self.text() for _ in range(self.limited(MAX_ROWS, "words in a column"))]
        codes = self.array("<i4", rows)
        if rows and not -1 <= codes.min() <= codes.max() < len(words):
            raise damaged("a column refers to a word that it lacks")
        # Java writes every broken surrogate as "?", so two of its words can arrive as one.
        merged, unique = pd.factorize(pd.Index(words, dtype="str"))
        return pd.Categorical.from_codes(np.append(merged, -1)[codes], unique)
