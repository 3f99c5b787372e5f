"""Whether one column merely says another again. Columns come without gaps, sorted by the outcome."""

from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from counterflow.values import DAY, Floats, Ints

FEWEST_ROWS = 20  # with fewer, anything can happen by chance
SLIPS = 0.02  # the share of rows that may break a rule of bookkeeping
TIME_UNITS = (1.0, 60.0, 3600.0, DAY, 7 * DAY)
_TIME_RATIOS = np.unique([large / small for small, large in combinations(TIME_UNITS, 2)])


def determines(given: Floats, result: Floats) -> bool:
    """Whether each value of `given` always comes with the same `result`, and not as an id does."""
    keys, results = np.unique(given, return_inverse=True)[1], np.unique(result, return_inverse=True)[1]
    width = results.max() + 1
    pairs, counts = np.unique(keys * width + results, return_counts=True)
    best = np.maximum.reduceat(counts, np.flatnonzero(np.diff(pairs // width, prepend=-1)))
    # Each key's first row is right by definition, and so is a guess of the commonest result.
    surprises = len(given) - np.bincount(results).max()
    return bool(
        surprises >= FEWEST_ROWS / 4 + 2 * len(best) and len(given) - best.sum() <= 2 * SLIPS * surprises
    )


def rounds(values: Floats, outcomes: Floats) -> bool:
    """Whether `values` is the outcome in a larger unit of time, rounded one way or another."""
    if np.any(values % 1) or np.ptp(values) < 3:
        return False
    near = np.abs(np.log(_TIME_RATIOS * np.ptp(values) / np.ptp(outcomes))) < 1
    trimmed = int(SLIPS / 2 * len(values))
    remainders = (np.sort(values - outcomes / ratio) for ratio in _TIME_RATIOS[near])
    return any(0.8 < remainder[-1 - trimmed] - remainder[trimmed] <= 1 for remainder in remainders)


def follows(values: Floats, outcomes: Floats) -> bool:
    """Whether `values` rises or falls with the outcome throughout, in fine steps."""
    steps = np.diff(values)
    moves = np.count_nonzero(steps)
    against = min(np.sum(steps > 0), np.sum(steps < 0)) + np.count_nonzero(steps[np.diff(outcomes) == 0])
    if moves < FEWEST_ROWS or against > 2 * SLIPS * moves:
        return False
    return not _has_gaps(outcomes, np.flatnonzero(steps) + 1)


def bands(values: Floats, outcomes: Floats) -> bool:
    """Whether each value covers one unbroken stretch of the outcome, cut where nature made no gap."""
    if np.count_nonzero(np.diff(values)) > len(values) / 4:
        return False
    tidy = np.sort(sliding_window_view(np.pad(values, 2, "edge"), 5))[:, 2]  # a median filter drops slips
    cuts, slips = np.flatnonzero(np.diff(tidy)) + 1, np.flatnonzero(tidy != values)
    rest = len(values) - np.diff(cuts, prepend=0, append=len(values)).max()
    if rest < FEWEST_ROWS / 4 or len(cuts) >= len(np.unique(tidy)) or len(slips) > SLIPS * len(values):
        return False
    # Slips fall anywhere, whereas a cause's noise blurs the cuts.
    blurred = len(slips) and np.median(np.abs(slips[:, None] - cuts).min(axis=1)) < rest / len(cuts) / 8
    return not (blurred or np.any(outcomes[cuts] == outcomes[cuts - 1]) or _has_gaps(outcomes, cuts))


def _has_gaps(outcomes: Floats, cuts: Ints) -> bool:
    """A cause that outweighs all else splits the outcome into heaps, with empty ground between them."""
    distinct = np.unique(outcomes)
    edges = np.setdiff1d(np.searchsorted(distinct, outcomes[cuts]), [0])
    if not 0 < 3 * len(edges) <= len(distinct):
        return False
    starts, sizes = np.append(0, edges), np.diff(edges, prepend=0, append=len(distinct))
    low, high = starts + sizes // 8, starts + sizes - 1 - sizes // 8
    inside = (distinct[high] - distinct[low]) / np.maximum(high - low, 1)
    usual = np.maximum(inside[:-1], inside[1:])
    ratios = (distinct[edges] - distinct[edges - 1])[usual > 0] / usual[usual > 0]
    # An arbitrary cut favours wide spacings: the median one that it hits is 1.7 times the mean.
    return bool(np.median(ratios) > 1.7 + 3.5 / np.sqrt(len(ratios)))
