"""Situations: the part of each case that had happened when a target became known."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.features.coding import encode
from counterflow.features.process import Process
from counterflow.features.table import Cell
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import Bools, Floats, Ints, Scale

CASE_ATTRIBUTES, CASE_START = 0.0, 0.5  # moments before those of any instance
_KEPT_HITS = 4_000_000  # rows of them, which bounds the memory of a large log


class Phase(IntEnum):
    """The order in which things become known at one activity instance."""

    COUNT = 0
    READY = 1  # the circumstances in which its wait began
    OWNER = 2  # a wait is often the queue of whoever does the work
    WAIT = 3
    START = 4  # the circumstances in which it started
    ATTRIBUTES = 5
    DONE = 6
    AFTER = 7  # what sums up the case so far


@dataclass(frozen=True, eq=False)
class Measured:
    """A measure's result, a cell per situation."""

    values: Floats
    moments: Floats
    cells: NDArray[np.int8]
    scale: Scale | None = None  # where the data decides it


@dataclass(frozen=True, eq=False)
class Hits:
    """Where some steps fall in each situation: `rows[low:high]`, and its own instance if that is one."""

    rows: Ints
    low: Ints
    high: Ints
    own: Bools
    last: Ints  # an index into `rows`; meaningless where `count` is 0
    count: Ints
    may_come: Bools

    @property
    def first_row(self) -> Ints:
        """The step's first row in the case, or else one of another case."""
        return self.rows.take(self.low, mode="clip")

    @property
    def last_row(self) -> Ints:
        return self.rows[self.last]

    def cells(self, values: Floats, reached: Bools) -> NDArray[np.int8]:
        absent = np.where(self.may_come, Cell.PENDING, Cell.SKIPPED)
        return np.where(reached, recorded(values), absent).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Situations:
    """Each holds its case's rows before `stop`, then `own`: the instance of an event target, or -1."""

    process: Process
    case: Ints
    stop: Ints
    own: Ints
    pending: Bools  # the case is running and its target still open
    under_way: bool = False  # the own instance has only started, so its completion is not known
    ahead: bool = False  # set to measure the target, which may be the event just after the situation
    _hits: dict[object, Hits] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, process: Process, case: Ints, stop: Ints, pending: Bools) -> Self:
        return cls(process, case, stop, np.full(len(case), -1), pending)

    def __len__(self) -> int:
        return len(self.case)

    def take(self, kept: Ints | Bools) -> Self:
        return replace(
            self, case=self.case[kept], stop=self.stop[kept], own=self.own[kept], pending=self.pending[kept]
        )

    @cached_property
    def first(self) -> Ints:
        return self.process.first[self.case]

    @cached_property
    def last(self) -> Ints:
        """The last row of each; meaningless where it is empty."""
        return np.maximum(self.own, self.stop - 1)

    @cached_property
    def empty(self) -> Bools:
        return self.last < self.first

    @cached_property
    def whole(self) -> Bools:
        """Those that hold all that the log has of their case."""
        return np.asarray(self.stop + (self.own >= 0) == self.process.stop[self.case])

    @cached_property
    def end(self) -> Ints:
        """When each ends, in microseconds."""
        log = self.process.log
        end = np.where(self.whole, log.last[self.case], log.end[self.last])
        return np.where(self.own >= 0, (log.start if self.under_way else log.end)[self.own], end)

    @cached_property
    def times(self) -> Floats:
        """When each ends, as a date."""
        return np.where(self.empty, np.nan, self.end / MICROSECONDS)

    def rows(self, index: int) -> Ints:
        """The instances in one situation."""
        own = self.own[index : index + 1]
        return np.append(np.arange(self.first[index], self.stop[index]), own[own >= 0])

    def moment(self, ranks: Ints, phase: Phase) -> Floats:
        """The moment of a start or completion, given by its rank, in each situation's case."""
        return np.asarray(1 + ranks - 2 * self.first + phase / len(Phase))

    def hits(self, *steps: str, phase: Phase = Phase.COUNT) -> Hits:
        """The instances of the steps that have come as far as `phase`."""
        key = (steps, self.under_way and phase >= Phase.DONE)
        if key not in self._hits:
            if len(self._hits) * len(self) > _KEPT_HITS:
                del self._hits[next(iter(self._hits))]
            rows = self.process.rows(*steps)
            if not len(rows):
                return self._no_hits(steps)
            low, high, place = (np.searchsorted(rows, edge) for edge in (self.first, self.stop, self.own))
            own = (rows.take(place, mode="clip") == self.own) & (not key[1])
            may_come = self.pending & self.process.may_come(*steps)[self.case]
            last = np.where(own, place, high - 1)
            self._hits[key] = Hits(rows, low, high, own, last, high - low + own, may_come)
        return self._hits[key]

    def _no_hits(self, steps: tuple[str, ...]) -> Hits:
        """Of steps that only a saved model's log had. Row 0 stands in, and counts in no situation."""
        none = np.zeros(len(self), dtype=np.int64)
        may_come = self.pending & self.process.may_come(*steps)[self.case]
        return Hits(none[:1], none, none, none > 0, none, none, may_come)

    def at_last(self, step: str, read: Callable[[Ints], Floats], phase: Phase) -> Measured:
        """A value of the step's last instance. `read` gives it for all of the step's rows."""
        hits = self.hits(step, phase=phase)
        values = np.where(hits.count > 0, read(hits.rows)[hits.last] if hits.count.any() else 0.0, np.nan)
        return Measured(values, self.last_moment(hits, phase), hits.cells(values, hits.count > 0))

    def total(
        self, steps: tuple[str, ...], read: Callable[[Ints], Ints], phase: Phase, unit: int = 1
    ) -> Measured:
        """The sum over all instances of the steps, exact because it is of whole numbers."""
        hits = self.hits(*steps, phase=phase)
        amounts = read(hits.rows)
        sums = np.concatenate(([0], np.cumsum(amounts)))
        values = (sums[hits.high] - sums[hits.low] + hits.own * amounts[hits.last]) / unit
        cells = np.where(hits.may_come, Cell.PENDING, Cell.OBSERVED).astype(np.int8)
        return Measured(values, self.last_moment(hits, phase), cells)

    def ever(self, steps: tuple[str, ...], holds: Bools, known: Bools) -> Measured:
        """Whether something holds at any instance of the steps. It is unrecorded if none of them tells."""
        found = self.total(steps, lambda _: holds.astype(np.int64), Phase.ATTRIBUTES)
        told = self.total(steps, lambda _: known.astype(np.int64), Phase.ATTRIBUTES).values > 0
        hits = self.hits(*steps)
        values = np.where(told | (hits.count == 0), found.values > 0, np.nan)
        cells = np.where(hits.may_come & (values != 1), Cell.PENDING, recorded(values)).astype(np.int8)
        return Measured(values, found.moments, cells)

    def at_start(self, values: Floats) -> Measured:
        """A circumstance in which the case started."""
        started = self.process.stop[self.case] > self.first
        values = np.where(started, values, np.nan)
        return Measured(values, np.full(len(self), CASE_START), recorded(values))

    def of_case(self, column: pd.Series) -> Measured:
        """A case attribute."""
        codes, scale = encode(column)
        return Measured(
            codes[self.case], np.full(len(self), CASE_ATTRIBUTES), recorded(codes[self.case]), scale
        )

    def at_end(self, values: Floats) -> Measured:
        """A summary of the whole situation, which in a running case is still accruing."""
        values = np.where(self.empty, np.nan, values)
        process = self.process
        ranks = np.where(self.under_way & (self.own >= 0), process.began[self.last], process.done[self.last])
        moments = np.where(self.empty, np.nan, self.moment(ranks, Phase.AFTER))
        cells = np.where(self.pending, Cell.PENDING, recorded(values)).astype(np.int8)
        return Measured(values, moments, cells)

    def last_moment(self, hits: Hits, phase: Phase) -> Floats:
        # Of overlapping instances, the last to complete need not be the last to start.
        ranks = self.process.done if phase >= Phase.DONE else self.process.began
        latest = np.maximum.accumulate(ranks[hits.rows])[hits.last]
        return np.where(hits.count > 0, self.moment(latest, phase), np.nan)


def recorded(values: Floats) -> NDArray[np.int8]:
    return np.where(np.isnan(values), Cell.UNRECORDED, Cell.OBSERVED).astype(np.int8)


def whole_cases(process: Process, *steps: str) -> Situations:
    """One per case. A running case's target is open while any of the steps, if given, may come."""
    pending = process.may_come(*steps) if steps else process.running
    return Situations.of(process, np.arange(len(process.first)), process.stop, pending)


def until_last(process: Process, *steps: str) -> Situations:
    """One per case that has any of the steps, ending with the last of them."""
    cases = whole_cases(process, *steps)
    hits = cases.hits(*steps)
    stop = np.where(cases.pending, cases.stop, hits.last_row + 1)
    return Situations.of(process, cases.case, stop, cases.pending).take((hits.count > 0) | cases.pending)


def until_first(process: Process, *steps: str, including: bool) -> Situations:
    """One per case that has any of the steps, ending with or just before the first of them."""
    cases = whole_cases(process, *steps)
    hits = cases.hits(*steps)
    reached = hits.count > 0
    stop = np.where(reached, hits.first_row + including, cases.stop)
    return Situations.of(process, cases.case, stop, cases.pending & ~reached).take(reached | cases.pending)


def each_instance(process: Process, step: str, *, under_way: bool = False) -> Situations:
    """One per instance of the step, and one per running case that has yet to reach it."""
    own = process.rows(step)
    stop = np.searchsorted(process.done, process.began[own]) if under_way else own
    waiting = np.flatnonzero(process.may_come(step) & (process.counts(step) == 0))
    case = np.append(process.log.case[own], waiting)
    own = np.append(own, np.full(len(waiting), -1))
    found = Situations(process, case, np.append(stop, process.stop[waiting]), own, own < 0, under_way)
    return found.take(np.argsort(case, kind="stable"))
