"""Laying one step out in time: its fixed delay, the backlog of the moment, its own wait and its work.

Each function takes many instances at once, as rows of `Waits`. What nothing touches keeps its real time.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.profile.clocks import SLOT, Timetable
from counterflow.profile.paces import CREW
from counterflow.profile.waits import QUANTILES, Waits
from counterflow.values import DAY, Bools, Floats, Ints

_NEIGHBOURS = 4  # on either side, whose backlog a moment may have had where the order of arrival is in doubt
_SUMMER_TIME = 7200.0  # seconds by which a wait of whole days may fall short of midnight
_UNSEEN_DOUBT = 0.5  # of keeping the same time in the queue, where the log shows no backlog


@dataclass(frozen=True, eq=False)
class Arrivals:
    """Instances as they become ready in a counterfactual."""

    row: Ints
    case: Ints
    ready: Floats
    own: Floats  # the wait beyond the queue, on its clock
    line: Ints
    clock: Ints
    luck: Floats  # uniform


@dataclass(frozen=True, eq=False)
class Layout:
    waits: Waits
    timetable: Timetable
    whole_days: bool
    has_starts: bool

    @cached_property
    def rigid(self) -> Bools:
        """By row: whenever it is ready, it takes as long from then on as it did."""
        waits = self.waits
        free = (
            (waits.clock == 0)
            & (waits.opens == 0)
            & (self._doubts[waits.step] < 0)
            & (waits.crews[waits.step, 0] < 0)
        )
        return np.asarray((waits.follows | free) & ((waits.work_clock == 0) | (waits.work == 0)))

    @cached_property
    def has_luck(self) -> bool:
        """Whether the same change can be laid out in several ways."""
        return not self.rigid[: self.waits.instances].all()

    def start(self, arrivals: Arrivals) -> Floats:
        waits, row, ready = self.waits, arrivals.row, arrivals.ready
        real_ready, real_start, real_own = waits.ready[row], waits.start[row], waits.own[row]
        # Neither the edge of a clock nor the order of two close arrivals is known to the minute.
        error = (2 * arrivals.luck - 1) * np.fmin(np.abs(ready - real_ready), SLOT / 3)
        joined = ready + np.maximum(
            waits.delay[row] + error * ((arrivals.clock > 0) & (not self.whole_days)), 0
        )
        reading = self.timetable.read(arrivals.clock, joined)
        wait = self._queued(arrivals, ready + waits.delay[row], reading) + arrivals.own
        wait = np.maximum(wait + self._error(arrivals, reading + wait), 0)
        start = self.timetable.when(arrivals.clock, reading + self._whole(wait))
        if not self.has_starts and len(at := (waits.crews[waits.step[row], 0] >= 0).nonzero()[0]):
            work = np.minimum(arrivals.own[at], wait[at])
            taken_up = self.timetable.when(arrivals.clock[at], reading[at] + wait[at] - work)
            duty = self.on_duty(row[at], taken_up, arrivals.luck[at])
            start[at] = self.timetable.when(duty, self.timetable.read(duty, taken_up) + work)
        start = self._dated(start)
        start = np.where(waits.follows[row], ready + (real_start - real_ready), start)
        same_way = (arrivals.line == waits.line[row]) & (arrivals.clock == waits.clock[row])
        # Being ready sooner delays nothing, even where the real instance was done out of hours.
        no_later = same_way & (ready <= real_ready) & (arrivals.own <= real_own)
        untouched = no_later & (ready == real_ready) & (arrivals.own == real_own)
        return np.where(untouched | (no_later & (start > real_start)), real_start, start)

    def on_duty(self, row: Ints, times: Floats, luck: Floats) -> Ints:
        """The clock of someone of the step's crew who is at work at each time, or else is the next to be."""
        crews, step, first = self.waits.crews, self.waits.step[row], (luck * 3 * CREW).astype(np.int64)
        found = crews[step, first % CREW]
        if len(away := (self.timetable.opening(found, times) > times + 1).nonzero()[0]):
            others = crews[step[away, None], (first[away, None] + 3 * np.arange(CREW)) % CREW]
            soonest = np.round(self.timetable.opening(others, times[away, None])).argmin(axis=1)
            found[away] = others[np.arange(len(away)), soonest]
        return np.asarray(found)

    def _error(self, arrivals: Arrivals, reading: Floats) -> Floats:
        """Logistic, with the step's blur at its 12th and 88th percentiles; less for a start that has hardly moved."""
        waits, row = self.waits, arrivals.row
        luck = np.clip(arrivals.luck * 5 % 1, 0.01, 0.99)
        moved = (
            np.abs(reading - waits.reading[row]) * (arrivals.ready != waits.ready[row])
            + (arrivals.line != waits.line[row]) * DAY
        )
        return np.asarray(np.log(luck / (1 - luck)) / 2 * np.fmin(waits.blurs[waits.step[row]], moved))

    def opening(self, clock: Ints, times: Floats) -> Floats:
        return self._dated(self.timetable.opening(clock, times))

    def end(self, row: Ints, clock: Ints, start: Floats, work: Floats) -> Floats:
        waits, end = self.waits, start + self._whole(work)
        if len(at := np.flatnonzero((clock > 0) & (work > 0))):
            reading = self.timetable.read(clock[at], start[at]) + self._whole(work[at])
            end[at] = self._dated(self.timetable.when(clock[at], reading, ending=not self.whole_days))
        untouched = (start == waits.start[row]) & (work == waits.work[row]) & (clock == waits.work_clock[row])
        return np.where(untouched, waits.end[row], end)

    def _queued(self, arrivals: Arrivals, joined: Floats, reading: Floats) -> Floats:
        waits, backlog, queued = self.waits, self.waits.backlog, self.waits.queued[arrivals.row]
        if (doubts := self._doubts[waits.step[arrivals.row]]).max() < 0:
            return queued
        switched = arrivals.line != waits.line[arrivals.row]
        at = np.flatnonzero((doubts >= 0) & (switched | (arrivals.ready != waits.ready[arrivals.row])))
        if len(unseen := at[(arrivals.line[at] < 0) & (arrivals.luck[at] < _UNSEEN_DOUBT)]):
            quantile = (arrivals.luck[unseen] / _UNSEEN_DOUBT * QUANTILES).astype(np.int64)
            queued[unseen] = waits.queued[
                waits.instances + waits.step[arrivals.row[unseen]] * QUANTILES + quantile
            ]
        if not len(at := at[arrivals.line[at] >= 0]):
            return queued
        row, line, clock, switched = arrivals.row[at], arrivals.line[at], arrivals.clock[at], switched[at]
        place, own_place = backlog.place(line, joined[at]), waits.place[row]
        place -= place == own_place
        turn = backlog.turn_at(place, line, arrivals.case[at])
        # Behind one that was served in the same batch, its own wait is already part of that turn.
        in_batch = (np.abs(turn - waits.start[row]) < 1) & (place > own_place)
        ahead = np.maximum(self.timetable.read(clock, turn) - reading[at], 0) - in_batch * arrivals.own[at]
        luck = arrivals.luck[at] / np.maximum(doubts[at], 1e-9)
        unsure = np.flatnonzero((luck < 1) & (switched | (place != own_place - 1)))
        nearby = place[unsure] + ((luck[unsure] * 2 % 1 - 0.5) * 2 * _NEIGHBOURS).round().astype(np.int64)
        nearby = np.clip(nearby, 0, len(backlog.line) - 1)
        turn = self.timetable.read(
            clock[unsure], backlog.turn_at(nearby, line[unsure], arrivals.case[at[unsure]])
        )
        ahead[unsure] = np.maximum(turn - reading[at[unsure]], 0)
        kept = unsure[(luck[unsure] < 0.5) & ~switched[unsure] & (own_place[unsure] >= 0)]
        ahead *= np.where(switched, 1, waits.share[row])
        ahead[kept] = queued[at[kept]]
        queued[at] = ahead
        return queued

    @cached_property
    def _doubts(self) -> Floats:
        """By step; -1 where there is no queue."""
        return np.array([pace.queue.doubt if pace.queue else -1.0 for pace in self.waits.paces])

    def _whole(self, seconds: Floats) -> Floats:
        return np.round(seconds / DAY) * DAY if self.whole_days else seconds

    def _dated(self, times: Floats) -> Floats:
        if not self.whole_days:
            return np.round(times, 3)
        offset = self.timetable.zone.offset(times + _SUMMER_TIME)
        return np.asarray((times + offset + _SUMMER_TIME) // DAY * DAY - offset)
