"""Choices: activities or 0/1 columns of which a case has just one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.features.table import Column, Nature, SituationTable
from counterflow.profile.events import Events
from counterflow.roles.restating import SLIPS
from counterflow.values import Bools, Floats, Kind

_ROWS = 5000
_FEWEST = 3  # cases that take an alternative
_REPEATED = 0.2  # of an alternative's cases; a step that more of them repeat is a loop
_EXPECTED_TOGETHER = 6.0  # cases with both, by chance; none then happens with a chance of 1 in 400
_BOTH = 0.1  # of the rarer of two stand-ins, where a case may fall back from one on the other
_SAME_PLACE = 0.5  # how far their predecessors overlap


@dataclass(frozen=True)
class Choice:
    alternatives: tuple[str, ...]  # features that are above 0 where the case went that way
    optional: bool = False  # a case may have none of them, as where a table's first dummy is dropped

    @property
    def name(self) -> str:
        return " | ".join(self.alternatives)


def find_choices(table: SituationTable, events: Events | None) -> tuple[Choice, ...]:
    """Each feature is in one choice at most."""
    rows = np.flatnonzero(table.finished)
    rows = rows[np.argsort(table.clusters[rows], kind="stable")][:: len(rows) // _ROWS + 1]
    columns = [column.take(rows) for name, column in table.columns.items() if name != table.target]
    steps = [column for column in columns if column.feature.nature is Nature.OCCURRENCE]
    steps = sorted((step for step in steps if np.sum(step.values > 0) >= _FEWEST), key=_place)
    found = list(_routes(steps)) if steps else []
    taken = {name for choice in found for name in choice.alternatives}
    steps = [step for step in steps if step.feature.name not in taken and not _is_loop(step)]
    found += _stand_ins(steps, events) if steps and events else []
    dummies = [column for column in columns if _is_dummy(column)]
    for activity in dict.fromkeys(column.feature.activity for column in dummies):
        found += _one_hot([column for column in dummies if column.feature.activity == activity])
    return tuple(found)


def _routes(steps: Sequence[Column]) -> Iterator[Choice]:
    """Activities that exclude each other, and between them take in all the cases, or all that have some step."""
    places = np.array([_place(step) for step in steps])
    done = np.array([step.values > 0 for step in steps], dtype=np.float32)
    together, sizes = done @ done.T, done.sum(axis=1)
    smaller = np.minimum(sizes, sizes[:, None])
    apart = together <= SLIPS * smaller
    alike = together >= (1 - SLIPS) * np.maximum(sizes, sizes[:, None])
    # Of the steps of one branch, the first stands for it.
    free = ~np.tril(alike, -1).any(axis=1) & apart.any(axis=1)
    free &= [not _is_loop(step) for step in steps]
    narrowest_first = np.argsort(sizes, kind="stable").tolist()
    inside = together >= (1 - SLIPS) * sizes
    scopes = [
        *((sizes[i], inside[i] & (places > places[i])) for i in narrowest_first),  # after a common step
        (done.shape[1], np.ones(len(steps), dtype=bool)),
        *((sizes[i], inside[i] & ~alike[i]) for i in narrowest_first),  # before one
    ]
    for size, within in scopes:
        for first in np.flatnonzero(free & within).tolist():
            chosen = _exclusive(first, free & within, apart) if free[first] else []
            if len(chosen) > 1 and abs(sizes[chosen].sum() - size) <= SLIPS * min(
                size, 10 * sizes[chosen].min()
            ):
                free[chosen] = False
                yield Choice(tuple(steps[i].feature.name for i in chosen))


def _stand_ins(steps: Sequence[Column], events: Events) -> Iterator[Choice]:
    """Activities that come after the same others and shun each other, though some cases have none of them."""
    steps = [step for step in steps if step.feature.activity in events.codes and not step.feature.closing]
    if not steps:
        return
    done = np.array([step.values > 0 for step in steps], dtype=np.float32)
    together, sizes = done @ done.T, done.sum(axis=1)
    by_chance = np.outer(sizes, sizes) / done.shape[1]
    apart = (together <= _BOTH * np.minimum(sizes, sizes[:, None])) & (
        by_chance >= _EXPECTED_TOGETHER + 3 * together
    )
    codes = [events.codes[str(step.feature.activity)] for step in steps]
    predecessors = _predecessors(events, codes)
    apart &= np.minimum(predecessors, predecessors[:, None]).sum(axis=2) >= _SAME_PLACE
    free = apart.any(axis=1)
    for first in np.flatnonzero(free).tolist():
        if free[first] and len(chosen := _exclusive(first, free, apart)) > 1:
            free[chosen] = False
            yield Choice(tuple(steps[i].feature.name for i in chosen), optional=True)


def _predecessors(events: Events, codes: Sequence[int]) -> Floats:
    """For each of those activities, the shares of the activities just before it."""
    log, rows = events.log, events.rows_of(events.sample)
    rows = rows[(rows > events.first[log.case[rows]]) & np.isin(log.activity[rows], codes)]
    kinds, before = np.unique(log.activity[rows - 1], return_inverse=True)
    counts = np.array(
        [np.bincount(before[log.activity[rows] == code], minlength=len(kinds)) for code in codes]
    )
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def _one_hot(dummies: Sequence[Column]) -> Iterator[Choice]:
    """Columns that are never 1 together, where they add up to 1 or chance would have brought them together."""
    done = np.array([np.nan_to_num(column.values) for column in dummies])
    known = np.array([column.observed for column in dummies])
    apart, sizes, free = done @ done.T == 0, done.sum(axis=1), np.ones(len(dummies), dtype=bool)
    for first in range(len(dummies)):
        chosen = _exclusive(first, free, apart) if free[first] else []
        if len(chosen) < 2 or not (cases := known[chosen].all(axis=0).sum()):
            continue
        complete = sizes[chosen].sum() == cases
        expected_together = (sizes[chosen].sum() ** 2 - np.square(sizes[chosen]).sum()) / 2 / cases
        if complete or expected_together >= _EXPECTED_TOGETHER:
            free[chosen] = False
            yield Choice(tuple(dummies[i].feature.name for i in chosen), optional=not complete)


def _exclusive(first: int, allowed: Bools, apart: Bools) -> list[int]:
    """`first`, and in turn each later one that excludes all those so far."""
    chosen, left = [first], allowed & apart[first] & (np.arange(len(allowed)) > first)
    while left.any():
        chosen.append(int(left.argmax()))
        left &= apart[chosen[-1]]
    return chosen


def _is_loop(step: Column) -> bool:
    return bool(np.sum(step.values > 1) > _REPEATED * np.sum(step.values > 0))


def _place(step: Column) -> float:
    """How far into a case the step usually comes."""
    moments: Floats = step.moments[~np.isnan(step.moments)]
    return float(np.median(moments)) if len(moments) else np.inf


def _is_dummy(column: Column) -> bool:
    feature, values = column.feature, column.values[column.observed]
    is_attribute = feature.attribute is not None and feature.scale.kind in (Kind.FLAG, Kind.NUMBER)
    return is_attribute and np.array_equal(np.unique(values), [0, 1])
