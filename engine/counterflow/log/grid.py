"""Rows of cells as people lay them out: a title above, empty rows between, a total below."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from counterflow.errors import InputError
from counterflow.log.sheet import (
    Arrow,
    Cells,
    Sheet,
    Text,
    check_size,
    distinct_names,
    encoded,
    matches,
    spread,
)
from counterflow.values import Bools

TOP_ROWS = 200  # the header is looked for among these
_BATCH_CELLS = 500_000
_WORD = re.compile(r"(?!\d+[-/.,:]|\d+e[-+]?\d).*?[^\W\d]", re.IGNORECASE)
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totaal|average|mean):?", re.IGNORECASE)
_RULE = re.compile(r"---[-+ ]*")  # the line that database clients draw under a header
_UNNAMED = re.compile(r"(Unnamed: \d+)?")

Row = Sequence[str]


def find_header(top: Sequence[Row]) -> int | None:
    """The first row that is as full as the one with the most words. An index column may lack its name."""
    words = [sum(bool(_WORD.match(cell)) for cell in row) for row in top]
    if not any(words):
        return None
    filled = [sum(bool(cell.strip()) for cell in row) for row in top]
    best = words.index(max(words))
    for number, row in enumerate(top[:best]):
        lacks_index = words[number] == filled[number] > 1 and not row[0].strip() and bool(top[best][0])
        if words[number] and filled[number] + lacks_index >= filled[best]:
            return number
    return best


def is_value(cell: str) -> bool:
    """Whether it holds a number or a date, unlike a header's cells."""
    return bool(cell.strip()) and not _WORD.match(cell)


def columns_of(rows: Iterable[Row], width: int, name: str) -> list[list[Arrow]]:
    """The chunks of each column, from rows that have `width` cells."""
    check_size(name, 0, width)
    columns: list[list[Arrow]] = [[] for _ in range(width)]
    remaining, count = iter(rows), 0
    while batch := list(islice(remaining, _BATCH_CELLS // width)):
        count += len(batch)
        check_size(name, count, width)
        for chunks, cells in zip(columns, zip(*batch, strict=True), strict=True):
            chunks.append(encoded(cells))
    return columns


def sheet_of(name: str, top: Sequence[Row], header: int, chunks: list[list[Arrow]]) -> Sheet:
    """The table under row `header`; with -1, `top` holds only the names. Empties `chunks`, to bound memory."""
    names = [cell.strip() for cell in top[header]]
    texts = [Text.of(chunks.pop(0)) for _ in names]
    kept = np.zeros(len(texts[0]), bool)
    for text in texts:
        kept |= text.codes >= 0
    if any(_RULE.fullmatch("".join(row)) for row in top[header + 1 : header + 2]):
        kept[0] = False
    kept &= ~_repeated_headers(names, texts)
    notes = []
    if any(cell.strip() for row in top[:header] for cell in row):
        notes.append(f"Took row {header + 1} of {name} as its header, and left out the rows above.")
    if (total := _total_row(texts, kept)) is not None:
        kept[total] = False
        notes.append(f"Left out row {header + total + 2} of {name}, which holds totals.")
    if not kept.all():
        texts = [Text(text.codes[kept], text.values).without() for text in texts]
    columns = named_columns(names, texts, notes)

    def place(row: int) -> str:
        return f"row {header + 2 + np.flatnonzero(kept)[row]}"

    return Sheet(name, columns, int(kept.sum()), place, notes=notes)


def named_columns(names: Sequence[str], columns: Sequence[Cells], notes: list[str]) -> dict[str, Cells]:
    """Less the unnamed ones that are empty or, in first place, an index."""
    kept: list[tuple[str, Cells]] = []
    for number, (name, cells) in enumerate(zip(names, columns, strict=True), 1):
        if not _UNNAMED.fullmatch(name):
            kept.append((name, cells))
        elif isinstance(cells, Text) and not len(cells.values):
            continue
        elif not kept and (not isinstance(cells, Text) or len(cells.values) == len(cells)):
            notes.append("Left out the first column, which has no name and numbers the rows.")
        else:
            kept.append((f"column {number}", cells))
    return dict(zip(distinct_names(name for name, _ in kept), (cells for _, cells in kept), strict=True))


def no_header(name: str) -> InputError:
    return InputError(f"{name} is empty or has no header. Put the columns' names in its first row.")


def _repeated_headers(names: Sequence[str], texts: Sequence[Text]) -> Bools:
    """As files that were appended to each other have them, each perhaps after a byte order mark."""
    repeats = np.full(len(texts[0]), sum(map(bool, names)) > 1)
    for name, text in sorted(zip(names, texts, strict=True), key=lambda column: len(column[1].values)):
        if name and repeats.any():
            is_name = matches(text.values, f'\ufeff?"?{re.escape(distinct_names([name])[0])}"?')
            repeats &= spread(is_name, text.codes, False)
    return repeats


def _total_row(texts: Sequence[Text], filled: Bools) -> int | None:
    """The last row, if it holds only numbers after a word such as "Total" that no other row has."""
    if not filled.any():
        return None
    last = int(np.flatnonzero(filled)[-1])
    (labels, label), *rest = [(t, t.values[t.codes[last]].as_py()) for t in texts if t.codes[last] >= 0]
    if not _TOTAL.fullmatch(label) or np.count_nonzero(labels.codes == labels.codes[last]) > 1:
        return None
    return None if any(_WORD.match(cell) or ":" in cell for _, cell in rest) else last
