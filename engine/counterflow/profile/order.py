"""Which steps wait for which, which share a sitting, and which come and go together.

Activities are numbered as in `Order.names`. The number after the last stands for all the rare ones.
"""

from dataclasses import dataclass

import numpy as np

from counterflow.log.event_log import MICROSECONDS
from counterflow.profile.events import Events
from counterflow.values import Bools, Floats, Ints

_FEWEST = 3  # cases that show an order
_SLIPS = 0.02  # the share of cases that may break a rule through a slip in recording
_EITHER_ORDER = 0.04  # of the cases that have both steps, twice what slips explain
_OVERLAPPING = 0.2  # of those cases; less is a successor that is now and then begun a little early
_MOMENTS, _LONGEST_MOMENTS = 120.0, 1800.0  # seconds
_OF_THE_WAIT = 0.05  # up to the longest, a pause this small beside the wait before it is still a moment
_NEARLY_ALL = 0.9
_EXPECTED = 5  # cases that must be expected, for their absence to mean something


@dataclass(frozen=True, eq=False)
class Order:
    """Each matrix says how its row's activity stands to its column's."""

    names: tuple[str, ...]
    precedes: Bools  # it usually comes first
    beside: Bools  # the other does not wait for it
    sits_with: Bools  # the other usually follows within moments, from the same hand
    bequeaths: Bools  # and without it the other has a wait of its own
    needs: Bools  # it never happens without the other
    loops_to: Bools  # it goes with a repeat of the other
    brings: Bools  # each further instance of it comes with one of the other
    to_come: Floats  # the chance that the other, if it has not happened yet, will

    def numbers(self, activities: tuple[str, ...]) -> Ints:
        known = {name: i for i, name in enumerate(self.names)}
        return np.array([known.get(name, len(known)) for name in activities], dtype=np.int64)


def learn_order(events: Events, finished: Bools, whole_days: bool) -> Order:
    log, names = events.log, tuple(sorted(events.firsts))
    size = len(names) + 1
    blank = Order(names, *np.zeros((8, size, size), dtype=bool))
    rows = events.rows_of(events.sample)
    step = blank.numbers(log.activities)[log.activity[rows]]
    case = np.cumsum(np.diff(log.case[rows], prepend=-1) != 0) - 1
    counts = np.bincount(case * size + step, minlength=len(events.sample) * size).reshape(-1, size)
    counts[:, -1] = 0
    first = np.full(counts.shape, np.nan)
    last = first.copy()
    np.fmin.at(first, (case, step), rows)
    np.fmax.at(last, (case, step), rows)
    first[:, -1] = np.nan
    earlier = _earlier(first, first)
    beside = _concurrent(events, rows, step, first, first[case, step] == rows)
    had, ended = first[case] < rows[:, None], finished[events.sample]
    sittings = _sittings(events, rows, step, had, whole_days)
    is_step = ((step[:, None] == np.arange(size)) & ended[case, None]).astype(np.float32).T
    to_come = is_step @ (first[case] > rows[:, None]) / np.maximum(is_step @ ~had, 1)
    return Order(
        names,
        earlier > earlier.T,
        beside,
        *sittings,
        *_routes(counts[ended], _earlier(first[ended], last[ended])),
        to_come.astype(float),
    )


def _pairs(first: Ints, second: Ints, size: int) -> Ints:
    return np.bincount(first * size + second, minlength=size * size).reshape(size, size)


def _concurrent(events: Events, rows: Ints, step: Ints, first: Floats, is_first: Bools) -> Bools:
    """As in the alpha algorithm (van der Aalst, Weijters and Maruster, 2004), steps that follow each other
    directly in both orders, or overlap. Only first instances count, or a loop would pass for concurrency."""
    log, has = events.log, ~np.isnan(first)
    size, together = has.shape[1], has.T.astype(np.float32) @ has
    starts, ends = (
        np.where(has, times[np.nan_to_num(first).astype(np.int64)], np.nan) for times in (log.start, log.end)
    )
    earlier = _earlier(ends, starts)
    pair = np.flatnonzero((np.diff(log.case[rows]) == 0) & is_first[1:] & is_first[:-1])
    adjacent = _pairs(step[pair], step[pair + 1], size)
    # A step that is never left out, and nearly always first, is rather recorded late at times than not waited for.
    prerequisite = (together >= (1 - _SLIPS) * np.diag(together)) & (earlier >= _NEARLY_ALL * together)
    reversed_ = np.minimum(earlier, earlier.T) >= np.maximum(_EITHER_ORDER * together, _FEWEST)
    reversed_ &= ~(prerequisite | prerequisite.T)
    overlap = pair[log.start[rows[pair + 1]] < log.end[rows[pair]] - _MOMENTS * MICROSECONDS]
    overlapping = _pairs(step[overlap], step[overlap + 1], size)
    overlaps = overlapping + overlapping.T >= np.maximum(_OVERLAPPING * together, _FEWEST)
    return np.asarray((reversed_ & (np.minimum(adjacent, adjacent.T) > 0)) | overlaps)


def _earlier(ends: Floats, starts: Floats) -> Ints:
    """In how many cases each activity has ended before another starts."""
    return np.array([(column[:, None] < starts).sum(axis=0) for column in ends.T])


def within_moments(events: Events, rows: Ints) -> Bools:
    """Whether each instance began as the one before it in its case ended, and with nobody else."""
    log, before = events.log, rows - 1
    pause = (log.start[rows] - log.end[before]) / MICROSECONDS
    moments = np.clip(_OF_THE_WAIT * events.idle[before] / MICROSECONDS, _MOMENTS, _LONGEST_MOMENTS)
    prompt = (rows > events.first[log.case[rows]]) & (np.abs(pause) <= moments)
    return np.asarray(prompt & (events.resources[rows] == events.resources[before]))


def _sittings(events: Events, rows: Ints, step: Ints, had: Bools, whole_days: bool) -> tuple[Bools, Bools]:
    """`had` says for each instance which activities its case has behind it."""
    size, prompt = had.shape[1], within_moments(events, rows)
    later = np.flatnonzero(rows > events.first[events.log.case[rows]])
    followed = _pairs(step[later - 1], step[later], size)
    at_once = later[prompt[later]]
    usually = _NEARLY_ALL if whole_days else 1 / 2  # much falls on one day by chance
    sits_with = _pairs(step[at_once - 1], step[at_once], size) >= np.maximum(usually * followed, _FEWEST)
    is_step = (step[:, None] == np.arange(size)).astype(np.float32)
    lacking = (~had).astype(np.float32).T
    automatic = lacking[:, prompt] @ is_step[prompt] > _NEARLY_ALL * (lacking @ is_step)
    return sits_with, sits_with & ~automatic


def _routes(counts: Ints, followed: Ints) -> tuple[Bools, Bools, Bools]:
    """`followed` has the number of cases in which one activity has the other after it."""
    has = (counts > 0).astype(float)
    lacks = 1 - has

    def mean(of: Floats, among: Floats) -> Floats:
        """A row for each activity's cases, and a column for each activity's values."""
        return np.asarray(among.T @ of / np.maximum(among.sum(axis=0), 1)[:, None])

    expected = lacks.sum(axis=0)[:, None] * mean(has, has)
    needs = ((lacks.T @ has <= _SLIPS * expected) & (expected >= _EXPECTED)).T
    repeated = (counts > 1).astype(float)
    loops_to = (mean(repeated, has) - mean(repeated, lacks) >= 1 / 2) & lacks.any(axis=0)[:, None]
    loops_to &= followed > has.sum(axis=0)[:, None] / 2
    added = mean(counts.astype(float), has) - mean(counts.astype(float), lacks)
    brings = (added >= _NEARLY_ALL) & (needs.T | loops_to)
    others = ~np.eye(len(needs), dtype=bool)
    return needs & others, loops_to & others, brings & others


def awaited(events: Events, order: Order, rows: Ints) -> Ints:
    """For each instance the last to end of those that it waited for, or -1 if there is none."""
    log = events.log
    numbers, first = order.numbers(log.activities), events.first[log.case[rows]]
    step, found = numbers[log.activity[rows]], np.full(len(rows), -1)
    follows = order.sits_with[numbers[log.activity[rows - 1]], step] & within_moments(events, rows)
    found[follows] = rows[follows] - 1
    open_, back = np.flatnonzero(~follows), 1
    while len(open_ := open_[rows[open_] - back >= first[open_]]):
        other = rows[open_] - back
        waited = ~order.beside[numbers[log.activity[other]], step[open_]]
        waited &= log.start[other] <= log.start[rows[open_]]
        found[open_[waited]] = other[waited]
        open_, back = open_[~waited], back + 1
    return found


def ready_times(events: Events, rows: Ints, after: Ints) -> Ints:
    """When the instances that each came `after` had ended, or else when its case began."""
    log = events.log
    return np.where(after >= 0, log.end[after], log.first[log.case[rows]])
