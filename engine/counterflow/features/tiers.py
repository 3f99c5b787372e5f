"""The order in which a table's features become known, from the moments of its cells."""

from collections.abc import Sequence

import numpy as np

from counterflow.features.table import CASE_START, SituationTable
from counterflow.values import Ints

Tiers = list[list[str]]
_ROWS = 2000
_CLEAR = 2 / 3


def tiers(table: SituationTable) -> Tiers:
    """Features that time does not order share a tier. Nothing moves the calendar, and the target comes last."""
    calendar = [[name] for name in table.columns if name == CASE_START != table.target]
    names = [name for name in table.columns if name not in (table.target, CASE_START)]
    if not names:
        return [*calendar, [table.target]]
    rows = np.argsort(table.cases.astype(str), kind="stable")[:: max(1, len(table) // _ROWS)]
    # Features of the same moments and gate go together, however many attributes an event has.
    alike: dict[tuple[bytes, str | None], list[str]] = {}
    for name in names:
        alike.setdefault((table[name].moments[rows].tobytes(), table[name].feature.gate), []).append(name)
    groups, order = list(alike.values()), {name: i for i, name in enumerate(names)}
    found = ([name for i in tier for name in groups[i]] for tier in _ordered(table, groups, rows))
    return [*calendar, *(sorted(tier, key=order.__getitem__) for tier in found), [table.target]]


def _ordered(table: SituationTable, groups: Sequence[Sequence[str]], rows: Ints) -> list[list[int]]:
    moments = np.array([table[group[0]].moments[rows] for group in groups])
    group_of, sizes = {name: i for i, group in enumerate(groups) for name in group}, list(map(len, groups))
    timed = ~np.isnan(moments)
    shared = timed.astype(np.float32) @ timed.T
    earlier = np.array([(row < moments).sum(1) for row in moments]) / np.maximum(shared, 1)
    before = (earlier >= _CLEAR) | ((earlier > 0.1) & (earlier.T == 0))
    for i, group in enumerate(groups):
        if (gate := group_of.get(table[group[0]].feature.gate or "")) is not None:
            before[gate, i], before[i, gate] = True, False
    # How far into a case a feature lies breaks ties, and orders branches that never meet.
    progress = sizes @ (earlier * shared) / np.maximum(sizes @ shared, 1)
    apart = (shared == 0) & timed.any(1) & timed.any(1)[:, None]
    weight = before * (shared + 1) * np.c_[sizes]
    left = sorted(range(len(groups)), key=lambda i: progress[i])
    result: list[list[int]] = []
    while left:
        first = left.pop(int(weight[np.ix_(left, left)].sum(0).argmin()))
        if (
            result
            and not (before[result[-1], first] | before[first, result[-1]] | apart[first, result[-1]]).any()
        ):
            result[-1].append(first)
        else:
            result.append([first])
    return result
