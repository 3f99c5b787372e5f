"""GFCI's first step: the best-scoring acyclic graph, by BOSS (Andrews et al., 2023).

causal-learn's BOSS takes neither knowledge nor a score of ours.
"""

from collections.abc import Callable, Iterable

import numpy as np

from counterflow import progress
from counterflow.model.discovery.constraints import STAGE, Constraints
from counterflow.model.discovery.independence import Given
from counterflow.values import Bools

Cost = Callable[[int, Given], float]


def separated_by_score(constraints: Constraints, cost: Cost) -> dict[tuple[int, int], Given]:
    """The allowed edges that the best graph lacks, each with the parents of its later end."""
    search = _OrderSearch(constraints, cost)
    order = search.best_order(constraints.before)
    separators = {}
    for place, effect in enumerate(order):
        parents = search.parents(effect, order[:place])
        for other in set(order[:place]) - parents:
            if constraints.allowed[other, effect] or constraints.allowed[effect, other]:
                separators[other, effect] = parents
    return separators


class _OrderSearch:
    """Move each feature to its best place in a causal order, until none moves."""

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
