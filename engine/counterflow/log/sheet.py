"""What every file format is first read into: named columns whose text is not yet interpreted."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from counterflow.errors import InputError
from counterflow.values import Bools, Ints

EVENT_ID = "counterflow:event"  # a column that only tells equal rows apart
MAX_COLUMNS = 10_000
MAX_CELLS = 1_000_000_000

Arrow = Any  # a PyArrow array; the library has no type hints


@dataclass(frozen=True, eq=False)
class Text:
    """A dictionary-coded column, so that each distinct value is stored and interpreted once."""

    codes: NDArray[np.int32]  # -1 where empty
    values: Arrow  # distinct strings, each used by some row

    @classmethod
    def of(cls, chunks: Sequence[Arrow]) -> Self:
        """From dictionary arrays. Values lose outer spaces, and those that look the same become one."""
        spellings = pa.chunked_array([chunk.dictionary for chunk in chunks], pa.string())
        distinct = pc.dictionary_encode(pa.chunked_array(map(_tidy, spellings.chunks), pa.string()))
        distinct = distinct.combine_chunks()
        lookup, start, codes = indices(distinct), 0, [np.empty(0, np.int32)]
        for chunk in chunks:
            stop = start + len(chunk.dictionary)
            codes.append(spread(lookup[start:stop], indices(chunk), -1))
            start = stop
        return cls(np.concatenate(codes), distinct.dictionary).without()

    def __len__(self) -> int:
        return len(self.codes)

    def without(self, unwanted: Bools | np.bool_ = np.False_) -> Self:
        """With the cells that hold those values emptied, and no unused value."""
        used = np.zeros(len(self.values) + 1, bool)
        used[self.codes] = True
        kept = used[:-1] & ~unwanted
        if kept.all():
            return self
        renumbered = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
        return type(self)(spread(renumbered, self.codes, -1), self.values.filter(kept))

    def take(self, rows: Ints) -> Self:
        return type(self)(self.codes[rows], self.values).without()

    def coded(self) -> Arrow:
        """As a dictionary array."""
        return pa.DictionaryArray.from_arrays(self.codes, self.values, mask=self.codes < 0)

    def strings(self) -> Arrow:
        """A string or null per row."""
        return self.values.take(pa.array(self.codes, mask=self.codes < 0))

    def first(self, chosen: Bools) -> tuple[int, str]:
        """The first row that holds one of the chosen values, and that value."""
        row = int(np.argmax(spread(chosen, self.codes, False)))
        return row, self.values[self.codes[row]].as_py()

    def categorical(self) -> "pd.Series[Any]":
        order = pc.sort_indices(self.values).to_numpy()
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        levels = pd.Index(pd.array(self.values.take(order), dtype="str"))
        # The public constructor checks for repeats by making, and keeping, a Python object of each level.
        dtype = pd.CategoricalDtype._from_fastpath(levels, ordered=False)  # type: ignore[attr-defined]
        return pd.Series(pd.Categorical.from_codes(spread(rank, self.codes, -1), dtype=dtype))


Cells = Text | pd.Series
"""A column as found: text, or values that the source has already typed."""


@dataclass(eq=False)
class Sheet:
    name: str
    columns: dict[str, Cells]
    rows: int
    place: Callable[[int], str]  # where the user finds a row: "row 12"
    separator: str = ""  # of a text file
    typed: bool = False  # the source declares types, so text that fits no other type is meant as text
    notes: list[str] = field(default_factory=list)
    classifiers: dict[str, str] = field(default_factory=dict)  # name -> keys, as XES lists them

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"In {self.name}, {self.place(row)}: {problem}")


def cells_at(cells: Cells, rows: Ints) -> Cells:
    return cells.take(rows) if isinstance(cells, Text) else cells.take(rows).reset_index(drop=True)


def codes_of(cells: Cells) -> NDArray[np.integer]:
    """A number for each distinct value; -1 where empty."""
    return cells.codes if isinstance(cells, Text) else cells.factorize()[0]


def check_size(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} is over the limit of {MAX_COLUMNS:,} attributes or {MAX_CELLS:,} cells (events times "
            "attributes). Export fewer attributes or cases."
        )


def distinct_names(names: Iterable[str]) -> list[str]:
    """Tidied column names. A repeat is numbered, so that no column hides another."""
    seen: dict[str, None] = {}
    for name in map(_tidy_one, names):
        numbered, number = name, 1
        while numbered in seen:
            number += 1
            numbered = f"{name} ({number})"
        seen[numbered] = None
    return list(seen)


def name_key(name: str) -> str:
    """A column's name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name.casefold())


def encoded(strings: Iterable[str | None]) -> Arrow:
    return pc.dictionary_encode(pa.array(strings, pa.string()))


def indices(dictionary_array: Arrow) -> NDArray[np.int32]:
    return np.asarray(dictionary_array.indices.cast(pa.int32()).fill_null(-1))


def spread(per_value: NDArray[Any], codes: NDArray[np.integer], missing: object) -> NDArray[Any]:
    """Each row's entry of `per_value`, or `missing` where its code is -1."""
    return np.asarray(np.append(per_value, np.array([missing], per_value.dtype))[codes])


def matches(values: Arrow, pattern: str) -> Bools:
    """Which strings match the whole pattern, in any letter case."""
    found = pc.match_substring_regex(values, f"^(?:{pattern})$", ignore_case=True)
    return np.asarray(found.fill_null(False))


def all_match(values: Arrow, pattern: str) -> bool:
    """False for no values, and quick where the first does not match."""
    return bool(matches(values[:1], pattern).any() and matches(values, pattern).all())


def listing(names: Iterable[str], most: int = 8) -> str:
    quoted = [f"'{name[:60]}'" for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")


def _tidy(values: Arrow) -> Arrow:
    foreign = pc.invert(pc.string_is_ascii(values)).fill_null(False)
    if pc.any(foreign).as_py():
        tidied = pa.array(map(_tidy_one, values.filter(foreign).to_pylist()), pa.string())
        values = pc.replace_with_mask(values, foreign, tidied)
    values = pc.ascii_trim(values, " \t\r\n\0")
    return pc.if_else(pc.equal(values, ""), None, values)


def _tidy_one(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").strip()
