"""When work gets done: the hours of the week that a step or a person keeps, and the days that were closed.

Times are seconds since 1970, UTC. A clock's *reading* counts only the seconds in which it is open.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.values import DAY, Bools, Floats, Ints

SLOT = 900.0
_PER_DAY = 96
_PER_WEEK = 7 * _PER_DAY
_TO_MONDAY = 3 * DAY  # 1970 began on a Thursday
_FEWEST = 20  # slots with work in them, to tell hours from chance
_EDGE = 4.0  # the log-likelihood that an opening or a closing must gain
_STRAY_RATE = 0.02  # of the rate in open hours, that closed ones are expected to have
_QUIET_RATE = 0.1  # hours that are busier than this share of the open rate are quiet, not closed
_MOST_STRAYS = 0.1  # of the events
_NEARLY_ALWAYS = 0.87  # a clock that is open for more than six days' hours has only lulls
_UNSEEN = 0.5  # log-likelihood against a slot being open in which nothing ever waited
_BUSY_DAY = 8  # events. A day that expects so many has none by chance once in 3,000
_LONGEST_RUN = 1800.0  # seconds
_LONG_WAIT = 7200.0  # seconds; shorter ones seldom run into closed hours
_HELD_OVER = 0.1  # of long waits, at least, would end in hours that are really closed
_FAR = 8e9  # seconds around the log in which a clock can be read
_TIMETABLE_DAYS = 80 * 365  # on either side of the log's middle; beyond them every clock runs like the wall's
_STRAY_DATES = 0.0001  # of the events, at either end of the log
_INSTANT = 0.002  # seconds; above the rounding error of a reading


@dataclass(frozen=True)
class Clock:
    edges: tuple[int, ...] = (
        0,
        _PER_WEEK,
    )  # the slots of the week, from Monday, at which it opens and closes
    keeps_holidays: bool = False

    @classmethod
    def of(cls, slots: Bools) -> "Clock":
        return cls(tuple(np.flatnonzero(np.diff(slots, prepend=False, append=False)).tolist()))

    @property
    def slots(self) -> Bools:
        return np.asarray(np.searchsorted(self.edges, np.arange(_PER_WEEK), side="right") % 2 == 1)

    @property
    def days(self) -> Bools:
        """The weekdays on which it opens, from Monday."""
        return np.asarray(self.slots.reshape(7, _PER_DAY).any(axis=1))

    @property
    def all_day(self) -> "Clock":
        """Open around the clock on its days."""
        return replace(self.of(np.repeat(self.days, _PER_DAY)), keeps_holidays=self.keeps_holidays)

    @property
    def is_run(self) -> bool:
        """Whether its work gets done at set times, in brief runs or on one date of the week."""
        lengths = np.diff(self.edges)[::2]
        return bool(lengths.max() * SLOT <= _LONGEST_RUN or lengths.tolist() == [_PER_DAY])


WALL = Clock()


@dataclass(frozen=True, eq=False)
class Zone:
    """The log's offset from UTC, which changes with the seasons."""

    since: Floats
    offsets: Floats

    @classmethod
    def of(cls, times: Floats, offsets: Floats) -> "Zone":
        if offsets.min() == offsets.max():
            return cls(times[:1], offsets[:1])
        daily = pd.Series(offsets).groupby(times // DAY).quantile(0.5, interpolation="lower")
        changes = daily[daily.diff() != 0]
        return cls(changes.index.to_numpy() * DAY, np.asarray(changes, dtype=np.float64))

    def offset(self, times: Floats) -> Floats:
        return self.offsets[np.maximum(np.searchsorted(self.since, times, side="right") - 1, 0)]


def weekday(days: Ints) -> Ints:
    """Of days since 1970, with Monday as 0."""
    return (days + 3) % 7


def _slot(local: Floats) -> Ints:
    """Counted from a Monday."""
    return ((local + _TO_MONDAY) // SLOT).astype(np.int64)


def learn_clock(local: Floats, known: Sequence[Clock], whole_days: bool) -> Clock:
    """The hours in which the local times fall: those of a `known` clock, unless others fit clearly better.

    Each slot of each week counts once, so a batch or the rush at opening time weighs no more than one event.
    """
    slot = _slot(local)
    used = np.bincount(pd.unique(slot) % _PER_WEEK, minlength=_PER_WEEK).astype(float)
    events = np.bincount(slot % _PER_WEEK, minlength=_PER_WEEK).astype(float)
    by_day = used.reshape(7, _PER_DAY).sum(axis=1)
    days = by_day > _QUIET_RATE * by_day.max()
    if whole_days:
        used = np.repeat(by_day / _PER_DAY, _PER_DAY)
    rivals = [(clock.slots, 0.0) for clock in (*known, WALL)]
    if used.sum() >= _FEWEST:
        rivals.append((np.repeat(days, _PER_DAY), _EDGE))
    if used.sum() >= _FEWEST and not whole_days:
        daily = _open_slots(used.reshape(7, _PER_DAY)[days].sum(axis=0))
        weekly = _open_slots(used)
        rivals += [(np.outer(days, daily).ravel(), _price(daily) + _EDGE), (weekly, _price(weekly))]
    scores = [
        _likelihood(used, slots) - price if _plausible(slots, events) else -np.inf for slots, price in rivals
    ]
    return Clock.of(rivals[int(np.argmax(scores))][0])


def is_inherited(clock: Clock, local: Floats, waits: Floats) -> bool:
    """Whether long waits would end in these hours in any order: the hours are then only those of the arrivals."""
    if clock.is_run or np.median(waits) < _LONG_WAIT:
        return False
    swapped = local - waits + np.random.default_rng(0).permutation(waits)
    real, by_chance = (clock.slots[_slot(times) % _PER_WEEK].mean() for times in (local, swapped))
    return bool(by_chance >= real - _HELD_OVER)


def widened(clock: Clock, local: Floats, waits: Floats) -> Clock:
    """Also open in the quiet hours in which whatever was waiting got done: little was left to do in them."""
    if clock == WALL or len(local) < _FEWEST:
        return clock
    last = np.sort(_slot(local))
    first = np.sort(_slot(local - waits))
    apart = first[1:] > last[:-1]
    begins, stops = first[np.append(True, apart)], last[np.append(apart, True)] + 1
    edges = np.bincount(begins % _PER_WEEK, minlength=_PER_WEEK) - np.bincount(
        stops % _PER_WEEK, minlength=_PER_WEEK
    )
    awaited = np.cumsum(edges) + np.sum(stops // _PER_WEEK - begins // _PER_WEEK)
    used = np.bincount(pd.unique(last) % _PER_WEEK, minlength=_PER_WEEK)
    hazard = used[clock.slots].sum() / awaited[clock.slots].sum()
    as_prompt = _likeliest_states(_for_open(used, awaited * hazard) - _UNSEEN * (awaited == 0))
    slots = clock.slots | as_prompt
    return WALL if slots.mean() > _NEARLY_ALWAYS else Clock.of(slots)


def _plausible(slots: Bools, events: Floats) -> bool:
    has_lulls = _NEARLY_ALWAYS < slots.mean() < 1
    return not has_lulls and bool(events[~slots].sum() <= _MOST_STRAYS * events.sum())


def _price(slots: Bools) -> float:
    return _EDGE * np.count_nonzero(slots != np.roll(slots, 1))


def _likelihood(used: Floats, slots: Bools) -> float:
    """Of the counts, if they spread evenly over the open slots and thinly over the others."""
    weights = np.where(slots, 1.0, _STRAY_RATE / 4)
    strays = used[~slots].sum() / max(np.count_nonzero(~slots), 1) / max(used[slots].mean(), 1e-9)
    weights = np.maximum(weights, min(strays, 1.0)) if strays <= _QUIET_RATE else np.ones(len(slots))
    return float(used @ np.log(weights / weights.sum()))


def _open_slots(used: Floats) -> Bools:
    """Cut a cycle of Poisson counts into open and closed stretches, by Viterbi's algorithm."""
    slots = np.ones(len(used), dtype=bool)
    for _ in range(3):
        rate = used[slots].mean()
        found = _likeliest_states(_for_open(used, rate))
        if not found.any():
            break
        slots = found
    stretch = np.cumsum(slots != np.roll(slots, 1))
    stretch %= max(stretch[-1], 1)
    rates = np.bincount(stretch, used) / np.maximum(np.bincount(stretch), 1)
    return np.asarray(slots | (rates[stretch] > _QUIET_RATE * used[slots].mean()))


def _for_open(counts: Floats | Ints, expected: Floats) -> Floats:
    """The log-likelihood ratio of open to closed, for Poisson counts."""
    return np.asarray(counts * -np.log(_STRAY_RATE) - expected * (1 - _STRAY_RATE))


def _likeliest_states(gains: Floats) -> Bools:
    """The cycle is cut where it is surely open."""
    first = int(gains.argmax())
    lead, leads = _EDGE, []
    for gain in np.roll(gains, -first).tolist():
        lead = min(max(lead, -_EDGE), _EDGE) + gain
        leads.append(lead)
    state, states = True, []
    for lead in reversed(leads):
        state = lead > (-_EDGE if state else _EDGE)
        states.append(state)
    return np.roll(states[::-1], first)


def closed_days(local: Floats) -> Ints:
    """Days with next to no events, though that weekday is busy in the weeks before and in those after."""
    day = (local // DAY).astype(np.int64)
    day = day[np.abs(day - np.median(day)) < _TIMETABLE_DAYS] if len(day) else day
    if not len(day):
        return day
    counts = np.bincount(day - day.min())
    weeks = pd.DataFrame(np.pad(counts, (0, -len(counts) % 7)).reshape(-1, 7))
    before = weeks.shift(1).rolling(5, min_periods=1).median()
    after = weeks[::-1].shift(1).rolling(5, min_periods=1).median()[::-1]
    expected = np.minimum(before.to_numpy(), after.to_numpy()).ravel()[: len(counts)]
    return np.asarray(
        np.flatnonzero((expected >= _BUSY_DAY) & (counts <= _STRAY_RATE * expected)) + day.min()
    )


@dataclass(frozen=True, eq=False)
class Timetable:
    """Clocks unrolled over the calendar, end to end on one axis, so that one look-up serves any mix of them."""

    clocks: tuple[Clock, ...]
    holidays: Ints
    zone: Zone
    days: tuple[int, int]  # the first to unroll, and the one after the last

    @classmethod
    def around(cls, times: Floats, clocks: Sequence[Clock], holidays: Ints, zone: Zone) -> "Timetable":
        """Long enough for the log, and for cases that would have gone on after it."""
        first, middle, last = (
            int(time // DAY)
            for time in np.quantile(times, (_STRAY_DATES, 0.5, 1 - _STRAY_DATES), method="nearest")
        )
        days = max(first - 730, middle - _TIMETABLE_DAYS), min(last + 730, middle + _TIMETABLE_DAYS)
        return cls(tuple(clocks), holidays, zone, days)

    def read(self, clock: Ints, times: Floats) -> Floats:
        """Only differences between readings of one clock mean anything."""
        axis, readings = self._knots
        return np.asarray(np.interp(times + self._shifts[clock], axis, readings))

    def when(self, clock: Ints, reading: Floats, ending: bool = False) -> Floats:
        """The time of a reading. At a closing time that is the next opening, unless work is `ending` then."""
        axis, readings = self._knots
        nudge = -_INSTANT if ending else _INSTANT
        return np.asarray(np.interp(reading + nudge, readings, axis) - self._shifts[clock] - nudge)

    def opening(self, clock: Ints, times: Floats) -> Floats:
        """The first open moment from each time on."""
        return self.when(clock, self.read(clock, times))

    def is_open(self, clock: Ints, times: Floats) -> Bools:
        return np.asarray(self.opening(clock, times - 1) <= times + 1)

    @cached_property
    def _shifts(self) -> Floats:
        return np.arange(len(self.clocks)) * 3 * _FAR - self.days[0] * DAY

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        spans = np.concatenate(
            [self._open_spans(clock) + shift for clock, shift in zip(self.clocks, self._shifts, strict=True)]
        )
        lengths = np.column_stack((np.zeros(len(spans)), spans[:, 1] - spans[:, 0]))
        return spans.ravel(), np.cumsum(lengths.ravel())

    def _open_spans(self, clock: Clock) -> Floats:
        """As rows of an opening and a closing time."""
        first, last = self.days[0] * DAY, self.days[1] * DAY
        if clock == WALL:
            return np.array([[first - _FAR, first + _FAR]])
        days, slots = np.arange(self.days[0] + 1, self.days[1] - 1), clock.slots.reshape(7, _PER_DAY)
        days = days[~np.isin(days, self.holidays)] if clock.keeps_holidays else days
        local = [
            (days[weekday(days) == day, None] * DAY + np.array(Clock.of(slots[day]).edges) * SLOT).ravel()
            for day in range(7)
        ]
        edges = np.sort(np.concatenate(local))
        edges = np.maximum.accumulate(edges - self.zone.offset(edges))
        return np.concatenate(([first - _FAR, first], edges, [last, first + _FAR])).reshape(-1, 2)
