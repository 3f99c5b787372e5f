"""The order of a log's steps together with their clocks, since each helps to find the other."""

from dataclasses import dataclass, replace
from hashlib import blake2s

import numpy as np
import pandas as pd

from counterflow.log.event_log import MICROSECONDS, RESOURCE
from counterflow.profile.clocks import (
    WALL,
    Clock,
    Timetable,
    Zone,
    closed_days,
    is_inherited,
    learn_clock,
    widened,
)
from counterflow.profile.events import Events
from counterflow.profile.order import Order, awaited, learn_order, ready_times
from counterflow.profile.timers import Timers
from counterflow.values import DAY, Bools, Floats, Ints

_MOST_PEOPLE = 60
_FEWEST = 30  # instances, to learn from their waits or of a person's hours
_CLEAR = 4.0  # standard errors; many pairs of steps are tested
_ALL_BUT_SLIPS = 0.98
_ROUNDS = 3  # of steps in a parallel branch that can be found to be beside one step


@dataclass(frozen=True, eq=False)
class Rhythm:
    order: Order
    clocks: tuple[Clock, ...]  # by activity, as the order numbers them
    people: dict[str, Clock]  # by `digest`
    holidays: Ints  # days since 1970
    whole_days: bool  # the log has dates without times

    def timetable(self, events: Events) -> Timetable:
        """Its first clock is the wall's."""
        times = events.log.start / MICROSECONDS
        clocks = dict.fromkeys((WALL, *self.clocks, *self.people.values()))
        zone = Zone.of(times, events.log.utc_offset.astype(float))
        return Timetable.around(times, list(clocks), self.holidays, zone)


def learn_rhythm(events: Events, timers: Timers, finished: Bools) -> Rhythm:
    local = events.clock(np.arange(len(events.log.end)))
    whole_days = bool(np.mean(local % DAY == 0) > _ALL_BUT_SLIPS)
    order = learn_order(events, finished, whole_days)
    common = learn_clock(local, (), whole_days)

    def clock_of(rows: Ints, usual: Clock) -> Clock:
        clock = learn_clock(local[rows], [usual], whole_days)
        if whole_days or clock == WALL:
            return clock
        ready = ready_times(events, rows, awaited(events, order, rows))
        waits = np.maximum(events.log.start[rows] - ready, 0) / MICROSECONDS
        # A step that comes whole days after another has the other's hours, and none of its own.
        if np.mean((waits > 0) & (waits % DAY == 0)) > _ALL_BUT_SLIPS * np.mean(waits > 0) > 1 / 2:
            return WALL
        return WALL if is_inherited(clock, local[rows], waits) else widened(clock, local[rows], waits)

    clocks = [clock_of(events.by_activity[name], common) for name in order.names]
    step = order.numbers(events.log.activities)[events.log.activity]
    weekdays_only = np.array([not clock.days.all() for clock in (*clocks, common)])
    holidays = closed_days(local[weekdays_only[step]])

    def with_holidays(clock: Clock) -> Clock:
        return replace(clock, keeps_holidays=not clock.days.all())

    people = {}
    for name, rows in _staff(events).items():
        usual = [*clocks, common][int(np.bincount(step[rows]).argmax())]
        people[digest(name)] = with_holidays(clock_of(rows, usual))
    order.beside[order.numbers(tuple(timers.awaited))] = True  # nothing waits for a reminder
    np.fill_diagonal(order.beside, False)
    rhythm = Rhythm(order, tuple(map(with_holidays, (*clocks, common))), people, holidays, whole_days)
    timetable = rhythm.timetable(events)
    for _ in range(_ROUNDS):
        if not (unheeded := _unheeded(events, rhythm, timetable)).any():
            break
        order.beside[unheeded] = True
    return rhythm


def digest(person: str) -> str:
    """A model file knows people again without naming them."""
    return blake2s(person.encode(), digest_size=6).hexdigest()


def _staff(events: Events) -> dict[str, Ints]:
    """The busiest resources, each with its rows."""
    if RESOURCE not in events.attributes.names:
        return {}
    who = events.attribute(RESOURCE, np.arange(len(events.log.end))).reset_index(drop=True)
    rows = {str(name): np.asarray(own) for name, own in who.groupby(who, observed=True).indices.items()}
    busiest = sorted(rows, key=lambda name: (-len(rows[name]), name))[:_MOST_PEOPLE]
    return {name: rows[name] for name in busiest if len(rows[name]) >= _FEWEST}


def _unheeded(events: Events, rhythm: Rhythm, timetable: Timetable) -> Bools:
    """Pairs in which the second's wait is shorter by just as much as the first took: it ran all along.

    So a parallel branch shows even where it always ends first. If it is at times the longer, it must end last then.
    """
    log, order = events.log, rhythm.order
    step = order.numbers(log.activities)[log.activity]
    rows = events.rows_of(events.sample)
    before = awaited(events, order, rows)
    rows, before = rows[before >= 0], before[before >= 0]
    clock = np.array([timetable.clocks.index(each) for each in rhythm.clocks])[step[rows]]
    times = (ready_times(events, before, awaited(events, order, before)), log.end[before], log.start[rows])
    earlier, ready, start = (timetable.read(clock, each / MICROSECONDS) for each in times)
    found = np.zeros_like(order.beside)
    pairs = pd.Series(rows).groupby(step[before] * len(found) + step[rows]).indices
    for pair, at in pairs.items():
        first, second = divmod(int(pair), len(found))  # type: ignore[call-overload]
        if len(at) >= _FEWEST and first != second and not order.sits_with[first, second]:
            lead, wait = ready[at] - earlier[at], start[at] - ready[at]
            # Where an export holds only cases of some length, a wait seems to make up for another too.
            expected = np.sum(1 - np.searchsorted(np.sort(lead), lead + wait, side="right") / len(at))
            overtakes = len(pairs.get(second * len(found) + first, ())) >= expected / 4 - 1
            found[first, second] = overtakes and _makes_up_for(lead, wait)
    return found


def _makes_up_for(lead: Floats, wait: Floats) -> bool:
    """Whether the wait's slope on the lead is clearly below 0, and nearer to -1."""
    lead, wait = (np.minimum(each, np.quantile(each, 0.95)) for each in (lead, wait))
    if min(lead.std(), wait.std()) < 1:
        return False
    correlation = np.corrcoef(lead, wait)[0, 1]
    slope = correlation * wait.std() / lead.std()
    return bool(-1.5 < slope < -0.5 and correlation * np.sqrt(len(lead)) < -_CLEAR)
