"""A case's route under other counts of its activities. A loop or a branch comes and goes as a whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from counterflow.profile.order import Order
from counterflow.values import Ints

_MOST_ADDED = 12  # instances of one activity


class Variant(NamedTuple):
    """All that a route depends on, which many cases share."""

    trace: tuple[int, ...]  # activities, by the log's codes
    in_sitting: tuple[bool, ...]  # with the one before
    began: tuple[int, ...]  # the rank of each start


class Visit(NamedTuple):
    activity: int
    place: int  # in the real trace; -1 if it did not really happen
    hidden: bool = False  # it is skipped, but the rest of its sitting still waits as it did


@dataclass(frozen=True, eq=False)
class Router:
    order: Order
    steps: Ints  # each activity's number in the order
    modelled: frozenset[int]  # the model has the last word on adding these activities

    def route(self, variant: Variant, counts: Mapping[int, int]) -> list[Visit]:
        """`counts` are met in their order."""
        trace = variant.trace
        dropped = self._dropped(trace, counts)
        visits = [
            Visit(activity, i, i in dropped)
            for i, activity in enumerate(trace)
            if i not in dropped or self._bequeaths(variant, i, dropped)
        ]
        added = {activity: count - trace.count(activity) for activity, count in counts.items()}
        added = {activity: min(more, _MOST_ADDED) for activity, more in added.items() if more > 0}
        for activity, more in list(added.items()):
            for other in np.flatnonzero(self.order.brings[self.steps[activity], self.steps]).tolist():
                if other not in self.modelled and other not in counts:
                    added[other] = max(added.get(other, 0), more)
        return self._with_added(visits, added)

    def awaits(self, variant: Variant, visits: Sequence[Visit]) -> list[list[int]]:
        """For each visit the earlier ones that it waits for directly, the latest first."""
        found: list[list[int]] = []
        behind: list[int] = []  # each visit and all that it waits for, as bits
        for i, visit in enumerate(visits):
            left, direct = (1 << i) - 1, []
            while left:
                j = left.bit_length() - 1
                if self._waits_for(variant, visit, visits[j]):
                    direct.append(j)
                    left &= ~behind[j]
                left &= ~(1 << j)
            found.append(direct)
            behind.append(reduce(or_, (behind[j] for j in direct), 1 << i))
        return found

    def _waits_for(self, variant: Variant, visit: Visit, earlier: Visit) -> bool:
        if min(visit.place, earlier.place) >= 0:
            if visit.place == earlier.place + 1 and variant.in_sitting[visit.place]:
                return True
            if variant.began[visit.place] < variant.began[earlier.place]:
                return False
        elif (
            visit.place < 0 and self.order.sits_with[self.steps[earlier.activity], self.steps[visit.activity]]
        ):
            return True
        return not self._beside[earlier.activity][visit.activity]

    @cached_property
    def _beside(self) -> list[list[bool]]:
        by_step = self.order.beside[:, self.steps].tolist()
        return [by_step[step] for step in self.steps.tolist()]

    @cached_property
    def _follows(self) -> tuple[list[list[bool]], list[list[bool]]]:
        """For each step, the activities that it comes after: where they really happened, and where they are added."""
        order = self.order
        usual = (order.precedes & ~order.beside) | np.eye(len(order.precedes), dtype=bool)
        of_one_loop = order.loops_to | order.loops_to.T | order.brings | order.brings.T
        return usual[self.steps].T.tolist(), (usual | of_one_loop)[self.steps].T.tolist()

    def _dropped(self, trace: tuple[int, ...], counts: Mapping[int, int]) -> set[int]:
        """Later rounds go first. An activity that is skipped altogether takes its branch along, but no round
        in which it was only done again."""
        dropped: set[int] = set()
        steps = tuple(self.steps[list(trace)].tolist())
        fewer = {activity: count for activity, count in counts.items() if count < trace.count(activity)}
        for activity, count in fewer.items():
            rounds = _rounds(self.order, trace, steps)
            places = [i for i, each in enumerate(trace) if each == activity]
            of_main_line = count == 0 and any(i not in rounds for i in places)
            for i in sorted(places, key=lambda i: (i in rounds, i), reverse=True):
                if len(set(places) - dropped) <= count:
                    break
                dropped |= {i} if of_main_line else rounds.get(i, {i})
            branch = self.order.needs[steps, self.steps[activity]]
            if count == 0 and not branch[-1]:  # what the case's end needs is no branch
                dropped.update(np.flatnonzero(branch).tolist())
        return dropped

    def _bequeaths(self, variant: Variant, place: int, dropped: set[int]) -> bool:
        """Whether a step of a sitting leaves its wait to a later one that stays."""
        for later in range(place + 1, len(variant.trace)):
            before, after = (self.steps[variant.trace[i]] for i in (later - 1, later))
            if not (variant.in_sitting[later] and self.order.bequeaths[before, after]):
                return False
            if later not in dropped:
                return True
        return False

    def _with_added(self, visits: list[Visit], added: dict[int, int]) -> list[Visit]:
        """A new activity follows what usually precedes it. Further rounds follow the last one."""
        if not added:
            return visits
        order, steps = self.order, self.steps
        rank = order.precedes[np.ix_(steps[list(added)], steps[list(added)])].sum(axis=0)
        had = {visit.activity for visit in visits}
        waiting = sorted(zip(added, rank.tolist(), strict=True), key=lambda each: (each[0] in had, each[1]))
        for done in range(max(added.values(), default=0)):
            for activity in (activity for activity, _ in waiting if added[activity] > done):
                usual, new = (follows[steps[activity]] for follows in self._follows)
                at = len(visits)
                while at and not (new if visits[at - 1].place < 0 else usual)[visits[at - 1].activity]:
                    at -= 1
                visits.insert(at, Visit(activity, -1))
        return visits


@lru_cache(maxsize=1024)
def _rounds(order: Order, trace: tuple[int, ...], steps: tuple[int, ...]) -> dict[int, set[int]]:
    """The round of each place that lies in one, by loop erasure. Of a repeated stretch, it holds the repeat."""
    rounds: dict[int, set[int]] = {}
    path: list[int] = []
    place = 0
    while place < len(trace):
        path.append(place)
        place += 1
        earlier = [k for k, i in enumerate(path[:-1]) if trace[i] == trace[path[-1]]]
        if not earlier:
            continue
        first, again = earlier[-1] + 1, steps[path[-1]]
        while place < len(trace) and first < len(path) - 1 and trace[path[first]] == trace[place]:
            path.append(place)
            first, place = first + 1, place + 1
        members = {
            i
            for i in path[first:]
            if not order.beside[steps[i], again]
            and (order.loops_to[steps[i], again] or trace.count(trace[i]) > 1 or steps[i] == len(order.names))
        }
        rounds |= dict.fromkeys(members, members)
        path = [i for i in path if i not in members]
    return rounds
