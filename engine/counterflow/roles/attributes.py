"""What the way that an attribute is recorded says about its role."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.features.coding import encode
from counterflow.features.hindsight import tells_ending, tells_more
from counterflow.features.process import Process
from counterflow.log.event_log import MICROSECONDS
from counterflow.roles.assessment import Assessment, Role
from counterflow.roles.restating import FEWEST_ROWS, SLIPS, determines
from counterflow.values import DAY, Floats, Ints, Kind

_REPLACED = 1 / 3  # a decision is revised now and then; of a measurement, this share of values replace one
_RAISED_AGAIN = 0.05  # of the values of a total that starts at 0, where few cases add to it twice
_MANY_VARIANTS = 8  # a case type with a route of its own has fewer values than this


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

    def of_case(self, name: str) -> Assessment | None:
        """Hindsight, where a case attribute was plainly written after the case."""
        values, scale = encode(self._process.log.case_attributes[name].take(self._process.sample))
        if scale.kind is Kind.DATE and self._is_written_later(values):
            return Assessment(Role.HINDSIGHT, "it is a date that is written only when it has come")
        if self._labels_variant(name, values):
            return Assessment(Role.HINDSIGHT, "it labels the path that the case took")
        return None

    def of_event(self, name: str, step: str) -> Assessment | None:
        """None where nothing speaks against its being set at that step."""
        if self._filled_in_later(name, step):
            return Assessment(
                Role.HINDSIGHT, "it tells too well how the case ends to have been known by then"
            )
        history = self._history(name)
        if history.accumulates:
            return Assessment(Role.FACT, "it is a running total, which only grows as the case goes on")
        if history.known_at_first:
            return Assessment(Role.FACT, "it is known at the case's first event")
        if history.remeasured:
            return Assessment(Role.FACT, "it is measured again and again, with a new value each time")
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

    def _labels_variant(self, name: str, values: Floats) -> bool:
        known = ~np.isnan(values)
        if "variant" not in name.casefold() and len(np.unique(values[known])) < _MANY_VARIANTS:
            return False
        labels, variants = values[known], self._variants[known]
        return len(labels) > 0 and _always_with(labels, variants) and determines(variants, labels)

    def _filled_in_later(self, name: str, step: str) -> bool:
        """Judged where a case has one such instance, as only then is its end the case's."""
        process = self._process
        if not process.endings.deciding:
            return False
        rows = process.rows(step)
        case = process.log.case[rows]
        single = (np.diff(case, prepend=-1) > 0) & (np.diff(case, append=len(process.first)) > 0)
        endings = process.ending_codes[case[single]]
        values, scale = encode(process.attribute(name, rows[single]))
        if tells_ending(values, scale, endings):
            return True
        # Where one verdict is written back to an event, another beside it that bears on the ending is too.
        others = (encode(process.attribute(other, rows[single])) for other in self._recorded if other != name)
        return scale.kind is Kind.FLAG and any(
            its.kind is Kind.FLAG
            and tells_ending(beside, its, endings)
            and tells_more(values, beside, endings)
            for beside, its in others
        )

    @cached_property
    def _recorded(self) -> dict[str, int]:
        return {str(name): int(count) for name, count in self._process.log.attributes.count().items()}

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
    rows = process.rows_of(process.sample)
    values, scale = encode(process.attribute(name, rows))
    rows, values = rows[~np.isnan(values)], values[~np.isnan(values)]
    case: Ints = process.log.case[rows]
    at_first = values[rows == process.first[case]]
    opens_with_it = 2 * len(at_first) > len(np.unique(case))
    # One and the same value in every new case only waits to be filled in.
    has_placeholder = opens_with_it and len(at_first) >= FEWEST_ROWS and np.ptp(at_first) == 0
    if has_placeholder:
        case, values = case[values != at_first[0]], values[values != at_first[0]]
    in_same_case = np.diff(case) == 0
    moves = np.diff(values)[in_same_case]
    moves = moves[moves != 0] if scale.numeric else moves[:0]
    replaced = len(moves) / max(len(moves) + len(np.unique(case)), 1)
    starts_at_zero = has_placeholder and at_first[0] == 0
    grows = replaced >= (_RAISED_AGAIN if starts_at_zero else _REPLACED) and np.mean(moves < 0) <= SLIPS
    return History(opens_with_it and not has_placeholder, bool(grows), replaced >= _REPLACED)
