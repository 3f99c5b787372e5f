"""A cheap stand-in for the ladder while many simultaneous features are put in order."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from counterflow.model.discovery.local_scores import Local
from counterflow.model.mechanisms.sample import Sample
from counterflow.values import Floats, Ints

_SHAPES = ("line", "level", "step", "square", "cube", "above")
_COLUMNS = 6  # of each feature; those that it lacks are 0
_RIDGE = 1e-6
_FEW = 12
_TAILS, _SKEW, _NORMAL_LOG_COSH = 79.047, 7.4129, 0.37457  # the constants of that approximation


class QuickScore:
    """Least squares on a few fixed curves of each parent, all from one Gram matrix."""

    def __init__(self, sample: Sample) -> None:
        self._place = {name: i for i, name in enumerate(sample.table.columns)}
        values = np.zeros((len(self._place), _COLUMNS, len(sample)))
        self._sizes = np.zeros(len(self._place), dtype=np.int64)
        for name, i in self._place.items():
            shapes = sample.shapes(name)
            own = shapes.values[[factor.shape in _SHAPES for factor in shapes.factors]][:_COLUMNS]
            values[i, : len(own)], self._sizes[i] = own, len(own)
        lines = values.reshape(-1, len(sample))
        self._gram: Floats = lines @ lines.T / len(sample) + _RIDGE * np.eye(len(lines))
        self._values, self._rows = lines.astype(np.float32), len(sample)
        self._prices = self._sizes / 2 + 2 * math.log(self._rows)

    def __call__(self, name: str, candidates: Sequence[str]) -> Local:
        """The parents that pay, by forward selection where there are many and then by backward elimination."""
        own, names = self._place[name], list(self._place)
        parents = np.array([self._place[other] for other in candidates], dtype=np.int64)
        parents = self._forward(own, parents) if len(parents) > _FEW else parents
        columns = _columns(parents)
        inverse, pulls = (
            np.linalg.inv(self._gram[np.ix_(columns, columns)]),
            self._gram[columns, own * _COLUMNS],
        )
        while len(parents):
            slopes, each = inverse @ pulls, np.arange(len(parents))
            left = max(1 - float(slopes @ pulls), _RIDGE)
            blocks = np.asarray(inverse, np.float64).reshape(len(parents), _COLUMNS, -1, _COLUMNS)[
                each, :, each
            ]
            worth = self._rows / 2 * np.log1p(_quadratic(blocks, slopes) / left) - self._prices[parents]
            weakest = int(worth.argmin())
            if worth[weakest] > 0:
                score = -self._rows / 2 * math.log(left) - self._prices[parents].sum()
                residuals = (
                    self._values[own * _COLUMNS] - slopes.astype(np.float32) @ self._values[_columns(parents)]
                )
                return Local(frozenset(names[i] for i in parents), score + self._shape(residuals))
            # The inverse without a block is a Schur complement of the inverse with it.
            kept = np.repeat(each != weakest, _COLUMNS)
            side = inverse[kept][:, ~kept]
            inverse = inverse[kept][:, kept] - side @ np.linalg.solve(blocks[weakest], side.T)
            parents, pulls = parents[each != weakest], pulls[kept]
        return Local(frozenset(), self._shape(self._values[own * _COLUMNS]))

    def _shape(self, residuals: NDArray[np.float32]) -> Floats:
        """What noise that is not normal adds to the log-likelihood, by Hyvärinen's (1998) negentropy.

        A wrong direction mixes several noises, which makes them more normal.
        """
        sizes = np.abs(scaled := residuals / (residuals.std() + 1e-9))
        tails = (sizes + np.log1p(np.exp(-2 * sizes))).mean() - math.log(2) - _NORMAL_LOG_COSH
        skew = (scaled * np.exp(-np.square(scaled) / 2)).mean()
        return np.array([self._rows * (_TAILS * float(tails) ** 2 + _SKEW * float(skew) ** 2)])

    def _forward(self, own: int, candidates: Ints) -> Ints:
        """Add the candidate that explains most of what is left, while one pays half its price."""
        columns, each = _columns(candidates), np.arange(len(candidates))
        blocks = self._gram.reshape(len(self._place), _COLUMNS, -1, _COLUMNS)[candidates, :, candidates]
        pulls, left = self._gram[columns, own * _COLUMNS], 1.0
        basis, chosen = np.zeros((0, len(columns))), np.zeros(len(candidates), dtype=bool)
        while not chosen.all():
            gains = np.where(chosen, 0, _quadratic(blocks, pulls))
            best = int(gains.argmax())
            if self._rows * gains[best] / left < self._prices[candidates[best]] or left < _RIDGE:
                break
            its = _columns(each[[best]])
            products = self._gram[np.ix_(columns[its], columns)] - basis[:, its].T @ basis
            root = np.linalg.cholesky(blocks[best])
            added = np.linalg.solve(root, products)
            pulls = pulls - added.T @ np.linalg.solve(root, pulls[its])
            by_candidate = added.reshape(_COLUMNS, -1, _COLUMNS).transpose(1, 0, 2)
            blocks = blocks - by_candidate.mT @ by_candidate
            basis, left, chosen[best] = np.vstack([basis, added]), left - gains[best], True
            blocks[chosen] = np.eye(_COLUMNS)
        return candidates[chosen]


def _columns(features: Ints) -> Ints:
    return (features[:, None] * _COLUMNS + np.arange(_COLUMNS)).ravel()


def _quadratic(blocks: Floats, vector: Floats) -> Floats:
    """v' B^-1 v for each feature's block B and its part v of the vector."""
    parts = vector.reshape(-1, _COLUMNS, 1)
    return np.asarray((parts * np.linalg.solve(blocks, parts)).sum(axis=(1, 2)))
