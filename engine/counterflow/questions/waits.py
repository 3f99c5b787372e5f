"""Waits as levers. A wait may shrink to what a quarter of comparable cases had, and never into closed hours."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.features.table import SituationTable
from counterflow.features.target import Target
from counterflow.model.mechanisms.streams import Keys, situation_keys
from counterflow.profile.clocks import Timetable
from counterflow.values import Bools, Floats, Ints

_QUARTER = 0.25
_SOME = 0.03
_FEWEST = 20  # cases in a month, for them to be the comparable ones; else all are
_MINUTE = 60.0


@dataclass(frozen=True)
class Usual:
    """How many comparable cases waited no longer."""

    share: float
    of_the_month: bool  # else of the whole log
    repeated: bool  # it is the sum of several waits, each of which is compared


@dataclass(frozen=True, eq=False)
class Comparable:
    """The waits at a step, per instance. A case compares with those that began in its month, and with those
    of the whole log as far as some of its month show that so short a wait could be had then."""

    waits: Floats  # by situation; NaN where the step had no wait of its own
    instances: Floats
    month: Ints  # -1 where it has too few cases
    overall: Floats  # sorted: the waits of the whole log, or of the one that a model file was learned from

    @cached_property
    def least(self) -> Floats:
        """As a value of the feature."""
        overall = _quantile(self.overall, _QUARTER)
        monthly = {
            month: min(_quantile(waits, _QUARTER), max(overall, _quantile(waits, _SOME)))
            for month, waits in self._by_month.items()
        }
        return np.asarray(
            pd.Series(monthly, dtype=float).reindex(self.month).fillna(overall) * self.instances
        )

    def usual(self, row: int, value: float) -> Usual:
        def share(waits: Floats) -> float:
            return float(np.searchsorted(waits, value / self.instances[row] + 1e-6) / max(len(waits), 1))

        monthly = share(self._by_month.get(self.month[row], np.zeros(0)))
        of_the_month = monthly >= _QUARTER
        return Usual(
            monthly if of_the_month else share(self.overall), of_the_month, bool(self.instances[row] > 1)
        )

    @cached_property
    def _by_month(self) -> dict[int, Floats]:
        known = ~np.isnan(self.waits) & (self.month >= 0)
        return {
            month: np.sort(self.waits[known & (self.month == month)])
            for month in set(self.month[known].tolist())
        }


def _quantile(waits: Floats, share: float) -> float:
    """Of sorted waits: the shortest that at least that share of them do not exceed."""
    return float(waits[math.ceil(share * len(waits)) - 1]) if len(waits) else np.inf


@dataclass(frozen=True, eq=False)
class Leeway:
    """How one wait may shrink, with an entry for each situation. Of several instances, the longest counts."""

    least: Floats
    ready: Floats  # NaN where it is still to come
    clock: Ints
    share: Floats  # of the feature's value
    timetable: Timetable

    def take(self, situations: Ints) -> "Leeway":
        arrays = (each[situations] for each in (self.least, self.ready, self.clock, self.share))
        return Leeway(*arrays, self.timetable)  # type: ignore[call-arg, arg-type]

    def allows(self, values: Floats) -> Bools:
        return np.asarray((values >= self.least - 1e-6) & self._is_open(values))

    def shortest(self, step: float) -> Floats:
        """In whole steps where that keeps it in open hours."""
        opening = self.timetable.opening(self.clock, self.ready + self.least * self.share)
        earliest = np.fmax((opening - self.ready) / self.share - 0.01, self.least)
        return self._roundest(np.ceil(earliest / unit) * unit for unit in (step, _MINUTE, 1))

    def at_most(self, values: Floats, step: float) -> Floats:
        """The longest wait up to each value that ends in open hours."""
        reading = self.timetable.read(self.clock, self.ready + values * self.share)
        closing = self.timetable.when(self.clock, reading, ending=True)
        latest = np.where(self._is_open(values), values, (closing - self.ready) / self.share - _MINUTE)
        return self._roundest(np.floor(latest / unit) * unit for unit in (step, _MINUTE, 1))

    def _roundest(self, rounded: Iterable[Floats]) -> Floats:
        *rounder, found = rounded
        for values in reversed(rounder):
            found = np.where(self._is_open(values), values, found)
        return found

    def _is_open(self, values: Floats) -> Bools:
        ends = self.ready + values * self.share
        return np.asarray(np.isnan(ends) | (self.timetable.opening(self.clock, ends) <= ends + 1))


@dataclass(frozen=True, eq=False)
class Leeways:
    keys: Keys  # of the situations
    of: dict[str, Leeway]

    def without(self, names: Iterable[str]) -> "Leeways":
        dropped = set(names)
        return Leeways(self.keys, {name: each for name, each in self.of.items() if name not in dropped})

    def about(self, table: SituationTable) -> "Leeways":
        keys = situation_keys(table)
        rows = pd.Index(self.keys).get_indexer(pd.Index(keys)) if self.of else np.zeros(0, dtype=np.int64)
        return Leeways(keys, {name: each.take(rows) for name, each in self.of.items()})


def wait_at(name: str, table: SituationTable, target: Target) -> tuple[Comparable, Leeway]:
    """`table` has all of the target's situations."""
    situations, column = target.situations, table[name]
    instances, waits = situations.process.instances, situations.process.waits
    hits = situations.hits(*target.vocabulary.term(name).steps)
    done, longest = hits.count > 0, hits.last_row if len(hits.rows) else np.zeros(len(table), dtype=np.int64)
    count = np.maximum(hits.count, 1) if column.feature.total else np.ones(len(table))
    for earlier in range(int(count.max()) - 1):
        other = hits.rows.take(hits.low + earlier, mode="clip")
        longest = np.where(
            (earlier < count - 1) & (instances.wait[other] > instances.wait[longest]), other, longest
        )
    counted = done & column.observed & ~instances.follows[longest]
    local = table.starts + instances.timetable.zone.offset(table.starts)
    month = np.nan_to_num(local).astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    month -= month.min()
    month = np.where(np.bincount(month, counted)[month] >= _FEWEST, month, -1)
    each = np.where(counted, column.values / count, np.nan)
    overall, process = each[counted], situations.process
    if len(overall) < _FEWEST and process.saved.paces:
        overall = np.array(
            waits.paces[process.rhythm.order.numbers((str(column.feature.activity),))[0]].waits
        )
    comparable = Comparable(each, count.astype(float), month, np.sort(overall))
    share = np.where(counted & (column.values > 0), instances.wait[longest] / np.fmax(column.values, 1e-9), 1)
    ready = np.where(counted, instances.ready[longest], np.nan)
    return comparable, Leeway(
        comparable.least,
        ready,
        np.maximum(waits.clock, waits.opens)[longest],
        np.maximum(share, 1e-9),
        instances.timetable,
    )
