"""The routes that a batch of situations has been sent on so far, as arrays to lay out from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.replay.timeline import Timeline
from counterflow.values import Bools, Ints

_MOST_AWAITED = 5  # the latest of the steps that one waits for; an earlier one hardly ever becomes the last


@dataclass(frozen=True, eq=False)
class Chart:
    """Some routes' visits, one route after another."""

    first: Ints  # by route
    length: Ints
    visits: (
        Ints  # as rows of: activity, row, hidden, whether it is its activity's last, and the places awaited
    )

    @cached_property
    def activity(self) -> Ints:
        return self.visits[:, 0].copy()

    @cached_property
    def row(self) -> Ints:
        return self.visits[:, 1].copy()

    @cached_property
    def hidden(self) -> Bools:
        return np.asarray(self.visits[:, 2] > 0)

    @cached_property
    def is_last(self) -> Bools:
        return np.asarray(self.visits[:, 3] > 0)

    @cached_property
    def awaits(self) -> Ints:
        """Places from 1 within the route, where 0 is the beginning of the case, as (awaited, visits)."""
        return np.ascontiguousarray(self.visits[:, 4:].T)


class Charts:
    """Each route is worked out once."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._modelled = timeline, frozenset(timeline.counts.values())
        self._known: dict[tuple[int, tuple[tuple[int, int], ...]], Ints] = {}

    def chart(self, routes: Sequence[tuple[int, Mapping[int, int]]]) -> Chart:
        """A route is a situation with the counts of the activities that it is to have otherwise."""
        visits = [self._visits(situation, counts) for situation, counts in routes]
        length = np.array([len(each) for each in visits], dtype=np.int64)
        return Chart(np.cumsum(length) - length, length, np.concatenate(visits))

    def _visits(self, situation: int, counts: Mapping[int, int]) -> Ints:
        key = situation, tuple(counts.items())
        if key not in self._known:
            router = self._timeline.router
            visits = router.route(self._timeline.traces.rows(situation), counts, self._modelled)
            last = {visit.activity: i for i, visit in enumerate(visits) if not visit.hidden}
            rows = [
                (
                    *visit,
                    last.get(visit.activity) == i,
                    *([j + 1 for j in awaited] + [0] * _MOST_AWAITED)[:_MOST_AWAITED],
                )
                for i, (visit, awaited) in enumerate(zip(visits, router.awaits(visits), strict=True))
            ]
            self._known[key] = np.array(rows, dtype=np.int64).reshape(-1, 4 + _MOST_AWAITED)
        return self._known[key]
