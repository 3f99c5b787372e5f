"""Coordinates for a causal graph, in rows from the causes at the top down to the target. Needs no Graphviz.

An edge that passes a row gets a narrow lane there, so it never crosses a box. Edges into the same node
share their lanes, which keeps a graph of thirty features readable.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean

from counterflow.model.discovery.graph import CausalGraph, Edge

NODE_WIDTH, NODE_HEIGHT = 156.0, 50.0
_LANE, _GAP, _BETWEEN_ROWS, _MARGIN = 2.0, 12.0, 50.0, 8.0
_SWEEPS = 8

Point = tuple[float, float]
_Slot = tuple[str, str, int]  # a node with "" for its mark, or a lane to that node; and the row


@dataclass(frozen=True)
class Layout:
    """In pixels, from the top left."""

    width: float
    height: float
    centres: dict[str, Point]
    routes: dict[Edge, tuple[Point, ...]]  # from the rim of the source's box to that of the target's


def lay_out(
    graph: CausalGraph,
    columns: int = 5,
    node_height: float = NODE_HEIGHT,
    looks: Mapping[Edge, str] | None = None,
) -> Layout:
    """At most `columns` nodes share a row. Edges with different `looks` share no lane."""
    place = {node: i for i, node in enumerate(graph.nodes)}
    ends = {edge: sorted((edge.source, edge.target), key=place.__getitem__) for edge in graph.edges}
    row_of = _rows(graph.nodes, list(ends.values()), columns)
    chains = {
        edge: [
            (upper, "", row_of[upper]),
            *(
                (lower, edge.mark + (looks or {}).get(edge, ""), row)
                for row in range(row_of[upper] + 1, row_of[lower])
            ),
            (lower, "", row_of[lower]),
        ]
        for edge, (upper, lower) in ends.items()
    }
    slots = [(node, "", row_of[node]) for node in graph.nodes]
    x = _positions(slots, list(chains.values()))
    return Layout(
        width=max((x[slot] + _size(slot) / 2 for slot in x), default=0) + _MARGIN,
        height=_y(max(row_of.values(), default=0), node_height, 1) + _MARGIN,
        centres={slot[0]: (x[slot], _y(slot[2], node_height)) for slot in slots},
        routes=_routes(chains, x, node_height),
    )


def _rows(nodes: tuple[str, ...], links: list[list[str]], columns: int) -> dict[str, int]:
    """Each node sits just above its effects, or higher if that row is full; one without any, under its causes."""
    below, above = defaultdict(list), defaultdict(list)
    for upper, lower in links:
        below[upper].append(lower)
        above[lower].append(upper)
    height: dict[str, int] = {}
    filled: Counter[int] = Counter()
    for node in reversed(nodes):
        level = max((height[lower] + 1 for lower in below[node]), default=0)
        while filled[level] >= columns:
            level += 1
        height[node] = level
        filled[level] += 1
    for node in nodes[:-1]:
        if above[node] and not below[node]:
            ceiling = min(height[upper] for upper in above[node])
            free = [level for level in range(height[node] + 1, ceiling) if filled[level] < columns]
            filled[height[node]] -= 1
            height[node] = max(free, default=height[node])
            filled[height[node]] += 1
    return {node: max(height.values()) - level for node, level in height.items()}


def _positions(nodes: list[_Slot], chains: list[list[_Slot]]) -> dict[_Slot, float]:
    """Sweep down and up, moving each slot towards the mean of its neighbours."""
    neighbours: dict[_Slot, list[_Slot]] = {slot: [] for slot in nodes}
    for upper, lower in dict.fromkeys(pair for chain in chains for pair in pairwise(chain)):
        neighbours.setdefault(upper, []).append(lower)
        neighbours.setdefault(lower, []).append(upper)
    rows: dict[int, list[_Slot]] = defaultdict(list)
    for slot in neighbours:
        rows[slot[2]].append(slot)
    width = max((sum(_size(slot) + _GAP for slot in row) - _GAP for row in rows.values()), default=0)
    x: dict[_Slot, float] = {}
    for row in rows.values():
        x |= _packed(dict.fromkeys(row, width / 2), width)
    for sweep in range(_SWEEPS):
        for number in sorted(rows, reverse=bool(sweep % 2)):
            x |= _packed(
                {slot: fmean(x[each] for each in neighbours[slot] or [slot]) for slot in rows[number]}, width
            )
    left = min((x[slot] - _size(slot) / 2 for slot in x), default=0)
    return {slot: position - left + _MARGIN for slot, position in x.items()}


def _packed(wishes: dict[_Slot, float], width: float) -> dict[_Slot, float]:
    """As near to the wishes as they can be without overlap: the mean of pushing right and pushing left."""
    order = sorted(wishes, key=wishes.__getitem__)
    starts = [0.0, *accumulate(_size(slot) + _GAP for slot in order)]
    tight = [start + _size(slot) / 2 for start, slot in zip(starts, order, strict=False)]
    slack = [wishes[slot] - position for slot, position in zip(order, tight, strict=True)]
    shifts = zip(accumulate(slack, max), reversed(list(accumulate(reversed(slack), min))), strict=True)
    room = width - starts[-1] + _GAP
    return {
        slot: position + min(max(fmean(shift), 0), room)
        for slot, position, shift in zip(order, tight, shifts, strict=True)
    }


def _routes(
    chains: dict[Edge, list[_Slot]], x: dict[_Slot, float], node_height: float
) -> dict[Edge, tuple[Point, ...]]:
    sides: dict[tuple[_Slot, int], set[_Slot]] = defaultdict(set)
    for chain in chains.values():
        sides[chain[0], 1].add(chain[1])
        sides[chain[-1], -1].add(chain[-2])

    def port(node: _Slot, side: int, other: _Slot) -> Point:
        """Edges spread along the top (-1) or bottom (1) of a box, in the order of their other ends."""
        others = sorted(sides[node, side], key=x.__getitem__)
        offset = ((others.index(other) + 1) / (len(others) + 1) - 0.5) * NODE_WIDTH
        return x[node] + offset, _y(node[2], node_height, side)

    routes = {}
    for edge, chain in chains.items():
        lanes = [(x[lane], _y(lane[2], node_height, side)) for lane in chain[1:-1] for side in (-1, 1)]
        points = (port(chain[0], 1, chain[1]), *lanes, port(chain[-1], -1, chain[-2]))
        routes[edge] = points if chain[0][0] == edge.source else points[::-1]
    return routes


def _size(slot: _Slot) -> float:
    return _LANE if slot[1] else NODE_WIDTH


def _y(row: int, node_height: float, side: int = 0) -> float:
    """The middle of a row's boxes, or their top (-1) or bottom (1)."""
    return _MARGIN + (1 + side) * node_height / 2 + row * (node_height + _BETWEEN_ROWS)
