"""The order in which a table's features become known, from the moments of its cells."""

import numpy as np

from counterflow.features.table import CASE_START, SituationTable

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
    moments = np.array([table[name].moments[rows] for name in names])
    timed = ~np.isnan(moments)
    shared = timed.astype(np.float32) @ timed.T
    earlier = np.array([(row < moments).sum(1) for row in moments]) / np.maximum(shared, 1)
    before = (earlier >= _CLEAR) | ((earlier > 0.1) & (earlier.T == 0))
    for i, name in enumerate(names):
        if (gate := table[name].feature.gate) in names:
            before[names.index(gate), i], before[i, names.index(gate)] = True, False
    # How far into a case a feature lies breaks ties, and orders branches that never meet.
    progress = (earlier * shared).sum(0) / np.maximum(shared.sum(0), 1)
    apart = (shared == 0) & timed.any(1) & timed.any(1)[:, None]
    weight = before * (shared + 1)
    left = sorted(range(len(names)), key=lambda i: progress[i])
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
    return [*calendar, *([names[i] for i in sorted(tier)] for tier in result), [table.target]]
