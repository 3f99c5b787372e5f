"""One sheet from several: the files of an export, the sheets of a workbook, the members of a zip."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from counterflow.errors import InputError
from counterflow.log.frames import cell_text
from counterflow.log.sheet import Arrow, Cells, Sheet, Text, check_size, encoded, listing

_LEAST_SHARED = 3  # a case, an activity and a time


def header_names(cells: Iterable[str]) -> set[str]:
    return {cell.strip().casefold() for cell in cells} - {""}


def _share_a_header(sheet: Sheet, other: Sheet) -> bool:
    """A later export may have gained a column, or lack one that would be empty."""
    ours, theirs = header_names(sheet.columns), header_names(other.columns)
    return ours == theirs or len(ours & theirs) >= max(_LEAST_SHARED, min(len(ours), len(theirs)) / 2)


def stacked(name: str, parts: Sequence[tuple[str, Sheet]]) -> Sheet:
    """The rows of the labelled parts in turn. Columns are matched by name, in any order and letter case."""
    (first_label, first), sheets = parts[0], [sheet for _, sheet in parts]
    if len(parts) == 1:
        return first
    for label, sheet in parts:
        if not _share_a_header(first, sheet):
            raise InputError(
                f"{label} has the columns {listing(sheet.columns)}, and {first_label} has {listing(first.columns)}. "
                "Parts of one log need the same names; give a table of case attributes with --join."
            )
    found: dict[str, dict[int, Cells]] = {}
    for number, sheet in enumerate(sheets):
        earlier = {known.casefold(): known for known in found if known not in sheet.columns}
        for column in list(sheet.columns):
            known = column if column in found else earlier.pop(column.casefold(), column)
            found.setdefault(known, {})[number] = sheet.columns.pop(column)
    notes = list(dict.fromkeys(note for sheet in sheets for note in sheet.notes))
    if partial := [column for column, pieces in found.items() if len(pieces) < len(parts)]:
        notes.append(
            f"Only some parts of {name} have {listing(partial)}. In the others, the values are missing."
        )
    sizes = [sheet.rows for sheet in sheets]
    starts = np.cumsum([0, *sizes])
    check_size(name, sum(sizes), len(found))

    def place(row: int) -> str:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return f"{sheets[part].place(row - int(starts[part]))} of {parts[part][0]}"

    columns = {column: stacked_cells(found.pop(column), sizes) for column in list(found)}
    separators = {sheet.separator for sheet in sheets}
    # With semicolons nothing is assumed of the decimal mark, which suits parts that were saved differently.
    separator = ";" if ";" in separators else max(separators)
    typed = all(sheet.typed for sheet in sheets)
    return Sheet(name, columns, sum(sizes), place, separator, typed, notes, first.classifiers)


def stacked_cells(pieces: Mapping[int, Cells], sizes: Sequence[int]) -> Cells:
    """Empty in the parts that have no piece. Pieces of different types are read again from their text."""
    typed = [piece for piece in pieces.values() if isinstance(piece, pd.Series)]
    if len(typed) == len(sizes) and all(piece.dtype == typed[0].dtype for piece in typed):
        return pd.concat(typed, ignore_index=True)
    return Text.of([_coded(pieces.get(number), size) for number, size in enumerate(sizes)])


def _coded(cells: Cells | None, size: int) -> Arrow:
    if cells is None:
        return encoded([None] * size)
    if isinstance(cells, Text):
        return cells.coded()
    codes, values = cells.factorize()
    spelled = pa.array(map(cell_text, values.tolist()), pa.string())
    return pa.DictionaryArray.from_arrays(codes, spelled, mask=codes < 0)
