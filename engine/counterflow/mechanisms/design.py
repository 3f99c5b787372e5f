"""The terms on offer for one feature: which there are, what they cost and which look promising."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from counterflow.mechanisms.responses import Fit
from counterflow.mechanisms.sample import FEWEST_ROWS, Sample, support
from counterflow.mechanisms.stepwise import Prices
from counterflow.mechanisms.terms import Factor, Term, term_at
from counterflow.question.values import Bools, Floats, Ints

PLAIN = 3.0  # the price of a line or a level, once its feature is a parent


class Design:
    """The `candidates` of one feature on some `rows` of a sample. `required` ones are parents in any case."""

    def __init__(
        self, sample: Sample, rows: Bools, candidates: Sequence[str], required: Collection[str]
    ) -> None:
        self.sample, self.mask, self.candidates, self.required = sample, rows, candidates, required
        self.rows = int(rows.sum())
        self._rows = slice(self.rows) if rows[: self.rows].all() else np.flatnonzero(rows)
        self._heads: dict[int, Design] = {}
        self.blocks, self.clusters = sample.blocks[self._rows], sample.cluster[self._rows]
        self._values = {name: sample.table[name].values[self._rows] for name in candidates}
        self._columns: dict[Term, tuple[Floats, float, float]] = {}
        self.factors = [factor for name in candidates for factor in sample.shapes(name).factors]
        self.compulsory = [(factor,) for name in required for factor in self._plain(name)]

    def narrowed(self, names: Collection[str]) -> "Design":
        kept = [name for name in self.candidates if name in names or name in self.required]
        return Design(self.sample, self.mask, kept, self.required)

    def head(self, rows: int) -> "Design":
        """On its first rows, which are a random choice of clusters."""
        if rows not in self._heads:
            mask = self.mask & (self.mask.cumsum() <= rows)
            self._heads[rows] = Design(self.sample, mask, self.candidates, self.required)
        return self._heads[rows]

    @cached_property
    def matrix(self) -> NDArray[np.float32]:
        """Every factor's values."""
        blocks = [self.sample.shapes(name).values[:, self._rows] for name in self.candidates]
        return np.concatenate([np.zeros((0, self.rows), np.float32), *blocks])

    @cached_property
    def squares(self) -> NDArray[np.float32]:
        return np.square(self.matrix)

    @cached_property
    def factor_prices(self) -> Floats:
        return np.array([self.price((factor,)) for factor in self.factors])

    def columns(self, terms: Sequence[Term]) -> Floats:
        """The terms' standardised values, a row each."""
        return np.array([self._column(term)[0] for term in terms]).reshape(len(terms), self.rows)

    def standardisation(self, terms: Sequence[Term]) -> Floats:
        """The terms' means and deviations."""
        return np.array([self._column(term)[1:] for term in terms]).reshape(-1, 2).T

    def ridge(self, terms: Sequence[Term]) -> Floats:
        """Ten successes out of ten are no certainty, so an indicator's log-odds have a prior of about 2.5."""
        indicator = np.array([all(factor.indicator for factor in term) for term in terms], dtype=bool)
        return np.where(indicator, 0.16 / np.square(self.standardisation(terms)[1]), 0.01)

    def price(self, term: Term) -> float:
        """The ladder: lines and levels, then curves, then interactions and thresholds that were searched for."""
        evidence = math.log(self.rows + 1)
        searched = sum(f.shape == "step" and f not in self.sample.shapes(f.feature).factors for f in term)
        curved = sum(f.shape not in ("line", "share") and not f.indicator for f in term)
        return PLAIN + evidence * (0.8 * curved + searched + len(term) - 1) + 3 * searched

    def parent_price(self, name: str) -> float:
        """More candidates, or more levels, give chance more ways to look like a cause."""
        levels = max(sum(factor.shape == "level" for factor in self.sample.shapes(name).factors), 1)
        rivals = max(len(self.sample.table.columns) - 1, 2)
        return math.log(self.rows + 1) / 2 + 2 * math.log(rivals) + (levels - 1) / 2 + math.log(levels)

    def prices(self, terms: Sequence[Term], inflation: Floats) -> Prices:
        names, reads = parents(terms), [{factor.feature for factor in term} for term in terms]
        # Of two features that fit equally well, the first is taken.
        order = [1e-3 * self.candidates.index(term[0].feature) for term in terms]
        return Prices(
            np.array([-np.inf if term in self.compulsory else self.price(term) for term in terms]) + order,
            np.array([self.parent_price(name) for name in names]),
            np.array([[name in read for read in reads] for name in names], dtype=bool).reshape(
                len(names), len(terms)
            ),
            inflation,
        )

    def carried(self, terms: Iterable[Term]) -> list[Term]:
        """Those of the terms that rest on enough of these rows."""
        fewest = min(FEWEST_ROWS, self.rows / 5)
        return [
            term
            for term in dict.fromkeys(terms)
            if support(self._column(term)[0]) >= (1 if len(term) == 1 and term[0].shape == "line" else fewest)
        ]

    def refinements(self, terms: Sequence[Term], fit: Fit) -> list[Term]:
        """Finer curves, thresholds and products of the features in `terms`, which come strongest first.

        Adding the one that best fits the residuals, round after round, is boosting with small rules.
        """
        numeric = [name for name in parents(terms) if self.sample.table[name].feature.scale.numeric][:8]
        finer = [factor for name in numeric for factor in self.sample.shapes(name).hinges]
        finer += [step for name in numeric if (step := self._best_step(name, fit))]
        lines = [factor for name in numeric for factor in self._plain(name)]
        factors = list(dict.fromkeys([*(factor for term in terms[:8] for factor in term), *lines]))[:9]
        products: list[Term] = list(combinations(factors, 2))
        products += [(*term, line) for term in terms[:8] if len(term) == 2 for line in lines[:3]]
        amounts = [powers for name in numeric if (powers := self.sample.shapes(name).powers)][:3]
        products += [pair for first, second in combinations(amounts, 2) for pair in product(first, second)]
        return [(factor,) for factor in finer] + [
            tuple(sorted(term)) for term in products if term[0].feature != term[-1].feature
        ]

    def _best_step(self, name: str, fit: Fit) -> Factor | None:
        levels, ranks = self.sample.shapes(name).ranks
        if len(levels) < 3:
            return None
        weight = np.bincount(ranks[self._rows], fit.weights, len(levels)).cumsum()
        pull = np.bincount(ranks[self._rows], fit.weights * fit.residuals, len(levels)).cumsum()
        share = np.clip(weight / weight[-1], 0.01, 0.99)
        knot = levels[np.argmax(np.square(pull) / (share * (1 - share)))]
        return Factor(name, "step", float(knot)) if np.isfinite(knot) else None

    def _plain(self, name: str) -> list[Factor]:
        factors = self.sample.shapes(name).factors
        return [factor for factor in factors if factor.shape == factors[0].shape]

    def _column(self, term: Term) -> tuple[Floats, float, float]:
        if term not in self._columns:
            values = term_at(term, self._values)
            mean = float(values.sum()) / max(self.rows, 1)
            values = values - mean
            deviation = math.sqrt(values @ values / max(self.rows, 1))
            varies = deviation > 1e-12 * abs(mean)
            self._columns[term] = (values / deviation, mean, deviation) if varies else (values * 0, mean, 1.0)
        return self._columns[term]


def parents(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(factor.feature for term in terms for factor in term))


@dataclass(frozen=True, eq=False)
class Screen:
    """What each further term would add to a fit on `terms`."""

    design: Design
    terms: Sequence[Term]
    fit: Fit

    def promising(self, margin: float) -> list[Term]:
        """The single factors that gain `margin` times their price, of features that might pay for themselves."""
        worth = self._factor_gains - margin * self.design.factor_prices
        current, chosen = parents(self.terms), list[int]()
        for name, indices in self._by_feature(worth, np.flatnonzero(worth > 0)).items():
            levels = self.design.factors[indices[0]].shape == "level"
            total = worth[indices].sum() if levels else worth[indices[0]]
            if name in current or total > 0.6 * margin * self.design.parent_price(name):
                chosen += indices if levels else indices[:3]
        chosen.sort(key=lambda i: -worth[i])
        return self.design.carried((self.design.factors[i],) for i in chosen[:40])

    def refinements(self, margin: float) -> list[Term]:
        """The best of the design's refinements, and of products with features that do nothing alone."""
        terms = [*self.design.refinements(self.terms, self.fit), *self._moderated()]
        terms = [term for term in dict.fromkeys(terms) if term not in self.terms]
        columns = self.design.columns(terms)
        gains = self._gains(columns @ self._probes.T, np.square(columns) @ self.fit.weights)
        worth = gains - margin * np.array([self.design.price(term) for term in terms])
        return self.design.carried(terms[i] for i in np.argsort(-worth)[:12] if worth[i] > 0)

    def rivals(self) -> list[Term]:
        """Factors that could stand in for one of the terms, such as a collinear bystander."""
        products, norms = self._factor_products
        along = products[:, 1 : len(self._basis) + 1]
        left = np.maximum(norms - np.square(along).sum(1), 1e-4 * norms + 1e-30)
        duals = np.linalg.pinv(self._design_matrix @ (self._basis * self.fit.weights).T)
        overlaps = np.square(along @ (duals / (np.linalg.norm(duals, axis=0) + 1e-300)))[:, 1:].T
        chosen = []
        for likeness in overlaps / (overlaps + left):
            near = [i for i in np.flatnonzero(likeness > 0.6) if (self.design.factors[i],) not in self.terms]
            chosen += [indices[0] for indices in self._by_feature(likeness, np.array(near, int)).values()][:2]
        return self.design.carried((self.design.factors[i],) for i in chosen)

    def inflation(self, terms: Sequence[Term]) -> Floats:
        """How far each term's gain is overstated where the rows of a cluster share both it and their luck."""
        starts = np.flatnonzero(np.diff(self.design.clusters, prepend=-1))
        if len(starts) == self.design.rows:
            return np.ones(len(terms))
        root = np.sqrt(self.fit.weights)
        residuals, columns = self.fit.residuals * root, self.design.columns(terms) * root
        sizes, own = np.diff(starts, append=self.design.rows), residuals @ residuals + 1e-300
        shared = (
            (np.square(np.add.reduceat(residuals, starts)).sum() / own - 1)
            * len(root)
            / (sizes @ (sizes - 1))
        )
        together = np.square(np.add.reduceat(columns, starts, axis=1)).sum(1) / (
            np.square(columns).sum(1) + 1e-300
        )
        return np.asarray(np.maximum(1 + np.clip(shared, 0, 1) * (together - 1), 1))

    def _by_feature(self, merit: Floats, indices: Ints) -> dict[str, list[int]]:
        """The factors of each feature, best first."""
        grouped: dict[str, list[int]] = {}
        for i in indices[np.argsort(-merit[indices], kind="stable")].tolist():
            grouped.setdefault(self.design.factors[i].feature, []).append(i)
        return grouped

    def _moderated(self) -> list[Term]:
        products, norms = self._factor_products
        gains = np.square(products[:, len(self._basis) + 1 :]) / (norms[:, None] + 1e-30) / self._noise
        gains[self.design.factor_prices > PLAIN] = 0
        best = np.argsort(-gains, axis=None)[:4]
        return [
            tuple(sorted((*self.terms[term], self.design.factors[factor])))
            for factor, term in zip(*np.unravel_index(best, gains.shape), strict=True)
            if gains[factor, term] > 10
            and len(self.terms[term]) == 1
            and self.design.factors[factor].feature != self.terms[term][0].feature
        ]

    def _gains(self, products: Floats, norms: Floats) -> Floats:
        left = norms - np.square(products[:, 1 : len(self._basis) + 1]).sum(1)
        return np.asarray(np.square(products[:, 0]) / np.maximum(left, 1e-5 * norms + 1e-30) / self._noise)

    @cached_property
    def _noise(self) -> float:
        if self.fit.dispersion is not None:
            return self.fit.dispersion
        floor = 1e-8 * self.fit.fitted.var() + 1e-300
        return float(max(np.square(self.fit.residuals) @ self.fit.weights / self.design.rows, floor))

    @cached_property
    def _design_matrix(self) -> Floats:
        return np.vstack([np.ones(self.design.rows), self.design.columns(self.terms)])

    @cached_property
    def _basis(self) -> Floats:
        """The span of the terms, orthonormal under the weights."""
        sizes, axes = np.linalg.eigh((self._design_matrix * self.fit.weights) @ self._design_matrix.T)
        kept = sizes > 1e-11 * sizes[-1]
        return np.asarray((axes[:, kept] / np.sqrt(sizes[kept])).T @ self._design_matrix)

    @cached_property
    def _probes(self) -> Floats:
        """One product with these gives a term's pull on the residuals, its overlap, and its interactions."""
        weighted = self._basis * self.fit.weights
        pull = (self.fit.residuals - (weighted @ self.fit.residuals) @ self._basis) * self.fit.weights
        return np.vstack([pull, weighted, pull * self._design_matrix[1:5]])

    @cached_property
    def _factor_products(self) -> tuple[Floats, Floats]:
        products = self.design.matrix @ self._probes.T.astype(np.float32)
        norms = self.design.squares @ self.fit.weights.astype(np.float32)
        return products.astype(np.float64), norms.astype(np.float64)

    @cached_property
    def _factor_gains(self) -> Floats:
        return self._gains(*self._factor_products)
