"""Routes as arrays to lay out from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from counterflow.replay.routes import Router, Variant
from counterflow.values import Bools, Ints

_MOST_AWAITED = 5  # the latest of the steps that one waits for; an earlier one hardly ever becomes the last
_MOST_KEPT = 20_000  # routes


@dataclass(frozen=True, eq=False)
class Chart:
    """Some routes' visits, one route after another."""

    first: Ints  # by route
    length: Ints
    activity: Ints  # by visit
    row: Ints  # in the log; -1 if it did not really happen
    hidden: Bools
    is_last: Bools  # of its activity
    awaits: Ints  # places from 1 within the route, where 0 is the beginning of the case, as (awaited, visits)


@dataclass(frozen=True, eq=False)
class Traces:
    """Some situations' real traces."""

    variants: Sequence[Variant]
    first: Ints  # where each begins among the rows
    rows: Ints


class Charts:
    """Each route of a variant is worked out once."""

    def __init__(self, router: Router) -> None:
        self.router = router
        self._known: dict[tuple[Variant, tuple[tuple[int, int], ...]], Ints] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.router,)

    def chart(self, traces: Traces, situations: Ints, counts: Sequence[Mapping[int, int]]) -> Chart:
        """A route for each of the situations, with the counts of the activities that it is to have otherwise."""
        variants = (traces.variants[situation] for situation in situations.tolist())
        routes = list(map(self._visits, variants, counts))
        length = np.array([len(each) for each in routes], dtype=np.int64)
        activity, place, hidden, is_last, *awaits = np.ascontiguousarray(np.concatenate(routes).T)
        rows = np.append(traces.rows, -1)[
            np.where(place < 0, -1, place + np.repeat(traces.first[situations], length))
        ]
        return Chart(
            np.cumsum(length) - length, length, activity, rows, hidden > 0, is_last > 0, np.array(awaits)
        )

    def _visits(self, variant: Variant, counts: Mapping[int, int]) -> Ints:
        key = variant, tuple(counts.items())
        if (known := self._known.get(key)) is not None:
            return known
        if len(self._known) > _MOST_KEPT:
            self._known.clear()
        visits = self.router.route(variant, counts)
        last = {visit.activity: i for i, visit in enumerate(visits) if not visit.hidden}
        none = [-1] * _MOST_AWAITED
        rows = [
            (*visit, last.get(visit.activity) == i, *(awaited + none)[:_MOST_AWAITED])
            for i, (visit, awaited) in enumerate(
                zip(visits, self.router.awaits(variant, visits), strict=True)
            )
        ]
        found = np.array(rows, dtype=np.int64).reshape(-1, 4 + _MOST_AWAITED)
        found[:, 4:] += 1
        return self._known.setdefault(key, found)
