"""The terms on offer for one feature: which there are, what they cost and which look promising."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from counterflow.features.table import Role
from counterflow.mechanisms.responses import Fit
from counterflow.mechanisms.sample import FEWEST_ROWS, MOST_LEVELS, Sample, support
from counterflow.mechanisms.stepwise import Prices
from counterflow.mechanisms.terms import Factor, Term, term_at
from counterflow.question.values import Bools, Floats, Ints

PLAIN = 3.0  # the price of a line or a level, once its feature is a parent
_CONTROL = 10.0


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

    @cached_property
    def plain(self) -> list[int]:
        """The factors that are lines, or levels of a feature with few."""
        levels = Counter(factor.feature for factor in self.factors if factor.shape == "level")
        return [
            i for i, f in enumerate(self.factors) if f.shape in ("line", "level") and levels[f.feature] <= 12
        ]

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
        """`inflation` may go on beyond the terms, for controls that belong to no parent."""
        names, reads = parents(terms), [{factor.feature for factor in term} for term in terms]
        # Of two features that fit equally well, the first is taken.
        order = [1e-3 * self.candidates.index(term[0].feature) for term in terms]
        own = np.array([-np.inf if term in self.compulsory else self.price(term) for term in terms]) + order
        read = np.array([[name in each for each in reads] for name in names], dtype=bool).reshape(
            len(names), -1
        )
        controls = len(inflation) - len(terms)
        return Prices(
            np.pad(own, (0, controls), constant_values=_CONTROL),
            np.array([self.parent_price(name) for name in names]),
            np.pad(read, ((0, 0), (0, controls))),
            inflation,
        )

    def groupings(self) -> list[Ints]:
        """Ways to group the rows that are too fine for terms: batches, and categories such as the customer."""
        columns = (self.sample.table[name] for name in self.candidates)
        many = [
            self.sample.shapes(column.feature.name).ranks[1][self._rows]
            for column in columns
            if len(column.feature.scale.levels) > MOST_LEVELS and column.feature.role is not Role.OWNER
        ]
        return [groups for groups in (self.clusters, *many) if len(np.unique(groups)) < self.rows / 3]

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
        terms = [
            term
            for term in dict.fromkeys(self.design.refinements(self.terms, self.fit))
            if term not in self.terms
        ]
        columns = self.design.columns(terms)
        gains = self._gains(columns @ self._probes.T, np.square(columns) @ self.fit.weights)
        worth = gains - margin * np.array([self.design.price(term) for term in terms])
        return self.design.carried(
            [*(terms[i] for i in np.argsort(-worth)[:12] if worth[i] > 0), *self._moderated()]
        )

    def rivals(self) -> list[Term]:
        """Factors that could stand in for one of the terms, such as a collinear bystander."""
        products, norms = self._factor_products
        along = products[:, 1:]
        left = np.maximum(norms - np.square(along).sum(1), 1e-4 * norms + 1e-30)
        duals = np.linalg.pinv(self._design_matrix @ (self._basis * self.fit.weights).T)
        overlaps = np.square(along @ (duals / (np.linalg.norm(duals, axis=0) + 1e-300)))[:, 1:].T
        chosen = []
        for likeness in overlaps / (overlaps + left):
            near = [i for i in np.flatnonzero(likeness > 0.6) if (self.design.factors[i],) not in self.terms]
            chosen += [indices[0] for indices in self._by_feature(likeness, np.array(near, int)).values()][:2]
        return self.design.carried((self.design.factors[i],) for i in chosen)

    def group_means(self) -> Floats:
        """Controls: the terms' means in the groups that differ most in their luck (Mundlak's device).

        Where a control pays, its term is judged within groups only, so that a group's luck is not put down to it.
        """
        columns, residuals = self.design.columns(self.terms), self.fit.residuals

        def means(groups: Ints, values: Floats) -> Floats:
            return np.asarray((np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups])

        groupings = self.design.groupings()
        if not groupings:
            return columns[:0]
        groups = max(groupings, key=lambda each: means(each, residuals).var() / len(np.unique(each)))
        between = np.array([means(groups, column) for column in columns]).reshape(columns.shape)
        return np.asarray(between[(between.var(1) > 0.1) & (between.var(1) < 0.95)])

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
        """The products of two lines or levels that pull most on the residuals."""
        plain, factors = self.design.plain, self.design.factors
        columns, squares = self.design.matrix[plain], self.design.squares[plain]
        pulls = (columns * self._probes[0].astype(np.float32)) @ columns.T
        gains = np.triu(
            np.square(pulls) / ((squares * self.fit.weights.astype(np.float32)) @ squares.T + 1e-9), 1
        )
        best = np.argsort(-gains, axis=None)[:6]
        pairs = zip(*np.unravel_index(best[gains.flat[best] > 14 * self._noise], gains.shape), strict=True)
        terms = [tuple(sorted((factors[plain[i]], factors[plain[j]]))) for i, j in pairs]
        # A product says what it should only beside its factors.
        return [each for a, b in terms if a.feature != b.feature for each in ((a, b), (a,), (b,))]

    def _gains(self, products: Floats, norms: Floats) -> Floats:
        left = norms - np.square(products[:, 1:]).sum(1)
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
        """One product with these gives a term's pull on the residuals, and its overlap with the terms."""
        weighted = self._basis * self.fit.weights
        pull = (self.fit.residuals - (weighted @ self.fit.residuals) @ self._basis) * self.fit.weights
        return np.vstack([pull, weighted])

    @cached_property
    def _factor_products(self) -> tuple[Floats, Floats]:
        products = self.design.matrix @ self._probes.T.astype(np.float32)
        norms = self.design.squares @ self.fit.weights.astype(np.float32)
        return products.astype(np.float64), norms.astype(np.float64)

    @cached_property
    def _factor_gains(self) -> Floats:
        return self._gains(*self._factor_products)
