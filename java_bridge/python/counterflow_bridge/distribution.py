"""The target's values in bins, and how many cases a goal would miss, for choosing that goal."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import Feature, SituationTable
from counterflow.goal import parse_goal
from counterflow.present.phrases import counted, span
from counterflow.values import DAY, Floats, Ints, Kind, Scale

MOST_BINS = 12  # as many rows as a page of the wizard has room for
_FENCE = (
    1.5  # Tukey's: the end bins take what lies so many interquartile ranges out, which would flatten the rest
)
_CLOCK_STEPS = (1, 5, 15, 30, 60, 300, 900, 1_800, 3_600, 7_200, 21_600, 43_200)  # seconds, short of a day


@dataclass(frozen=True)
class Bin:
    label: str
    count: int
    missed: int


def distribution(table: SituationTable, goal_text: str | None) -> tuple[str, list[Bin]]:
    """A headline, and the bins of the finished situations."""
    column = table[table.target]
    target, values = column.feature, column.values[table.finished & column.observed]
    if not len(values):
        raise InputError(f"No finished case has a value for '{target.name}'. Choose another target.")
    noun = "situation" if np.any(table.situations > 1) else "case"
    missed, headline = np.zeros(len(values), bool), f"{counted(len(values), noun)}."
    if goal_text:
        goal = parse_goal(goal_text, target.scale, target.name)
        _require_unit(goal_text, target)
        missed = ~goal.met(values)
        tally = f"{missed.sum():,} of {counted(len(values), noun)} ({missed.mean():.0%})"
        headline = f"{tally} would miss the goal: {goal.words}."
    if target.scale.numeric:
        median, upper = map(target.scale.format, np.quantile(values, [0.5, 0.75], method="inverted_cdf"))
        headline += f" Half are at most {median}, and three quarters at most {upper}."
    labels, bins = _binned(values, target.scale)
    counts, misses = (np.bincount(some, minlength=len(labels)) for some in (bins, bins[missed]))
    return headline, [Bin(*each) for each in zip(labels, counts.tolist(), misses.tolist(), strict=True)]


def _require_unit(goal: str, target: Feature) -> None:
    """In a file a bare number is seconds. Typed into a window, it is more often a slip."""
    bare = re.fullmatch(r"\D*(?:[\d.,]+\.\.)?([\d.,]*[1-9][\d.,]*)\s*", goal)
    if bare and target.scale.kind is Kind.DURATION:
        number = bare[1]
        raise InputError(
            f"The goal '{goal}' needs a unit of time: {number}d is days, {number}h hours, "
            f"{number}min minutes and {number}s seconds."
        )


def _binned(values: Floats, scale: Scale) -> tuple[list[str], Ints]:
    distinct, bins, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= MOST_BINS and scale.ordered:
        return list(map(scale.format, distinct)), bins
    if scale.numeric:
        return _stretches(values, scale)
    commonest = np.argsort(-counts, kind="stable")
    labels = list(map(scale.format, distinct[commonest]))
    if len(labels) > MOST_BINS:
        labels[MOST_BINS - 1 :] = [f"{len(labels) - MOST_BINS + 1:,} others"]
    return labels, np.minimum(np.argsort(commonest)[bins], MOST_BINS - 1)


def _stretches(values: Floats, scale: Scale) -> tuple[list[str], Ints]:
    """Of equal width, between round numbers. Each includes its upper end, as `<=` does."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    reach = _FENCE * (upper - lower) or np.inf
    low, high = max(values.min(), lower - reach), min(values.max(), upper + reach)
    timed = scale.kind in (Kind.DURATION, Kind.DATE)
    ticks = round_ticks(low, high, MOST_BINS - 2, timed, whole=not np.any(values % 1))
    edges = ticks[(ticks > values.min()) & (ticks < values.max())]
    if not len(edges):
        edges = np.array([low])
    between = [span(scale, first, last) for first, last in pairwise(edges)]
    labels = [f"up to {scale.format(edges[0])}", *between, f"over {scale.format(edges[-1])}"]
    return labels, np.searchsorted(edges, values)


def round_ticks(low: float, high: float, most: int, timed: bool, whole: bool = False) -> Floats:
    """Round numbers that span the range in at most that many steps; for seconds, round on a clock."""
    from matplotlib.ticker import MaxNLocator

    for step in _CLOCK_STEPS if timed else ():
        first, last = np.floor(low / step), np.ceil(high / step)
        if last - first <= most:
            return np.arange(first, last + 1, dtype=np.float64) * step
    unit = DAY if timed else 1.0
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=timed or whole)
    return np.asarray(locator.tick_values(low / unit, high / unit), np.float64) * unit
