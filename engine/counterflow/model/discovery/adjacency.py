"""Which features are adjacent, and what separates the others: causal-learn's search, with our test in it."""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations, islice
from math import comb

import numpy as np
from causallearn.graph.GraphNode import GraphNode
from causallearn.utils.cit import CIT, CIT_Base, register_ci_test
from causallearn.utils.FAS import fas

from counterflow import progress
from counterflow.model.discovery.constraints import STAGE, Constraints
from counterflow.model.discovery.independence import ALPHA, Given

MOST_GIVEN = 5  # features in a separating set
MOST_TESTS = 30_000  # for separating sets of one size; causal-learn tries them all, which takes a few seconds
MOST_SETS = 25  # of one size, where a pair is tested again after the search

Pair = tuple[int, int]
Dependence = Callable[[int, int, Given], float]
"""How far two features depend on each other, given others. Below 1 they are independent."""


class Skeleton:
    """Knowledge keeps required edges, but cuts none: a forbidden pair may still share a hidden cause.

    Only a feature that may have no edge at all stays out of the search.
    """

    def __init__(self, constraints: Constraints, dependence: Dependence) -> None:
        self.constraints, self.dependence = constraints, dependence
        takes_part = (constraints.allowed | constraints.allowed.T).any(axis=0)
        self.adjacent = np.outer(takes_part, takes_part)
        np.fill_diagonal(self.adjacent, False)
        self.separators: dict[Pair, Given] = {}
        # Named by number: causal-learn walks sets of nodes, and a text's hash differs from run to run.
        self.nodes = [GraphNode(number) for number in range(len(self.adjacent))]

    def neighbours(self, node: int) -> list[int]:
        return np.flatnonzero(self.adjacent[node]).tolist()

    def search(self) -> None:
        """The fast adjacency search of PC-stable, run again whenever the graph is thin enough to go deeper."""
        no_rows = np.empty((0, len(self.nodes)))  # the test holds the data
        test = CIT(no_rows, _SearchTest.method, skeleton=self)
        searched = -1
        while (depth := self._affordable_depth()) > searched:
            _, separators, _ = fas(no_rows, self.nodes, test, ALPHA, depth=depth, show_progress=False)
            self.separate({(int(a), int(b)): Given(map(int, given)) for (a, b), given in separators.items()})
            searched = depth

    def separate(self, separators: Mapping[Pair, Given]) -> None:
        for (a, b), given in separators.items():
            if self.adjacent[a, b] and not self.is_required(a, b):
                self.adjacent[a, b] = self.adjacent[b, a] = False
                self.separators[a, b] = self.separators[b, a] = given

    def is_required(self, a: int, b: int) -> bool:
        return bool(self.constraints.required[a, b] or self.constraints.required[b, a])

    def may_separate(self, a: int, b: int, other: int) -> bool:
        """A smallest separating set holds only ancestors of the pair."""
        return bool(self.constraints.may_precede[other, a] or self.constraints.may_precede[other, b])

    def likeliest_sets(self, a: int, b: int, pool: Iterable[int]) -> list[Given]:
        """A few subsets of `pool` of each size, from the features that are most related to the pair."""
        usable = [other for other in sorted(set(pool) - {a, b}) if self.may_separate(a, b, other)]
        usable.sort(key=lambda z: -self.dependence(z, a, Given()) * self.dependence(z, b, Given()))
        by_size = (islice(combinations(usable, size), MOST_SETS) for size in range(MOST_GIVEN + 1))
        return [Given(chosen) for sets in by_size for chosen in sets]

    def _affordable_depth(self) -> int:
        degrees = [degree for degree in self.adjacent.sum(axis=0).tolist() if degree]
        for size in range(2, MOST_GIVEN + 1):
            if sum(degree * comb(degree - 1, size) for degree in degrees) > MOST_TESTS:
                return size - 1
        return MOST_GIVEN


class _SearchTest(CIT_Base):  # type: ignore[misc]
    """Our test as causal-learn calls it: the answer is above `ALPHA` for an independent pair."""

    method = "counterflow"

    def __init__(self, data: object, skeleton: Skeleton) -> None:
        super().__init__(data)
        self._skeleton = skeleton

    def __call__(self, a: int, b: int, condition_set: Iterable[int] = ()) -> float:
        progress.report(STAGE)
        skeleton, given = self._skeleton, Given(map(int, condition_set))
        if not skeleton.adjacent[a, b]:
            return 1.0  # causal-learn starts from the complete graph
        if skeleton.is_required(a, b) or not all(skeleton.may_separate(a, b, other) for other in given):
            return 0.0
        return float(skeleton.dependence(int(a), int(b), given) < 1)


register_ci_test(_SearchTest.method, _SearchTest)
