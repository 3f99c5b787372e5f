"""Which further terms look promising, given a fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.model.mechanisms.design import Design, parents
from counterflow.model.mechanisms.responses import Fit
from counterflow.model.mechanisms.terms import Term
from counterflow.values import Floats, Ints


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

    def refinements(self, margin: float, pairs: bool = False) -> list[Term]:
        """The best of the design's refinements, and with `pairs`, of products of features that do nothing alone."""
        terms = [
            term
            for term in dict.fromkeys(self.design.refinements(self.terms, self.fit))
            if term not in self.terms
        ]
        columns = self.design.columns(terms)
        gains = self._gains(columns @ self._probes.T, np.square(columns) @ self.fit.weights)
        worth = gains - margin * np.array([self.design.price(term) for term in terms])
        return self.design.carried(
            [
                *(terms[i] for i in np.argsort(-worth)[:12] if worth[i] > 0),
                *(self._moderated() if pairs else ()),
            ]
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
