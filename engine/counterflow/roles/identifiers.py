"""Values that name things: ids, which explain nothing, and numbers that are really codes."""

import re
from dataclasses import replace

import numpy as np

from counterflow.features.table import Column, SituationTable
from counterflow.values import Floats, Kind, Scale

_FEW_VALUES = 20
_RECURRING = 8  # cases that share a value, before anything can be learned of it
_RECURRING_SHARE = 0.3  # of the cases; an id has fewer on such values
_FEWEST_NUMBERED = 50
_IN_STEP = 0.95  # the rank correlation of a serial number with the calendar
_UNSEEN = 0.01  # the chance of a new value, below which the values are taken to be a fixed list
_MOST_ROWS = 50_000  # more than a model learns from show no further jumps that matter
_LEVEL = 1e-4  # of the test that a number's effect is jagged
_JAGGED_SHARE = 0.25  # of that effect, which no smooth curve gives
_CODE_WORD = re.compile(r"(?i:(?<![a-z])(id|nr|no|code|key|zip|postcode)\.?)$|[a-z](ID|Id|Nr|No|Code|Key)$")


def identifies(column: Column, table: SituationTable) -> str | None:
    """Why a feature is an id, if it is one."""
    values, kind = column.values[column.observed], column.feature.scale.kind
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) <= _FEW_VALUES or counts[counts >= _RECURRING].sum() >= _RECURRING_SHARE * len(values):
        return None
    if kind is Kind.CATEGORY or (_is_whole(column) and _called_a_code(column)):
        return "few of its values recur, as with an id or free text"
    if (
        _is_whole(column)
        and len(values) > _FEWEST_NUMBERED
        and _is_serial(values, table.times[column.observed])
    ):
        return "it numbers the cases"
    return None


def is_code(column: Column, table: SituationTable) -> bool:
    """Whether a number's size says nothing: it is called a code, or its effect jumps from value to value."""
    if not _is_whole(column) or len(np.unique(column.values[column.observed])) < 3:
        return False
    return _called_a_code(column) or (
        is_fixed_list(column.values[column.observed]) and _is_jagged(column, table)
    )


def is_fixed_list(values: Floats) -> bool:
    """By Good and Turing, the share of values seen once is the chance that the next case has a new one."""
    counts = np.unique(values, return_counts=True)[1]
    return bool(np.sum(counts == 1) + 1 < _UNSEEN * len(values))


def as_code(column: Column) -> Column:
    """The column as a category, whose levels are its numbers."""
    known = ~np.isnan(column.values)
    numbers = np.unique(column.values[known])
    scale = Scale(Kind.CATEGORY, tuple(f"{number:.0f}" for number in numbers), coded=True)
    codes = np.where(known, np.searchsorted(numbers, column.values), np.nan)
    return replace(column, feature=replace(column.feature, scale=scale), values=codes)


def _is_whole(column: Column) -> bool:
    feature = column.feature
    is_number = feature.attribute is not None and feature.scale.kind is Kind.NUMBER
    return is_number and not np.any(column.values[column.observed] % 1)


def _called_a_code(column: Column) -> bool:
    return bool(_CODE_WORD.search(column.feature.attribute or ""))


def _is_serial(values: Floats, times: Floats) -> bool:
    if len(values) == np.ptp(values) + 1 == len(np.unique(values)):
        return True
    ranks = np.argsort(np.argsort([values, times], kind="stable"))
    return not np.isnan(times).any() and bool(np.min(np.corrcoef(ranks)) > _IN_STEP)


def _is_jagged(column: Column, table: SituationTable) -> bool:
    """A lack-of-fit F test against a cubic, with von Neumann's ratio to show that neighbours are not alike."""
    target = table[table.target]
    rows = np.flatnonzero(table.finished & column.observed & target.observed)
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    rows = rows[np.unique(table.clusters[rows], return_index=True)[1]]  # a batch shares its luck
    _, level, sizes = np.unique(column.values[rows], return_inverse=True, return_counts=True)
    degree = 3 if len(sizes) > 5 else 2
    if len(sizes) <= degree + 1 or len(rows) < 2 * len(sizes):
        return False
    ordered = np.sort(target.values[rows])
    outcomes = np.searchsorted(ordered, target.values[rows]) / len(rows)
    means, places = np.bincount(level, outcomes) / sizes, np.linspace(-1, 1, len(sizes))
    curve = np.polyval(np.polyfit(places, means, degree, w=np.sqrt(sizes)), places)
    misfit, between = sizes @ np.square(means - curve), sizes @ np.square(means - outcomes.mean())
    steps = np.diff(means)
    neighbours_differ = np.square(steps).sum() > np.square(means - means.mean()).sum()
    monotone = (steps >= 0).all() or (steps <= 0).all()
    if monotone or not neighbours_differ or misfit <= _JAGGED_SHARE * between:
        return False
    from scipy.special import fdtrc  # slow to import, and seldom needed

    within = np.square(outcomes - means[level]).sum() + 1e-12
    freedoms = len(sizes) - degree - 1, len(rows) - len(sizes)
    return bool(fdtrc(*freedoms, misfit / freedoms[0] / (within / freedoms[1])) < _LEVEL)
