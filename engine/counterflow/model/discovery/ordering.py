"""Directions that time leaves open: a search over orders, scored with the forms that are then fitted."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from counterflow import progress
from counterflow.model.discovery.quick_score import QuickScore
from counterflow.model.discovery.rules import Rules
from counterflow.model.mechanisms.ladder import draft
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.mechanisms.streams import generator
from counterflow.values import Floats

ORDERS = 8
_ROWS = 2400
_EDGE = 8.0
_SMALL, _LARGE = 12, 25
_DEEPEST = 4

Order = list[str]


class _Local(NamedTuple):
    """How well a feature is explained from the `offered` ones."""

    offered: frozenset[str]
    parents: frozenset[str]
    blocks: Floats


@dataclass(frozen=True)
class Orders:
    """The best order first, then others that the data cannot tell from it."""

    orders: list[Order]
    candidates: list[dict[str, list[str]]]  # of each feature, under each order


def search_orders(rules: Rules, seed: int, pinned: Sequence[Sequence[str]] = ()) -> Orders:
    """Features that are `pinned` together keep the directions of the best order in all of them."""
    search = _Search(rules, Sample(rules.table, seed, most_rows=_ROWS))
    best = search.best()
    random = generator(seed, "orders")
    leanings = [
        dict(zip(best, random.permutation(len(best)).tolist(), strict=True)) for _ in range(ORDERS // 2 - 1)
    ]
    leanings = [{name: rank for rank, name in enumerate(best)}, *leanings]
    leanings = [
        {name: side * rank for name, rank in leaning.items()} for leaning in leanings for side in (1, -1)
    ]
    best = search.leaning(best, leanings[0], ())
    orders = [best, *(search.leaning(best, leaning, pinned) for leaning in leanings[1:])]
    common = {name: set.intersection(*(set(o[: o.index(name)]) for o in orders)) for name in best}
    return Orders(
        orders,
        [
            {
                name: rules.candidates(
                    name, [n for n in best if n in common[name] | search.parents(name, order)]
                )
                for name in best
            }
            for order in orders
        ],
    )


class _Search:
    def __init__(self, rules: Rules, sample: Sample) -> None:
        self._rules, self._sample = rules, sample
        self._start = rules.first_order()
        self._known: dict[str, list[_Local]] = {name: [] for name in self._start}
        self._neighbours: dict[str, set[str]] = {name: set() for name in self._start}
        self._outside: dict[str, set[str]] = {}
        self._quick: QuickScore | None = None
        for done, tier in enumerate(rules.tiers):
            progress.report("Ordering simultaneous features", done, len(rules.tiers))
            self._survey(tier)

    def best(self) -> Order:
        order = self._start
        for group in self._groups():
            order = self._restarted(order, group) if len(group) <= _LARGE else self._quickly(order, group)
        return order

    def _quickly(self, order: Order, group: list[str]) -> Order:
        """A large group is ordered by a cheap score, and only its single edges are then tried with the forms."""
        quick = copy(self)
        quick._quick, quick._known = QuickScore(self._sample), {name: [] for name in order}
        return self._with_edges_turned(quick._restarted(order, group), group)

    def _restarted(self, order: Order, group: list[str]) -> Order:
        """From several orders, as a chain cannot be turned link by link."""
        order = self._climbed(order, group)
        fill = iter(sorted(group, key=order.index, reverse=True))
        starts = [[next(fill) if name in group else name for name in order]]
        starts += [self._raised(order, name, set(), (), _DEEPEST) for name in group if len(group) <= _SMALL]
        for start in dict.fromkeys(map(tuple, starts)):
            if list(start) != order and self._rules.keeps(start):
                climbed = self._climbed(list(start), group)
                order = climbed if self._gain(order, climbed).sum() > 0.5 else order
        return order

    def _groups(self) -> Iterator[list[str]]:
        left = [name for name in self._start if self._neighbours[name]]
        while left:
            group = left[:1]
            for name in group:
                group += [other for other in left if other in self._neighbours[name] and other not in group]
            yield [name for name in left if name in group]
            left = [name for name in left if name not in group]

    def _climbed(self, order: Order, group: list[str]) -> Order:
        """Move one feature at a time to its best place among its neighbours, until no move gains."""
        for _ in range(6):
            before = order
            for done, name in enumerate(group):
                progress.report("Ordering simultaneous features", done, len(group))
                rest = [other for other in order if other != name]
                places = sorted(
                    {rest.index(other) + side for other in self._neighbours[name] for side in (0, 1)}
                )
                moves = [[*rest[:place], name, *rest[place:]] for place in places]
                gains = [self._gain(order, move).sum() if self._rules.keeps(move) else 0 for move in moves]
                if max(gains) > 0.5:
                    order = moves[int(np.argmax(gains))]
            order = self._with_edges_turned(order, group)
            if order == before:
                break
        return order

    def _with_edges_turned(self, order: Order, group: list[str]) -> Order:
        for cause, effect in self._edges(order):
            move = self._reversed(order, cause, effect) if effect in group else None
            if move and self._gain(order, move).sum() > 0.5:
                order = move
        return order

    def leaning(self, order: Order, rank: dict[str, int], pinned: Sequence[Sequence[str]]) -> Order:
        """The order in which features of a lower rank come first, as far as the data leaves that open."""
        placed: set[str] = set()
        for name in sorted(order, key=rank.__getitem__):
            order = self._raised(order, name, placed, pinned, _DEEPEST)
            placed.add(name)
        return order

    def _raised(
        self, order: Order, name: str, placed: set[str], pinned: Sequence[Sequence[str]], depth: int
    ) -> Order:
        """With the undecided edges into a feature turned round. That may need its causes' to be turned first."""
        for cause in sorted((self.parents(name, order) & self._neighbours[name]) - placed, key=order.index)[
            ::-1
        ]:
            if any({cause, name} <= {*group} for group in pinned):
                continue
            move = self._turned(order, cause, name)
            if move is None and depth:
                move = self._turned(
                    self._raised(order, cause, placed | {name}, pinned, depth - 1), cause, name
                )
            order = move or order
        return order

    def _turned(self, order: Order, cause: str, effect: str) -> Order | None:
        """With that edge reversed, if that fits about as well and needs no further edge."""
        move = self._reversed(order, cause, effect)
        # Only an edge whose ends have the same other parents turns freely; one may have been too weak to see.
        if move is None or len(self.parents(effect, order) ^ self.parents(cause, order)) > 2:
            return None
        if len(self._edges(move, outside=True)) > len(self._edges(order, outside=True)):
            return None
        gain = self._gain(order, move)
        return move if gain.sum() > -5 - 3 * gain.std() * np.sqrt(len(gain)) else None

    def parents(self, name: str, order: Order) -> frozenset[str]:
        """Its parents, if it has neighbours in its tier."""
        if not self._neighbours[name]:
            return frozenset()
        return self._local(
            name, self._outside[name] | (self._neighbours[name] & {*order[: order.index(name)]})
        ).parents

    def _survey(self, tier: list[str]) -> None:
        """Find which features of the tier depend on each other, and on which earlier ones."""
        if sum(name not in self._rules.settled for name in tier) == 0 or len(tier) < 2:
            return
        earlier = {name: set(self._start[: self._start.index(name)]) - set(tier) for name in tier}
        for name in tier:
            found = self._local(name, earlier[name] | set(tier) - {name}).parents
            self._outside[name] = set(found) - set(tier)
            for other in found & set(tier):
                self._neighbours[name].add(other)
                self._neighbours[other].add(name)
        for name in tier:
            if self._neighbours[name] and earlier[name]:
                # Under another order, a neighbour's causes may be this feature's own.
                self._outside[name] |= self._local(name, earlier[name]).parents

    def _edges(self, order: Order, outside: bool = False) -> list[tuple[str, str]]:
        """Those within tiers, and with `outside` also those that lead into their ends."""
        edges = [(parent, name) for name in order for parent in sorted(self.parents(name, order))]
        return [(parent, name) for parent, name in edges if outside or parent in self._neighbours[name]]

    def _reversed(self, order: Order, cause: str, effect: str) -> Order | None:
        """The effect, with its ancestors that lie between, moved up before the cause."""
        first, last = order.index(cause), order.index(effect)
        moved = [effect]
        for name in reversed(order[first + 1 : last]):
            if any(name in self.parents(other, order) for other in moved):
                moved.insert(0, name)
        move = [*order[:first], *moved, *(name for name in order[first:] if name not in moved)]
        return move if first < last and self._rules.keeps(move) else None

    def _gain(self, before: Order, after: Order) -> Floats:
        """In each block of cases."""
        gain = np.zeros(1 if self._quick else self._sample.weights.shape[1])
        old, new = ({name: i for i, name in enumerate(order)} for order in (before, after))
        for name, neighbours in self._neighbours.items():
            had, has = ({n for n in neighbours if place[n] < place[name]} for place in (old, new))
            if had != has:
                outside = self._outside[name]
                gain += self._local(name, outside | has).blocks - self._local(name, outside | had).blocks
        return gain

    def _local(self, name: str, offered: set[str]) -> _Local:
        for known in self._known[name]:
            if known.parents <= offered <= known.offered:
                return known
        progress.pulse()
        rules = self._rules
        candidates = rules.candidates(name, [other for other in self._start if other in offered])
        if self._quick:
            parents, score = self._quick(name, candidates)
            local = _Local(frozenset(offered), parents, np.array([score]))
        else:
            required = [parent for parent in rules.required(name) if parent in candidates]
            found = draft(self._sample, name, candidates, required, rough=True)
            # Flexible forms fit a wrong direction nearly as well, so here each edge costs extra.
            price = found.price + _EDGE * len(found.parents)
            local = _Local(frozenset(offered), found.parents, found.blocks - price / len(found.blocks))
        self._known[name].append(local)
        return local
