"""Features ranked by what they tell about the target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from counterflow.present.blocks import Block, Heading, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.export import number
from counterflow.present.view import Json, Plottable
from counterflow.questions.recommend import Recommendation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PAIRS = 3


@dataclass(frozen=True, repr=False)
class Recommendations(Plottable):
    """Best first."""

    context: Context
    method: str
    ranked: Sequence[Recommendation]

    @property
    def names(self) -> list[str]:
        """Of the features that are recommended."""
        return [each.feature for each in self if each.recommended]

    def __len__(self) -> int:
        return len(self.ranked)

    def __iter__(self) -> Iterator[Recommendation]:
        return iter(self.ranked)

    def __getitem__(self, index: int) -> Recommendation:
        return self.ranked[index]

    def blocks(self) -> list[Block]:
        width = 4 if any(each.pairs for each in self) else 3
        rows = [
            [each.feature, f"{each.score:.3f}", "yes" if each.recommended else "", _values(each)][:width]
            for each in self
        ]
        return [
            Heading(f"Features for {self.context.target.name}, by {self.method.upper()}"),
            Table(["Feature", "Score", "Recommended", "Telling values"][:width], rows, numbers=[1]),
            Paragraph("A score shows association, not cause.", aside=True),
        ]

    def to_dict(self) -> Json:
        features = [
            _scored(each)
            | {"pairs": [{"value": pair.value, "score": number(pair.score)} for pair in each.pairs]}
            for each in self
        ]
        return {"method": self.method, "features": features, "notes": list(self.context.notes)}

    def to_frame(self) -> pd.DataFrame:
        rows = [_scored(each) | {"values": _values(each)} for each in self]
        return pd.DataFrame(rows, columns=["name", "score", "recommended", "values"])

    def plot(self) -> "Figure":
        from counterflow.present.figures.bars import bars_figure

        return bars_figure([(each.feature, each.score, f"{each.score:.3f}") for each in self], "Score")


def _scored(each: Recommendation) -> Json:
    return {"name": each.feature, "score": number(each.score), "recommended": bool(each.recommended)}


def _values(each: Recommendation) -> str:
    return "; ".join(f"{pair.value} ({pair.score:.3f})" for pair in each.pairs[:_MOST_PAIRS])
