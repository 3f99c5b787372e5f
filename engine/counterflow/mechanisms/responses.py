"""What a regression is fitted to. Each response reduces to weighted least squares near its fit."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from counterflow.question.values import Bools, Floats


@dataclass(frozen=True, eq=False)
class Fit:
    fitted: Floats
    residuals: Floats  # of the working response, which least squares with `weights` refits
    weights: Floats
    dispersion: float | None  # known, or None where it is estimated
    offsets: Floats = field(default_factory=lambda: np.zeros(0))


class Response(Protocol):
    def fit(self, terms: Floats, ridge: Floats) -> Fit:
        """The fit on standardised `terms`, a row each. `ridge` is a weak prior on log-odds."""


def logistic(x: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(x, -30, 30))))


@dataclass(frozen=True, eq=False)
class Continuous:
    """Noise that is added, or with a `floor` for the mean, multiplied. Outliers pull only so far."""

    values: Floats
    floor: float | None = None

    def fit(self, terms: Floats, ridge: Floats) -> Fit:
        design = np.vstack([np.ones(len(self.values)), terms])
        spread, working = np.ones(len(self.values)), self.values
        inverse, weighted = None, design
        for _ in range(6):
            if inverse is None or self.floor is not None:
                weighted = design / np.square(spread)
                inverse = np.linalg.pinv(weighted @ design.T, hermitian=True, rcond=1e-13)
            fitted = inverse @ (weighted @ working) @ design
            if self.floor is not None:
                spread = np.maximum(fitted, self.floor)
                spread /= spread.mean()
            residuals = (self.values - fitted) / spread
            sizes = np.abs(residuals)
            reach = 4 * max(1.48 * float(np.median(sizes[:4000])), float(sizes.mean()))
            residuals = np.clip(residuals, -reach, reach) * spread
            working = fitted + residuals
            if self.floor is None and sizes.max() < 1.2 * reach:
                break
        return Fit(fitted, residuals, 1 / np.square(spread), None)


@dataclass(frozen=True, eq=False)
class Hurdles:
    """Yes/no outcomes, a row of them per hurdle, whose log-odds share their terms and differ by an offset."""

    passed: Bools
    tried: Bools

    def fit(self, terms: Floats, ridge: Floats) -> Fit:
        count, rate = len(terms), (self.passed.sum(1) + 0.5) / (self.tried.sum(1) + 1)
        prior = np.concatenate([ridge, np.full(len(rate), 1e-3)])
        estimate = np.concatenate([np.zeros(count), np.log(rate / (1 - rate))])
        for _ in range(14):
            fitted, offsets = estimate[:count] @ terms, estimate[count:]
            chance = logistic(fitted + offsets[:, None])
            scores, information = (self.passed - chance) * self.tried, chance * (1 - chance) * self.tried
            cross = terms @ information.T
            within = (terms * information.sum(0)) @ terms.T
            hessian = np.block([[within, cross], [cross.T, np.diag(information.sum(1))]]) + np.diag(prior)
            gradient = np.concatenate([terms @ scores.sum(0), scores.sum(1)]) - prior * estimate
            step = np.linalg.solve(hessian, gradient)
            if step @ gradient < 0.01:
                break
            # A rare term's first step overshoots by far, and Newton's method would not come back.
            estimate = estimate + step / max(1.0, float(np.abs(step[:count] @ terms).max()) / 8)
        # Without a floor, a term that separates the outcomes would seem to carry no information.
        weights = np.maximum(information.sum(0), 0.01 * rate[0] * (1 - rate[0]))
        return Fit(fitted, scores.sum(0) / weights, weights, 1.0, offsets)

    def log_likelihood(self, fit: Fit) -> Floats:
        chance = logistic(fit.fitted + fit.offsets[:, None])
        return np.asarray((np.log(np.where(self.passed, chance, 1 - chance)) * self.tried).sum(0))


def log_density(residuals: Floats) -> Floats:
    """Each residual's log density, from the spacing of its neighbours, so that no shape of noise is assumed."""
    count, order = len(residuals), np.argsort(residuals)
    rank = np.arange(count)
    reach = np.clip(np.minimum(rank, count - 1 - rank), 2, max(2, int(np.sqrt(count))))
    low, high = np.maximum(rank - reach, 0), np.minimum(rank + reach, count - 1)
    ordered, result = residuals[order], np.empty(count)
    result[order] = np.log(np.maximum(high - low, 1) / count / (ordered[high] - ordered[low] + 1e-300))
    return result
