"""Choosing terms, and so parents, in many members at once by sweeping their Gram matrices."""

from dataclasses import dataclass

import numpy as np

from counterflow.values import Bools, Floats, Ints

_COLLINEAR = 1e-7
_MOST_TERMS = 48


@dataclass(frozen=True, eq=False)
class Prices:
    """What a term, and a parent, must gain to be kept, in units of chi-square."""

    terms: Floats  # minus infinity for a required one
    parents: Floats
    reads: Bools  # (parents, terms)
    inflation: Floats  # how far clustered or uneven noise overstates each term's gain


class Stepwise:
    """`grams` is (members, terms + 1, terms + 1), centred, with the response last."""

    def __init__(self, grams: Floats, rows: int, dispersion: float | None, prices: Prices) -> None:
        self._norms = np.sqrt(np.maximum(np.diagonal(grams, axis1=1, axis2=2), 1e-300))
        self._grams = grams / self._norms[:, :, None] / self._norms[:, None, :]
        self._swept = self._grams.copy()
        self._rows, self._dispersion, self._prices = rows, dispersion, prices
        self._members = np.arange(len(grams))
        self._active = np.zeros((len(grams), len(prices.terms)), dtype=bool)
        self._banned = self._active.copy()
        self.gained = 0.0  # by `run` in the first member, in chi-square per row

    def run(self, start: int) -> Floats:
        """Each member's coefficients, on the way from the first `start` terms to those that pay."""
        for term in range(start):
            self._sweep(np.full(len(self._members), term), self._swept[:, term, term] > _COLLINEAR)
        before = self._swept[0, -1, -1]
        self._choose()
        self.gained = float((before - self._swept[0, -1, -1]) / self._noise()[0] / self._rows)
        return self._coefficients()

    def resampled(self, rare: float) -> Floats:
        """The same from all the terms, in the end without those that under a share `rare` of the members keep."""
        self.run(len(self._prices.terms))
        self._banned |= self._active.mean(0) < rare
        self._choose()
        return self._coefficients()

    def _choose(self) -> None:
        self._settle()
        while self._drop_a_parent():
            self._settle()

    def _noise(self, least: float = 1e-8) -> Floats:
        if self._dispersion is not None:
            return self._dispersion / np.square(self._norms[:, -1])
        free = np.maximum(self._rows - 1 - self._active.sum(1), 1)
        return np.asarray(np.maximum(self._swept[:, -1, -1], least) / free)

    def _settle(self) -> None:
        for _ in range(4 * len(self._prices.terms)):
            pivots = np.abs(np.diagonal(self._swept, axis1=1, axis2=2)[:, :-1]) + 1e-300
            gains = np.square(self._swept[:, :-1, -1]) / pivots / self._noise()[:, None]
            worth = gains / self._prices.inflation - self._prices.terms
            full = self._active.sum(1, keepdims=True) >= min(_MOST_TERMS, self._rows // 4)
            closed = self._banned | full | (pivots < _COLLINEAR)
            benefit = np.where(
                self._active, np.where(self._banned, np.inf, -worth), np.where(closed, 0, worth)
            )
            best = benefit.argmax(1)
            moving = benefit[self._members, best] > 0
            if not moving.any():
                return
            self._sweep(best, moving)

    def _drop_a_parent(self) -> bool:
        """Ban each member's weakest parent, if its terms together do not pay for it."""
        # Where the fit is all but exact, anything related to a parent would mend some of the form's last flaws.
        prices, noise = self._prices, self._noise(least=2e-4)
        worth = np.full((len(prices.parents), len(self._members)), np.inf)
        for parent in np.flatnonzero((prices.reads & self._active.any(0)).any(1)):
            terms = np.flatnonzero(prices.reads[parent] & self._active.any(0))
            active = self._active[:, terms]
            slopes = self._swept[:, terms, -1] * active
            solved = _solve(-self._swept[:, terms[:, None], terms], slopes, active)
            inflation = np.maximum(active @ prices.inflation[terms] / np.maximum(active.sum(1), 1), 1)
            price = np.where(active, prices.terms[terms], 0).sum(1) + prices.parents[parent]
            worth[parent] = np.where(
                active.any(1), (slopes * solved).sum(1) / noise / inflation - price, np.inf
            )
        failing = worth.min(0, initial=np.inf) < 0
        if failing.any():
            before = self._banned.copy()
            self._banned |= prices.reads[worth.argmin(0)] & failing[:, None]
            return bool((self._banned != before).any())
        return False

    def _sweep(self, terms: Ints, moving: Bools) -> None:
        """Enter or remove one term in each moving member."""
        members, terms = self._members[moving], terms[moving]
        swept = self._swept if moving.all() else self._swept[members]
        each = np.arange(len(members))
        line = swept[each, terms]
        pivot = line[each, terms][:, None]
        swept -= line[:, :, None] * (line / pivot)[:, None, :]
        swept[each, terms] = swept[each, :, terms] = line / np.abs(pivot)
        swept[each, terms, terms] = -1 / pivot[:, 0]
        if swept is not self._swept:
            self._swept[members] = swept
        self._active[members, terms] ^= True

    def _coefficients(self) -> Floats:
        """Solved afresh, since sweeping in and out gathers rounding errors."""
        slopes = _solve(self._grams[:, :-1, :-1], self._grams[:, :-1, -1] * self._active, self._active)
        return slopes * self._norms[:, -1:] / self._norms[:, :-1]


def _solve(matrices: Floats, sides: Floats, active: Bools) -> Floats:
    both = active[:, :, None] & active[:, None, :]
    return np.asarray(
        np.linalg.solve(np.where(both, matrices, np.eye(active.shape[1])), sides[..., None])[..., 0]
    )
