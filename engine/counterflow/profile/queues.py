"""The backlog of a moment, as the instances that became ready before it show it.

With c servers and first come, first served, an arrival's turn comes at the c-th latest end among those ahead of
it (Kiefer and Wolfowitz, 1955). What a wait has beyond that turn is the case's own.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from counterflow.values import Floats, Ints

AHEAD = 12  # instances that are looked at; a straggler further ahead holds nobody up
LINE_SPAN = 2.0**34  # seconds between lines that share an axis; more than any log covers
_IN_ORDER = 0.95


@dataclass(frozen=True, eq=False)
class Lined:
    """Instances sorted by line and then by when they joined it. Times are shifted by line, onto one axis."""

    rows: Ints
    line: Ints
    joined: Floats
    start: Floats
    end: Floats

    @classmethod
    def of(cls, rows: Ints, line: Ints, joined: Floats, start: Floats, end: Floats) -> "Lined":
        order = np.lexsort((end, start, joined, line))
        shift = line[order] * LINE_SPAN
        return cls(rows[order], line[order], joined[order] + shift, start[order] + shift, end[order] + shift)

    @property
    def in_order(self) -> bool:
        """Whether they were taken up in the order in which they came."""
        leads = self.leaders == np.arange(len(self.rows))
        return bool(np.mean(np.diff(self.start, prepend=-np.inf)[leads] >= 0) >= _IN_ORDER)

    @property
    def leaders(self) -> Ints:
        """The place of the first to have joined at the same instant as each.

        Those are sorted by how soon they were done, which any batch would pass for a queue with. So none of
        them is ahead of another.
        """
        return np.searchsorted(self.joined, self.joined)

    def latest(self, by_starts: bool, places: Ints) -> Ints:
        """For an arrival just after each of `places`, the places of those ahead, from the latest to end or start."""
        times = self.start if by_starts else self.end
        ahead = sliding_window_view(np.append(np.full(AHEAD - 1, -np.inf), times), AHEAD)
        return np.asarray(places[:, None] - np.argsort(-ahead[places, ::-1], axis=1, kind="stable"))

    def turns(self, holders: Ints, by_starts: bool, line: Ints) -> Floats:
        """When the instances at those places make way; long ago for a place before the `line`'s first."""
        times = (self.start if by_starts else self.end)[holders] - line * LINE_SPAN
        return np.where((holders >= 0) & (self.line[holders] == line), times, -LINE_SPAN / 8)

    def place(self, line: Ints, times: Floats) -> Ints:
        """Of the last instance to have joined by each time; that of another line if there is none."""
        return np.searchsorted(self.joined, times + line * LINE_SPAN, side="right") - 1

    def as_taken(self, turns: Floats) -> Floats:
        """Where starts are in order, an arrival takes the very turn of the next one that had to wait."""
        shift = self.line * LINE_SPAN
        next_start = np.minimum.accumulate(self.start[::-1])[::-1]
        joined, start = (np.append(times[1:], np.inf) - shift for times in (self.joined, next_start))
        busy = np.maximum(turns, self.end - shift)
        return np.asarray(np.where(joined < busy, start, np.minimum(turns, start)))
