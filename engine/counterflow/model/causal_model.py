"""A structural causal model as an ensemble, whose members each have their own parents and mechanisms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.model.mechanisms.contract import Mechanism
from counterflow.model.mechanisms.given import Given
from counterflow.model.wiring import Wiring
from counterflow.values import Bools, Scale

STABLE = 0.75
_SHOWN = 0.5
_MOST_PATHS = 4


@dataclass(frozen=True, eq=False)
class CausalModel:
    target: str
    scales: dict[str, Scale]
    mechanisms: dict[str, Mechanism]  # in the first member's causal order
    members: int
    rows: int  # that it was learned from
    seed: int
    marks: tuple[Edge, ...] = ()  # what discovery, or the user's graph, says of hidden causes

    @cached_property
    def wiring(self) -> Wiring:
        return Wiring(self.mechanisms, self.members)

    @cached_property
    def exact(self) -> bool:
        """Whether given equations alone carry every effect to the target."""
        upstream = {name: self.mechanisms[name] for name in self.wiring.ancestors([self.target])}
        return isinstance(upstream[self.target], Given) and all(
            isinstance(mechanism, Given) or not mechanism.uses() for mechanism in upstream.values()
        )

    @cached_property
    def graph(self) -> CausalGraph:
        """The edges that most members hold. One that they hold in both directions is undecided."""
        marked = {frozenset((edge.source, edge.target)): edge for edge in self.marks}
        edges = []
        for first, second in combinations(self.mechanisms, 2):
            forward, backward = self._share(first, second), self._share(second, first)
            ends = (first, second) if forward >= backward else (second, first)
            if mark := marked.get(frozenset(ends)):
                edges.append(mark)
            elif forward + backward >= _SHOWN:
                undecided = min(forward, backward) > 0.1 * (forward + backward)
                edges.append(Edge(*ends, "---" if undecided else "-->", round(forward + backward, 3)))
        return CausalGraph(tuple(self.mechanisms), tuple(edges))

    def paths(self, feature: str) -> list[tuple[str, ...]]:
        """The shortest few. Members may disagree on which path an effect takes, or on a direction along it."""
        if feature not in self.mechanisms:
            return []
        if self._reaching[feature].mean() <= 0.1:
            return []
        return self._paths(feature, 0.1 if self.stable(feature) else STABLE)

    def stable(self, feature: str) -> bool:
        return bool(self._reaching[feature].mean() >= STABLE)

    def confounded(self, feature: str) -> bool:
        """Whether its edge to the target, or some edge of each of its paths, may stand for a hidden cause."""
        doubted = {frozenset((edge.source, edge.target)) for edge in self.marks if edge.mark != "---"}
        paths = [(feature, *path, self.target) for path in self.paths(feature)] if doubted else []
        unsure = [not doubted.isdisjoint(map(frozenset, pairwise(path))) for path in paths]
        return frozenset((feature, self.target)) in doubted or (bool(paths) and all(unsure))

    def descendants(self, names: Iterable[str]) -> set[str]:
        """What more than a few of the members move along with those features."""
        found = [name for name in names if name in self.mechanisms]
        for name in found:
            found += [child for child in self._children[name] if child not in found]
        return set(found)

    def parents(self, name: str) -> list[str]:
        """Those that it has in the graph; of an undecided edge, by the first member's direction."""
        earlier = list(self.mechanisms)[: list(self.mechanisms).index(name)]
        return [other for other in earlier if self._share(other, name) + self._share(name, other) >= _SHOWN]

    def _share(self, cause: str, effect: str) -> float:
        members = self.wiring.uses[effect].get(cause)
        return 0.0 if members is None else float(members.mean())

    def _paths(self, feature: str, stability: float) -> list[tuple[str, ...]]:
        found: list[tuple[str, ...]] = []
        queue: list[tuple[str, ...]] = [(feature,)]
        visits = dict.fromkeys(self.mechanisms, 0)
        for path in queue:
            for child, (forward, backward) in self._children[path[-1]].items():
                if forward + backward < stability or child in path or visits[child] == _MOST_PATHS:
                    continue
                visits[child] += 1
                if child == self.target:
                    found.append(path[1:])
                else:
                    queue.append((*path, child))
        return found

    @cached_property
    def _children(self) -> dict[str, dict[str, tuple[float, float]]]:
        """With the shares of members that hold the edge, and its reverse. Early model files hold `<->` edges."""
        effectless = {frozenset((edge.source, edge.target)) for edge in self.marks if edge.mark == "<->"}
        return {
            name: {
                child: (self._share(name, child), self._share(child, name))
                for child in self.mechanisms
                if self._share(name, child) > 0.1 and frozenset((name, child)) not in effectless
            }
            for name in self.mechanisms
        }

    @cached_property
    def _reaching(self) -> dict[str, Bools]:
        """The members in which each feature has a path to the target."""
        reaching = {name: np.full(self.members, name == self.target) for name in self.mechanisms}
        for name in reversed(self.wiring.schedule):
            for parent, members in self.wiring.uses[name].items():
                reaching[parent] |= members & reaching[name]
        return reaching
