"""How far the sheets of an .xlsx file reach, found before they are loaded."""

import re
from functools import partial, reduce
from itertools import chain
from operator import itemgetter
from pathlib import Path
from zipfile import ZipFile

from counterflow.errors import InputError

_MOST_CELLS = 10_000_000  # that a sheet may span beyond those it holds; the reader keeps 32 bytes for each
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_DIMENSION = re.compile(rb'dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
_LEAST_CELL_BYTES = 10


def refuse_far_cells(path: Path) -> None:
    """Calamine fills in the whole rectangle around a sheet's cells, however few they are."""
    with ZipFile(path) as book:
        for member in book.infolist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                continue
            most = _MOST_CELLS + member.file_size // _LEAST_CELL_BYTES
            with book.open(member) as xml:
                stated = _DIMENSION.search(start := xml.read(1 << 12))
                if stated and 1 < _column_number(stated[1]) * int(stated[2]) <= most:
                    continue
                blocks = chain([start + xml.read(1 << 20)], iter(partial(xml.read, 1 << 20), b""))
                corners = [corner for block in blocks for corner in _corners(block)]
            if corners:
                right, bottom = (max(corners, key=itemgetter(axis)) for axis in (0, 1))
                if right[0] * bottom[1] > most:
                    raise InputError(
                        f"A sheet of {path.name} reaches to {' and '.join(dict.fromkeys((bottom[2], right[2])))}, "
                        "far outside its table. Delete the stray rows and columns there, and save it again."
                    )


def _corners(xml: bytes) -> list[tuple[int, int, str]]:
    """The column, row and name of the rightmost and of the lowest filled cell."""
    cells = _FILLED_CELL.findall(xml)
    ends = [max(cells, key=lambda cell: (len(cell[0]), cell[0])), cells[-1]] if cells else []
    return [(_column_number(letters), int(row), (letters + row).decode()) for letters, row in ends]


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
