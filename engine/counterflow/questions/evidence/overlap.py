"""Overlap: whether cases like this one ever had a value, at that time.

A gap is a kind of case in which a value never occurs, though chance alone would have put it there: a period, a
way of ending, a level of an earlier feature, or a stretch of an earlier amount.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.questions.evidence.comparison import Comparison
from counterflow.questions.evidence.findings import Evidence
from counterflow.questions.evidence.likeness import PERIOD
from counterflow.questions.evidence.record import Record
from counterflow.questions.results import Change
from counterflow.values import Bools, Floats, Ints

ENDING = "/ending"  # stands for how the case ended among the features
RULE = 9.0  # as `_surprise`: chance leaves such a gap once in 8,000 times, so it is a rule
HINT = 3.0  # once in twenty, which is enough to keep a change that nobody asked about off the table
UNKNOWN = 0.5  # the most that can be said for a change whose effect on such cases was never seen
_EXCEPTIONAL = 0.02  # what fewer of the like cases had is an exception, and no option
_SETTLED = 0.7  # of the outcome's variance
_SIZEABLE = 20  # so many cases of one kind, none of which had a value, are a hint however rare it is


@dataclass(frozen=True)
class Gap:
    """No case with `feature` strictly between `low` and `high` had the value."""

    feature: str
    low: float
    high: float

    def holds(self, table: SituationTable) -> Bools:
        values = _values(table, self.feature)
        return (values > self.low) & (values < self.high)


@dataclass(frozen=True, eq=False)
class Overlap:
    """It keeps the gaps that it has found, which are few and small, for every later batch."""

    comparison: Comparison
    _found: dict[tuple[str, float, float], list[Gap]] = field(default_factory=dict)

    @property
    def record(self) -> Record:
        return self.comparison.record

    def on_offer(self, name: str, values: Floats, table: SituationTable) -> Bools:
        """For a lever that nobody named: the values that like cases of the period had, as (values, situations).

        An amount may go beyond what like cases had where it all but settles the outcome, as the curve is then known.
        """
        record, offered = self.record, ~self._lacking(name, values, table, HINT)
        if not record.is_choice(name) and self._settles(name):
            return offered
        had, near = self.comparison.precedents(table, name, values)
        exceptional = (
            _EXCEPTIONAL * near * record.is_choice(name)
        )  # the end of a range is rare, but no exception
        return np.asarray(offered & (had >= np.maximum(record.enough, exceptional)))

    def is_unheard_of(self, changes: Sequence[Change], evidence: Evidence) -> bool:
        """Of a finished plan: whether none of many like cases had its one change, as with a value between tariffs."""
        if len(changes) != 1 or evidence.had.cases or evidence.lacked.cases < _SIZEABLE:
            return False
        feature = changes[0].feature
        return not feature.wait and (self.record.is_choice(feature.name) or not self._settles(feature.name))

    def ruled_out(self, name: str, values: Floats, table: SituationTable) -> Bools:
        """The alternatives that cases like each situation never get, as (values, situations)."""
        return self._lacking(name, values, table, RULE)

    def _settles(self, name: str) -> bool:
        numeric = self.record.table[self.record.table.target].feature.scale.numeric
        return numeric and self.comparison.likeness.explained([name]) >= _SETTLED

    def _lacking(self, name: str, values: Floats, table: SituationTable, evidence: float) -> Bools:
        """Where cases like each situation never had each value, as (values, situations)."""
        lacking = np.zeros((len(values), len(table)), dtype=bool)
        if new := [value for value in values.tolist() if (name, value, evidence) not in self._found]:
            found = _gaps(self.record, name, new, evidence)
            self._found.update({(name, value, evidence): own for value, own in zip(new, found, strict=True)})
        for row, value in enumerate(values.tolist()):
            for gap in self._found[name, value, evidence]:
                lacking[row] |= gap.holds(table)
        return lacking


def _gaps(record: Record, lever: str, values: Sequence[float], evidence: float) -> list[list[Gap]]:
    """The kinds of case that never had each value, by `evidence` such as `RULE` or `HINT`.

    A curve carries an amount's effect from some kinds of case to others, so for an amount only the period counts,
    unless the outcome is no number and so shows too little of that curve.
    """
    table, found = record.table, [list[Gap]() for _ in values]
    known, needed = table[lever].observed, evidence / record.independence
    if (gate := table[lever].feature.gate) in table.columns:
        known = known & (table[gate].values > 0)
    curved = table[table.target].feature.scale.numeric and not record.is_choice(lever)
    # That one person never chooses a value makes it no less possible for their cases.
    earlier = [name for name in record.before([lever]) if name not in record.people]
    seen, wanted = table[lever].values, np.array(values)[:, None]
    # An amount must lie within what such cases had: some had as little, and some as much.
    had = seen == wanted if record.is_choice(lever) else np.vstack([seen <= wanted, seen >= wanted])
    for name in [PERIOD] if curved else [PERIOD, ENDING, *earlier]:
        traits = _values(table, name)
        rows = np.flatnonzero(known & ~np.isnan(traits))
        levels, level, sizes = np.unique(traits[rows], return_inverse=True, return_counts=True)
        if len(levels) < 2:
            continue
        stretches = name == PERIOD or (name != ENDING and not record.is_choice(name))
        for gaps, own in zip(cycle(found), had[:, rows]):
            hits = np.bincount(level[own], minlength=len(levels))
            if stretches:
                ends = _empty_stretches(levels, sizes, hits, needed)
            else:
                ends = _empty_levels(levels, sizes, hits, needed, evidence <= HINT)
            gaps += [Gap(name, low, high) for low, high in ends]
    return found


def _values(table: SituationTable, name: str) -> Floats:
    if name == PERIOD:
        return table.starts
    if name == ENDING:
        return np.where(table.endings >= 0, table.endings, np.nan)
    return np.where(table[name].observed, table[name].values, np.nan)


def _empty_levels(
    levels: Floats, sizes: Ints, hits: Ints, needed: float, hint: bool
) -> Iterator[tuple[float, float]]:
    telling = (_surprise(sizes, sizes.sum(), hits.sum()) >= needed) | (hint & (sizes >= _SIZEABLE))
    for empty in levels[(hits == 0) & telling].tolist():
        yield math.nextafter(empty, -math.inf), math.nextafter(empty, math.inf)


def _empty_stretches(levels: Floats, sizes: Ints, hits: Ints, needed: float) -> Iterator[tuple[float, float]]:
    """The runs of cases between two that had the value, and before the first and after the last."""
    marked = np.flatnonzero(hits)
    marks, upto = np.concatenate([[-np.inf], levels[marked], [np.inf]]), sizes.cumsum()
    lengths = np.append((upto - sizes)[marked], upto[-1]) - np.append(0, upto[marked])
    surprise = _surprise(lengths, upto[-1], hits.sum())
    surprise[1:-1] -= np.log(len(marks))  # of so many runs, the longest is long by chance
    for run in np.flatnonzero(surprise >= needed).tolist():
        yield float(marks[run]), float(marks[run + 1])


def _surprise(sizes: Ints, cases: int, hits: int) -> Floats:
    """Minus the log of the chance that all the `hits` among the `cases` miss a group of each size."""
    return np.asarray(-hits * np.log1p(-sizes / (cases + 1)))
