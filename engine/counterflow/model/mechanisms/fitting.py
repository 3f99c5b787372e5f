"""Fitting one regression: a pilot on all the rows finds the terms in question, and each member chooses anew."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from counterflow.model.mechanisms.design import PLAIN, Design, parents
from counterflow.model.mechanisms.extremes import Extremes
from counterflow.model.mechanisms.responses import Fit, Response
from counterflow.model.mechanisms.screen import Screen
from counterflow.model.mechanisms.stepwise import Stepwise
from counterflow.model.mechanisms.terms import Regression, Term
from counterflow.values import Floats, Ints

RARE = 0.07
"""A term or form that fewer members choose is dropped: it would cost every replay, and widen nothing."""
THOROUGH = 12
"""So many rounds go on for as long as any term pays."""
_UNSEEN = 3.0
_UNEVEN = 0.25
SEARCHED = 3000
_LITTLE = 0.01


@dataclass(frozen=True, eq=False)
class Pilot:
    search: Screen  # where the search ended, on the first rows
    screen: Screen  # the same terms on all the rows
    unfinished: bool  # it ran out of rounds

    @property
    def fit(self) -> Fit:
        return self.screen.fit

    @property
    def parents(self) -> list[str]:
        return parents(self.screen.terms)

    @property
    def price(self) -> float:
        """In units of log-likelihood."""
        design = self.screen.design
        return (sum(map(design.price, self.screen.terms)) + sum(map(design.parent_price, self.parents))) / 2

    @property
    def misfit(self) -> float:
        """Where many curves were needed, about as many just fell short of their price. In spreads of the noise."""
        return math.sqrt(_UNSEEN * sum(self._curves) / self.search.design.rows)

    @property
    def unevenness(self) -> float:
        """From 0 to 1: how plainly the size of the noise depends on the terms, as it does not if it is kept whole."""
        screen, terms = self.search, len(self.search.terms)
        sizes = (np.abs(screen.fit.residuals) * np.sqrt(screen.fit.weights)).argsort().argsort()
        if not terms or screen.fit.residuals.std() < 1e-6 * screen.fit.fitted.std():
            return 0.0
        sizes, columns = (sizes - sizes.mean()) / sizes.std(), screen.design.columns(screen.terms)
        pulls = columns @ sizes
        shown = (
            pulls
            @ np.linalg.pinv(columns @ columns.T, hermitian=True)
            @ pulls
            / screen.inflation(screen.terms).mean()
        )
        return min(
            1.0, math.sqrt(max(shown - terms - 4 * math.sqrt(2 * terms) - 6, 0) / len(sizes)) / _UNEVEN
        )

    @cached_property
    def contenders(self) -> list[Term]:
        """The chosen terms, then those that other data might have preferred."""
        screen = self.search
        others = [*screen.rivals()[:16], *screen.promising(0.5)[:16], *screen.refinements(0.5)[:4]]
        room = max(len(screen.terms), screen.design.rows // 5)
        return list(dict.fromkeys([*screen.terms, *others]))[:room]

    def resampled(self, members: Ints) -> Regression:
        """The regression of each of `members`, on its own weighting of the blocks."""
        design, terms = self.screen.design, self.contenders
        lines = _lines(design, terms, self.fit)
        lines = np.vstack([lines[:-1], self.screen.group_means() * lines[0], lines[-1]])
        edges = np.searchsorted(design.blocks, np.arange(design.sample.weights.shape[1] + 1))
        blocks = np.array([lines[:, a:b] @ lines[:, a:b].T for a, b in pairwise(edges)])
        grams = np.tensordot(self._weights(members), blocks, 1)
        slopes = np.zeros((len(members), len(terms)))
        if terms:
            inflation = _inflation(blocks, len(self.screen.terms), self.fit.dispersion, design.rows)
            inflation[: len(terms)] = np.maximum(inflation[: len(terms)], self.screen.inflation(terms))
            slopes = _stepwise(design, terms, self.fit, grams, inflation).resampled(RARE)[:, : len(terms)]
        means = grams[:, 0] / grams[:, :1, 0]
        centres, deviations = design.standardisation(terms)
        intercepts = means[:, -1] + self.fit.fitted.mean() - (slopes * means[:, 1 : len(terms) + 1]).sum(1)
        used = np.flatnonzero(slopes.any(0))
        coefficients = slopes / deviations
        kept = tuple(terms[i] for i in used)
        curved = parents((factor,) for term in kept for factor in term if not factor.indicator)
        reach = {name: self.extremes.reach(name, design.values(name), members) for name in curved}
        intercepts = intercepts - coefficients @ centres
        return Regression(kept, coefficients.T[used], intercepts, self._limits(kept), reach)

    @cached_property
    def extremes(self) -> Extremes:
        return Extremes(self.search)

    def _weights(self, members: Ints) -> Floats:
        """Where many curves were needed, other rows would have led the search to others.

        More rows then pin down only the curves that it happened to find. So the members differ as much as if they had
        no more rows than were searched, however many there are.
        """
        sample, searched = self.screen.design.sample, self.search.design.rows / self.screen.design.rows
        return (sample.weights_of(searched) if self.misfit and searched < 1 else sample.weights)[members]

    def _limits(self, terms: Sequence[Term]) -> Floats | None:
        """Yes or no says little of a curve's shape, so products and tangled terms end where the cases thin out."""
        if self.fit.dispersion is None or not terms:
            return None
        design = self.search.design
        centres, deviations = design.standardisation(terms)
        limits = (centres + deviations * np.quantile(design.columns(terms), [0.01, 0.99], axis=1)).T
        tangled = self.believed < 1
        bounded = [
            (tangled or len(term) > 1) and not all(factor.indicator for factor in term) for term in terms
        ]
        return np.where(np.array(bounded)[:, None], limits, [-np.inf, np.inf])

    @property
    def believed(self) -> float:
        """Of a score: the share of a move beyond what real cases have that is believed.

        A few lines can be trusted to go on. Curves and interactions find pockets that no change would reproduce.
        """
        design = self.screen.design
        bends = [t for t in self.screen.terms if design.price(t) > PLAIN and [f.shape for f in t] != ["log"]]
        return max(0.1, 1 - len(bends) / 2)

    @property
    def _curves(self) -> list[float]:
        """The prices of the terms that are no line or level, but for one."""
        design = self.screen.design
        return sorted(price for price in map(design.price, self.screen.terms) if price > PLAIN)[1:]


def pilot(design: Design, response: Response, rounds: int, start: Sequence[Term] = ()) -> Pilot:
    """Add and drop terms until little more is gained. A term worth having shows in the first few thousand rows."""
    rows = response.rows_needed(SEARCHED)
    few, their = (design.head(rows), response.head(rows)) if rows < design.rows / 1.3 else (design, response)
    screen = _screened(few, their, few.carried([*design.compulsory, *start]))
    gained = math.inf
    for done in range(rounds):
        screen, gained = _improved(screen, their, pairs=done < 2 or rounds == THOROUGH)
        if gained < (_LITTLE if (done or start) and rounds < THOROUGH else 1e-9):
            break
    return Pilot(
        screen, screen if few is design else _screened(design, response, screen.terms), gained >= _LITTLE
    )


def _improved(screen: Screen, response: Response, pairs: bool) -> tuple[Screen, float]:
    """One round, and its gain in chi-square per row."""
    design = screen.design
    terms = list(dict.fromkeys([*screen.terms, *screen.promising(1.0), *screen.refinements(0.8, pairs)]))
    if not terms:
        return screen, 0.0
    lines = _lines(design, terms, screen.fit)
    stepwise = _stepwise(design, terms, screen.fit, (lines @ lines.T)[None], screen.inflation(terms))
    slopes = stepwise.run(len(screen.terms))[0]
    chosen = [terms[i] for i in np.argsort(-np.abs(slopes), kind="stable") if slopes[i]]
    if set(chosen) == set(screen.terms):
        return screen, 0.0
    return _screened(design, response, chosen), stepwise.gained


def _screened(design: Design, response: Response, terms: Sequence[Term]) -> Screen:
    return Screen(design, terms, response.fit(design.columns(terms), design.ridge(terms)))


def _lines(design: Design, terms: Sequence[Term], fit: Fit) -> Floats:
    """The constant, the terms and the working response, weighted so that their products are a Gram matrix."""
    working = fit.fitted - fit.fitted.mean() + fit.residuals
    return np.vstack([np.ones(design.rows), design.columns(terms), working]) * np.sqrt(fit.weights)


def _stepwise(design: Design, terms: Sequence[Term], fit: Fit, grams: Floats, inflation: Floats) -> Stepwise:
    centred = grams[:, 1:, 1:] - grams[:, 1:, :1] * grams[:, :1, 1:] / grams[:, :1, :1]
    if fit.dispersion is not None:
        centred += np.diag(np.pad(design.ridge(terms), (0, centred.shape[1] - len(terms))))
    return Stepwise(centred, design.rows, fit.dispersion, design.prices(terms, inflation))


def _inflation(blocks: Floats, chosen: int, dispersion: float | None, rows: int) -> Floats:
    """How much more each term's score varies between blocks than independent, even noise would make it."""
    gram, base = blocks.sum(0), slice(chosen + 1)
    inverse = np.linalg.pinv(gram[base, base], hermitian=True, rcond=1e-13)
    # Each row of `own` makes a term, and last the response, orthogonal to the other chosen terms.
    own = np.eye(len(gram))
    own[:, base] -= gram[:, base] @ inverse
    own[base, base] = inverse
    scores = (blocks @ own[-1]) @ own[1:-1].T
    variances = np.einsum("ij,jk,ik->i", own, gram, own)
    noise = dispersion or max(variances[-1], 1e-8 * gram[-1, -1]) / rows
    ratio = np.square(scores - scores.mean(0)).sum(0) / np.maximum(noise * variances[1:-1], 1e-300)
    return np.asarray(np.maximum(0.85 * ratio, 1.0))
