"""Attributes that were filled in once it was known how the case ended."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from counterflow.features.coding import encode
from counterflow.features.hindsight import tells_ending, tells_more
from counterflow.features.process import Process
from counterflow.values import Floats, Ints, Kind


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The attributes that are written in one place, beside how those cases ended."""

    names: Iterable[str]
    read: Callable[[str], pd.Series]
    endings: Ints

    @classmethod
    def of_cases(cls, process: Process) -> Self:
        frame, cases = process.log.case_attributes, process.sample
        return cls(frame.columns, lambda name: frame[name].take(cases), process.ending_codes[cases])

    @classmethod
    def at(cls, process: Process, step: str) -> Self:
        """Of the cases that have the step once, as only then is its end theirs."""
        rows = process.rows(step)
        case = process.log.case[rows]
        single = (np.diff(case, prepend=-1) > 0) & (np.diff(case, append=len(process.first)) > 0)
        rows, endings = rows[single], process.ending_codes[case[single]]
        return cls(process.log.attributes.columns, lambda name: process.attribute(name, rows), endings)

    def include(self, name: str) -> bool:
        """Where one verdict is written back, another yes/no beside it that bears on the ending is too."""
        if self.endings.max(initial=0) < 1:
            return False
        values, scale = encode(self.read(name))
        if scale.kind is not Kind.DATE and tells_ending(values, scale, self.endings):
            return True
        return scale.kind is Kind.FLAG and any(
            tells_more(values, beside, self.endings) for beside in self._flags
        )

    @cached_property
    def _flags(self) -> list[Floats]:
        """The yes/no attributes that tell the ending by themselves."""
        encoded = (encode(self.read(name)) for name in self.names)
        return [
            values
            for values, scale in encoded
            if scale.kind is Kind.FLAG and tells_ending(values, scale, self.endings)
        ]
