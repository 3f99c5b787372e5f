"""A view's blocks as lines and cells of plain text, which Java only has to lay out."""

from collections.abc import Iterator, Sequence

import pandas as pd

from counterflow.present.blocks import Block, Code, Heading, Items, Paragraph, Table, as_text, printable
from counterflow_bridge.protocol import Message
from counterflow_bridge.wording import without_flags

_Line = tuple[str, Sequence[str], Sequence[int]]  # its kind, its cells, and which of them are numbers


def document(blocks: Sequence[Block], json: str = "") -> Message:
    blocks = without_commands(blocks)
    lines = [line for block in blocks for line in _lines(block)]
    cells = [
        {"of": at, "text": without_flags(" ".join(printable(cell).split())), "numeric": column in numbers}
        for at, (_, texts, numbers) in enumerate(lines)
        for column, cell in enumerate(texts)
    ]
    tables = {"lines": pd.DataFrame({"kind": [kind for kind, *_ in lines]}), "cells": pd.DataFrame(cells)}
    return Message("done", {"text": without_flags(as_text(blocks)), "json": json}, tables)


def without_commands(blocks: Sequence[Block]) -> list[Block]:
    """Less the commands to paste, each with the line that leads to it."""
    kept: list[Block] = []
    for block in blocks:
        if not (isinstance(block, Code) and block.text.startswith("counterflow")):
            kept.append(block)
        elif kept and (isinstance(kept[-1], Heading) or str(kept[-1]).endswith(":")):
            kept.pop()
    return kept


def _lines(block: Block) -> Iterator[_Line]:
    match block:
        case Heading(text):
            yield "heading", [text], ()
        case Paragraph(text, aside):
            yield from (("aside" if aside else "paragraph", [line], ()) for line in text.splitlines() if line)
        case Items():
            yield from (("item", marked, ()) for marked in block.marked())
        case Code(text):
            yield from (("code", [line], ()) for line in text.splitlines())
        case Table(header, rows, numbers):
            yield "header", header, numbers
            yield from (("row", row, numbers) for row in rows)
