"""When the miss rate changed, or how long a step is waited for.

Dynamic programming finds the best partition for each number of changes. How many are real is decided by a
likelihood ratio that allows for the noise from one period to the next.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from counterflow.questions.drivers.rates import deviance, stratum_rates
from counterflow.values import DAY, Bools, Floats, Ints

_BINS = 200  # so a change is dated to half a percent of the cases
_FEWEST_PER_BIN = 4
_FEWEST_PER_ERA = 20
_MOST_CHANGES = 7
_FIRST_CHANGE = 12.5  # by chance, the best single split passes this likelihood ratio in about 2% of logs
_FURTHER_CHANGE = 9.0
_LEAST_SHARE = 0.05  # of all that changes explain: a large log has endless small ones
_LEAST_ODDS_RATIO = 1.5
_LEAST_WAIT_RATIO = 1.5
_WAIT_STRICTNESS = 1.6  # several waits are tested, where there is one miss rate
_RANK_SUM_Z = 3.0
_SETTLED = 0.95  # of either outcome must have had the time to show
_LEAST_SETTLED = 0.25  # with fewer cases left, the export chose them by their end, and shows no history
_WEEKS_FOR_WEEKDAYS = 4
_SHORTEST_ERA = 2 * DAY  # or a week, in a log too short to tell a bad weekday from a bad spell
_MAD_TO_SD = 1.4826


def judgeable(starts: Floats, known_at: Floats, missed: Bools, export: float) -> Bools:
    """The rows that began early enough for either outcome to show.

    Of the latest cases only the quick ones have finished, which would look like a last, golden era.
    """
    dated = ~np.isnan(starts + known_at)
    took = [(known_at - starts)[dated & (missed == side)] for side in (True, False)]
    horizon = max((float(np.quantile(each, _SETTLED)) for each in took if len(each)), default=0.0)
    settled = dated & (starts <= export - horizon)
    return np.asarray(settled & (settled.sum() >= _LEAST_SETTLED * dated.sum()))


def rate_changes(times: Floats, missed: Bools) -> list[float]:
    """The days on which the miss rate changed."""
    order = np.argsort(times, kind="stable")
    times, missed = times[order], missed[order]
    if len(times) < 2 * _FEWEST_PER_ERA or missed.all() or not missed.any():
        return []
    usual = stratum_rates(missed, (times // DAY % 7).astype(np.int64) * _shows_weekdays(times))
    rate = missed.mean()
    adjusted = missed - usual + rate  # a bad Friday is no era
    totals = np.concatenate(([0], np.cumsum(adjusted)))

    def explained(edges: Ints) -> float:
        cases = np.diff(edges).astype(float)
        return float(deviance(cases, np.clip(np.diff(totals[edges]), 0, cases), cases * rate).sum())

    def differs(before: slice, after: slice) -> bool:
        odds = [(missed[part].sum() + 0.5) / ((~missed[part]).sum() + 0.5) for part in (before, after)]
        return bool(max(odds) >= _LEAST_ODDS_RATIO * min(odds))

    return _changes(times, adjusted, explained, differs, strictness=1.0)


def wait_changes(times: Floats, waits: Floats) -> list[float]:
    """The days on which the typical wait changed. It goes by ranks, as waits have long tails."""
    order = np.argsort(times, kind="stable")
    times, waits = times[order], waits[order]
    if len(times) < 2 * _FEWEST_PER_ERA or not np.ptp(waits):
        return []
    ranks = pd.Series(waits).rank().to_numpy()
    scores = (ranks - ranks.mean()) / ranks.std()
    totals = np.concatenate(([0], np.cumsum(scores)))

    def explained(edges: Ints) -> float:  # Kruskal and Wallis's H
        return float((np.diff(totals[edges]) ** 2 / np.diff(edges)).sum())

    def differs(before: slice, after: slice) -> bool:
        return waits_differ(waits[before], waits[after])

    return _changes(times, scores, explained, differs, _WAIT_STRICTNESS)


def waits_differ(first: Floats, second: Floats) -> bool:
    """Whether their medians are well apart, by more than chance, and by enough to show in the mean wait."""
    shorter, longer = sorted(float(np.median(waits)) for waits in (first, second))
    both = np.concatenate((first, second))
    if longer < _LEAST_WAIT_RATIO * shorter or longer - shorter <= both.mean() / 4:
        return False
    ranks = pd.Series(both).rank().to_numpy()
    spread = ranks.std() * np.sqrt(1 / len(first) + 1 / len(second))
    return bool(abs(ranks[: len(first)].mean() - ranks[len(first) :].mean()) > _RANK_SUM_Z * spread)


def _changes(
    times: Floats,
    signal: Floats,
    explained: Callable[[Ints], float],
    differs: Callable[[slice, slice], bool],
    strictness: float,
) -> list[float]:
    """`explained` is the likelihood ratio of a partition, given by its edges among the sorted rows."""
    bins = min(_BINS, len(times) // _FEWEST_PER_BIN)
    edges = np.linspace(0, len(times), bins + 1).astype(np.int64)
    means = np.add.reduceat(signal, edges[:-1]) / np.diff(edges)
    fewest_bins = max(-(-_FEWEST_PER_ERA * bins // len(times)), 2)
    most = min(_MOST_CHANGES, bins // fewest_bins - 1)
    if most < 1:
        return []
    partitions = [edges[each] for each in least_squares_partitions(means, most, fewest_bins)]
    gains = np.array([explained(partition) for partition in partitions])
    gains /= _dispersion(means, signal.var() * bins / len(times))
    further = np.arange(most)
    penalties = strictness * (_FIRST_CHANGE + _FURTHER_CHANGE * further)
    penalties = np.maximum(penalties, _LEAST_SHARE * gains.max() * (further + 1))
    if (gains <= penalties).all():
        return []
    best = partitions[int(np.argmax(gains - penalties))]
    days = times // DAY * DAY  # eras are whole days
    kept = np.unique([*np.searchsorted(days, days[best[:-1]]), len(times)]).tolist()
    for i in range(1, len(kept) - 1):  # from a bin's edge to the best day near it
        near = np.unique(np.searchsorted(days, days[max(kept[i] - edges[1], 0) : kept[i] + edges[1]]))
        options = [
            [*kept[:i], int(edge), *kept[i + 1 :]] for edge in near if kept[i - 1] < edge < kept[i + 1]
        ]
        kept = max(options, key=lambda option: explained(np.array(option)))
    shortest = _SHORTEST_ERA if _shows_weekdays(times) else 7 * DAY
    while len(kept) > 2:
        parts = [slice(*ends) for ends in pairwise(kept)]
        brief = [np.ptp(days[part]) + DAY < shortest for part in parts]
        slight = [
            i for i, pair in enumerate(pairwise(parts), 1) if any(brief[i - 1 : i + 1]) or not differs(*pair)
        ]
        if not slight:
            break
        del kept[max(slight, key=lambda i: explained(np.delete(kept, i)))]
    return [float(days[edge]) for edge in kept[1:-1]]


def least_squares_partitions(values: Floats, most: int, shortest: int) -> list[list[int]]:
    """The edges of the best level segments with 1 to `most` changes (Bellman, 1961).

    `ruptures` gives the same, but takes half a second to import, which every explanation would wait for.
    """
    totals, places = np.append(0, np.cumsum(values)), np.arange(len(values) + 1)
    lengths = places - places[:, None]
    fit = np.where(lengths >= shortest, np.square(totals - totals[:, None]) / np.maximum(lengths, 1), -np.inf)
    best, last_changes, partitions = fit[0], list[Ints](), []
    for _ in range(most):
        extended = best[:, None] + fit
        best = extended.max(axis=0)
        last_changes.append(extended.argmax(axis=0))
        edges = [len(values)]
        for last_change in reversed(last_changes):
            edges.append(int(last_change[edges[-1]]))
        partitions.append([0, *reversed(edges)])
    return partitions


def _shows_weekdays(times: Floats) -> bool:
    return bool(np.ptp(times) >= _WEEKS_FOR_WEEKDAYS * 7 * DAY)


def _dispersion(means: Floats, by_chance: float) -> float:
    """How much more the bins vary than independent cases would make them; at least 1.

    Cases of one day or batch share their luck. The few real changes hardly move the median step.
    """
    steps = np.abs(np.concatenate([means[lag:] - means[:-lag] for lag in (1, 2, 3)]))
    return max(float(_MAD_TO_SD * np.median(steps)) ** 2 / 2 / by_chance, 1.0)
