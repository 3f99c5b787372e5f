"""The marks at the ends of a skeleton's edges.

The rules are numbered as in Zhang (2008). Rules 5 to 7 concern selection bias, which the paper assumes away.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

import numpy as np

from counterflow import progress
from counterflow.model.discovery.adjacency import STAGE, Skeleton, closure

CIRCLE, ARROW, TAIL = "o", ">", "-"
Step = tuple[int, int]


class Marks:
    """`at[a, b]` is the mark at b on the edge from a. Without `hidden` causes the rules are PC's."""

    def __init__(self, skeleton: Skeleton, hidden: bool) -> None:
        self._skeleton, self._hidden = skeleton, hidden
        self._near = [skeleton.neighbours(node) for node in range(len(skeleton.adjacent))]
        self.at = {(a, b): CIRCLE for a, near in enumerate(self._near) for b in near}
        self.ancestry = np.zeros_like(skeleton.adjacent)
        for a, b in self.at:
            if skeleton.constraints.required[a, b]:
                self._direct(a, b)
        for a, b in self.at:
            if not skeleton.constraints.allowed[b, a]:
                self._point(a, b)
        for _, a, b, c in sorted(self._colliders(), reverse=True):
            if TAIL not in (self.at[a, b], self.at[c, b]):
                self._point(a, b)
                self._point(c, b)

    def possible_separators(self, node: int) -> set[int]:
        """FCI's Possible-D-SEP: the nodes reached through colliders and triangles."""
        starts = [(node, other) for other in self._near[node]]
        return self._reached(
            starts, lambda a, b, c: self.at[a, b] == self.at[c, b] == ARROW or (a, c) in self.at
        )

    def complete(self) -> None:
        """Apply the rules until none changes a mark."""
        before = None
        while before != self.at:
            progress.report(STAGE)
            before = dict(self.at)
            for a, b in self.at:
                if self.at[b, a] == CIRCLE:
                    self._decide(a, b)

    def _decide(self, a: int, b: int) -> None:
        """Settle the circle at a."""
        into = [z for z in self._near[a] if z != b and self.at[z, a] == ARROW]
        if any(self._passes(z, a, b) for z in into):  # rule 1
            self._direct(a, b)
        elif self._leads_back(a, b, into):
            self._point(b, a)
        elif (
            self._hidden
            and not self._discriminate(a, b)
            and self.at[a, b] == ARROW
            and self._is_ancestor(a, b)
        ):
            self._direct(a, b)

    def _leads_back(self, a: int, b: int, into: list[int]) -> bool:
        """Rules 2 and 3, and without hidden causes Meek's fourth: a cannot be an ancestor of b."""
        shared = [z for z in into if (b, z) in self.at]
        if any(self.at[b, z] == ARROW and TAIL in (self.at[z, b], self.at[a, z]) for z in shared):
            return True
        if any(
            self._passes(y, b, z) and self.at[y, b] == self.at[z, b] == CIRCLE
            for y, z in combinations(shared, 2)
        ):
            return True
        return not self._hidden and any(
            self._is_parent(y, z) and self._passes(y, b, a) for z in shared for y in self._near[b]
        )

    def _discriminate(self, a: int, b: int) -> bool:
        """Rule 4: a path of colliders, all parents of b, tells whether a is a collider too."""

        def goes_on(x: int, y: int, z: int) -> bool:
            return z != b and self._is_parent(y, b) and self.at[x, y] == self.at[z, y] == ARROW

        for z in self._near[a]:
            for far in sorted(self._reached([(a, z)], goes_on) - {z}):
                if (given := self._skeleton.separators.get((far, b))) is None:
                    continue
                if a in given:
                    self._direct(a, b)
                elif self._skeleton.collision(far, a, b) >= 1:
                    for step in ((z, a), (b, a), (a, b)):
                        self._point(*step)
                return True
        return False

    def _is_ancestor(self, a: int, b: int) -> bool:
        """Rules 8 to 10, for a o-> b."""
        if self.ancestry[a, b]:
            return True

        def goes_on(x: int, y: int, z: int) -> bool:
            return z != a and self._may_lead(y, z) and self._passes(x, y, z)

        firsts = [z for z in self._near[a] if z != b and self._may_lead(a, z)]
        reach = {z: self._reached([(a, z)], goes_on) for z in firsts}
        if any(b in reach[z] and self._passes(z, a, b) for z in firsts):
            return True
        parents = {z for z in self._near[b] if self._is_parent(z, b)}
        ends = {z: reach[z] & parents for z in firsts if reach[z] & parents}
        return any(self._passes(y, a, z) and len(ends[y] | ends[z]) > 1 for y, z in combinations(ends, 2))

    def _colliders(self) -> Iterator[tuple[float, int, int, int]]:
        """Rule 0, with the evidence for each."""
        for b, near in enumerate(self._near):
            progress.report(STAGE)
            for a, c in combinations(near, 2):
                undecided = CIRCLE in (self.at[a, b], self.at[c, b])
                around = (a, c) in self._skeleton.separators and not self._passes(a, b, c)
                if undecided and around and 1 <= (evidence := self._skeleton.collision(a, b, c)) < np.inf:
                    yield evidence, a, b, c

    def _reached(self, starts: Iterable[Step], goes_on: Callable[[int, int, int], bool]) -> set[int]:
        """The ends of the walks that begin with one of `starts` and whose every triple `goes_on`."""
        seen = set(starts)
        waiting = list(seen)
        while waiting:
            x, y = waiting.pop()
            steps = {(y, z) for z in self._near[y] if z != x and goes_on(x, y, z)} - seen
            seen |= steps
            waiting += steps
        return {end for _, end in seen}

    def _passes(self, a: int, b: int, c: int) -> bool:
        """Whether a and c are separated through b, which then is no collider."""
        return b in self._skeleton.separators.get((a, c), ())

    def _is_parent(self, a: int, b: int) -> bool:
        return self.at.get((b, a)) == TAIL

    def _may_lead(self, a: int, b: int) -> bool:
        return self.at[b, a] != ARROW and self.at[a, b] != TAIL

    def _point(self, a: int, b: int) -> None:
        """Put an arrowhead at b."""
        if not self._hidden:
            self._direct(a, b)
        elif self.at[a, b] == CIRCLE and not self.ancestry[b, a]:
            self.at[a, b] = ARROW

    def _direct(self, a: int, b: int) -> None:
        """Make it a --> b, unless tests that contradict each other would close a cycle."""
        if self._may_lead(a, b) and not self.ancestry[b, a] and self._skeleton.constraints.allowed[a, b]:
            self.at[b, a], self.at[a, b] = TAIL, ARROW
            self.ancestry[a, b] = True
            self.ancestry = closure(self.ancestry)
