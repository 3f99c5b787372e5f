"""A cheap stand-in for the ladder while many simultaneous features are put in order."""

import math
from collections.abc import Sequence

import numpy as np

from counterflow.model.mechanisms.sample import Sample
from counterflow.values import Floats

_SHAPES = ("line", "level", "step", "square", "cube", "above")
_MOST_COLUMNS = 6


class QuickScore:
    """Least squares on a few fixed curves of each parent, all from one Gram matrix."""

    def __init__(self, sample: Sample) -> None:
        blocks = {}
        for name in sample.table.columns:
            shapes = sample.shapes(name)
            blocks[name] = shapes.values[[f.shape in _SHAPES for f in shapes.factors]][:_MOST_COLUMNS]
        ends = np.cumsum([len(block) for block in blocks.values()])
        self._columns = {
            name: np.arange(end - len(blocks[name]), end) for name, end in zip(blocks, ends, strict=True)
        }
        values = np.concatenate(list(blocks.values()), dtype=np.float64)
        self._gram = values @ values.T / len(sample) + 1e-6 * np.eye(len(values))
        self._rows = len(sample)

    def __call__(self, name: str, candidates: Sequence[str]) -> tuple[frozenset[str], float]:
        """The parents that pay, found by dropping the weakest, and their penalised log-likelihood."""
        parents = [other for other in candidates if len(self._columns[other])]
        while parents and len(self._columns[name]):
            sizes = [len(self._columns[parent]) for parent in parents]
            columns, own = (
                np.concatenate([self._columns[parent] for parent in parents]),
                self._columns[name][0],
            )
            inverse = np.linalg.inv(self._gram[np.ix_(columns, columns)])
            slopes = inverse @ self._gram[columns, own]
            left = max(1 - float(slopes @ self._gram[columns, own]), 1e-6)
            prices = np.array(sizes) / 2 + 2 * math.log(self._rows)
            worth = self._rows / 2 * np.log1p(_losses(inverse, slopes, sizes) / left) - prices
            if worth.min() > 0:
                return frozenset(parents), float(-self._rows / 2 * math.log(left) - prices.sum())
            del parents[worth.argmin()]
        return frozenset(), 0.0


def _losses(inverse: Floats, slopes: Floats, sizes: Sequence[int]) -> Floats:
    """What dropping each parent's columns would add to the unexplained variance."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    solved = np.linalg.solve(np.where(owner == owner[:, None], inverse, 0.0), slopes)
    return np.bincount(owner, slopes * solved).astype(np.float64)
