"""Activities that passing time triggers, such as reminders and automatic cancellations.

A timer fires a fixed delay after some activity, unless what it waits for comes first. So the waits that
beat it run right up to that delay and no further, and the waits that lose to it carry on from there. A
step that merely takes a fixed time shows no such race.
"""

from dataclasses import dataclass

import numpy as np

from counterflow.features.events import Events
from counterflow.question.values import Bools, Floats, Ints

_MOST_ACTIVITIES = 60
_FEWEST = 10
_PEAKS = ((0.015, 0.25), (0.05, 0.5), (0.15, 0.9))  # a delay's tolerance, and the share that must keep it
_NEAR = 0.35  # of the delay, on either side of it


@dataclass(frozen=True)
class Timers:
    triggered: frozenset[str]
    interrupted: frozenset[str]  # the activities whose wait one of them splits


def find_timers(events: Events) -> Timers:
    names = list(events.firsts)[:_MOST_ACTIVITIES]
    rows = events.rows_of(events.sample)
    masks = [events.log.activity[rows] == events.codes[name] for name in names]
    gaps = np.array([_until(events, rows, mask) for mask in masks]).reshape(len(names), len(rows))
    last = rows + 1 == events.stop[events.log.case[rows]]
    until_end = _until(events, rows, last)
    after = [np.vstack((gaps[:, mask], until_end[mask])) for mask in masks]
    triggered, follows = set(), np.zeros(len(rows), dtype=bool)
    for timer, (name, mask) in enumerate(zip(names, masks, strict=True)):
        if len(events.firsts[name]) == len(events.by_activity[name]) == len(events.filled):
            continue
        progress = _until(events, rows, ~mask)
        if any(
            _races(
                gaps_after[timer],
                gaps_after[anchor],
                [progress[at], *np.delete(gaps_after, timer, 0)],
                mask.sum(),
            )
            for anchor, (at, gaps_after) in enumerate(zip(masks, after, strict=True))
        ):
            triggered.add(name)
            follows |= np.roll(mask & ~last, 1)
    interrupted = {
        name for name, mask in zip(names, masks, strict=True) if follows[mask].sum() > 0.02 * mask.sum()
    }
    return Timers(frozenset(triggered), frozenset(interrupted))


def _until(events: Events, rows: Ints, wanted: Bools) -> Floats:
    """From each row's end to the start of the case's next wanted row; infinite if there is none."""
    log, size = events.log, len(rows)
    places = np.append(np.where(wanted, np.arange(size), size)[1:], size)
    following = np.append(rows, 0)[np.minimum.accumulate(places[::-1])[::-1]]
    found = (following > rows) & (log.case[following] == log.case[rows])
    return np.where(found, log.start[following] - log.end[rows], np.inf)


def _races(fires: Floats, anchor_again: Floats, awaited: list[Floats], instances: int) -> bool:
    """Whether the activity fires at a fixed delay after an anchor, unless something awaited comes first."""
    fired = np.isfinite(fires) & (fires <= anchor_again)
    delay = _peak(fires[fired & (fires > 0)])
    if delay is None:
        return False
    on_time = (fires >= delay[0]) & (fires <= delay[1]) & fired
    if on_time.sum() < max(_FEWEST, 0.15 * instances):
        return False
    spared = ~fired & np.isinf(anchor_again)
    return any(_cut_at(*delay, gaps[spared], gaps[on_time]) for gaps in awaited)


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
    if len(won) < len(spared) / 2 or near < max(3, 0.01 * len(won)) or np.sum(won > 1.02 * high) > 0.1 * near:
        return False
    if np.mean(lost < 0.98 * low) > 0.1:
        return False
    carried_on = np.sum(lost <= (1 + _NEAR) * high)
    return bool(np.isinf(lost).mean() > 0.9 or near / 4 <= carried_on <= 4 * near)
