"""The conditions that a segment is made of, and counting under all of them at once."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from counterflow.features.table import OPEN_CASES, Column, Feature
from counterflow.questions.drivers.rates import signed_root
from counterflow.values import DAY, Bools, Floats, Ints, Kind

FEWEST_CASES = 10  # on either side of a condition; fewer make an anecdote
_QUANTILES = np.unique([0.005, 0.01, *np.linspace(0, 1, 41), 0.99, 0.995])
_MOST_LEVELS = 200  # the commonest; a rarer one holds under 0.5% of the cases
_FEWEST_TO_NEGATE = 4  # with fewer levels, naming the others is as short and says more
UNITS = {"d": DAY, "h": 3600.0, "min": 60.0, "s": 1.0}

Sign = Literal["==", "!=", "<=", ">"]


@dataclass(frozen=True)
class Condition:
    feature: Feature
    sign: Sign
    values: tuple[float, ...]  # a cut, or some levels

    def holds(self, column: Column) -> Bools:
        if self.sign in ("==", "!="):
            return np.asarray(column.observed & (np.isin(column.values, self.values) == (self.sign == "==")))
        above = column.values > self.values[0]
        return np.asarray(column.observed & (above == (self.sign == ">")))


class Conditions:
    """Each feature is cut into bins, and a condition is a run of them or all but a run.

    One pass over the rows then counts under every condition. `too_late` marks, for a feature, the rows in
    which it came about only after the goal was missed: a condition must stand out without them, too.
    """

    def __init__(self, columns: Sequence[Column], too_late: Mapping[str, Bools]) -> None:
        self.all: list[Condition] = []
        runs: list[tuple[int, int, int, int]] = []
        bins, timely_bins, first = [], [], 1  # bin 0 takes the rows without a value
        for column in columns:
            codes, size, own = binned(column)
            self.all += own
            runs += [(first + low, first + high, first, first + size) for low, high in own.values()]
            bins.append(np.where(column.observed, first + codes, 0))
            timely_bins.append(np.where(too_late.get(column.feature.name, False), 0, bins[-1]))
            first += size
        self._size = first
        self._runs = np.array(runs, dtype=np.int64).reshape(-1, 4).T
        self.negated = np.array([condition.sign == "!=" for condition in self.all], dtype=bool)
        self._bins = [np.column_stack(each) for each in (bins, timely_bins)[: 1 + bool(too_late)] if each]
        self.names = np.array([condition.feature.name for condition in self.all], dtype=object)
        self.tests = _tests(self.all)

    def __len__(self) -> int:
        return len(self.all)

    def scan(self, rows: Ints, missed: Bools, expected: Floats) -> Floats:
        """Each condition's z against the other `rows` that have its feature; 0 where either side is too small."""
        scores = []
        for bins in self._bins:
            flat, width = bins[rows].ravel(), bins.shape[1]
            weights = (None, np.repeat(missed[rows], width), np.repeat(expected[rows], width))
            sums = np.cumsum([np.bincount(flat, each, self._size) for each in weights], axis=1)
            low, high, first, stop = (sums[:, edge - 1] for edge in self._runs)
            whole = stop - first
            inside = np.where(self.negated, whole - (high - low), high - low)
            large_enough = np.minimum(inside[0], whole[0] - inside[0]) >= FEWEST_CASES
            scores.append(np.where(large_enough, signed_root(inside, whole), 0.0))
        return np.asarray(np.min(scores, axis=0))

    def leading(self, scores: Floats, most: int, per_feature: int) -> list[int]:
        """The best conditions, a few of each feature. Of its cuts, only the best in each direction counts."""
        features, directions, leading = Counter[str](), set[tuple[str, str]](), list[int]()
        for index in np.argsort(-scores, kind="stable").tolist():
            if len(leading) == most or scores[index] <= 0:
                break
            name, sign = self.names[index], self.all[index].sign
            if features[name] < per_feature and (sign == "==" or (name, sign) not in directions):
                features[name] += 1
                directions.add((name, sign))
                leading.append(index)
        return leading


def _tests(conditions: Sequence[Condition]) -> dict[str, float]:
    """For each feature, the number of tests that one of its conditions is corrected for.

    Features share the level equally (weighted Bonferroni), so a yes/no does not pay for an amount's many cuts.
    Neighbouring cuts hold nearly the same cases, and count half (Miller and Siegmund, 1982).
    """
    sizes: defaultdict[str, float] = defaultdict(float)
    for condition in conditions:
        sizes[condition.feature.name] += 1 if condition.sign in ("==", "!=") else 0.5
    return {name: len(sizes) * max(size, 2) for name, size in sizes.items()}


def binned(column: Column) -> tuple[Ints, int, dict[Condition, tuple[int, int]]]:
    """Each row's bin, the number of bins, and each condition with its run of them."""
    feature, known = column.feature, column.values[column.observed]
    if feature.scale.kind in (Kind.CATEGORY, Kind.FLAG):
        levels, counts = np.unique(known, return_counts=True)
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
        levels = levels[[i for i in commonest if FEWEST_CASES <= counts[i] <= len(known) - FEWEST_CASES]]
        codes = np.where(np.isin(column.values, levels), np.searchsorted(levels, column.values), len(levels))
        signs: tuple[Sign, ...] = ("==", "!=") if len(counts) >= _FEWEST_TO_NEGATE else ("==",)
        runs = {
            Condition(feature, sign, (level,)): (i, i + 1)
            for i, level in enumerate(levels.tolist())
            for sign in signs
        }
        return codes, len(levels) + 1, runs
    cuts = _cuts(known, feature.scale.kind)
    runs = {Condition(feature, ">", (cut,)): (i, len(cuts) + 1) for i, cut in enumerate(cuts, 1)}
    if feature.name != OPEN_CASES:  # few open cases only mark the edges of an export
        runs |= {Condition(feature, "<=", (cut,)): (0, i) for i, cut in enumerate(cuts, 1)}
    return np.searchsorted(cuts, column.values), len(cuts) + 1, runs


def _cuts(values: Floats, kind: Kind) -> list[float]:
    """A round number between each quantile and the next; among few values, the values themselves."""
    distinct = np.unique(values)
    if len(distinct) <= len(_QUANTILES) and kind is not Kind.DURATION:
        return [float(value) for value in distinct[:-1]]
    if not len(values):
        return []
    edges = np.unique(np.quantile(values, _QUANTILES, method="lower")).tolist()
    return [_roundest(low, high, kind) for low, high in pairwise(edges)]


def _roundest(low: float, high: float, kind: Kind) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    unit = next((unit for unit in UNITS.values() if abs(low) >= unit), 1.0) if kind is Kind.DURATION else 1.0
    coarsest = -math.ceil(math.log10(max(abs(low), abs(high)) / unit))
    for digits in range(coarsest, coarsest + 13):
        cut = round(math.ceil(round(low / unit * 10**digits, 9)) / 10**digits, digits) * unit
        if low <= cut < high:
            return float(cut) + 0.0
    return low
