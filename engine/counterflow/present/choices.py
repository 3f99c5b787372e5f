"""What there is to ask about: the situations that miss the goal, and the levers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from counterflow.features.table import Feature
from counterflow.present.blocks import Block, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.results import OfSituation
from counterflow.present.view import Json, View
from counterflow.values import Ints, Kind, parse_duration

_MOST_LISTED = 20


@dataclass(frozen=True)
class Lever:
    name: str
    value: str  # as `what_if` reads it; empty if there is none
    levels: tuple[str, ...]  # all its values, unless it is a number


def levers_of(context: Context, row: int | None) -> list[Lever]:
    stages = context.stages
    table = stages.source.table(lever.name for lever in stages.levers)

    def value(name: str) -> float:
        cell = table[name].take(np.array([row or 0]))
        return float(cell.values[0]) if row is not None and cell.observed[0] else np.nan

    return [
        Lever(
            lever.name,
            _exact(lever, value(lever.name)),
            ("false", "true") if lever.scale.kind is Kind.FLAG else lever.scale.levels,
        )
        for lever in stages.levers
    ]


def _exact(feature: Feature, code: float) -> str:
    scale = feature.scale
    if np.isnan(code):
        return ""
    if scale.kind is Kind.DURATION:
        text = scale.format(code).replace(",", "")
        return text if parse_duration(text) == code else f"{code:.3f}".rstrip("0").rstrip(".") + "s"
    return str(scale.plain(code)) if scale.numeric else scale.format(code)


@dataclass(frozen=True, repr=False, eq=False)
class Missed(View):
    """Each item has a `case`, `situation`, `observed` and `observed_text`."""

    context: Context
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[OfSituation]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> OfSituation:
        return OfSituation(self.context, self.context.situation(int(self.rows[index])))

    @property
    def headline(self) -> str:
        running = int(np.count_nonzero(~self.context.stages.table.finished[self.rows]))
        return self.context.tally(len(self) - running, running)

    def blocks(self) -> list[Block]:
        first = [self[index] for index in range(min(len(self), _MOST_LISTED))]
        rows = [[each.title, each.observed_text] for each in first]
        table = Table([f"The first {len(rows)}", "Observed"], rows, numbers=[1])
        return [Paragraph(self.headline), table] if rows else [Paragraph(self.headline)]

    def to_dict(self) -> Json:
        return {"results": [each.identity() for each in self]}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_dict()["results"], columns=["case", "situation", "running", "observed"])
