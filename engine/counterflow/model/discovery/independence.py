"""The test and score of GFCI, FCI and PC: likelihood ratios of regressions on curves and levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from counterflow.features.table import Cell
from counterflow.model.mechanisms.sample import Sample, Shapes, support
from counterflow.values import Bools, Floats, Ints, Kind

ALPHA = 0.001
_RIDGE = 1e-9
_FLOOR = 1e-5  # a smaller share of unexplained variance counts as none
_MOST_RESPONSES = 6
Given = frozenset[int]


@dataclass(frozen=True, eq=False)
class Basis:
    """The features as rows of `values`: several when one explains, fewer when it is explained."""

    values: Floats
    inputs: list[Ints]
    responses: list[Ints]
    observed: Bools  # (features, rows)
    recorded: Bools  # observed or skipped
    cases_per_row: float  # the rows of one case are not independent evidence

    @classmethod
    def of(cls, sample: Sample, names: Sequence[str]) -> "Basis":
        shapes = [sample.shapes(name) for name in names]
        blocks = [_orthonormal(part(each)) for part in (_inputs, _responses) for each in shapes]
        ends = np.cumsum([len(block) for block in blocks])
        places = np.split(np.arange(ends[-1]), ends[:-1])
        cells = np.array([each.column.cells for each in shapes])
        return cls(
            np.concatenate(blocks),
            places[: len(names)],
            places[len(names) :],
            cells == Cell.OBSERVED,
            cells <= Cell.SKIPPED,
            len(set(sample.table.cases)) / len(sample),
        )


class Evidence:
    """What the rows, with these weights, say about the features, which go by their index."""

    def __init__(self, basis: Basis, weights: Floats) -> None:
        self._basis, self._weights = basis, weights
        self._gram = _covariance(basis.values, weights)
        self._size = len(weights) * basis.cases_per_row
        self._gappy = set(np.flatnonzero(~basis.observed.all(axis=1)).tolist())
        self._unrecorded = set(np.flatnonzero(~basis.recorded.all(axis=1)).tolist())
        self.cost = cache(self._cost)
        self.surprise = cache(self._surprise)
        self.determines = cache(self._determines)

    def _cost(self, effect: int, causes: Given) -> float:
        """The misfit, plus what each cause could gain by chance. A missing value counts as the mean."""
        responses = self._basis.responses[effect]
        columns = np.concatenate([self._inputs(causes), responses])
        misfit = _log_size(_remainder(self._part(columns), len(responses)))
        prices = sum(_critical(len(self._basis.inputs[cause]) * len(responses)) for cause in causes)
        return self._size * misfit + prices * self._size / max(self._size - len(columns), 1)

    def _determines(self, given: Given, effect: int) -> bool:
        responses = self._basis.responses[effect]
        columns = np.concatenate([self._inputs(given), responses])
        return bool(np.trace(_remainder(self._part(columns), len(responses))) < _FLOOR / 10)

    def _surprise(self, cause: int, effect: int, given: Given) -> float:
        """The likelihood ratio over its critical value, on the rows that hold all of these features."""
        inputs, responses = self._basis.inputs[cause], self._basis.responses[effect]
        columns = np.concatenate([self._inputs(given), inputs, responses])
        if effect in self._gappy or self._unrecorded & {cause, *given}:
            pair = self._basis.observed[effect] & self._basis.recorded[cause]
            rows = pair & self._basis.recorded[list(given)].all(axis=0)
            size = rows.sum() * self._basis.cases_per_row
            if size < 2 * len(columns) or rows.sum() < pair.sum() / 5:
                return np.inf if given else 0.0  # too few rows to explain a dependence away, or to show one
            gram = _covariance(self._basis.values[columns].compress(rows, axis=1), self._weights[rows])
        else:
            size, gram = self._size, self._part(columns)
        both = _remainder(gram, len(inputs) + len(responses))
        gain = _log_size(both[len(inputs) :, len(inputs) :]) - _log_size(_remainder(both, len(responses)))
        return float(max(size - len(columns), 0) * gain / _critical(len(inputs) * len(responses)))

    def _part(self, columns: Ints) -> Floats:
        return self._gram[columns[:, None], columns]

    def _inputs(self, features: Iterable[int]) -> Ints:
        return np.concatenate(
            [np.zeros(0, np.int64), *(self._basis.inputs[index] for index in sorted(features))]
        )


def _inputs(shapes: Shapes) -> Floats:
    """Each further shape costs the test some power, which a small table cannot spare."""
    unused = ("absent", "inverse") if len(shapes.column.values) >= 1000 else ("absent", "inverse", "above")
    return shapes.values[[factor.shape not in unused for factor in shapes.factors]].astype(np.float64)


def _responses(shapes: Shapes) -> Floats:
    """The commonest levels; or the number, or its logarithm if it has a long tail."""
    inputs, kind = _inputs(shapes), shapes.column.feature.scale.kind
    if kind is Kind.ORDERED and len(inputs):
        return np.asarray(inputs.sum(axis=0, keepdims=True))
    if not shapes.column.feature.scale.numeric or not len(inputs):
        return inputs[:_MOST_RESPONSES]
    logs = shapes.values[[factor.shape in ("log", "log1p") for factor in shapes.factors]].astype(np.float64)
    long_tailed = support(inputs[0]) < shapes.column.observed.sum() / 6
    return logs if long_tailed and len(logs) and support(logs[0]) > support(inputs[0]) else inputs[:1]


def _orthonormal(block: Floats) -> Floats:
    """The same span without redundant rows, so that their number is the degrees of freedom."""
    sizes, axes = np.linalg.eigh(block @ block.T / block.shape[1])
    kept = sizes > 1e-8
    return np.asarray((axes[:, kept] / np.sqrt(sizes[kept])).T @ block)


def _covariance(values: Floats, weights: Floats) -> Floats:
    shares = weights / weights.sum()
    centred = (values - (values @ shares)[:, None]) * np.sqrt(shares)
    return np.asarray(centred @ centred.T)


def _remainder(gram: Floats, last: int) -> Floats:
    """The covariance of the `last` variables once the others are regressed out."""
    corner = np.linalg.cholesky(gram + _RIDGE * np.eye(len(gram)))[-last:, -last:]
    return np.asarray(corner @ corner.T)


def _log_size(covariance: Floats) -> float:
    return float(np.linalg.slogdet(covariance + _FLOOR * np.eye(len(covariance)))[1])


@cache
def _critical(freedom: int) -> float:
    from scipy.special import chdtri

    return float(chdtri(freedom, ALPHA))
