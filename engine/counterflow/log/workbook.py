"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from counterflow.errors import InputError
from counterflow.log.frames import cell_text
from counterflow.log.grid import TOP_ROWS, Row, columns_of, find_header, no_header, sheet_of
from counterflow.log.roles import names_a_log
from counterflow.log.sheet import Sheet, listing


def read_workbook(path: Path, for_log: bool) -> Sheet:
    """The fullest visible sheet, of those that name a log's columns if one is wanted and there are any."""
    pages = _pages(path)
    if not pages:
        raise no_header(path.name)

    def promise(page: CalamineSheet) -> tuple[bool, int]:
        return for_log and any(map(names_a_log, islice(_rows(page), TOP_ROWS))), page.height * page.width

    page = max(pages, key=promise)
    top = list(islice(_rows(page), TOP_ROWS))
    header = find_header(top)
    if header is None:
        raise no_header(path.name)
    chunks = columns_of(islice(_rows(page), header + 1, None), len(top[header]), path.name)
    sheet = sheet_of(path.name, top, header, chunks)
    if others := [other.name for other in pages if other is not page]:
        sheet.notes.append(f"Read the sheet '{page.name}' of {path.name}, and left out {listing(others)}.")
    return sheet


def _pages(path: Path) -> list[CalamineSheet]:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            pages = [
                book.get_sheet_by_name(about.name, load_merged_cells=path.suffix.lower() != ".ods")
                for about in book.sheets_metadata
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
            ]
    except CalamineError as error:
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
        texts = [cell_text(cell) for cell in cells]
        for column in merged.get(number, ()):
            if 0 <= column - first_column < len(above):
                texts[column - first_column] = above[column - first_column]
        yield (above := texts)
