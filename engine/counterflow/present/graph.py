"""The causal graph as a view."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from counterflow import files
from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.model.discovery.tetrad import to_dot, to_tetrad
from counterflow.present import html
from counterflow.present.blocks import Block, Heading, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.layout import Layout, lay_out
from counterflow.present.view import Json, Plottable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKS = {
    "---": "the direction is undecided",
    "o->": "a cause, or a hidden common cause",
    "o-o": "either direction, or a hidden common cause",
    "<->": "a hidden common cause",
}


@dataclass(frozen=True, repr=False)
class GraphView(Plottable):
    context: Context
    graph: CausalGraph

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.graph.nodes

    @property
    def edges(self) -> tuple[Edge, ...]:
        """Each has a `source`, a `target`, one of Tetrad's marks and a `stability`."""
        return self.graph.edges

    def layout(self) -> Layout:
        return lay_out(self.graph)

    def legend(self) -> list[str]:
        """What the marks in use mean, but for the plain arrow."""
        used = {edge.mark for edge in self.edges}
        return [f"{mark} means {meaning}." for mark, meaning in _MARKS.items() if mark in used]

    def edge_table(self) -> Table:
        rows = [[edge.source, edge.mark, edge.target, f"{edge.stability:.0%}"] for edge in self.edges]
        return Table(["Cause", "", "Effect", "Stability"], rows, numbers=[3])

    def blocks(self) -> list[Block]:
        if not self.edges:
            return [Heading("Causal graph"), Paragraph("No feature was found to affect another.")]
        return [
            Heading("Causal graph"),
            self.edge_table(),
            *(Paragraph(line, True) for line in self.legend()),
        ]

    def to_dict(self) -> Json:
        edges = [
            {"from": edge.source, "to": edge.target, "mark": edge.mark, "stability": round(edge.stability, 4)}
            for edge in self.edges
        ]
        return {"nodes": list(self.nodes), "edges": edges}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_dict()["edges"], columns=["from", "to", "mark", "stability"])

    def to_tetrad(self) -> str:
        return to_tetrad(self.graph)

    def to_dot(self) -> str:
        return to_dot(self.graph)

    def plot(self) -> "Figure":
        from counterflow.present.figures.graphs import graph_figure

        context = self.context
        return graph_figure(
            self.graph, context.details.influences(), context.features, context.target, context.levers
        )

    def save(self, path: str | PathLike[str]) -> None:
        """`.txt` is Tetrad's graph text and `.dot` is Graphviz's; other extensions are as for any view."""
        if writer := {".txt": to_tetrad, ".dot": to_dot}.get(Path(path).suffix.lower()):
            return files.write_text(Path(path), writer(self.graph))
        return super().save(path)

    def _repr_html_(self) -> str:
        from counterflow.present.figures.canvas import as_svg

        return as_svg(self.plot(), "Causal graph") + html.fragment(self.blocks())
