"""A log's eras, and what changed from one to the next."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from counterflow.features.process import Process
from counterflow.features.table import OPEN_CASES, Cell, Column, Nature, SituationTable
from counterflow.goal import Goal
from counterflow.log.event_log import MICROSECONDS
from counterflow.questions.drivers.change_points import judgeable, rate_changes, wait_changes, waits_differ
from counterflow.questions.drivers.conditions import FEWEST_CASES, Conditions
from counterflow.questions.drivers.rates import critical_z, rate_interval
from counterflow.questions.drivers.results import Era, Shift, Turn, WaitChange
from counterflow.questions.drivers.segments import LEVEL, case_control_sample
from counterflow.questions.tally import judged, missed
from counterflow.values import DAY, Bools, Floats, Ints, Kind

_MOST_WAITS, _LEAST_WAIT_SHARE = 5, 0.05
_SAME_CHANGE = 0.1  # of the cases: a wait that changes this near to the miss rate starts no era of its own
_ROWS_PER_PERIOD, _MOST_PERIODS = 1000, 24
_MOST_SHIFTS = 2
_LEAST_SHIFT = 0.25  # in the share of cases
_LEAST_ARRIVAL_RATIO = 1.3
_SURE = 4.0  # as a z; a few dozen differences are looked at


class History:
    """The table's rows in the order in which their cases began."""

    def __init__(self, process: Process, table: SituationTable, goal: Goal) -> None:
        log, self.waits = process.log, _longest_waits(table)
        self._process, self._table, self._missed = process, table, missed(table, goal)
        self.cases: Ints = pd.Index(log.case_ids).get_indexer(pd.Index(table.cases))
        self._offsets = log.utc_offset.take(process.first[self.cases], mode="clip")
        starts = np.where(judged(table), log.first[self.cases] / MICROSECONDS, np.nan)
        self._settled = judgeable(starts, table.times, self._missed, process.export / MICROSECONDS)
        self.starts: Floats = log.first[self.cases] / MICROSECONDS + self._offsets

    @cached_property
    def numbers(self) -> Ints:
        """Each row's era. It ends as the miss rate or the longest wait changes.

        Rows that cannot be judged yet have the number after the last.
        """
        changes = rate_changes(self.starts[self._settled], self._missed[self._settled])
        for wait in self.waits[:1]:
            rows, in_order = self._settled & wait.observed, np.sort(self.starts[self._settled])
            for at in wait_changes(self.starts[rows], wait.values[rows]):
                between = np.abs(np.searchsorted(in_order, changes) - np.searchsorted(in_order, at))
                if (between > _SAME_CHANGE * len(in_order)).all():
                    changes = sorted([*changes, at])
        return np.where(self._settled, np.searchsorted(changes, self.starts, side="right"), len(changes) + 1)

    @cached_property
    def periods(self) -> Ints:
        """The eras cut finer. In a log that changes, whatever drifts with time would seem to drive the misses."""
        slices = min(len(self.starts) // _ROWS_PER_PERIOD + 1, _MOST_PERIODS) if self.eras else 1
        edges = np.quantile(self.starts, np.arange(1, slices) / slices)
        return np.unique(self.numbers * slices + np.searchsorted(edges, self.starts), return_inverse=True)[1]

    @cached_property
    def eras(self) -> tuple[Era, ...]:
        """None if nothing changed."""
        count = self.numbers[self._settled].max(initial=0) + 1
        return tuple(self._era(self.numbers == number) for number in range(count)) if count > 1 else ()

    def era_of(self, row: int) -> Era | None:
        return next((era for era in self.eras if era.first <= self.starts[row] <= era.last), None)

    def turns(self, columns: Sequence[Column]) -> tuple[Turn, ...]:
        turns = []
        for number, pair in enumerate(pairwise(self.eras)):
            before, after = self.numbers == number, self.numbers == number + 1
            moved = [shift for wait in self.waits if (shift := _wait_shift(wait, before, after))]
            shifts = *moved[:_MOST_SHIFTS], *self._shifts(columns, before, after)
            turns.append(Turn(shifts, self._arrivals(*pair)))
        return tuple(turns)

    def wait_changes(self, wait: Column, ended: Floats, columns: Sequence[Column]) -> list[WaitChange]:
        """Found by when the wait began, which the export biases least, and dated by when it `ended`.

        `columns` are what is recorded at its step.
        """
        began = ended - wait.values + self._offsets
        rows = self._settled & wait.observed & (began <= self.starts[self._settled].max(initial=-np.inf))
        changes = wait_changes(began[rows], wait.values[rows])
        periods, found = np.where(rows, np.searchsorted(changes, began, side="right"), -1), list[WaitChange]()
        for number in range(len(changes)):
            before, after = periods == number, periods == number + 1
            if shift := _wait_shift(wait, before, after):
                at = _takeover((ended + self._offsets)[before | after], after[before | after])
                if found and at <= found[-1].at:
                    found.pop()  # a batch that was left lying, and never became the rule
                    continue
                found.append(WaitChange(at, shift, self._shifts(columns, before, after)))
        return found

    def _era(self, rows: Bools) -> Era:
        misses, starts = self._missed[rows], self.starts[rows]
        interval = rate_interval(misses, self._table.clusters[rows])
        otherwise = float(self._missed[judged(self._table) & ~rows].mean())
        bad = bool(interval[0] > max(otherwise, self._missed[self._settled & ~rows].mean()))
        return Era(
            float(starts.min()), float(starts.max()), len(misses), int(misses.sum()), interval, otherwise, bad
        )

    def _shifts(self, columns: Sequence[Column], before: Bools, after: Bools) -> tuple[Shift, ...]:
        """The conditions that became commoner by most. Waits and the workload are told apart."""
        rows = np.flatnonzero(before | after)
        rows = rows[case_control_sample(after[rows], self._table.clusters[rows])]
        by_name = {
            column.feature.name: column
            for column in columns
            if column.feature.name != OPEN_CASES and column.feature.nature is not Nature.TIME
        }
        conditions = Conditions([column.take(rows) for column in by_name.values()], {})
        if not len(conditions):
            return ()
        scores = conditions.scan(np.arange(len(rows)), after[rows], np.full(len(rows), after[rows].mean()))
        shifts: dict[str, Shift] = {}
        for index in conditions.leading(scores, most=5 * _MOST_SHIFTS, per_feature=1):
            condition = conditions.all[index]
            name, column = condition.feature.name, by_name[condition.feature.name]
            old, new = (
                float(condition.holds(column)[side & column.observed].mean()) for side in (before, after)
            )
            if scores[index] >= critical_z(LEVEL, conditions.tests[name]) and new - old >= _LEAST_SHIFT:
                # One newcomer shows at each step that they do.
                shifts.setdefault(condition.feature.attribute or name, Shift(condition, old, new))
        return tuple(shifts.values())[:_MOST_SHIFTS]

    def _arrivals(self, before: Era, after: Era) -> tuple[float, float] | None:
        """Of the whole log, as every case makes work."""
        process = self._process
        starts = (
            process.log.first[process.filled] / MICROSECONDS
            + process.log.utc_offset[process.first[process.filled]]
        )
        counts = np.array([np.sum((starts >= era.first) & (starts <= era.last)) for era in (before, after)])
        old, new = counts / [(era.last - era.first + DAY) / (7 * DAY) for era in (before, after)]
        change = abs(np.log(new / old))
        sure = change >= _SURE * np.sqrt(np.sum(1 / counts))
        return (float(old), float(new)) if sure and change >= np.log(_LEAST_ARRIVAL_RATIO) else None


def _longest_waits(table: SituationTable) -> list[Column]:
    """Longest first, each with values only where its step was done."""
    times = [
        replace(column, cells=np.where(np.isnan(column.moments), Cell.SKIPPED, column.cells).astype(np.int8))
        for column in table.columns.values()
        if column.feature.nature is Nature.TIME and column.feature.activity
        if column.feature.scale.kind is Kind.DURATION
    ]
    totals = np.array([column.values[column.observed].sum() for column in times])
    longest = np.argsort(-totals, kind="stable")[:_MOST_WAITS]
    return [times[index] for index in longest if totals[index] > _LEAST_WAIT_SHARE * totals.sum()]


def _takeover(times: Floats, is_new: Bools) -> float:
    """The time that leaves the fewest new ones before it and old ones after it."""
    order = np.argsort(times, kind="stable")
    lead_of_old = np.cumsum(np.where(is_new[order], -1, 1))
    return float(times[order][min(int(lead_of_old.argmax()) + 1, len(times) - 1)])


def _wait_shift(wait: Column, before: Bools, after: Bools) -> Shift | None:
    old, new = (wait.values[side & wait.observed] for side in (before, after))
    if min(len(old), len(new)) < FEWEST_CASES or not waits_differ(old, new):
        return None
    return Shift(wait.feature, float(np.median(old)), float(np.median(new)))
