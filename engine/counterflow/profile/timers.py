"""Activities that passing time triggers, such as reminders and automatic cancellations.

A timer fires a fixed delay after some activity, unless what it waits for comes first. So the waits that
beat it run right up to that delay and no further, and the waits that lose to it carry on from there. A
step that merely takes a fixed time shows no such race.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from counterflow.profile.events import Events
from counterflow.values import Bools, Floats, Ints

_MOST_ACTIVITIES = 60
_FEWEST = 10
_PEAKS = ((0.015, 0.25), (0.05, 0.5), (0.15, 0.9))  # a delay's tolerance, and the share that must keep it
_NOTICEABLE = 0.01  # of the median case's duration
_NEAR = 0.35  # of the delay, on either side of it
_ALIKE = 0.04  # of the delay; waits that differ by less have the same length
_FEW_LENGTHS, _NEARLY_ALL = 4, 0.95
_WIDEST_GAP = 7.0  # in mean spacings; by chance one gap in a thousand is wider


@dataclass(frozen=True)
class Timers:
    triggered: frozenset[str]
    interrupted: frozenset[str]  # the activities whose wait one of them splits
    awaited: dict[str, str]  # for a timer within a wait, the activity that most often ends that wait


def find_timers(events: Events) -> Timers:
    log, names = events.log, list(events.firsts)[:_MOST_ACTIVITIES]
    rows = events.rows_of(events.sample)
    masks = {name: log.activity[rows] == events.codes[name] for name in names}
    shortest = _NOTICEABLE * float(np.median((log.last - log.first)[events.sample]))
    pause = _until(events, rows, np.ones(len(rows), dtype=bool))
    triggered = sorted(_triggered(events, rows, masks, shortest))
    by_timer = np.isin(log.activity[rows], [events.codes[name] for name in triggered])
    # The last timer in a wait that goes on. One that closes the case splits nothing.
    splits = by_timer & (pause > shortest) & np.isfinite(pause) & ~np.roll(by_timer, -1)
    interrupted = {name for name, at in masks.items() if np.roll(splits, 1)[at].sum() > 0.02 * at.sum()}
    awaited = {}
    for timer in triggered:
        following = np.roll(splits & masks[timer], 1)
        if following.sum() > 0.1 * masks[timer].sum():
            awaited[timer] = max(names, key=lambda name: following[masks[name]].sum())
    return Timers(frozenset(triggered), frozenset(interrupted), awaited)


def _triggered(events: Events, rows: Ints, masks: dict[str, Bools], shortest: float) -> Iterator[str]:
    """What a timer waits for is any other event, one activity in particular, or the end of the case."""
    last = rows + 1 == events.stop[events.log.case[rows]]
    gaps = np.array([_until(events, rows, wanted) for wanted in (*masks.values(), last)])
    after = [gaps[:, at] for at in masks.values()]
    for timer, (name, fires) in enumerate(masks.items()):
        if len(events.firsts[name]) == len(events.by_activity[name]) == len(events.filled):
            continue
        any_other = _until(events, rows, ~fires)
        if _nags(gaps[timer], any_other, fires, shortest):
            yield name
            continue
        for anchor, (at, since) in enumerate(zip(masks.values(), after, strict=True)):
            awaited = [any_other[at], *since[:timer], *since[timer + 1 :]]
            if _races(since[timer], since[anchor], awaited, fires.sum(), shortest):
                yield name
                break


def _until(events: Events, rows: Ints, wanted: Bools) -> Floats:
    """From each row's end to the start of the case's next wanted row; infinite if there is none."""
    log, size = events.log, len(rows)
    places = np.append(np.where(wanted, np.arange(size), size)[1:], size)
    following = np.append(rows, 0)[np.minimum.accumulate(places[::-1])[::-1]]
    found = (following > rows) & (log.case[following] == log.case[rows])
    return np.where(found, log.start[following] - log.end[rows], np.inf)


def _races(
    fires: Floats, anchor_again: Floats, awaited: list[Floats], instances: int, shortest: float
) -> bool:
    """Whether the activity fires at a fixed delay after an anchor, unless something awaited comes first."""
    fired = np.isfinite(fires) & (fires <= anchor_again)
    delay = _peak(fires[fired & (fires > 0)])
    if delay is None or delay[0] < shortest:
        return False
    on_time = (fires >= delay[0]) & (fires <= delay[1]) & fired
    if on_time.sum() < max(_FEWEST, 0.15 * instances):
        return False
    spared = ~fired & np.isinf(anchor_again)
    return any(_cut_at(*delay, gaps[spared], gaps[on_time]) for gaps in awaited)


def _nags(again: Floats, other: Floats, fires: Bools, shortest: float) -> bool:
    """Whether the activity recurs at uneven times for as long as a wait lasts.

    Then the wait ends anywhere between two of them, so its last stretch is as long as renewal theory says, or
    as the others if they are spread over it. After a round of real work, the next step takes a time of its own.
    """
    repeats, closes = fires & (again < other), fires & (other <= again) & np.isfinite(other)
    if min(repeats.sum(), closes.sum()) < 3 * _FEWEST or repeats.sum() < 0.1 * fires.sum():
        return False
    between, last = again[repeats], other[closes]
    if np.median(between) < shortest or np.quantile(last, 0.95) > 1.3 * np.quantile(between, 0.95):
        return False
    if _is_clockwork(last, float(np.median(between))):
        return False
    ends = np.flatnonzero(closes & np.roll(repeats, 1))
    if (
        len(ends) >= _FEWEST
        and np.mean(np.abs(other[ends] / np.maximum(again[ends - 1], 1) - 1) < 0.05) > 0.8
    ):
        return bool(np.std(between) > 0.05 * between.mean())
    expected = np.square(between).mean() / between.mean() / 2
    return bool(0.7 < last.mean() / expected < 1.35 and np.quantile(last, 0.1) < 0.3 * expected)


def _is_clockwork(waits: Floats, delay: float) -> bool:
    """Whether the waits take only a few lengths, as steps of fixed length do. No race is run then."""
    counts = np.unique(np.round(waits / delay / _ALIKE), return_counts=True)[1]
    return bool(np.sort(counts)[-_FEW_LENGTHS:].sum() > _NEARLY_ALL * len(waits))


def _runs_up_to(delay: float, won: Floats) -> bool:
    """Whether the waits that beat a timer leave no wider gap before it than they leave between each other."""
    lengths = np.unique(won[won > (1 - _NEAR) * delay])
    return bool(delay - lengths[-1] <= _WIDEST_GAP * _NEAR * delay / len(lengths))


def _peak(delays: Floats) -> tuple[float, float] | None:
    """The narrow range that holds a large share of the delays, if there is one."""
    if len(delays) < _FEWEST:
        return None
    delays = np.sort(delays)
    for tolerance, share in reversed(_PEAKS):
        stops = np.searchsorted(delays, delays * (1 + 2 * tolerance), side="right")
        best = np.argmax(stops - np.arange(len(delays)))
        if stops[best] - best >= share * len(delays):
            low, high = np.quantile(delays[best : stops[best]], (0.05, 0.95))
            return float(low), float(high)
    return None


def _cut_at(low: float, high: float, spared: Floats, lost: Floats) -> bool:
    """Whether the waits that beat the timer and those that lost to it are one distribution, cut in two."""
    won = spared[np.isfinite(spared)]
    near = np.sum((won > (1 - _NEAR) * low) & (won <= high))
    if len(won) < len(spared) / 2 or near < max(3, 0.01 * len(won)) or np.mean(lost < 0.98 * low) > 0.1:
        return False
    if np.ptp(np.quantile(won, (0.05, 0.95))) < max(2 * (high - low), 0.15 * low) or _is_clockwork(won, low):
        return False
    if not _runs_up_to(low, won[won <= high]):
        return False
    overdue = np.sum(won > 1.02 * high) / near
    if np.isinf(lost).mean() > 0.9:  # the timer ends the wait for good
        return bool(overdue <= 0.3)
    return bool(overdue <= 0.1 and near / 4 <= np.sum(lost <= (1 + _NEAR) * high) <= 4 * near)
