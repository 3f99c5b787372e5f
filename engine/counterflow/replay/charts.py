"""Routes as arrays to lay out from."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from counterflow.replay.routes import Router, Routes, Variant
from counterflow.values import Bools, Ints

_MOST_AWAITED = 5  # the latest of the steps that one waits for; an earlier one hardly ever becomes the last
_MOST_KEPT = 50_000  # routes
_FIELDS = 3  # of a visit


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

    routes: Sequence["_Packed"]
    first: Ints  # where each begins among the rows
    rows: Ints


class _Packed(dict[tuple[tuple[int, int], ...], tuple[bytes, bytes, bytes]]):
    """By the counts that differ, a variant's routes as 64-bit integers: the visits, how many each awaits, and which."""

    def __init__(self, routes: Routes) -> None:
        self._routes = routes

    def __missing__(self, counts: tuple[tuple[int, int], ...]) -> tuple[bytes, bytes, bytes]:
        visits = self._routes.route(dict(counts))
        awaits = self._routes.awaits(visits)
        parts = chain.from_iterable(visits), map(len, awaits), chain.from_iterable(awaits)
        fields, sizes, awaited = (array("q", list(each)).tobytes() for each in parts)
        return self.setdefault(counts, (fields, sizes, awaited))


class Charts:
    """Each route of a variant is worked out once."""

    def __init__(self, router: Router) -> None:
        self.router = router
        self._known: dict[Variant, _Packed] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.router,)

    def traces(self, variants: Sequence[Variant], first: Ints, rows: Ints) -> Traces:
        if sum(map(len, self._known.values())) > _MOST_KEPT:
            self._known.clear()
        for variant in {*variants} - self._known.keys():
            self._known[variant] = _Packed(Routes(self.router, variant))
        return Traces([self._known[variant] for variant in variants], first, rows)


def chart(traces: Traces, situations: Ints, counts: Sequence[Mapping[int, int]]) -> Chart:
    """A route for each of the situations, with the counts of the activities that it is to have otherwise."""
    routes = [
        traces.routes[i][tuple(own.items())] for i, own in zip(situations.tolist(), counts, strict=True)
    ]
    fields, sizes, awaited = (np.frombuffer(b"".join(each), np.int64) for each in zip(*routes, strict=True))
    length = np.array([len(each) for _, each, _ in routes]) // sizes.itemsize
    activity, place, hidden = np.ascontiguousarray(fields.reshape(-1, _FIELDS).T)
    route = np.repeat(np.arange(len(length)), length)
    rows = np.append(traces.rows, -1)[np.where(place < 0, -1, place + traces.first[situations][route])]
    is_last = _lasts(route, activity, hidden == 0)
    return Chart(
        np.cumsum(length) - length, length, activity, rows, hidden > 0, is_last, _padded(awaited, sizes)
    )


def _lasts(route: Ints, activity: Ints, shown: Bools) -> Bools:
    visits = np.flatnonzero(shown)
    cells = (route * (activity.max(initial=0) + 1) + activity)[visits]
    last = np.full(cells.max(initial=0) + 1, -1)
    np.maximum.at(last, cells, visits)
    is_last = np.zeros(len(route), dtype=bool)
    is_last[last[last >= 0]] = True
    return is_last


def _padded(awaited: Ints, sizes: Ints) -> Ints:
    ranks = np.arange(np.clip(sizes.max(initial=0), 1, _MOST_AWAITED))[:, None]
    places = np.where(ranks < sizes, np.cumsum(sizes) - sizes + ranks, -1)
    return np.append(awaited + 1, 0).take(places)
