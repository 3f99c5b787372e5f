"""What each step's wait consists of: a fixed delay on the wall clock, a queue, and time of the case's own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from counterflow.log.event_log import RESOURCE
from counterflow.profile.clocks import Clock, weekday
from counterflow.profile.instances import Instances
from counterflow.profile.queues import AHEAD, LINE_SPAN, Lined
from counterflow.values import DAY, Floats, Ints

CREW = 8
_FEWEST = 30  # waits, to learn anything from
_MOST_ROWS = 3000  # of a step, in one stretch of time, that its queue is learned from
_ERA = 301  # instances in a row, over which a backlog rises and falls
_SLIGHT = 0.005  # a step with less of the log's waiting is not worth a queue
_CLEAR = 4.0  # standard errors; many kinds of queue are tried
_WORTHWHILE = 0.05  # of the error, that a queue must explain
_MUCH_BETTER = 0.75  # the error of a more intricate account, as a share of that of a plainer one
_AS_SOON = 0.85  # a ratio of mean waits that is 1 but for chance
_MOST_JUMPS = 0.4  # of the waits that may end before their turn; without a queue about half do
_NIGHT = (21 * 3600, 5 * 3600)
_OFF_HOURS = 0.1  # of a kind's instances, that are more than stragglers
_SERVERS = (1, 2, 3, 4, 5, 6, 8, AHEAD)
_NEARLY_ALL = 0.95
_LEAST_DELAY = 600.0  # seconds; anything shorter is no timer


@dataclass(frozen=True)
class Queue:
    """An arrival's turn comes when the `servers`-th latest of those ahead of it ends, or starts."""

    servers: int
    by_starts: bool = False
    shared: bool = False  # with the other activities of the same people
    key: str | None = None  # the attribute whose values each have a line of their own
    doubt: float = 0.0  # how often the order of arrival fails to tell a turn


@dataclass(frozen=True)
class Pace:
    delay: float = 0.0  # seconds of the wall clock that pass before the step can be taken up
    pauses: bool = False  # its work stops while its clock is closed
    on_wall: bool = False  # its wait runs on the wall clock, and only ends in open hours
    any_hour: bool = False  # some kinds of case get it at any hour, so it has no clock that holds for all
    personal: bool = False  # it waits for one person, on that person's clock
    queue: Queue | None = None
    crew: tuple[Clock, ...] = ()  # where people work it in shifts: the clocks of `CREW` of its instances
    usual: tuple[tuple[float, ...], ...] = ()  # quantiles of its time in the queue, its own wait and its work
    waits: tuple[float, ...] = ()  # quantiles of its whole wait, on the wall clock


def learn_paces(instances: Instances) -> tuple[Pace, ...]:
    """By activity, as the order numbers them."""
    waits = np.bincount(instances.step, instances.wait, len(instances.rhythm.clocks))
    paces = [_plain(instances, step) for step in range(len(waits))]
    joined = instances.joined(np.array([pace.delay for pace in paces]))
    for step in np.flatnonzero(waits[:-1] > _SLIGHT * waits.sum()).tolist():
        if len(rows := instances.waiting(step)) >= _FEWEST and not paces[step].on_wall:
            paces[step] = _Trials(instances, joined, _stretch(rows, joined)).best(paces[step])
    return tuple(
        Pace(any_hour=True)
        if not pace.personal and _hours_differ(instances, step)
        else replace(pace, crew=_crew(instances, step, pace))
        for step, pace in enumerate(paces)
    )


def _hours_differ(instances: Instances, step: int) -> bool:
    """Whether one kind of case gets the step at night or at the weekend far more often than another.

    A clock or a queue that mixed them would take that attribute's effect for closed hours or a backlog.
    """
    if len(rows := _stretch(instances.waiting(step), instances.ready)) < 2 * _FEWEST:
        return False
    day, time = np.divmod(instances.events.clock(rows), DAY)
    off_hours = (weekday(day.astype(np.int64)) >= 5) | (time < _NIGHT[1]) | (time >= _NIGHT[0])
    for key in {*instances.keys(rows)} - {RESOURCE}:
        kinds = instances.line(key)[rows]
        sizes = np.bincount(kinds)
        common = sizes >= max(_FEWEST, len(rows) / 5)
        shares = np.bincount(kinds, off_hours)[common] / sizes[common]
        error = np.sqrt(off_hours.var() * np.sum(1 / sizes[common]))
        if (
            len(shares)
            and shares.max() > 3 * shares.min()
            and np.ptp(shares) > max(_CLEAR * error, _OFF_HOURS)
        ):
            return True
    return False


def _crew(instances: Instances, step: int, pace: Pace) -> tuple[Clock, ...]:
    """In shifts, work is taken up by whoever is on duty, and rests when that person goes home."""
    rows, timetable = _stretch(np.flatnonzero(instances.step == step), instances.ready), instances.timetable
    clocks = instances.person_clock[rows]
    if (
        len(rows) < _FEWEST
        or pace.personal
        or pace.on_wall
        or instances.rhythm.whole_days
        or np.ptp(clocks) == 0
    ):
        return ()
    began = (
        instances.start[rows]
        if instances.has_starts
        else timetable.opening(instances.step_clock[rows], instances.ready[rows])
    )
    on_duty, another = (
        timetable.is_open(each, began).mean() for each in (clocks, np.roll(clocks, len(rows) // 2))
    )
    rests = timetable.is_open(clocks, instances.end[rows] - 1).mean() >= _NEARLY_ALL
    if not (rests and another < _AS_SOON * on_duty and on_duty > _MUCH_BETTER):
        return ()
    return tuple(
        timetable.clocks[i] for i in np.sort(clocks)[(2 * np.arange(CREW) + 1) * len(rows) // (2 * CREW)]
    )


def _stretch(rows: Ints, joined: Floats) -> Ints:
    spare = max(len(rows) - _MOST_ROWS, 0) // 2
    return rows[np.argsort(joined[rows], kind="stable")[spare : spare + _MOST_ROWS]]


def _plain(instances: Instances, step: int) -> Pace:
    rows = np.flatnonzero(instances.step == step)
    worked = rows[instances.end[rows] > instances.start[rows]]
    ends_open = instances.timetable.is_open(instances.step_clock[worked], instances.end[worked] - 1)
    pace = Pace(pauses=bool(len(worked) and ends_open.mean() >= _NEARLY_ALL))
    if len(rows := _stretch(instances.waiting(step), instances.ready)) < _FEWEST:
        return pace
    delay = _delay(instances, rows)
    return (
        replace(pace, on_wall=True) if _runs_on_wall(instances, rows, delay) else replace(pace, delay=delay)
    )


def _runs_on_wall(instances: Instances, rows: Ints, delay: float) -> bool:
    """Whether a wait that spans closed hours is clearly no longer for it, as with a customer or a transport."""
    timetable, clock, ready, start = (
        instances.timetable,
        instances.step_clock[rows],
        instances.ready[rows],
        instances.start[rows],
    )
    joined = timetable.read(clock, ready + delay)
    on_clock = timetable.when(clock, joined + max(np.median(timetable.read(clock, start) - joined), 0))
    on_wall = min(
        (timetable.opening(clock, ready + wait) for wait in np.quantile(start - ready, (0.25, 0.5))),
        key=lambda told: float(np.abs(told - start).mean()),
    )
    return _is_clear_gain(np.abs(on_clock - start), np.abs(on_wall - start))


def _is_clear_gain(before: Floats, after: Floats) -> bool:
    """Of two accounts' errors on the same instances."""
    gain = before - after
    return bool(gain.mean() > max(_WORTHWHILE * before.mean(), _CLEAR * gain.std() / np.sqrt(len(gain)), 1))


def _delay(instances: Instances, rows: Ints) -> float:
    """A timer, or the notice that a run needs: what makes the waits much more alike on the step's clock."""
    timetable, clock, waits = instances.timetable, instances.step_clock[rows], instances.wait[rows]
    low, middle, high = np.quantile(waits, (0.05, 0.5, 0.75))
    if middle < _LEAST_DELAY:
        return 0.0
    if high - low < _WORTHWHILE * middle:
        return float(low)
    delays = np.append(0, np.quantile(waits, (0.01, 0.05, 0.1, 0.25), method="lower"))
    left = timetable.read(clock, instances.start[rows]) - timetable.read(
        clock, instances.ready[rows] + delays[:, None]
    )
    errors = np.array([_misses(each).mean() for each in left])
    return float(delays[errors.argmin()]) if errors.min() < _MUCH_BETTER * errors[0] - 1 else 0.0


def _misses(left: Floats) -> Floats:
    return np.asarray(np.abs(left - np.median(left)))


class _Trials:
    """Kinds of queue for one step, each judged by how well it tells when the `rows` started."""

    def __init__(self, instances: Instances, joined: Floats, rows: Ints) -> None:
        self._instances, self._joined, self._rows = instances, joined, rows
        self._lines: dict[tuple[bool, str | None], Lined] = {}
        self._step = int(instances.step[rows[0]])

    def best(self, plain: Pace) -> Pace:
        instances = self._instances
        pooled = [self._tried(plain, None, shared) for shared in {False, len(instances.team(self._step)) > 1}]
        error, pace = min(pooled, key=lambda each: each[0])
        if instances.has_starts and pace.queue and self._lined(pace.queue).in_order:
            return pace  # whoever is free takes the next, so who that was tells the start only afterwards
        keyed = [
            self._tried(replace(plain, personal=key == RESOURCE), key, key == RESOURCE or shared)
            for key in instances.keys(self._rows)
            if key != RESOURCE or self._is_assigned()
            for shared in {key == RESOURCE, key == RESOURCE or len(instances.team(self._step)) > 1}
        ]
        least, best = min(keyed, key=lambda each: each[0], default=(np.inf, pace))
        return best if least < _MUCH_BETTER * error else pace

    def _is_assigned(self) -> bool:
        """Work that is taken up by whoever is free finds its person free sooner than it would find another."""
        instances, rows = self._instances, self._rows
        lined, joined = self._lined(Queue(1, shared=True, key=RESOURCE)), self._joined[rows]

        def wait_for_person_of(others: Ints) -> float:
            line = instances.line(RESOURCE)[others]
            place = lined.place(line, joined - 1)
            free = np.where(
                (place >= 0) & (lined.line[place] == line), lined.end[place] - line * LINE_SPAN, 0
            )
            waits = (
                instances.timetable.opening(instances.person_clock[others], np.maximum(free, joined)) - joined
            )
            return float(waits.mean())

        return wait_for_person_of(rows) >= _AS_SOON * wait_for_person_of(np.roll(rows, AHEAD))

    def _tried(self, pace: Pace, key: str | None, shared: bool) -> tuple[float, Pace]:
        """The best queue with such lines, if any is clearly better than none, and its error on the wall clock."""
        instances, rows, timetable = self._instances, self._rows, self._instances.timetable
        clock = (instances.person_clock if pace.personal else instances.step_clock)[rows]
        joined, start = (
            timetable.read(clock, self._joined[rows]),
            timetable.read(clock, instances.start[rows]),
        )
        turns = {
            queue: np.maximum(timetable.read(clock, times), joined)
            for queue, times in self._turns(key, shared)
        }
        queue = min(turns, key=lambda each: _misses(start - turns[each]).mean())
        turn, waits = turns[queue], pd.Series(start - joined)
        # That one kind of case or one era takes longer than another shows no queue.
        kinds = instances.line(key)[rows] if key else np.zeros(len(rows))
        usual = waits.groupby(kinds).rolling(_ERA, min_periods=1, center=True).median().droplevel(0)
        unqueued = np.abs(np.asarray(waits - usual.sort_index(), dtype=np.float64))
        # Those that come together may share their luck, so only the first of them is a test.
        first = (np.diff(self._joined[rows], prepend=-np.inf) > 0) | instances.rhythm.whole_days
        jumped = np.sum(start < turn - 1) / max(int(np.sum(turn > joined)), 1)
        if _is_clear_gain(unqueued[first], _misses(start - turn)[first]) and jumped < _MOST_JUMPS:
            pace = replace(pace, queue=replace(queue, doubt=float(2 * jumped)))
        else:
            turn = joined
        told = timetable.when(clock, turn + max(np.median(start - turn), 0))
        return float(np.abs(told - instances.start[rows]).mean()), pace

    def _turns(self, key: str | None, shared: bool) -> Iterator[tuple[Queue, Floats]]:
        lined = self._lined(Queue(1, shared=shared, key=key))
        sorter = np.argsort(lined.rows)
        place = lined.leaders[sorter[np.searchsorted(lined.rows, self._rows, sorter=sorter)]]
        has_one_ahead = (place > 0) & (lined.line[place - 1] == lined.line[place])
        ahead = np.maximum(place - 1, 0)
        for by_starts in {False, self._instances.has_starts}:
            latest = lined.latest(by_starts, ahead)
            for servers in _SERVERS:
                turns = lined.turns(latest[:, servers - 1], by_starts, lined.line[ahead])
                yield (
                    Queue(servers, by_starts, shared, key),
                    np.where(has_one_ahead, turns, self._joined[self._rows]),
                )

    def _lined(self, queue: Queue) -> Lined:
        if (queue.shared, queue.key) not in self._lines:
            members, joined = self._instances.members(self._step, queue.shared), self._joined
            during = (joined[members] >= joined[self._rows[0]]) & (joined[members] <= joined[self._rows[-1]])
            self._lines[queue.shared, queue.key] = self._instances.lined(members[during], queue.key, joined)
        return self._lines[queue.shared, queue.key]
