"""Each instance's wait, split into its time in the queue and time of its own, both on its step's clock."""

from dataclasses import dataclass, replace

import numpy as np

from counterflow.log.event_log import RESOURCE
from counterflow.profile.clocks import WALL
from counterflow.profile.instances import Instances
from counterflow.profile.paces import CREW, Pace, Queue
from counterflow.profile.queues import LINE_SPAN
from counterflow.values import DAY, Bools, Floats, Ints

QUANTILES = 16
_FEWEST = 30  # instances in a log, for it to show a backlog
_MOST_BLUR = 4 * 3600.0  # half a day's work; a longer wait is the case's own
_SAME_INSTANT = 0.5  # seconds
_ONE_PERSON = Queue(1, shared=True, key=RESOURCE)


@dataclass(frozen=True, eq=False)
class Backlog:
    """All lines on one axis, with an entry for each instance that joined one."""

    joined: Floats  # shifted by line
    line: Ints
    turn: Floats  # of an arrival just after it
    holder: Ints  # the case whose end or start that turn is

    def place(self, line: Ints, times: Floats) -> Ints:
        """Of the last to have joined before each time."""
        return np.searchsorted(self.joined, times - _SAME_INSTANT + line * LINE_SPAN) - 1

    def turn_at(self, place: Ints, line: Ints, case: Ints) -> Floats:
        """A case does not wait for itself. Where the line was still empty, its turn was long ago."""
        place = place - (self.holder[place] == case)
        return np.where(self.line[place] == line, self.turn[place], -LINE_SPAN / 8)


@dataclass(frozen=True, eq=False)
class Waits:
    """A row for each instance, and after them `QUANTILES` for each step that stand for one that did not happen."""

    step: Ints
    ready: Floats
    start: Floats
    end: Floats
    follows: Bools  # it keeps its distance from what came before, whatever the hour
    delay: Floats
    clock: Ints
    opens: Ints  # a further clock that must be open for it to start; 0 for none
    work_clock: Ints
    queued: Floats
    share: Floats  # of the backlog, that it had to sit out
    own: Floats
    work: Floats
    line: Ints  # -1 for none
    place: Ints  # in the backlog; -1 for none
    reading: Floats  # of its clock at its start
    backlog: Backlog
    crews: Ints  # by step: the clocks of its shifts; or -1
    blurs: Floats  # by step: how far off a moved wait may be, on its clock
    lines: Ints  # by step: its first line, to which the number of the key's value is added; or -1
    lines_of_people: Ints  # likewise
    paces: tuple[Pace, ...]

    @property
    def instances(self) -> int:
        return len(self.step) - QUANTILES * len(self.paces)


def split_waits(instances: Instances, paces: tuple[Pace, ...]) -> Waits:
    """Paces that do not say what is usual yet get that from this log."""
    step, timetable, case = instances.step, instances.timetable, instances.events.log.case
    flags = [(pace.personal, pace.pauses, pace.on_wall, pace.any_hour, bool(pace.crew)) for pace in paces]
    personal, pauses, on_wall, any_hour, in_shifts = np.array(flags).T
    delays, clocks = np.array([pace.delay for pace in paces]), instances.clock_of_step * ~any_hour
    hours = np.where(personal[step], instances.person_clock, clocks[step])
    clock, opens = hours * ~on_wall[step], hours * on_wall[step]
    work_clock = np.where(in_shifts[step], instances.person_clock, hours * pauses[step])

    joined = instances.joined(delays)
    lines = _Lines(instances, joined, paces)
    backlog, line, place, at = lines.backlog(), lines.line, lines.place, np.flatnonzero(lines.line >= 0)
    joined_at = timetable.read(clock, joined)
    wait = np.maximum(timetable.read(clock, instances.start) - joined_at, 0) * ~instances.follows
    ahead = wait * np.array([_queued_share(pace) for pace in paces])[step]
    turns = backlog.turn_at(place[at] - 1, line[at], case[at])
    ahead[at] = np.maximum(timetable.read(clock[at], turns) - joined_at[at], 0)
    queued = np.minimum(wait, ahead)
    share = np.where(ahead > 1, queued / np.maximum(ahead, 1), 1.0)

    # With one timestamp the wait holds the work, which in shifts rests while its person is away.
    own, at = wait - queued, np.flatnonzero(in_shifts[step] & (not instances.has_starts))
    duty, taken_up = instances.person_clock[at], timetable.when(clock[at], joined_at[at] + queued[at])
    own[at] = np.clip(timetable.read(duty, instances.start[at]) - timetable.read(duty, taken_up), 0, own[at])
    own = np.round(own, 2)
    work = np.round(
        timetable.read(work_clock, instances.end) - timetable.read(work_clock, instances.start), 2
    )
    paces = tuple(
        pace if pace.usual else _with_usual(pace, instances, number, queued, own, work)
        for number, pace in enumerate(paces)
    )
    steps = np.repeat(np.arange(len(paces)), QUANTILES)
    usual = np.concatenate([pace.usual for pace in paces], axis=1)
    pooled = np.array([bool(pace.queue and not pace.queue.key) for pace in paces])

    def extended(real: Floats | Ints | Bools, imagined: object) -> np.ndarray:
        return np.append(real, np.broadcast_to(np.asarray(imagined, dtype=real.dtype), len(steps)))

    return Waits(
        step=extended(step, steps),
        ready=extended(instances.ready, np.nan),
        start=extended(instances.start, np.nan),
        end=extended(instances.end, np.nan),
        follows=extended(instances.follows, False),
        delay=extended(joined - instances.ready, delays[steps]),
        clock=extended(clock, (clocks * ~on_wall)[steps]),
        opens=extended(opens, (clocks * on_wall)[steps]),
        work_clock=extended(work_clock, (clocks * pauses)[steps]),
        queued=extended(queued, usual[0]),
        share=extended(share, 1),
        own=extended(own, usual[1]),
        work=extended(work, usual[2]),
        line=extended(line, np.where(pooled, lines.firsts, -1)[steps]),
        place=extended(place, -1),
        reading=extended(joined_at + wait, np.nan),
        backlog=backlog,
        crews=np.array(
            [[timetable.clocks.index(each) for each in pace.crew] or [-1] * CREW for pace in paces]
        ),
        blurs=np.array([_blur(instances, number, pace) for number, pace in enumerate(paces)]),
        lines=lines.firsts,
        lines_of_people=lines.of_people,
        paces=paces,
    )


def _blur(instances: Instances, step: int, pace: Pace) -> float:
    """People who get a case at another moment have other work in hand. A date does not even tell the moment."""
    clock, who = instances.rhythm.clocks[step], instances.events.resources[instances.step == step]
    is_staffed = not instances.people or not len(who) or (who >= 0).any()
    queued, own, work = pace.usual
    if not is_staffed or (clock.is_run and not (instances.rhythm.whole_days and instances.people)):
        return 0.0
    if (clock == WALL or pace.any_hour) and not (pace.queue or pace.crew or pace.personal):
        return 0.0
    if instances.rhythm.whole_days:
        return DAY / 2 if len({*queued}) + len({*own}) > 2 else 0.0
    if instances.has_starts:
        is_exact = pace.queue is not None and pace.queue.doubt == 0 and not pace.crew
        job = np.median(work) * (not is_exact) * (max(queued) + max(own) > 0)
    else:
        job = np.median(own) * bool(pace.queue)
    return float(min(np.quantile(own, 0.85) - min(own) + job, _MOST_BLUR))


def _queued_share(pace: Pace) -> float:
    """Of the usual wait, which stands in where the log at hand shows no backlog."""
    return sum(pace.usual[0]) / max(sum(pace.usual[0]) + sum(pace.usual[1]), 1) if pace.usual else 0.0


def _with_usual(pace: Pace, instances: Instances, step: int, *amounts: Floats) -> Pace:
    """Each amount's quantiles come in an order of their own, as they do not rise together."""
    rows, ranks = np.flatnonzero(instances.step == step), np.arange(QUANTILES)
    with_wait = rows[~instances.follows[rows]]

    def quantiles(values: Floats, stride: int) -> tuple[float, ...]:
        shares = (ranks * stride % QUANTILES + 0.5) / QUANTILES
        return tuple(np.quantile(values if len(values) else 0.0, shares, method="nearest").tolist())

    usual = tuple(quantiles(each[rows], stride) for each, stride in zip(amounts, (1, 7, 11), strict=True))
    return replace(pace, usual=usual, waits=quantiles(instances.wait[with_wait], 1))


class _Lines:
    """Gathers the lines of all steps. Steps that stand in one queue share them."""

    def __init__(self, instances: Instances, joined: Floats, paces: tuple[Pace, ...]) -> None:
        self._instances, self._joined = instances, joined
        self._parts = [(np.array([-np.inf]), np.array([-1]), np.zeros(1), np.array([-1]))]
        self._known: dict[tuple[bytes, Queue], tuple[int, Ints]] = {}
        self._lines = 0
        self.firsts, self.of_people = np.full((2, len(paces)), -1)  # by step
        self.line, self.place = np.full((2, len(joined)), -1)  # by instance
        for step, pace in enumerate(paces):
            if (queue := pace.queue) and len(rows := instances.waiting(step)) >= _FEWEST:
                first, places = self._added(step, queue)
                self.firsts[step], self.place[rows] = first, places[rows]
                self.line[rows] = first + (instances.line(queue.key)[rows] if queue.key else 0)
                if instances.rhythm.people:
                    self.of_people[step] = first if pace.personal else self._added(step, _ONE_PERSON)[0]

    def _added(self, step: int, queue: Queue) -> tuple[int, Ints]:
        """The first of the queue's lines, and each instance's place in the backlog."""
        instances, members = self._instances, self._instances.members(step, queue.shared)
        name = np.unique(instances.step[members]).tobytes(), replace(queue, doubt=0, shared=False)
        if name not in self._known:
            lined = instances.lined(members, queue.key, self._joined)
            holders = lined.latest(queue.by_starts, np.arange(len(members)))[:, queue.servers - 1]
            turns = lined.turns(holders, queue.by_starts, lined.line)
            if instances.has_starts and lined.in_order:
                turns = lined.as_taken(turns)
            places = np.full(len(self._joined), -1)
            places[lined.rows] = sum(len(part[0]) for part in self._parts) + lined.leaders
            holder = instances.events.log.case[lined.rows[np.maximum(holders, 0)]]
            self._parts.append(
                (lined.joined + self._lines * LINE_SPAN, lined.line + self._lines, turns, holder)
            )
            self._known[name] = self._lines, places
            self._lines += int(instances.line(queue.key).max()) + 1 if queue.key else 1
        return self._known[name]

    def backlog(self) -> Backlog:
        return Backlog(*map(np.concatenate, zip(*self._parts, strict=True)))
