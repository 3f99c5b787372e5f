"""How alike two cases were before a change: in their prospects, and in how likely they were to get it.

This is matching on a prognostic score (Hansen, 2008) and a propensity score (Rosenbaum and Rubin, 1983).
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from counterflow.features.table import Cell, SituationTable
from counterflow.questions.evidence.record import Record
from counterflow.values import Floats, Ints

PERIOD = ""  # stands for the case's start among the features
_BINS, _PERIOD_BINS = 10, 20
_PRIOR_CASES = 10  # a level's mean outcome is shrunk, as if that many average cases had it too
_RIDGE = 10.0  # in cases; it steadies the slopes of features that repeat each other
_MOST_TRAITS = 5
_TRAIT_WEIGHT = 0.5  # against the two scores, which matter more than any one feature


@dataclass(frozen=True, eq=False)
class _Coding:
    """One feature as two numbers: its rank, and the mean outcome of the cases with about that value."""

    knots: Floats  # quantiles; empty for a category
    edges: Floats  # of the bins; for a category, its levels
    means: Floats  # by bin, and last for the cases without a value

    @classmethod
    def of(cls, values: Floats, ordered: bool, outcome: Floats, bins: int) -> Self:
        known = values[~np.isnan(values)]
        knots, edges = np.zeros(0), np.unique(known)
        if ordered and len(known):
            knots = np.quantile(known, np.linspace(0, 1, 101), method="lower")
            edges = np.unique(knots[:: 100 // bins])
        place = cls(knots, edges, np.zeros(0))._bins(values)
        totals, sizes = (np.bincount(place, weights, len(edges) + 1) for weights in (outcome, None))
        return cls(knots, edges, totals / (sizes + _PRIOR_CASES))

    def __call__(self, values: Floats) -> Floats:
        rank = (np.searchsorted(self.knots, values) + np.searchsorted(self.knots, values, "right")) / 2
        rank = np.where(np.isnan(values), len(self.knots) / 2, rank)
        return np.array([rank, self.means[self._bins(values)]])

    def _bins(self, values: Floats) -> Ints:
        if len(self.knots):
            return np.asarray(np.searchsorted(self.edges, np.minimum(values, self.edges[-1])))
        return np.where(np.isin(values, self.edges), np.searchsorted(self.edges, values), len(self.edges))


class Likeness:
    """Plain linear fits to a record. `outcome` has a number per case."""

    def __init__(self, record: Record, outcome: Floats) -> None:
        self._record, table = record, record.table
        self.outcome = standardised(outcome)
        self._codings = {
            name: _Coding.of(column.values, column.feature.scale.ordered, self.outcome, _BINS)
            for name, column in table.columns.items()
            if name != table.target
        } | {PERIOD: _Coding.of(table.starts, True, self.outcome, _PERIOD_BINS)}
        coded = self._coded(table)
        self._centre, self._spread = coded.mean(0), coded.std(0) + 1e-9
        self.traits = (coded - self._centre) / self._spread
        self.projections: dict[tuple[int, bytes], Floats] = {}  # of periods' traits on some axes
        self._place = {name: 2 * i for i, name in enumerate(self._codings)}

    def traits_of(self, table: SituationTable) -> Floats:
        """A row per situation. What a running case has yet to show counts as average."""
        traits = (self._coded(table) - self._centre) / self._spread
        for name in self._codings.keys() - {PERIOD}:
            traits[np.ix_(table[name].cells == Cell.PENDING, self.columns([name]))] = 0.0
        return np.asarray(traits)

    def columns(self, names: Iterable[str]) -> Ints:
        return np.array([self._place[name] + side for name in names for side in (0, 1)], dtype=np.int64)

    def pull(self, dose: Floats) -> Floats:
        """Every trait's product with how far each case had a change."""
        return np.asarray(standardised(dose) @ self.traits)

    def axes(self, changed: Collection[str], treatments: Sequence[Floats]) -> Floats:
        """The directions, among the traits, in which cases must be near each other. Units are standard deviations.

        Each of `treatments` is what `pull` gives for one of the changes.
        """
        before, own = self.columns([*self._record.before(changed), PERIOD]), self.columns(changed)
        slopes = self.slopes(np.concatenate([before, own]), self._pulls)[: len(before)]
        pulls = np.array(treatments).reshape(len(treatments), self.traits.shape[1]).T
        # Cases with the same prospects for different reasons may answer a change differently.
        pairs = slopes.reshape(-1, 2)
        strongest = np.argsort(-np.square(pairs).sum(1), kind="stable")[:_MOST_TRAITS]
        singly = _TRAIT_WEIGHT * slopes[:, None] * (np.arange(len(before))[:, None] // 2 == strongest)
        axes = np.zeros((self.traits.shape[1], 1 + len(treatments) + len(strongest)))
        axes[before, 0], axes[before, 1 + len(treatments) :] = slopes, singly
        # Who decided is left out of the propensity: their habits are why like cases were treated differently.
        impersonal = np.setdiff1d(before, self.columns(self._record.people))
        axes[impersonal, 1 : 1 + len(treatments)] = self.slopes(impersonal, pulls)
        return axes

    def explained(self, changed: Collection[str]) -> float:
        """The share of the outcome's variance that is settled once those features are."""
        columns = self.columns([*self._record.before(changed), PERIOD, *changed])
        return float(self.slopes(columns, self._pulls) @ self._pulls[columns]) / len(self.outcome)

    def slopes(self, columns: Ints, pulls: Floats) -> Floats:
        """Ridge regression on those traits. `pulls` holds every trait's product with each response."""
        gram = self._gram[np.ix_(columns, columns)] + _RIDGE * np.eye(len(columns))
        return np.asarray(np.linalg.solve(gram, pulls[columns]), dtype=np.float64)

    def _coded(self, table: SituationTable) -> Floats:
        values = {name: table.starts if name == PERIOD else table[name].values for name in self._codings}
        return np.ascontiguousarray(np.concatenate([self._codings[name](values[name]) for name in values]).T)

    @cached_property
    def _gram(self) -> Floats:
        return np.asarray(self.traits.T @ self.traits)

    @cached_property
    def _pulls(self) -> Floats:
        return np.asarray(self.outcome @ self.traits)


def standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() + 1e-12))
