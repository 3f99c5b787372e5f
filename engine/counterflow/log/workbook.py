"""Excel and OpenDocument workbooks."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from counterflow import progress
from counterflow.errors import InputError
from counterflow.log.extent import refuse_far_cells
from counterflow.log.frames import cell_text
from counterflow.log.grid import TOP_ROWS, Row, columns_of, find_header, is_value, no_header, sheet_of
from counterflow.log.roles import names_a_log
from counterflow.log.sheet import Sheet, listing
from counterflow.log.stacking import header_names, stacked
from counterflow.settings import Reading

_ROWS_PER_REPORT = 5_000


def read_workbook(path: Path, reading: Reading, for_log: bool) -> Sheet:
    """The fullest visible sheet, preferring a log's column names if one is wanted, and those that continue it."""
    pages = _pages(path)
    tops = {page.name: list(islice(_rows(page), TOP_ROWS)) for page in pages}
    headers = {name: find_header(top) for name, top in tops.items()}

    def is_log(header: Row) -> bool:
        return for_log and names_a_log(header, reading)

    def promise(page: CalamineSheet) -> tuple[bool, bool, int]:
        top, header = tops[page.name], headers[page.name]
        has_names = header is not None and not any(map(is_value, top[header]))
        return header is not None and is_log(top[header]), has_names, page.height * page.width

    main = max(pages, key=promise, default=None)
    if main is None or (main_header := headers[main.name]) is None:
        raise no_header(path.name)
    names, parts, others = tops[main.name][main_header], [], []
    for page in pages:
        top, header = tops[page.name], headers[page.name]
        if header is not None and (is_log(top[header]) or header_names(top[header]) == header_names(names)):
            parts.append((page.name, _sheet(path, page, top, header)))
        elif _runs_on(top, tops[main.name][main_header:]):
            parts.append((page.name, _sheet(path, page, [names], -1)))
        else:
            others.append(page.name)
    sheet = stacked(path.name, [(f"the sheet '{name}'", part) for name, part in parts])
    if len(pages) > 1:
        read = f"Read the sheet{'s' * (len(parts) > 1)} {listing(name for name, _ in parts)} of {path.name}"
        sheet.notes.append(read + (f", and left out {listing(others)}." if others else "."))
    return sheet


def workbook_rows(path: Path) -> list[Row]:
    """Every row of a small workbook, which need not have a header."""
    return [row for page in _pages(path) for row in _rows(page)]


def _runs_on(top: Sequence[Row], main: Sequence[Row]) -> bool:
    """Whether a sheet starts with a row like those under the main sheet's header, as a long export's next does."""
    if len(top[0]) != len(main[0]) or not any(map(is_value, top[0])):
        return False
    kinds = {tuple(is_value(cell) for cell in row) for row in main[1:]}
    return tuple(map(is_value, top[0])) in kinds and not any(map(is_value, main[0]))


def _sheet(path: Path, page: CalamineSheet, top: Sequence[Row], header: int) -> Sheet:
    chunks = columns_of(islice(_rows(page), header + 1, None), len(top[header]), path.name)
    return sheet_of(path.name, top, header, chunks)


def _pages(path: Path) -> list[CalamineSheet]:
    try:
        if is_zipfile(path):
            refuse_far_cells(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            pages = [
                book.get_sheet_by_name(about.name, load_merged_cells=path.suffix.lower() != ".ods")
                for about in book.sheets_metadata
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, BadZipFile, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook: {error}. Save it as .xlsx, with no password."
        ) from error
    return [page for page in pages if page.height]


def _rows(page: CalamineSheet) -> Iterator[Row]:
    """A cell that is merged with those below it gives them its value."""
    merged: dict[int, list[int]] = {}
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        for (top, left), (bottom, _) in page.merged_cell_ranges:
            for row in range(top + 1, min(bottom, page.total_height) + 1):
                merged.setdefault(row, []).append(left)
    first_column = page.start[1] if page.start else 0
    above: Row = []
    for number, cells in enumerate(page.iter_rows()):
        if not number % _ROWS_PER_REPORT:
            progress.report("Reading", number, page.total_height)
        texts = [cell_text(cell) for cell in cells]
        for column in merged.get(number, ()):
            if 0 <= column - first_column < len(above):
                texts[column - first_column] = above[column - first_column]
        yield (above := texts)
