"""A log whose source says which events form a case, and which attributes are the case's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from counterflow.log.sheet import Sheet
from counterflow.values import Ints


@dataclass(frozen=True, eq=False)
class Traces:
    events: Sheet
    cases: Sheet
    offsets: Ints  # trace i holds events offsets[i]:offsets[i + 1]

    @classmethod
    def of(cls, events: Sheet, cases: Sheet, lengths: Sequence[int]) -> Self:
        offsets = np.cumsum([0, *lengths], dtype=np.int64)

        def place(row: int) -> str:
            trace = int(np.searchsorted(offsets, row, side="right"))
            return f"event {row - offsets[trace - 1] + 1} of trace {trace}"

        return cls(
            replace(events, rows=int(offsets[-1]), place=place),
            replace(cases, rows=len(lengths), place=lambda row: f"trace {row + 1}"),
            offsets,
        )
