"""Choices: activities or 0/1 columns of which a case has just one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.features.table import Column, Nature, SituationTable
from counterflow.roles.restating import SLIPS
from counterflow.values import Floats, Kind

_ROWS = 5000
_FEWEST = 3  # cases that take an alternative
_REPEATED = 0.05  # of an alternative's cases; a step that more of them repeat is a loop
_EXPECTED_TOGETHER = 6.0  # cases with both, by chance; none then happens with a chance of 1 in 400


@dataclass(frozen=True)
class Choice:
    alternatives: tuple[str, ...]  # features that are above 0 where the case went that way
    optional: bool = False  # a case may have none of them, as where a table's first dummy is dropped

    @property
    def name(self) -> str:
        return " | ".join(self.alternatives)


def find_choices(table: SituationTable) -> tuple[Choice, ...]:
    """Each feature is in one choice at most."""
    rows = np.flatnonzero(table.finished)
    rows = rows[np.argsort(table.clusters[rows], kind="stable")][:: len(rows) // _ROWS + 1]
    columns = [column.take(rows) for name, column in table.columns.items() if name != table.target]
    steps = [column for column in columns if column.feature.nature is Nature.OCCURRENCE]
    found = list(_routes(steps)) if steps and len(rows) else []
    dummies = [column for column in columns if _is_dummy(column)]
    for activity in dict.fromkeys(column.feature.activity for column in dummies):
        found += _one_hot([column for column in dummies if column.feature.activity == activity])
    return tuple(found)


def _routes(steps: Sequence[Column]) -> Iterator[Choice]:
    """Activities that exclude each other, and between them take in all the cases, or all that have some step."""
    steps = sorted((step for step in steps if np.sum(step.values > 0) >= _FEWEST), key=_place)
    if not steps:
        return
    places = np.array([_place(step) for step in steps])
    done = np.array([step.values > 0 for step in steps], dtype=np.float32)
    together, sizes = done @ done.T, done.sum(axis=1)
    smaller = np.minimum(sizes, sizes[:, None])
    apart = together <= SLIPS * smaller
    alike = together >= (1 - SLIPS) * np.maximum(sizes, sizes[:, None])
    # Of the steps of one branch, the first stands for it.
    free = ~np.tril(alike, -1).any(axis=1) & apart.any(axis=1)
    free &= [np.sum(step.values > 1) <= _REPEATED * size for step, size in zip(steps, sizes, strict=True)]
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


def _exclusive(first: int, allowed: np.ndarray, apart: np.ndarray) -> list[int]:
    """`first`, and in turn each later one that excludes all those so far."""
    chosen, left = [first], allowed & apart[first] & (np.arange(len(allowed)) > first)
    while left.any():
        chosen.append(int(left.argmax()))
        left &= apart[chosen[-1]]
    return chosen


def _place(step: Column) -> float:
    """How far into a case the step usually comes."""
    moments: Floats = step.moments[~np.isnan(step.moments)]
    return float(np.median(moments)) if len(moments) else np.inf


def _is_dummy(column: Column) -> bool:
    feature, values = column.feature, column.values[column.observed]
    is_attribute = feature.attribute is not None and feature.scale.kind in (Kind.FLAG, Kind.NUMBER)
    return is_attribute and np.array_equal(np.unique(values), [0, 1])
