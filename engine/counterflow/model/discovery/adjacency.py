"""Which features are adjacent, and what separates the others: by tests as in PC and FCI, or by a score."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from counterflow import progress
from counterflow.model.discovery.independence import Given
from counterflow.values import Bools

STAGE = "Searching for the graph"
MOST_GIVEN = 5  # features in a separating set
MOST_SETS = 25  # tried for one pair, side and size; those most related to the pair come first

Dependence = Callable[[int, int, Given], float]
"""How far two features depend on each other, given others. Below 1 they are independent."""
Cost = Callable[[int, Given], float]


@dataclass(frozen=True, eq=False)
class Constraints:
    """Knowledge and time, as matrices indexed by (cause, effect)."""

    allowed: Bools
    required: Bools

    @cached_property
    def may_precede(self) -> Bools:
        return closure(self.allowed)

    @cached_property
    def before(self) -> Bools:
        """The pairs whose order is settled."""
        return closure(self.required | (self.may_precede & ~self.may_precede.T))


def closure(edges: Bools) -> Bools:
    """Whether a directed path leads from each node to each other."""
    paths = edges.copy()
    for via in range(len(paths)):
        paths |= np.outer(paths[:, via], paths[via])
    return paths


class Skeleton:
    """It starts with every edge that is allowed. Pairs that knowledge keeps apart have no separating set."""

    def __init__(self, constraints: Constraints, dependence: Dependence) -> None:
        self.constraints, self.dependence = constraints, dependence
        self.adjacent = constraints.allowed | constraints.allowed.T
        self.separators: dict[tuple[int, int], Given] = {}

    def neighbours(self, node: int) -> list[int]:
        return np.flatnonzero(self.adjacent[node]).tolist()

    def prune(self, pool: Callable[[int], Iterable[int]]) -> None:
        """Cut each edge whose ends are independent given a subset of the `pool` of one of them."""
        for size in range(MOST_GIVEN + 1):
            # Fixed for the round, so that the order of the columns does not matter (PC-stable).
            pools = [set(pool(node)) for node in range(len(self.adjacent))]
            for first, second in np.argwhere(np.triu(self.adjacent)).tolist():
                progress.report(STAGE)
                sets = [
                    given for end in (first, second) for given in self._sets(first, second, pools[end], size)
                ]
                best = min(sets, key=lambda given: self.dependence(first, second, given), default=None)
                if best is not None and self.dependence(first, second, best) < 1:
                    self._separate(first, second, best)

    def collision(self, first: int, middle: int, second: int) -> float:
        """The least dependence of a separated pair given `middle`. At a collider it is 1 or more.

        A weak chain looks separated without its middle too, so one separating set is not enough to go by.
        """
        pools = [set(self.neighbours(end)) - {middle} for end in (first, second)]
        sets = [
            given
            for pool in pools
            for size in range(MOST_GIVEN)
            for given in self._sets(first, second, pool, size)
        ]
        least = np.inf
        for given in (self.separators[first, second], *sets):
            if (least := min(least, self.dependence(first, second, given | {middle}))) < 1:
                break
        return least

    def keep_best_scoring(self, cost: Cost) -> None:
        """GFCI's first step: keep the edges of the best-scoring acyclic graph."""
        search = _OrderSearch(self.constraints, cost)
        order = search.best_order(self.constraints.before)
        for place, effect in enumerate(order):
            parents = search.parents(effect, order[:place])
            for other in order[:place]:
                if self.adjacent[other, effect] and other not in parents:
                    self._separate(other, effect, parents)

    def _sets(self, first: int, second: int, pool: set[int], size: int) -> list[Given]:
        # A smallest separating set holds only ancestors of the pair.
        early = self.constraints.may_precede
        usable = [z for z in sorted(pool - {first, second}) if early[z, first] or early[z, second]]
        if size:
            usable.sort(
                key=lambda z: -self.dependence(z, first, Given()) * self.dependence(z, second, Given())
            )
        return [Given(chosen) for chosen in islice(combinations(usable, size), MOST_SETS)]

    def _separate(self, first: int, second: int, given: Given) -> None:
        if not (self.constraints.required[first, second] or self.constraints.required[second, first]):
            self.adjacent[first, second] = self.adjacent[second, first] = False
            self.separators[first, second] = self.separators[second, first] = given


class _OrderSearch:
    """BOSS: move each feature to its best place in a causal order, until none moves."""

    def __init__(self, constraints: Constraints, cost: Cost) -> None:
        self._allowed = [Given(np.flatnonzero(column).tolist()) for column in constraints.allowed.T]
        self._required = [Given(np.flatnonzero(column).tolist()) for column in constraints.required.T]
        self._cost = cost
        self._chosen: dict[tuple[int, Given], Given] = {}
        # Only pairs of which one helps to predict the other, beside all the rest, can be adjacent.
        blankets = [self.parents(node, options) for node, options in enumerate(self._allowed)]
        self._allowed = [
            Given(other for other in options if other in blankets[node] or node in blankets[other])
            for node, options in enumerate(self._allowed)
        ]

    def best_order(self, before: Bools) -> list[int]:
        order: list[int] = np.argsort(before.sum(axis=0), kind="stable").tolist()
        for _ in range(len(order)):
            previous = order
            for node in previous:
                order = self._moved(node, order, before)
            if order == previous:
                break
        return order

    def parents(self, effect: int, earlier: Iterable[int]) -> Given:
        """Add or drop the cause that helps most, while any does."""
        options = self._allowed[effect].intersection(earlier) - self._required[effect]
        if (effect, options) not in self._chosen:
            progress.report(STAGE)
            parents, best = None, self._required[effect]
            while best != parents:
                parents = best
                steps = [parents, *(parents ^ {option} for option in sorted(options))]
                best = min(steps, key=lambda causes: self._cost(effect, causes))
            self._chosen[effect, options] = best
        return self._chosen[effect, options]

    def _moved(self, node: int, order: list[int], before: Bools) -> list[int]:
        rest = [other for other in order if other != node]
        first = max((place + 1 for place, other in enumerate(rest) if before[other, node]), default=0)
        last = min((place for place, other in enumerate(rest) if before[node, other]), default=len(rest))
        costs, passed = {}, 0.0
        for place in range(first, last + 1):
            if place > first:
                other, earlier = rest[place - 1], rest[: place - 1]
                passed += self._best_cost(other, earlier) - self._best_cost(other, [*earlier, node])
            costs[place] = passed + self._best_cost(node, rest[:place])
        best = min(costs, key=costs.__getitem__)
        return [*rest[:best], node, *rest[best:]] if costs[best] < costs[order.index(node)] - 1e-6 else order

    def _best_cost(self, effect: int, earlier: Iterable[int]) -> float:
        return self._cost(effect, self.parents(effect, earlier))
