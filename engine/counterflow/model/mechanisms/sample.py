"""The rows to learn from, in blocks of whole clusters, and the shapes that each feature can enter with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from counterflow.features.table import Cell, Column, SituationTable
from counterflow.model.mechanisms.streams import generator, mix, situation_keys
from counterflow.model.mechanisms.terms import Factor
from counterflow.values import Floats, Ints, Kind

BLOCKS = 96
MOST_ROWS = 50_000
MOST_LEVELS = 40
_LEAST_WEIGHT = 1e-3
FEWEST_ROWS = 8  # that must carry a term


@dataclass(frozen=True, eq=False)
class Shapes:
    """A feature's factors, simplest first, and their standardised values."""

    column: Column
    factors: tuple[Factor, ...]
    values: NDArray[np.float32]  # (factors, rows)

    @cached_property
    def ranks(self) -> tuple[Floats, Ints]:
        """The distinct values, missing ones first, and each row's place among them."""
        return np.unique(np.nan_to_num(self.column.values, nan=-np.inf), return_inverse=True)

    @cached_property
    def powers(self) -> list[Factor]:
        """Of a positive amount. Their products are ratios and scaling laws, which hold beyond the cases seen."""
        typical = [factor for factor in self.factors if factor.shape == "log"]
        return [
            f._replace(shape=shape)
            for f in typical
            for shape in ("inverse", "root", "share", "sesqui", "squared")
        ]

    @cached_property
    def polynomials(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.shape in ("line", "square", "cube")]

    @cached_property
    def hinges(self) -> list[Factor]:
        """Finer knots, worth trying once the feature is known to matter."""
        if len(self.ranks[0]) < 5:
            return []
        knots = np.nanquantile(self.column.values, [0.05, 0.15, 0.35, 0.65, 0.85, 0.95], method="lower")
        sides = ["below"] * 3 + ["above"] * 3
        name = self.column.feature.name
        return [Factor(name, side, float(knot)) for side, knot in zip(sides, knots, strict=True)]


class Sample:
    """Its rows and their order depend on the case ids alone, so that no seed decides which features are found."""

    def __init__(
        self, table: SituationTable, seed: int, members: int = 1, most_rows: int = MOST_ROWS
    ) -> None:
        rows = np.flatnonzero(table.finished & table[table.target].observed)
        keys = mix(situation_keys(table)[rows] ^ generator(0, "sample").integers(2**63, dtype=np.uint64))
        _, cluster = np.unique(table.clusters[rows], return_inverse=True)
        first = np.full(len(rows), np.iinfo(np.uint64).max)
        np.minimum.at(first, cluster, keys)
        cluster_keys = mix(first[cluster])
        order = np.lexsort((keys, cluster_keys))[:most_rows]
        _, rank = np.unique(cluster_keys[order], return_inverse=True)
        self.clusters = int(rank.max(initial=0)) + 1
        self.table = table.take(rows[order])
        self.seed, self.cluster = seed, rank
        self.blocks = rank * min(BLOCKS, self.clusters) // self.clusters
        self._members = members
        self.weights = self.weights_of(1.0)
        self._shapes: dict[str, Shapes] = {}

    def __len__(self) -> int:
        return len(self.table)

    def weights_of(self, share: float) -> Floats:
        """Each member's weights of the blocks, as uneven as if there were only that share of the rows.

        The Bayesian bootstrap never loses a rare level. A shape of 1 would be exact for endless blocks and members.
        """
        size = self._members, min(BLOCKS, self.clusters)
        weights = np.maximum(
            generator(self.seed, "members").gamma(0.8 * share, size=size), _LEAST_WEIGHT * (1 - share)
        )
        weights /= weights.mean(axis=1, keepdims=True)
        weights[0] = 1.0
        return np.asarray(weights)

    def shapes(self, name: str) -> Shapes:
        if name not in self._shapes:
            self._shapes[name] = _shapes(self.table[name])
        return self._shapes[name]


def support(centred: Floats) -> Floats:
    """Roughly how many rows carry each term: a term that rests on a few outliers would fit only them."""
    squares = np.square(centred)
    return np.asarray(np.square(squares.sum(-1)) / (np.einsum("...i,...i", squares, squares) + 1e-300))


def _shapes(column: Column) -> Shapes:
    factors = _factors(column)
    values = np.array([factor.at(column.values) for factor in factors]).reshape(-1, len(column.values))
    if factors:
        values -= values.mean(axis=1, keepdims=True)
        values /= np.sqrt(np.square(values).mean(axis=1, keepdims=True)) + 1e-300
    carried = support(values)
    fewest = min(FEWEST_ROWS, len(column.values) / 5)
    kept = [i for i, f in enumerate(factors) if carried[i] >= (1 if f.shape == "line" else fewest)]
    return Shapes(column, tuple(factors[i] for i in kept), values[kept].astype(np.float32))


def _factors(column: Column) -> list[Factor]:
    observed = column.values[column.observed]
    levels, counts = np.unique(observed, return_counts=True)
    shapes: list[tuple[str, float]] = []
    if len(levels) > 1 and column.feature.scale.kind in (Kind.CATEGORY, Kind.FLAG):
        common = levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
        shapes = [("level", level) for level in (levels[1:] if len(levels) == 2 else common)]
    elif len(levels) > 1 and column.feature.scale.kind is Kind.ORDERED:
        shapes = [("step", level) for level in levels[:-1][:MOST_LEVELS]]
    elif len(levels) > 1:
        shapes = _curves(observed, levels, counts)
        if column.feature.scale.kind is Kind.DATE:  # which has no natural zero
            shapes = [shape for shape in shapes if shape[0] not in ("log", "inverse")]
    if shapes and np.any(column.cells == Cell.UNRECORDED):
        shapes.append(("absent", 0.0))
    return [Factor(column.feature.name, shape, float(knot)) for shape, knot in shapes]


def _curves(observed: Floats, levels: Floats, counts: Ints) -> list[tuple[str, float]]:
    centre = float(observed.mean())
    shapes = [("line", centre)]
    if len(levels) == 2:
        return shapes
    if counts[0] > 0.05 * len(observed):
        shapes.append(("step", levels[0]))
    if levels[0] > 0:
        typical = float(np.exp(np.log(observed).mean()))
        shapes += [("log", typical), ("inverse", typical)]
    elif levels[0] == 0:
        shapes.append(("log1p", float(np.quantile(observed[observed > 0], 0.25))))
    shapes += [("square", centre), ("cube", centre)]
    knots = np.unique(np.quantile(observed, [0.25, 0.5, 0.75], method="lower"))
    return shapes + [("above", knot) for knot in knots if levels[0] < knot < levels[-1] and len(levels) > 4]
