"""Beyond the data, a regression is trusted as far as it predicts held-out extremes.

It is fitted without the cases at one end, and asked about them. If it is off by a tenth of the move that it claims
there, it is trusted for ten times that distance past the last case. After that it stays level.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.model.mechanisms.screen import Screen
from counterflow.model.mechanisms.terms import Term, term_at
from counterflow.values import Bools, Floats, Ints

_HELD_OUT = 0.05
_DOUBT = 4.0  # members go from a quarter as far as the test suggests to four times as far
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over any subset of the members
_EXACT = 1e-6


@dataclass(frozen=True, eq=False)
class Extremes:
    screen: Screen

    def reach(self, name: str, seen: Floats, members: Ints) -> Floats:
        """The least and greatest value of a parent that each member follows, as (2, members)."""
        values = self.screen.design.values(name)
        further = _DOUBT ** (2 * ((0.5 + members * _GOLDEN) % 1) - 1)
        down, up = (self._parent_horizon(name, values, side) for side in (-1, 1))
        return np.array([np.nanmin(seen) - down * further, np.nanmax(seen) + up * further])

    def plausible(self, seen: Floats) -> tuple[float, float]:
        """The range of the feature itself: what was `seen`, widened as far as the sum of the terms is trusted."""
        fitted = self.screen.fit.fitted
        if not np.ptp(fitted):
            return -np.inf, np.inf
        down, up = (self._sum_horizon(side) / np.ptp(fitted) * np.ptp(seen) for side in (-1, 1))
        return float(seen.min() - down), float(seen.max() + up)

    def _parent_horizon(self, name: str, values: Floats, side: int) -> float:
        held, edge = _end(values, side)
        if not held.any():
            return 0.0
        terms, design = self.screen.terms, self.screen.design
        slopes, error = self._refitted(held)
        as_is = {other: design.values(other)[held] for other in _features(terms, name)}
        at_edge = as_is | {name: np.full(held.sum(), edge)}
        claim = sum(
            slope / deviation * float((term_at(term, as_is) - term_at(term, at_edge)).mean())
            for term, slope, deviation in zip(terms, slopes[1:], self._deviations, strict=True)
            if any(factor.feature == name for factor in term)
        )
        return _horizon(float(np.abs(values[held] - edge).mean()), claim, error)

    def _sum_horizon(self, side: int) -> float:
        fitted = self.screen.fit.fitted
        held, edge = _end(fitted, side)
        distance = float(np.abs(fitted[held] - edge).mean())
        return _horizon(distance, distance, self._refitted(held)[1])

    def _refitted(self, held: Bools) -> tuple[Floats, float]:
        """The slopes without the `held` rows, and how far their mean prediction for those may be off."""
        lines, weights = self._lines[:, held], self.screen.fit.weights[held]
        gram = self._gram - (lines * weights) @ lines.T
        steady = 1e-9 * np.trace(self._gram[:-1, :-1]) * np.eye(len(gram) - 1)
        slopes = np.linalg.solve(gram[:-1, :-1] + steady, gram[:-1, -1])
        errors = lines[-1] - slopes @ lines[:-1]
        bias = np.average(errors, weights=weights)
        variance = (
            max(np.square(weights * (errors - bias)).sum() / weights.sum(), self._noise) / weights.sum()
        )
        return slopes, float(np.sqrt(bias**2 + variance))

    @cached_property
    def _lines(self) -> Floats:
        """The constant, the terms and the working response."""
        design, fit = self.screen.design, self.screen.fit
        working = fit.fitted - fit.fitted.mean() + fit.residuals
        return np.vstack([np.ones(design.rows), design.columns(self.screen.terms), working])

    @cached_property
    def _gram(self) -> Floats:
        return np.asarray((self._lines * self.screen.fit.weights) @ self._lines.T)

    @cached_property
    def _noise(self) -> float:
        fit = self.screen.fit
        return fit.dispersion or float(np.mean(np.square(fit.residuals) * fit.weights))

    @cached_property
    def _deviations(self) -> list[float]:
        return list(self.screen.design.standardisation(self.screen.terms)[1])


def _end(values: Floats, side: int) -> tuple[Bools, float]:
    """The rows at one end, which are at least those with the last value, and the last value of the others."""
    signed = side * values
    known = np.sort(signed[~np.isnan(signed)])
    inner = known[known < known.max(initial=-np.inf)]
    if not len(inner):
        return np.zeros(len(values), dtype=bool), np.nan
    edge = min(known[int((1 - _HELD_OUT) * (len(known) - 1))], inner[-1])
    return signed > edge, float(side * edge)


def _horizon(distance: float, claim: float, error: float) -> float:
    return distance * float(np.clip(abs(claim) / (error + 1e-300), 1.0, 1 / _EXACT))


def _features(terms: Sequence[Term], name: str) -> set[str]:
    """Those that share a term with `name`, and itself."""
    touching = (term for term in terms if any(factor.feature == name for factor in term))
    return {factor.feature for term in touching for factor in term}
