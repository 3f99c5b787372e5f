"""The directly-follows graph of the cases that missed the goal, held against those that met it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from counterflow.features.process import Process
from counterflow.features.table import Nature, SituationTable
from counterflow.log.event_log import MICROSECONDS
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.tally import judged, missed
from counterflow.values import Bools, Floats, Ints, Kind

_MOST_STEPS = 22  # fit an A4 page
_MOST_SITUATIONS = 10_000  # on each side, which gives shares to a point
_RARE = 0.02  # of the misses: fewer do not earn a step its place
_COMMON = 0.15  # of the misses: a move that so many make is drawn even if it is not a step's main one
_MOST_MOVES = 36
_MOST_MARKED = 3
_COSTLY_SHARE = 0.1  # of all the extra waiting of the misses
_COSTLY_GAP = 0.05  # between the shares that repeat a step
_LEAST_Z = 2.6  # one-sided 10%, corrected for twenty steps


@dataclass(frozen=True)
class Contrast:
    """A mean over the situations that missed the goal, and over those that met it (NaN if none did)."""

    missed: float
    met: float


@dataclass(frozen=True, eq=False)
class MapStep:
    """The masks are over the rows that were asked about."""

    activity: str
    done: Contrast
    repeated: Contrast
    wait: Contrast  # seconds in all, with 0 where the step was not done
    costly_wait: bool
    costly_loop: bool
    done_in: Bools
    repeated_in: Bools
    longest_wait_in: Bools


@dataclass(frozen=True)
class Move:
    source: int  # index into the steps
    target: int
    share: float  # of the misses that made it


@dataclass(frozen=True)
class ProcessMap:
    steps: tuple[MapStep, ...]  # in their usual order
    moves: tuple[Move, ...]
    left_out: int  # rarer activities of the misses, which the moves pass over
    timed: bool  # the target is about time, so waits can cost
    has_starts: bool  # else a wait includes the work


@dataclass(frozen=True, eq=False)
class _Courses:
    """The activity instances of some situations, each up to when its target became known."""

    size: int
    situation: Ints
    activity: Ints
    wait: Floats

    @classmethod
    def of(cls, process: Process, table: SituationTable, rows: Ints) -> "_Courses":
        log = process.log
        cases = pd.Index(log.case_ids).get_indexer(pd.Index(table.cases[rows]))
        instances = process.rows_of(cases)
        situation = np.repeat(np.arange(len(rows)), process.stop[cases] - process.first[cases])
        known = np.where(table.finished[rows], table.times[rows], np.inf)
        kept = log.start[instances] / MICROSECONDS <= known[situation]
        instances = instances[kept]
        waits = process.waited(instances) / MICROSECONDS
        return cls(len(rows), situation[kept], log.activity[instances].astype(np.int64), waits)

    def reach(self, activities: int) -> Ints:
        """How many of the situations have each activity."""
        pairs = np.unique(self.situation * activities + self.activity)
        return np.bincount(pairs % activities, minlength=activities)

    def among(self, activities: Ints) -> "_Courses":
        """With only those activities, numbered in that order."""
        number = pd.Index(activities).get_indexer(pd.Index(self.activity))
        kept = number >= 0
        return _Courses(self.size, self.situation[kept], number[kept], self.wait[kept])

    def totals(self, steps: int, weights: Floats | None = None) -> Floats:
        """As (situations, steps): the counts, or the sums of the weights."""
        cells = np.bincount(self.situation * steps + self.activity, weights, self.size * steps)
        return cells.reshape(self.size, steps).astype(float)

    def follows(self, steps: int) -> Floats:
        """The share of the situations in which one step directly follows another."""
        within = self.situation[1:] == self.situation[:-1]
        moves = (self.situation[1:] * steps + self.activity[:-1]) * steps + self.activity[1:]
        counts = np.bincount(np.unique(moves[within]) % steps**2, minlength=steps**2)
        return counts.reshape(steps, steps) / self.size


def process_map(inquiry: Inquiry, rows: Ints) -> ProcessMap | None:
    """None for a table, and where no case missed the goal."""
    process, table = inquiry.fit.source.process, inquiry.table
    failed = missed(table, inquiry.goal)
    if process is None or not failed.any():
        return None
    misses, others = (
        _Courses.of(process, table, _spread(mask)) for mask in (failed, judged(table) & ~failed)
    )
    reach = misses.reach(len(process.log.activities))
    commonest = np.argsort(-reach, kind="stable")[:_MOST_STEPS]
    shown = commonest[reach[commonest] >= _RARE * misses.size]
    if not (size := len(shown)):
        return None
    shown = shown[_usual_order(misses.among(shown), size)]
    misses, others = misses.among(shown), others.among(shown)
    listed = _Courses.of(process, table, rows).among(shown)
    counts = misses.totals(size), others.totals(size)
    waits = misses.totals(size, misses.wait), others.totals(size, others.wait)
    repeats = counts[0] > 1, counts[1] > 1
    timed = inquiry.target.scale.kind is Kind.DURATION or inquiry.target.nature is Nature.TIME
    wait_gaps, loop_gaps = _clear_gaps(*waits), _clear_gaps(*repeats)
    costly_waits = _largest(wait_gaps * timed, _COSTLY_SHARE * wait_gaps.sum())
    costly_loops = _largest(loop_gaps, _COSTLY_GAP)
    listed_counts, listed_waits = listed.totals(size), listed.totals(size, listed.wait)
    steps = (
        MapStep(
            process.log.activities[code],
            _contrast(counts[0][:, i] > 0, counts[1][:, i] > 0),
            _contrast(repeats[0][:, i], repeats[1][:, i]),
            _contrast(waits[0][:, i], waits[1][:, i]),
            i in costly_waits,
            i in costly_loops,
            listed_counts[:, i] > 0,
            listed_counts[:, i] > 1,
            (listed_waits.argmax(1) == i) & (listed_waits[:, i] > 0),
        )
        for i, code in enumerate(shown.tolist())
    )
    left_out = int(np.count_nonzero(reach)) - size
    return ProcessMap(
        tuple(steps), _main_moves(misses.follows(size)), left_out, timed, process.log.has_starts
    )


def _spread(mask: Bools) -> Ints:
    rows = np.flatnonzero(mask)
    return rows[:: len(rows) // _MOST_SITUATIONS + 1]


def _usual_order(courses: _Courses, steps: int) -> list[int]:
    """Greedily: next is the step that the others least often precede, and of those the likeliest to follow."""
    first = np.full((courses.size, steps), np.nan)
    np.fmin.at(first, (courses.situation, courses.activity), np.arange(len(courses.activity), dtype=float))
    precedes = (first[:, :, None] < first[:, None, :]).sum(0)
    lead = np.maximum(precedes - precedes.T, 0) / (~np.isnan(first)).sum(0)
    follows, order, left = courses.follows(steps), list[int](), list(range(steps))
    while left:
        waiting_for = lead[np.ix_(left, left)].max(0).round(1)
        following = follows[order[-1], left] if order else (~np.isnan(first[:, left])).sum(0)
        order.append(left.pop(np.lexsort((-following, waiting_for))[0]))
    return order


def _main_moves(follows: Floats) -> tuple[Move, ...]:
    """Each step's commonest way in and out, and the other common ones. A step's repeats are told in its box."""
    shares = follows * (1 - np.eye(len(follows)))
    main = (shares == shares.max(0)) | (shares == shares.max(1, keepdims=True))
    drawn = np.argwhere((main & (shares >= _RARE)) | (shares >= _COMMON)).tolist()
    drawn.sort(key=lambda pair: (not main[*pair], -shares[*pair]))
    return tuple(
        Move(source, target, float(shares[source, target])) for source, target in drawn[:_MOST_MOVES]
    )


def _contrast(of_misses: Floats | Bools, of_others: Floats | Bools) -> Contrast:
    return Contrast(float(of_misses.mean()), float(of_others.mean()) if len(of_others) else np.nan)


def _clear_gaps(of_misses: Floats | Bools, of_others: Floats | Bools) -> Floats:
    """By how much each column's mean is higher in the misses; 0 where Welch's test leaves that to chance."""
    if not len(of_others):
        return np.asarray(of_misses.mean(0))
    gaps = of_misses.mean(0) - of_others.mean(0)
    error = np.sqrt(of_misses.var(0) / len(of_misses) + of_others.var(0) / len(of_others))
    return np.where(gaps > _LEAST_Z * error, gaps, 0.0)


def _largest(gaps: Floats, least: float) -> set[int]:
    return {i for i in np.argsort(-gaps)[:_MOST_MARKED].tolist() if gaps[i] > 0 and gaps[i] >= least}
