"""The situation feature table: a row per situation, a column per feature."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from counterflow.values import Bools, Floats, Ints, Scale

NO_TARGET = "No target was given. Name one with --target; `counterflow inspect` lists the features."
CASE_START, OPEN_CASES = "timestamp()", "open_cases()"
"""Default candidates, since whatever drifts with the calendar or the workload would seem to cause the rest."""


class Cell(IntEnum):
    OBSERVED = 0
    SKIPPED = 1  # its activity did not happen
    UNRECORDED = 2  # it has a value, which the log lacks
    PENDING = 3  # a running case has not reached it


class Nature(StrEnum):
    """What a feature measures. Its role, which `roles/` assesses, is what it is to the organisation."""

    SETTING = "setting"  # an event attribute, or a column of a ready-made table
    OWNER = "owner"  # who does or owns the work
    OCCURRENCE = "occurrence"  # how often an activity happened
    TIME = "time"  # how long something took
    CIRCUMSTANCE = "circumstance"  # other case attributes, workload, the calendar
    DERIVED = "derived"  # summaries of the case's course: conformance, handovers, next activity


@dataclass(frozen=True)
class Feature:
    name: str  # canonical
    scale: Scale
    nature: Nature
    label: str  # a noun phrase for sentences: "Team size", "the wait for Test"
    activity: str | None = None  # the one activity or group that it is measured at
    gate: str | None = None  # the count of that activity: where it is 0, this is skipped or (a total) 0
    total: bool = False  # a sum over the instances that `gate` counts
    part: bool = False  # a stretch of the target's own time
    attribute: str | None = None  # of the log, or the column of a table, that it reads
    wait: bool = False  # how long a step was waited for
    loop: bool = False  # it counts an activity that sends the case round again
    ending: bool = False  # measured at an activity that decides how a case ends
    closing: bool = False  # and which is itself one of the rival endings


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is NaN unless observed; a pending count or time holds what has accrued so far.

    `moments` orders the cells of one row by when they became known. Equal moments are simultaneous,
    and NaN means none: the table has no time order, or nothing happened to measure.
    """

    feature: Feature
    values: Floats
    cells: NDArray[np.int8]
    moments: Floats

    @property
    def observed(self) -> Bools:
        return np.asarray(self.cells == Cell.OBSERVED)

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows], cells=self.cells[rows], moments=self.moments[rows])


@dataclass(frozen=True, eq=False)
class SituationTable:
    target: str
    columns: dict[str, Column]  # the target's too
    cases: NDArray[np.object_]
    situations: Ints  # from 1 within the case
    finished: Bools  # the target is settled, so the row can be learned from
    clusters: Ints  # rows to resample together: those of a case, or of a batch of cases
    endings: Ints  # how the case ended; -1 if it is running, or the target is known before the end or is the ending
    times: Floats  # when the target became known, as a date; NaN without a log
    starts: Floats  # when the case began, likewise
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def select(self, names: Iterable[str]) -> Self:
        """Those columns, then the target."""
        kept = [name for name in names if name != self.target]
        return replace(self, columns={name: self[name] for name in (*kept, self.target)})

    def with_columns(self, columns: Iterable[Column]) -> Self:
        """These situations with those columns, then the target."""
        given = {column.feature.name: column for column in columns}
        return replace(self, columns=given | {self.target: self[self.target]}).select(given)

    def take(self, rows: Ints | Bools) -> Self:
        return replace(
            self,
            columns={name: column.take(rows) for name, column in self.columns.items()},
            cases=self.cases[rows],
            situations=self.situations[rows],
            finished=self.finished[rows],
            clusters=self.clusters[rows],
            endings=self.endings[rows],
            times=self.times[rows],
            starts=self.starts[rows],
        )
