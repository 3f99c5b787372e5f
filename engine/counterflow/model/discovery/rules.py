"""Everything that constrains the graph before it is learned, in one place."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from counterflow.features.table import SituationTable
from counterflow.features.tiers import Tiers
from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.model.discovery.knowledge import Knowledge

Pair = tuple[str, str]


@dataclass(frozen=True)
class Rules:
    """`knowledge` holds the edges of given equations and of a given graph too, as required ones."""

    table: SituationTable
    tiers: Tiers
    knowledge: Knowledge
    settled: Collection[str] = ()  # features with an equation, which gain no other parent
    copies: Mapping[str, str] = field(default_factory=dict)  # a feature that repeats another, and that one
    skeleton: CausalGraph | None = None  # between its nodes, only its edges may be used

    def candidates(self, name: str, earlier: Iterable[str]) -> list[str]:
        """Those of `earlier` that may be parents of `name`."""
        if name in self.settled:
            return self.required(name)
        return [cause for cause in earlier if (cause, name) in self._fixed or self._allows(cause, name)]

    def required(self, name: str) -> list[str]:
        return sorted(cause for cause, effect in self._required if effect == name)

    def keeps(self, order: Sequence[str]) -> bool:
        """Whether each edge that must be there points forward."""
        place = {name: i for i, name in enumerate(order)} if self._fixed else {}
        return all(place[cause] < place[effect] for cause, effect in self._fixed)

    def leaves_open(self, edge: Edge) -> bool:
        """Whether knowledge neither settles the edge's direction nor rules it out."""
        ways = {(edge.source, edge.target), (edge.target, edge.source)}
        return not ways & self.knowledge.required and any(self._allows(*way) for way in ways)

    def first_order(self) -> list[str]:
        """By time and by the user's tiers, except that a required cause moves up before its effect."""
        stated = {name: i for i, tier in enumerate(self.knowledge.tiers) for name in tier}
        order: dict[str, None] = {}

        def place(name: str) -> None:
            if name not in order:
                for cause in sorted(cause for cause, effect in self._fixed if effect == name):
                    place(cause)
                order[name] = None

        for tier in self.tiers:
            for name in sorted(tier, key=lambda name: stated.get(name, -1)):
                place(name)
        return list(order)

    def _allows(self, cause: str, effect: str) -> bool:
        if cause in self.copies or effect in self.copies or not self.knowledge.allows(cause, effect):
            return False
        if self.skeleton is None or not {cause, effect} <= set(self.skeleton.nodes):
            return True
        return (cause, effect) in self._open

    @cached_property
    def _open(self) -> set[Pair]:
        edges = self.skeleton.edges if self.skeleton else ()
        backward = {(edge.target, edge.source) for edge in edges if edge.mark not in ("-->", "o->")}
        return {(edge.source, edge.target) for edge in edges} | backward

    @cached_property
    def _required(self) -> frozenset[Pair]:
        copied = [(original, copy) for copy, original in self.copies.items()]
        return _with(self.knowledge, copied).required

    @cached_property
    def _fixed(self) -> frozenset[Pair]:
        """The required edges, and those from an activity's count to what is measured at it."""
        gates = [
            (gate, name)
            for name, column in self.table.columns.items()
            if (gate := column.feature.gate) in self.table.columns and name not in self.settled
        ]
        return _with(Knowledge(self._required, self.knowledge.forbidden), gates).required


def _with(knowledge: Knowledge, edges: Iterable[Pair]) -> Knowledge:
    """The knowledge, requiring also those of the edges that it allows."""
    for edge in edges:
        if knowledge.allows(*edge):
            knowledge = Knowledge(knowledge.required | {edge}, knowledge.forbidden)
    return knowledge
