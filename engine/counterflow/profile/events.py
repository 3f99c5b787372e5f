"""What the measures need to know about each activity instance, as arrays over the whole log."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.log.event_log import GROUP, MICROSECONDS, RESOURCE, ROLE, EventLog
from counterflow.profile.people import find_owners
from counterflow.spelling import Spellings
from counterflow.values import Floats, Ints

ACTIVITY = "concept:name"
ORGANISATION = {RESOURCE: "the resource", ROLE: "the role", GROUP: "the group"}
_SHORT = {"resource": RESOURCE, "role": ROLE, "group": GROUP, "activity": ACTIVITY}
_CASE_PREFIXES = ("case:", "(case) ", "(case)_", "_")  # as exports mark a case attribute
MAX_ACTIVITIES = 200  # that default features and the study of structure consider
_SAMPLE_EVENTS = 40_000


@dataclass(frozen=True, eq=False)
class _Sweep:
    """Starts and completions in one order of time, case by case. Ties go by the order of the log."""

    began: Ints
    done: Ints
    idle: Ints


class Events:
    """Times are microseconds. A row is an instance's index in the log."""

    def __init__(self, log: EventLog) -> None:
        self.log = log
        self.first: Ints = log.offsets[:-1]
        self.stop: Ints = log.offsets[1:]
        self.filled: Ints = np.flatnonzero(self.stop > self.first)  # the cases that have events
        self.codes = {name: i for i, name in enumerate(log.activities)}
        of_case = sorted(log.case_attributes.columns)
        prefixed = {prefix + name: name for name in of_case for prefix in _CASE_PREFIXES}
        self.case_attributes = Spellings(of_case, prefixed)
        self.attributes = Spellings(
            dict.fromkeys([*log.attributes.columns, ACTIVITY, *of_case]), _SHORT | prefixed
        )

    def attribute(self, name: str, rows: Ints) -> pd.Series:
        """The values at those instances. A case attribute holds at each event of its case."""
        if name in self.log.attributes:
            return self.log.attributes[name].take(rows)
        if name == ACTIVITY:
            return pd.Series(
                pd.Categorical.from_codes(self.log.activity[rows], pd.Index(self.log.activities))
            )
        return self.log.case_attributes[name].take(self.log.case[rows])

    @cached_property
    def resources(self) -> Ints:
        """A number for each instance's resource; -1 where there is none."""
        if RESOURCE not in self.attributes.names:
            return np.full(len(self.log.end), -1)
        return pd.factorize(self.attribute(RESOURCE, np.arange(len(self.log.end))))[0]

    @cached_property
    def owners(self) -> set[str]:
        """The attributes that say who does or owns the work."""
        return {*ORGANISATION, *find_owners(self.log, self.rows_of(self.sample), ORGANISATION)}

    @cached_property
    def by_activity(self) -> dict[str, Ints]:
        """Each activity's rows, with the activities in alphabetical order."""
        names = self.log.activities
        codes = self.log.activity.astype(np.min_scalar_type(len(names)))  # short keys get a radix sort
        rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=len(names))))
        return {name: rows[i] for name, i in sorted(self.codes.items()) if len(rows[i])}

    @property
    def began(self) -> Ints:
        """Each instance's start as a rank among all starts and completions."""
        return self._sweep.began

    @property
    def done(self) -> Ints:
        return self._sweep.done

    @property
    def idle(self) -> Ints:
        """How long nothing was under way in the case before each instance."""
        return self._sweep.idle

    def opened(self, rows: Ints) -> Ints:
        """Where an instance's duration starts: without start times, at the case's previous event."""
        return self.log.start[rows] - (0 if self.log.has_starts else self.idle[rows])

    def durations(self, rows: Ints) -> Floats:
        """In seconds. Without start times, that of a case's first event is unknown."""
        known = ~self.log.unfinished[rows] if self.log.has_starts else rows > self.first[self.log.case[rows]]
        return np.where(known, (self.log.end[rows] - self.opened(rows)) / MICROSECONDS, np.nan)

    def clock(self, rows: Ints) -> Floats:
        """When those instances started, in seconds on the clock as the log wrote it."""
        return self.log.start[rows] / MICROSECONDS + self.log.utc_offset[rows]

    @cached_property
    def handful(self) -> int:
        """Fewer cases than this show nothing about the process."""
        return max(min(5, len(self.filled) // 10), len(self.filled) // 1000, 1)

    @cached_property
    def firsts(self) -> dict[str, Ints]:
        """The common activities, commonest first, each with its first row in every case that has it."""
        found = {
            name: rows[np.diff(self.log.case[rows], prepend=-1) > 0]
            for name, rows in self.by_activity.items()
        }
        names = sorted(found, key=lambda name: -len(found[name]))[:MAX_ACTIVITIES]
        return {name: found[name] for name in names if len(found[name]) >= self.handful}

    @cached_property
    def id_rank(self) -> Ints:
        """Each case's place among the sorted ids, which no order of the file changes."""
        return np.asarray(pd.Series(self.log.case_ids, dtype="str").rank(method="first"), dtype=np.int64) - 1

    @cached_property
    def export(self) -> int:
        """When the log was exported, taken to be its last event."""
        return int(self.log.last[self.filled].max())

    @cached_property
    def sample(self) -> Ints:
        """Cases spread evenly over the log's time: enough to learn its structure from, at a fixed cost."""
        by_time = self.filled[np.lexsort((self.id_rank[self.filled], self.log.first[self.filled]))]
        wanted = max(len(by_time) * _SAMPLE_EVENTS // max(len(self.log.end), 1), 50)
        return by_time[np.unique(np.linspace(0, len(by_time) - 1, wanted).astype(np.int64))]

    def cases_with(self, rows: Ints) -> int:
        """How many cases have one of those rows."""
        return int(np.count_nonzero(np.bincount(self.log.case[rows])))

    def rows_of(self, cases: Ints) -> Ints:
        """All the rows of those cases, in turn."""
        sizes = self.stop[cases] - self.first[cases]
        return np.repeat(self.stop[cases] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())

    @cached_property
    def _sweep(self) -> _Sweep:
        log = self.log
        idle = log.start - np.roll(log.end, 1)
        idle[self.first[self.filled]] = 0
        began = 2 * np.arange(len(idle))
        done = began + 1
        # Only cases with overlapping work need sorting.
        rows = self.rows_of(np.unique(log.case[idle < 0]))
        times = np.column_stack((log.start[rows], log.end[rows])).ravel()
        # As one complex key they are nearly in order, which a stable sort takes in linear time.
        order = np.argsort(np.repeat(log.case[rows], 2) + 1j * times, kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        ranks = np.column_stack((began[rows], done[rows])).ravel()[place]
        began[rows], done[rows] = ranks[::2], ranks[1::2]
        under_way = np.cumsum(1 - 2 * (order % 2))
        pause = np.where(np.roll(under_way, 1) == 0, np.diff(times[order], prepend=0), 0)
        idle[rows] = np.where(began[rows] > 2 * self.first[log.case[rows]], pause[place[::2]], 0)
        return _Sweep(began, done, idle)
