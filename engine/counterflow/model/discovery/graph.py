"""A causal graph with Tetrad's edge marks."""

from dataclasses import dataclass
from typing import Literal

Mark = Literal["-->", "---", "o->", "o-o", "<->"]


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    mark: Mark = "-->"
    stability: float = 1.0  # the share of resampled fits that hold the edge


@dataclass(frozen=True)
class CausalGraph:
    nodes: tuple[str, ...]  # causes before their effects, where that is known
    edges: tuple[Edge, ...]
