"""The sign and strength of each edge: its controlled direct effect (Pearl, 2001), averaged over the log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from heapq import heappop, heappush

import numpy as np

from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.model.mechanisms.sample import Sample
from counterflow.questions.effects import usual_value
from counterflow.questions.inquiry import Inquiry
from counterflow.replay.twins import Twins
from counterflow.values import Floats

_ROWS = 500
_MODERATE, _STRONG = 0.2, 0.5  # standardised, so that a strong cause accounts for a quarter of the variance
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
    """Each cause is set to its usual value in every case, while all else is held.

    The size is the root mean square of what that moves, over the effect's own deviation: for a straight
    line, its standardised coefficient.
    """
    fit = inquiry.fit
    model, table = fit.model, Sample(fit.reference, fit.model.seed, most_rows=_ROWS).table
    twins, found = Twins.of(model.wiring, table, model.seed, model.members), {}
    for edge in fit.graph.edges:
        if edge.source not in model.wiring.uses.get(edge.target, ()) or edge.mark == "<->":
            continue
        cause, effect = table[edge.source], table[edge.target]
        if not (cause.observed & effect.observed).any():
            continue
        usual, noise = usual_value(cause, cause.observed), twins.noise(edge.target)
        changed = {edge.source: np.where(cause.observed, usual, twins.world[edge.source])}
        drawn = model.mechanisms[edge.target].predict(twins.world, changed, noise)
        before, after = np.broadcast_arrays(np.nan_to_num(noise.value), np.nan_to_num(drawn))
        if effect.feature.scale.ordered:
            moves = (after - before).reshape(-1, len(table)).mean(0)
            pushes = np.sign(np.nan_to_num(usual - cause.values)) * cause.feature.scale.ordered
            size = float(np.sqrt(np.mean(moves**2)) / (before.std() or 1.0))
            found[edge] = Influence(_sign(moves * pushes), size)
        else:
            found[edge] = Influence(0, float(np.sqrt(np.mean(after != before))))
    return found


def main_part(
    graph: CausalGraph, found: Mapping[Edge, Influence], target: str, wanted: Sequence[str]
) -> CausalGraph:
    """A legible number of features: the `wanted` ones and the strongest causes, each with its strongest path.

    Other weak edges are left out.
    """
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
    on_paths = {paths[name][:2] for name in kept}
    weak = {edge for edge, each in found.items() if each.strength is Strength.WEAK}
    among = (edge for edge in graph.edges if {edge.source, edge.target} <= kept)
    edges = (edge for edge in among if edge not in weak or (edge.source, edge.target) in on_paths)
    return CausalGraph(tuple(name for name in graph.nodes if name in kept), tuple(edges))


def _sign(moves: Floats) -> int:
    return int(np.sign(moves.sum())) if abs(moves.sum()) >= _ONE_WAY * np.abs(moves).sum() else 0
