"""The parts of a document. A view lists its blocks once; text, terminal, notebook and report render them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True, slots=True)
class Heading:
    text: str

    def __str__(self) -> str:
        return f"\n{self.text}"


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    aside: bool = False  # of lesser weight

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Items:
    items: Sequence[str]
    numbered: bool = False

    def marked(self) -> list[tuple[str, str]]:
        return [(f"{n}." if self.numbered else "-", item) for n, item in enumerate(self.items, 1)]

    def __str__(self) -> str:
        return "\n".join(f"  {mark} {item}" for mark, item in self.marked())


@dataclass(frozen=True, slots=True)
class Code:
    """Text to be copied, which is never wrapped."""

    text: str

    def __str__(self) -> str:
        return "\n".join(f"  {line}" for line in self.text.splitlines())


@dataclass(frozen=True, slots=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Sequence[int] = ()  # the columns that align right

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.rjust if i in self.numbers else str.ljust for i in range(len(widths))]
        padded = (zip(pads, line, widths, strict=True) for line in lines)
        return "\n".join(
            "  " + "  ".join(pad(cell, width) for pad, cell, width in line).rstrip() for line in padded
        )


Block = Heading | Paragraph | Items | Code | Table


def as_text(blocks: Iterable[Block]) -> str:
    return printable("\n".join(map(str, blocks))).strip("\n")


def printable(text: str) -> str:
    """Without the control characters by which a log's text could steer a terminal or break a file."""
    return _CONTROL.sub("\ufffd", text)
