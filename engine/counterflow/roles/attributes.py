"""What the way that an attribute is recorded says about its role."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from counterflow.features.coding import encode
from counterflow.features.process import Process
from counterflow.log.event_log import MICROSECONDS
from counterflow.roles.assessment import Assessment, Role
from counterflow.roles.restating import FEWEST_ROWS, SLIPS, determines
from counterflow.roles.verdicts import Verdicts
from counterflow.values import DAY, Floats, Kind

_REPLACED = 1 / 3  # a decision is revised now and then; of a measurement, this share of values replace one
_RAISED_AGAIN = 0.05  # of the values of a total that starts at 0 or 1, where few cases add to it twice
_MANY_VARIANTS = 8  # a case type with a route of its own has fewer values than this
_SUMMED = 0.98  # of the variance; thresholds that chose the route would need over seven even bands for that
_SUMMED_IN_HEAPS, _GAP = (
    0.9,
    0.25,
)  # less will do with such a share of the range empty, which no threshold leaves
_PERIODS = 30  # cases a period apart are compared, since those of one batch share their decisions too
_SHARED, _BEYOND_CHANCE = 1 / 3, 3  # a habit that shifts between a few values cannot reach both
_STEPS_OF_A_STATUS = 3  # activities that record the same text values, as with a status or a place
_FORETELLS = Assessment(Role.HINDSIGHT, "it tells too well how the case ends to have been known by then")


@dataclass(frozen=True)
class History:
    """How an attribute's value goes within a case."""

    known_at_first: bool
    accumulates: bool
    remeasured: bool


class Attributes:
    """Judges each attribute once, on the log's sample of cases."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._histories: dict[str, History] = {}
        self._verdicts = cache(partial(Verdicts.at, process))
        self._case_verdicts = cache(partial(Verdicts.of_cases, process))

    def of_case(self, name: str) -> Assessment | None:
        """Hindsight, where a case attribute was plainly written after the case."""
        values, scale = encode(self._process.log.case_attributes[name].take(self._process.sample))
        if scale.kind is Kind.DATE and self._is_written_later(values):
            return Assessment(Role.HINDSIGHT, "it is a date that is written only when it has come")
        if self._labels_variant(name, values):
            return Assessment(Role.HINDSIGHT, "it labels the path that the case took")
        if scale.kind is Kind.NUMBER and self._sums_up_the_steps(values):
            return Assessment(Role.HINDSIGHT, "it adds up what the case went through, as a total cost does")
        return _FORETELLS if self._case_verdicts().include(name) else None

    def of_event(self, name: str, step: str) -> Assessment | None:
        """None where nothing speaks against its being set at that step."""
        if self._verdicts(step).include(name):
            return _FORETELLS
        history = self._history(name)
        if history.accumulates:
            return Assessment(Role.FACT, "it is a running total, which only grows as the case goes on")
        if history.known_at_first:
            return Assessment(Role.FACT, "it is known at the case's first event")
        if history.remeasured:
            return Assessment(Role.FACT, "it is measured again and again, with a new value each time")
        if self._is_tariff(name, step):
            return Assessment(Role.FACT, "it goes with the period, as a tariff does")
        return None

    def accumulates(self, name: str) -> bool:
        return name in self._process.log.attributes and self._history(name).accumulates

    def measured_by(self, step: str) -> str | None:
        """The measurement that is taken at this step and at no other."""
        process, rows = self._process, self._process.rows(step)
        for name, recorded in self._recorded.items():
            only_here = 0 < recorded == process.log.attributes[name].take(rows).count()
            if only_here and name not in process.owners and self._history(name).remeasured:
                return name
        return None

    def _history(self, name: str) -> History:
        if name not in self._histories:
            self._histories[name] = _history(self._process, name)
        return self._histories[name]

    def _is_written_later(self, dates: Floats) -> bool:
        """It keeps to the cases' ends, or stays empty until it is past. A deadline does neither."""
        log, cases, known = self._process.log, self._process.sample, ~np.isnan(dates)
        if known.sum() < FEWEST_ROWS:
            return False
        lags = [dates[known] - times[cases][known] / MICROSECONDS for times in (log.first, log.last)]
        from_start, from_end = (np.median(np.abs(lag - np.median(lag))) for lag in lags)
        never_ahead = not known.all() and dates[known].max() < self._process.export / MICROSECONDS + DAY
        return bool(np.median(lags[0]) > 0 and (from_end < from_start / 2 or never_ahead))

    def _sums_up_the_steps(self, values: Floats) -> bool:
        """The activities' counts give it, and better than they would if thresholds on it chose the route."""
        known = ~np.isnan(values)
        values, counts = values[known], self._counts[known]
        if len(np.unique(values)) < FEWEST_ROWS or len(values) < FEWEST_ROWS + 5 * counts.shape[1]:
            return False
        if (counts == values[:, None]).all(axis=0).any():
            return False  # as the number of items is, each of which gets its step
        inputs = np.column_stack([np.ones(len(values)), counts])
        explained = 1 - np.var(values - inputs @ np.linalg.lstsq(inputs, values)[0]) / np.var(values)
        inner = np.sort(values)[len(values) // 20 : -len(values) // 20]
        in_heaps = np.diff(inner).max() > _GAP * np.ptp(inner)
        return bool(explained >= (_SUMMED_IN_HEAPS if in_heaps else _SUMMED))

    def _labels_variant(self, name: str, values: Floats) -> bool:
        known = ~np.isnan(values)
        if "variant" not in name.casefold() and len(np.unique(values[known])) < _MANY_VARIANTS:
            return False
        labels, variants = values[known], self._variants[known]
        return len(labels) > 0 and _always_with(labels, variants) and determines(variants, labels)

    def _is_tariff(self, name: str, step: str) -> bool:
        """It has many values over the years but few at a time: cases weeks apart still share one."""
        rows = self._process.rows(step)
        rows = rows[np.argsort(self._process.log.end[rows], kind="stable")]
        codes = pd.factorize(self._process.attribute(name, rows))[0]
        codes = codes[codes >= 0]
        if len(codes) < _PERIODS * 5:
            return False
        lag, by_chance = len(codes) // _PERIODS, np.square(np.bincount(codes) / len(codes)).sum()
        return bool(np.mean(codes[lag:] == codes[:-lag]) > max(_SHARED, _BEYOND_CHANCE * by_chance))

    @cached_property
    def _recorded(self) -> dict[str, int]:
        return {str(name): int(count) for name, count in self._process.log.attributes.count().items()}

    @cached_property
    def _counts(self) -> Floats:
        """How often each sampled case has each common activity."""
        process = self._process
        counts = [process.counts(name)[process.sample] for name in process.firsts]
        return np.array(counts, dtype=np.float64).reshape(-1, len(process.sample)).T

    @cached_property
    def _variants(self) -> Floats:
        """A number for each sampled case's sequence of activities."""
        process = self._process
        paths = [
            process.log.activity[process.first[case] : process.stop[case]].tobytes()
            for case in process.sample
        ]
        return pd.factorize(np.array(paths, dtype=object))[0].astype(np.float64)


def _always_with(labels: Floats, variants: Floats) -> bool:
    """Whether the cases that share a label share their path."""
    pairs = np.unique(np.column_stack([labels, variants]), axis=0)
    repeats = len(labels) - len(np.unique(labels))
    return len(pairs) - len(np.unique(labels)) <= 2 * SLIPS * repeats


def _history(process: Process, name: str) -> History:
    log, rows = process.log, process.rows_of(process.sample)
    values, scale = encode(process.attribute(name, rows))
    rows, values = rows[~np.isnan(values)], values[~np.isnan(values)]
    opening = values[np.diff(log.case[rows], prepend=-1) != 0]
    at_first_event = 2 * np.sum(rows == process.first[log.case[rows]]) > len(opening)
    # One and the same value in every new case only waits to be filled in, or added to.
    has_placeholder = len(opening) >= FEWEST_ROWS and np.ptp(opening) == 0
    if has_placeholder:
        rows, values = rows[values != opening[0]], values[values != opening[0]]
    moves = np.diff(values)[np.diff(log.case[rows]) == 0]
    moves = moves[moves != 0]
    replaced = len(moves) / max(len(moves) + process.cases_with(rows), 1)
    if not scale.numeric:
        commonest = values == np.bincount(values.astype(np.int64), minlength=1).argmax()
        passed_on = len(np.unique(log.activity[rows[commonest]])) >= _STEPS_OF_A_STATUS
        return History(at_first_event and not has_placeholder, False, passed_on and replaced >= _REPLACED)
    counts_up = has_placeholder and opening[0] in (0, 1)
    grows = replaced >= (_RAISED_AGAIN if counts_up else _REPLACED) and np.mean(moves < 0) <= SLIPS
    return History(at_first_event and not has_placeholder, bool(grows), replaced >= _REPLACED)
