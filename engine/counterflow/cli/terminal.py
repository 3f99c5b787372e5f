"""Results on standard output, and notes and progress on standard error. A pipe gets plain, unwrapped text."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TYPE_CHECKING

import typer

from counterflow import progress
from counterflow.errors import InputError
from counterflow.present.blocks import Block, Code, Heading, Items, Paragraph, Table, printable

if TYPE_CHECKING:
    from rich.console import RenderableType

_ERASE_LINE = "\r\x1b[K"
_REDRAW_SECONDS = 0.1
_FIRST_LINE_SECONDS = 5.0
_LONGEST_SILENCE = 60.0


def write(text: str) -> None:
    """Its errors are not `OSError`s, which a file being written meanwhile would take for its own."""
    _erase_progress()
    encoding = sys.stdout.encoding or "utf-8"
    try:
        sys.stdout.write(text.encode(encoding, "replace").decode(encoding))
        sys.stdout.flush()
    except OSError as error:
        sys.stdout = None  # or Python would fail again as it flushes on exit
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(141) from error
        raise InputError(f"Cannot write the output: {error.strerror}. Check the free space.") from error


def show(blocks: Iterable[Block]) -> None:
    if not sys.stdout.isatty():
        return write(printable("".join(f"{block}\n" for block in blocks)))
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as styled:
        for block in blocks:
            console.print(_styled(block), soft_wrap=isinstance(block, Code))
    return write(styled.get())


def complain(text: str) -> None:
    _erase_progress()
    print(printable(text), file=sys.stderr)


def note(notes: Iterable[str]) -> None:
    for text in notes:
        complain(f"Note: {text}")


@contextmanager
def showing_progress() -> Iterator[None]:
    """A terminal gets one line that rewrites itself. A file or pipe gets a line now and then, once work is long."""
    pace, in_place, began = progress.Pace(), sys.stderr.isatty(), monotonic()
    due = began + (_REDRAW_SECONDS if in_place else _FIRST_LINE_SECONDS)

    def draw(stage: str, done: int, total: int) -> None:
        nonlocal due
        line = pace.describe(stage, done, total, now := monotonic())
        if now < due:
            return
        due = now + (
            _REDRAW_SECONDS if in_place else min(_FIRST_LINE_SECONDS + (now - began) / 10, _LONGEST_SILENCE)
        )
        with suppress(OSError):  # a lost message is no reason to lose the work
            sys.stderr.write(_ERASE_LINE + printable(line) if in_place else f"{printable(line)}\n")
            sys.stderr.flush()

    try:
        with progress.listening(draw):
            yield
    finally:
        _erase_progress()


def _erase_progress() -> None:
    if sys.stderr.isatty():
        print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


def _styled(block: Block) -> "RenderableType":
    from rich.text import Text

    match block:
        case Table():
            return _grid(block.header, block.rows, block.numbers)
        case Items():
            return _grid((), block.marked(), (0,))
        case Paragraph():
            return Text(printable(block.text), "dim" if block.aside else "")
        case _:
            return Text(printable(str(block)), "bold" if isinstance(block, Heading) else "cyan")


def _grid(header: Iterable[str], rows: Iterable[Iterable[str]], numbers: Iterable[int]) -> "RenderableType":
    """Cells wrap and are never cut short, as a name is of use only whole."""
    from rich.padding import Padding
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid.grid(padding=(0, 2 if header else 1))
    for row in [header, *rows] if header else rows:
        grid.add_row(*(Text(printable(cell)) for cell in row), style="dim" if row is header else "")
    for index, column in enumerate(grid.columns):
        column.overflow, column.justify = "fold", "right" if index in numbers else "left"
    return Padding(grid, (0, 0, 0, 2), expand=False)
