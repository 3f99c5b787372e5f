"""A case's route under other counts of its activities. A loop or a branch comes and goes as a whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, takewhile
from operator import is_
from typing import NamedTuple

import numpy as np

from counterflow.profile.order import Order
from counterflow.values import Bools, Ints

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
    """The order of the steps by the log's activities, as lists, which are quicker to look up one by one."""

    order: Order
    steps: Ints  # each activity's number in the order
    modelled: frozenset[int]  # the model has the last word on adding these activities

    def by_activity(self, matrix: Bools) -> list[list[bool]]:
        rows: list[list[bool]] = matrix[np.ix_(self.steps, self.steps)].tolist()
        return rows

    @cached_property
    def beside(self) -> list[list[bool]]:
        return self.by_activity(self.order.beside)

    @cached_property
    def sits_with(self) -> list[list[bool]]:
        return self.by_activity(self.order.sits_with)

    @cached_property
    def bequeaths(self) -> list[list[bool]]:
        return self.by_activity(self.order.bequeaths)

    @cached_property
    def needed_by(self) -> list[list[bool]]:
        return self.by_activity(self.order.needs.T)

    @cached_property
    def brought(self) -> list[list[int]]:
        """The activities that each further instance brings along, as far as the model does not say."""
        return [
            [other for other in compress(range(len(row)), row) if other not in self.modelled]
            for row in self.by_activity(self.order.brings)
        ]

    def with_added(self, visits: list[Visit], added: dict[int, int]) -> list[Visit]:
        """A new activity follows what usually precedes it. Further rounds follow the last one."""
        had, precedes = {visit.activity for visit in visits}, self._precedes
        waiting = sorted(added, key=lambda each: (each in had, sum(precedes[other][each] for other in added)))
        for done in range(max(added.values())):
            for activity in (activity for activity in waiting if added[activity] > done):
                usual, new = (follows[activity] for follows in self._follows)
                at = len(visits)
                while at and not (new if visits[at - 1].place < 0 else usual)[visits[at - 1].activity]:
                    at -= 1
                visits.insert(at, Visit(activity, -1))
        return visits

    @cached_property
    def _precedes(self) -> list[list[bool]]:
        return self.by_activity(self.order.precedes)

    @cached_property
    def _follows(self) -> tuple[list[list[bool]], list[list[bool]]]:
        """For each activity, those that it comes after: where they really happened, and where they are added."""
        order = self.order
        usual = (order.precedes & ~order.beside) | np.eye(len(order.precedes), dtype=bool)
        of_one_loop = order.loops_to | order.loops_to.T | order.brings | order.brings.T
        return self.by_activity(usual.T), self.by_activity((usual | of_one_loop).T)


class Routes:
    """Those of one variant."""

    def __init__(self, router: Router, variant: Variant) -> None:
        self._router, self._variant = router, variant
        self._real = [Visit(activity, place) for place, activity in enumerate(variant.trace)]
        self._places: dict[int, list[int]] = {}
        for place, activity in enumerate(variant.trace):
            self._places.setdefault(activity, []).append(place)
        self._really_awaited: list[list[int]] = []
        self._really_behind: list[int] = []
        self._await(self._real, self._really_awaited, self._really_behind)

    def route(self, counts: Mapping[int, int]) -> list[Visit]:
        """`counts` are met in their order."""
        more = {activity: count - len(self._places.get(activity, ())) for activity, count in counts.items()}
        dropped = self._dropped({activity: counts[activity] for activity in more if more[activity] < 0})
        visits = list(self._real)
        for place in sorted(dropped, reverse=True):
            if self._bequeaths(place, dropped):
                visits[place] = Visit(visits[place].activity, place, hidden=True)
            else:
                del visits[place]
        added = {activity: min(each, _MOST_ADDED) for activity, each in more.items() if each > 0}
        for activity, each in list(added.items()):
            for other in self._router.brought[activity]:
                if other not in counts:
                    added[other] = max(added.get(other, 0), each)
        return self._router.with_added(visits, added) if added else visits

    def awaits(self, visits: Sequence[Visit]) -> list[list[int]]:
        """For each visit the earlier ones that it waits for directly, the latest first."""
        unchanged = sum(takewhile(bool, map(is_, visits, self._real)))
        awaited = self._really_awaited[:unchanged]
        self._await(visits, awaited, self._really_behind[:unchanged])
        return awaited

    def _await(self, visits: Sequence[Visit], awaited: list[list[int]], behind: list[int]) -> None:
        """Extends both lists to all the visits. `behind` holds each visit and all that it waits for, as bits."""
        beside, sits_with, (_, in_sitting, began) = self._router.beside, self._router.sits_with, self._variant
        for i, (activity, place, _) in enumerate(visits[len(awaited) :], len(awaited)):
            left, reached, direct = (1 << i) - 1, 1 << i, []
            while left:
                j = left.bit_length() - 1
                other, earlier, _ = visits[j]
                if place < 0:
                    waits = sits_with[other][activity] or not beside[other][activity]
                elif earlier >= 0 and place == earlier + 1 and in_sitting[place]:
                    waits = True
                else:
                    waits = not beside[other][activity] and (earlier < 0 or began[place] >= began[earlier])
                if waits:
                    direct.append(j)
                    reached |= behind[j]
                left &= ~(reached | 1 << j)
            awaited.append(direct)
            behind.append(reached)

    def _dropped(self, fewer: Mapping[int, int]) -> set[int]:
        """Later rounds go first. An activity that is skipped altogether takes its branch along, but no round
        in which it was only done again."""
        dropped: set[int] = set()
        for activity, count in fewer.items():
            rounds, places = self._rounds, self._places[activity]
            of_main_line = count == 0 and any(i not in rounds for i in places)
            left = set(places) - dropped
            for i in sorted(places, key=rounds.__contains__)[::-1]:
                if len(left) <= count:
                    break
                going = {i} if of_main_line else rounds.get(i, {i})
                dropped |= going
                left -= going
            needs_it = self._router.needed_by[activity]
            if count == 0 and not needs_it[self._variant.trace[-1]]:  # what the case's end needs is no branch
                dropped.update(*(own for other, own in self._places.items() if needs_it[other]))
        return dropped

    def _bequeaths(self, place: int, dropped: set[int]) -> bool:
        """Whether a step of a sitting leaves its wait to a later one that stays."""
        trace, in_sitting, _ = self._variant
        for later in range(place + 1, len(trace)):
            if not (in_sitting[later] and self._router.bequeaths[trace[later - 1]][trace[later]]):
                return False
            if later not in dropped:
                return True
        return False

    @cached_property
    def _rounds(self) -> dict[int, set[int]]:
        trace = self._variant.trace
        return _rounds_of(self._router.order, trace, self._router.steps[list(trace)].tolist())


def _rounds_of(order: Order, trace: tuple[int, ...], steps: list[int]) -> dict[int, set[int]]:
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
