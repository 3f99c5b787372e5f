"""The sign and strength of each edge: its controlled direct effect (Pearl, 2001), averaged over the log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from heapq import heappop, heappush

import numpy as np

from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.model.mechanisms.sample import Sample
from counterflow.questions.effects import contrast
from counterflow.questions.inquiry import Inquiry
from counterflow.replay.twins import Twins
from counterflow.values import Floats

_ROWS = 300
_MODERATE, _STRONG = 0.2, 0.8  # Cohen's small and large effects, in standard deviations
_LEGIBLE = 12  # features in a graph
_ONE_WAY = 0.8  # of all movement, for an effect to have a sign


class Strength(IntEnum):
    WEAK = 0
    MODERATE = 1
    STRONG = 2


@dataclass(frozen=True)
class Influence:
    sign: int  # 0 where cause or effect has no order, or the effect goes both ways
    size: float  # in standard deviations of the effect

    @property
    def strength(self) -> Strength:
        return Strength(int(self.size >= _MODERATE) + int(self.size >= _STRONG))


def influences(inquiry: Inquiry) -> dict[Edge, Influence]:
    """Each cause is moved between its quartiles, or among its commonest values, while all else is held."""
    fit = inquiry.fit
    model, table = fit.model, Sample(fit.reference, fit.model.seed, most_rows=_ROWS).table
    twins, found = Twins.of(model.wiring, table, model.seed, model.members), {}
    for edge in fit.graph.edges:
        if edge.source not in model.wiring.uses.get(edge.target, ()) or edge.mark == "<->":
            continue
        cause, effect = table[edge.source], table[edge.target]
        if len(values := contrast(cause)) < 2 or not effect.observed.any():
            continue
        ordered = cause.feature.scale.ordered
        tried = (np.sort(values) if ordered else values)[:, None, None, None]
        changed = {edge.source: np.where(cause.observed, tried, twins.world[edge.source])}
        drawn = model.mechanisms[edge.target].predict(twins.world, changed, twins.noise(edge.target))
        drawn = np.broadcast_to(drawn, (len(values), *drawn.shape[-3:]))[..., cause.observed]
        if effect.feature.scale.ordered:
            sign, size = _shift(np.nan_to_num(drawn), float(effect.values[effect.observed].std()))
        else:
            sign, size = 0, _switching(np.nan_to_num(drawn, nan=-1))
        found[edge] = Influence(sign * ordered, size)
    return found


def main_part(
    graph: CausalGraph, found: Mapping[Edge, Influence], target: str, wanted: Sequence[str]
) -> CausalGraph:
    """A legible number of features: the `wanted` ones and the strongest causes, each with its strongest path."""
    if len({end for edge in graph.edges for end in (edge.source, edge.target)}) <= _LEGIBLE:
        return graph
    # Dijkstra's algorithm from the target, with the product of the sizes as a path's strength.
    paths: dict[str, tuple[str, ...]] = {}
    reached: list[tuple[float, tuple[str, ...]]] = [(-1.0, (target,))]
    while reached:
        strength, path = heappop(reached)
        if paths.setdefault(path[0], path) is path:
            for edge in (edge for edge in graph.edges if edge.target == path[0]):
                size = min(found[edge].size, 1.0) if edge in found else _MODERATE
                heappush(reached, (strength * size, (edge.source, *path)))
    kept: set[str] = set()
    for name in (*wanted, *paths):
        if len(wider := kept.union(paths.get(name, ()))) <= _LEGIBLE:
            kept = wider
    edges = (edge for edge in graph.edges if {edge.source, edge.target} <= kept)
    return CausalGraph(tuple(name for name in graph.nodes if name in kept), tuple(edges))


def _shift(drawn: Floats, spread: float) -> tuple[int, float]:
    """Of the value that moves the effect most. `drawn` is (values, repeats, members, situations)."""
    moves = (drawn[1:] - drawn[0]).mean(axis=(1, 2))
    largest = moves[np.abs(moves).mean(1).argmax()]
    net, gross = float(largest.mean()), float(np.abs(largest).mean())
    return int(np.sign(net)) * (abs(net) >= _ONE_WAY * gross), gross / (spread or 1.0)


def _switching(drawn: Floats) -> float:
    """The share of cases that get another level, over 0.5: the largest deviation that a share can have."""
    return float((drawn[1:] != drawn[0]).mean(axis=(1, 2, 3)).max()) / 0.5
