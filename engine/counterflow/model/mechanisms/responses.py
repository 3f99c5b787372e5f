"""What a regression is fitted to. Each response reduces to weighted least squares near its fit."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from counterflow.model.mechanisms.numbers import Link
from counterflow.values import Bools, Floats

_REACH = 4.0  # how far an outlier pulls, in typical residuals


@dataclass(frozen=True, eq=False)
class Fit:
    fitted: Floats
    residuals: Floats  # of the working response, which least squares with `weights` refits
    weights: Floats
    dispersion: float | None  # known, or None where it is estimated
    offsets: Floats = field(default_factory=lambda: np.zeros(0))
    slope: float = 0.0
    mixed: float = 0.0


class Response(Protocol):
    def fit(self, terms: Floats, ridge: Floats) -> Fit:
        """The fit on standardised `terms`, a row each. `ridge` is a weak prior on log-odds."""

    def rows_needed(self, rows: int) -> int:
        """How many of its rows tell as much as `rows` ordinary ones."""

    def head(self, rows: int) -> "Response": ...


def logistic(x: Floats) -> Floats:
    odds = np.exp(np.clip(x, -30, 30))
    odds /= odds + 1
    return np.asarray(odds)


@dataclass(frozen=True, eq=False)
class Continuous:
    """Noise whose spread may grow with the mean, from not at all to in proportion. Outliers pull only so far."""

    values: Floats  # on the link's scale
    link: Link

    def fit(self, terms: Floats, ridge: Floats) -> Fit:
        design = np.vstack([np.ones(len(self.values)), terms])
        spread, working, fitted = np.ones(len(self.values)), self.values, self.values + np.inf
        slope, solved_at, mixed = 0.0, np.inf, 0.0
        for _ in range(10):
            if slope != solved_at:
                weighted, solved_at = design / np.square(spread), slope
                inverse = np.linalg.pinv(weighted @ design.T, hermitian=True, rcond=1e-13)
            before, fitted = fitted, inverse @ (weighted @ working) @ design
            if len(terms) and self.link.scalable:
                level = self.link.level(fitted)
                level = level - level.mean()
                slope, mixed = self._slope(level, np.abs(self.values - fitted) / np.exp(slope * level), slope)
                spread = np.exp(slope * level)
            residuals = (self.values - fitted) / spread
            reach = _REACH * _typical(np.abs(residuals))
            settled = (
                np.abs(residuals).max() < 1.5 * reach
                or np.abs((fitted - before) / spread).mean() < reach / 100
            )
            residuals = np.clip(residuals, -reach, reach) * spread
            working = fitted + residuals
            if settled and abs(slope - solved_at) < 0.03:
                break
        return Fit(fitted, residuals, 1 / np.square(spread), None, slope=slope, mixed=mixed)

    def rows_needed(self, rows: int) -> int:
        return rows

    def head(self, rows: int) -> "Continuous":
        return Continuous(self.values[:rows], self.link)

    def _slope(self, level: Floats, sizes: Floats, slope: float) -> tuple[float, float]:
        """A better slope of the log spread on the level, and how far the noise is from added or multiplied."""
        sizes = np.minimum(sizes, _REACH * _typical(sizes))
        if level @ level < 1e-9 or sizes.mean() < 1e-9 * np.abs(self.values).mean():
            return 0.0, 0.0
        pulls = (sizes / sizes.mean() - 1) * level / (level @ level)
        power, error = self.link.power + slope + float(pulls.sum()), float(np.sqrt(pulls @ pulls))
        for pure in (self.link.power, 1 - self.link.power):
            if abs(power - pure) < 3 * error + 0.03:
                return pure - self.link.power, 0.0
        impurity = min(abs(power), abs(power - 1))
        return min(max(power, 0.0), 1.0) - self.link.power, min(3 * impurity, 1.0)


def _typical(sizes: Floats) -> float:
    """The size of residuals, which neither a few wild ones nor a majority of zeros decides."""
    some = np.sort(sizes[:: len(sizes) // 1000 + 1])
    usual = np.minimum(some, some[int(0.93 * len(some))]).mean()
    return float(max(1.48 * some[len(some) // 2], 1.2 * usual, 0.05 * sizes.mean()))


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

    def rows_needed(self, rows: int) -> int:
        rate = self.passed.sum() / self.tried.sum()
        return int(rows * min(max(0.1 / max(min(rate, 1 - rate), 1e-9), 1), 20))

    def head(self, rows: int) -> "Hurdles":
        return Hurdles(self.passed[:, :rows], self.tried[:, :rows])

    def log_likelihood(self, fit: Fit) -> Floats:
        chance = logistic(fit.fitted + fit.offsets[:, None])
        return np.asarray((np.log(np.where(self.passed, chance, 1 - chance)) * self.tried).sum(0))


def log_density(residuals: Floats) -> Floats:
    """Each residual's log density, assuming no shape: a heavy-tailed curve, corrected by a histogram of ranks."""
    centred = residuals - np.median(residuals)
    scale = 0.8 * _typical(np.abs(centred)) + 1e-300
    scaled = (centred - np.clip(centred, -scale, scale).mean()) / scale
    root = np.sqrt(2 + np.square(scaled))  # Student's t with two degrees of freedom
    bins = int(3 * len(residuals) ** (1 / 3))
    place = (0.5 + scaled / (2 * root)) * bins
    left = np.minimum(place.astype(np.int64), bins - 1)
    share = place - left
    counts = np.bincount(left, 1 - share, bins + 1) + np.bincount(left + 1, share, bins + 1)
    counts[[0, -1]] *= 2
    heights = (counts[left] * (1 - share) + counts[left + 1] * share) * bins / len(residuals)
    return np.asarray(np.log(heights / (scale * root * root * root)))


def log_frequency(residuals: Floats) -> Floats:
    """The same for noise of a few whole steps, whose sharp edges a density would blur."""
    phase = np.angle(np.exp(2j * np.pi * residuals).sum()) / (2 * np.pi)
    _, steps, counts = np.unique(np.rint(residuals - phase), return_inverse=True, return_counts=True)
    return np.asarray(np.log((counts[steps] - 0.5) / len(residuals)))
