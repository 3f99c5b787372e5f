"""The terms on offer for one feature: which there are, and what they cost."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from counterflow.features.table import Nature
from counterflow.model.mechanisms.responses import Fit
from counterflow.model.mechanisms.sample import FEWEST_ROWS, MOST_LEVELS, Sample, support
from counterflow.model.mechanisms.stepwise import Prices
from counterflow.model.mechanisms.terms import Factor, Term, term_at
from counterflow.values import Bools, Floats, Ints

PLAIN = 3.0  # the price of a line or a level, once its feature is a parent
_CONTROL = 10.0


class Design:
    """The `candidates` of one feature on some `rows` of a sample. `required` ones are parents in any case."""

    def __init__(
        self, sample: Sample, rows: Bools, candidates: Sequence[str], required: Collection[str], rough: bool
    ) -> None:
        self.sample, self.mask, self.candidates, self.required = sample, rows, candidates, required
        self.rough = rough  # only the parents and the score are wanted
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
        return Design(self.sample, self.mask, kept, self.required, self.rough)

    def head(self, rows: int) -> "Design":
        """On its first rows, which are a random choice of clusters."""
        if rows not in self._heads:
            mask = self.mask & (self.mask.cumsum() <= rows)
            self._heads[rows] = Design(self.sample, mask, self.candidates, self.required, self.rough)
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

    def values(self, name: str) -> Floats:
        return self._values[name]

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
            if len(column.feature.scale.levels) > MOST_LEVELS and column.feature.nature is not Nature.OWNER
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
        if any(len(term) > 1 for term in terms):  # an interaction may have a better shape
            shapes = [self.sample.shapes(name) for name in numeric]
            for family in (
                [each.powers for each in shapes if each.powers],
                [each.polynomials for each in shapes],
            ):
                products += [pair for two in combinations(family[:3], 2) for pair in product(*two)]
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
