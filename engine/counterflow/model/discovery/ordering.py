"""Directions that time leaves open: a search over orders, scored with the forms that are then fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from counterflow import progress
from counterflow.model.discovery.local_scores import Local, LocalScores, by_the_forms
from counterflow.model.discovery.quick_score import QuickScore
from counterflow.model.discovery.rules import Rules
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.mechanisms.streams import generator
from counterflow.values import Floats

ORDERS = 8
_ROWS = 2400
_CLOSE = 20.0  # in log-likelihood: where the quick score makes less difference, the forms decide
_SMALL, _LARGE = 12, 25
_DEEPEST = 4

Order = list[str]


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

    def candidates(name: str, order: Order) -> list[str]:
        offered = common[name] | search.parents(name, order)
        return rules.candidates(name, [other for other in best if other in offered])

    return Orders(orders, [{name: candidates(name, order) for name in best} for order in orders])


class _Search:
    """A large tier is searched with a quick score, and the forms are asked only about its close calls."""

    def __init__(self, rules: Rules, sample: Sample) -> None:
        self._rules, self._start = rules, rules.first_order()
        self._in_large_tier = {name for tier in rules.tiers if len(tier) > _LARGE for name in tier}
        self._forms = LocalScores(rules, by_the_forms(sample, rules))
        self._quick = LocalScores(rules, QuickScore(sample)) if self._in_large_tier else self._forms
        self._neighbours: dict[str, set[str]] = {name: set() for name in self._start}
        self._outside: dict[str, frozenset[str]] = {}
        for done, tier in enumerate(rules.tiers):
            progress.report("Ordering simultaneous features", done, len(rules.tiers))
            self._survey(tier)

    def best(self) -> Order:
        order = self._start
        for group in self._groups():
            order = self._restarted(order, group)
            if group[0] in self._in_large_tier:
                order = self._with_edges_turned(order, group, closely=True)
        return order

    def _restarted(self, order: Order, group: list[str]) -> Order:
        """From several orders, as a chain cannot be turned link by link."""
        order = self._climbed(order, group)
        small = len(group) <= _SMALL and group[0] not in self._in_large_tier
        fill = iter(sorted(group, key=order.index, reverse=True))
        starts = [[next(fill) if name in group else name for name in order]]
        starts += [self._raised(order, name, set(), (), _DEEPEST) for name in group if small]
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

    def _with_edges_turned(self, order: Order, group: list[str], closely: bool = False) -> Order:
        for cause, effect in self._edges(order):
            move = self._reversed(order, cause, effect) if effect in group else None
            if move and self._gain(order, move, closely).sum() > 0.5:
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
        # Only an edge whose ends have the same other parents turns freely; one may have been too weak to see.
        if len(self.parents(effect, order) ^ self.parents(cause, order)) > 2:
            return None
        if (move := self._reversed(order, cause, effect)) is None:
            return None
        changed = [
            (self._local(name, had), self._local(name, has)) for name, had, has in self._offers(order, move)
        ]
        if sum(len(after.parents) - len(before.parents) for before, after in changed) > 0:
            return None
        gain = self._gain(order, move, closely=True)
        return move if gain.sum() > -5 - 3 * gain.std() * np.sqrt(len(gain)) else None

    def parents(self, name: str, order: Order) -> frozenset[str]:
        """Its parents, if it has neighbours in its tier."""
        if not self._neighbours[name]:
            return frozenset()
        earlier = self._neighbours[name].intersection(order[: order.index(name)])
        return self._local(name, self._outside[name] | earlier).parents

    def _survey(self, tier: list[str]) -> None:
        """Find which features of the tier depend on each other, and on which earlier ones."""
        if sum(name not in self._rules.settled for name in tier) == 0 or len(tier) < 2:
            return
        earlier = {name: frozenset(self._start[: self._start.index(name)]) - set(tier) for name in tier}
        for name in tier:
            found = self._local(name, earlier[name] | set(tier) - {name}).parents
            self._outside[name] = found - set(tier)
            for other in found & set(tier):
                self._neighbours[name].add(other)
                self._neighbours[other].add(name)
        for name in tier:
            if self._neighbours[name] and earlier[name]:
                # Under another order, a neighbour's causes may be this feature's own.
                self._outside[name] |= self._local(name, earlier[name]).parents

    def _edges(self, order: Order) -> list[tuple[str, str]]:
        """Those within tiers."""
        return [
            (parent, name)
            for name in order
            for parent in sorted(self.parents(name, order) & self._neighbours[name])
        ]

    def _reversed(self, order: Order, cause: str, effect: str) -> Order | None:
        """The effect, with its ancestors that lie between, moved up before the cause."""
        first, last = order.index(cause), order.index(effect)
        moved, wanted = [effect], set(self.parents(effect, order))
        for name in reversed(order[first + 1 : last]):
            if name in wanted:
                moved.insert(0, name)
                wanted |= self.parents(name, order)
        move = [*order[:first], *moved, *(name for name in order[first:] if name not in moved)]
        return move if first < last and self._rules.keeps(move) else None

    def _gain(self, before: Order, after: Order, closely: bool = False) -> Floats:
        """In each block of cases, or by the quick score in all."""
        offers, gain = list(self._offers(before, after)), np.zeros(1)
        for name, had, has in offers:
            gain = gain + self._local(name, has).blocks - self._local(name, had).blocks
        if closely and offers and offers[0][0] in self._in_large_tier and abs(gain.sum()) < _CLOSE:
            gains = [
                self._forms(name, has).blocks - self._forms(name, had).blocks for name, had, has in offers
            ]
            return np.asarray(np.sum(gains, axis=0))
        return gain

    def _offers(self, before: Order, after: Order) -> Iterator[tuple[str, frozenset[str], frozenset[str]]]:
        """The features whose candidate parents differ between two orders, with those under each."""
        old, new = ({name: i for i, name in enumerate(order)} for order in (before, after))
        for name, neighbours in self._neighbours.items():
            mine_old, mine_new = old[name], new[name]
            for other in neighbours:
                if (old[other] < mine_old) != (new[other] < mine_new):
                    had, has = ({n for n in neighbours if place[n] < place[name]} for place in (old, new))
                    yield name, self._outside[name] | had, self._outside[name] | has
                    break

    def _local(self, name: str, offered: frozenset[str]) -> Local:
        return (self._quick if name in self._in_large_tier else self._forms)(name, offered)
