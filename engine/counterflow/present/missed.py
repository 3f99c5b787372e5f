"""The situations that miss the goal, before any is explained."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from counterflow.present.blocks import Block, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.results import OfSituation
from counterflow.present.view import Json, View
from counterflow.values import Ints

_MOST_LISTED = 20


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
        return " ".join(self.context.tally())

    def blocks(self) -> list[Block]:
        first = [self[index] for index in range(min(len(self), _MOST_LISTED))]
        rows = [[each.title, each.observed_text] for each in first]
        table = Table([f"The first {len(rows)}", "Observed"], rows, numbers=[1])
        return [Paragraph(self.headline), table] if rows else [Paragraph(self.headline)]

    def to_dict(self) -> Json:
        return {"results": [each.identity() for each in self]}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_dict()["results"], columns=["case", "situation", "running", "observed"])
