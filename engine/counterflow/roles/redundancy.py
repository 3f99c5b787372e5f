"""Features that others determine: plain copies, and near-exact ties such as amount = terms x monthly cost."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from counterflow.features.table import Nature, SituationTable
from counterflow.features.tiers import Tiers
from counterflow.values import Bools, Floats, Kind

_FEWEST_ROWS = 30
_MOST_ROWS = 3000
_ROUNDING = 0.004
_TIED, _TIED_AT_ONE_EVENT, _ALIKE = 0.995, 0.93, 0.95


def copies(table: SituationTable, tiers: Tiers, sensitive: Collection[str]) -> dict[str, str]:
    """Each feature that only repeats another, perhaps in other units or words, and that other one.

    The original is a sensitive one, so that no effect of it hides behind a copy; else the earliest.
    """
    originals: dict[bytes, str] = {}
    found = {}
    in_order = [name for tier in tiers[:-1] for name in tier]
    for name in sorted(in_order, key=lambda name: name not in sensitive):
        column = table[name]
        values = column.values[table.finished]
        known = values[~np.isnan(values)]
        if len(known) < _FEWEST_ROWS or known.min() == known.max() or column.feature.part:
            continue
        if column.feature.scale.numeric:
            other = known[known != known[0]][0]
            pattern = np.round((values - known[0]) / (other - known[0]), 6) + 0.0
        else:
            codes = pd.factorize(values)[0]
            if codes.max() > len(known) / 4:  # ids tell all rows apart, as any two of them do
                continue
            pattern = np.where(codes < 0, np.nan, codes)
        if (original := originals.setdefault(np.nan_to_num(pattern, nan=np.inf).tobytes(), name)) != name:
            found[name] = original
    return found


@dataclass(frozen=True)
class Tie:
    """Three features, any of which follows from the other two: a weighted sum of them, or of their logs."""

    names: tuple[str, ...]
    weights: tuple[float, ...]
    logs: bool
    low: float  # the least and greatest such sum in the log
    high: float

    def level(self, values: Mapping[str, Floats]) -> Floats:
        terms = [np.log(np.maximum(values[n], 1e-300)) if self.logs else values[n] for n in self.names]
        return np.asarray(sum(weight * term for weight, term in zip(self.weights, terms, strict=True)))

    def solved(self, name: str, before: Mapping[str, Floats], after: Mapping[str, Floats]) -> Floats:
        """The value of `name` that keeps the level as it was `before`, when the others have moved."""
        shift = (self.level(before) - self.level({**after, name: before[name]})) / self.weights[
            self.names.index(name)
        ]
        return before[name] * np.exp(shift) if self.logs else before[name] + shift

    def holds(self, values: Mapping[str, Floats]) -> Bools:
        level = self.level(values)
        return ~((level < self.low) | (level > self.high))


def ties(table: SituationTable, among: Collection[str] | None = None) -> list[Tie]:
    """All of them, or those with two features `among` the given ones.

    Values set at one event are tied more readily than others, which may just be a strong cause and effect.
    """
    finished = np.flatnonzero(table.finished)
    thin = finished[:: len(finished) // _MOST_ROWS + 1]
    frame = pd.DataFrame(
        {
            name: column.values[thin]
            for name, column in table.columns.items()
            if name != table.target
            and column.feature.scale.kind is Kind.NUMBER
            and column.feature.nature in (Nature.SETTING, Nature.CIRCUMSTANCE)
        }
    )
    found: list[tuple[float, tuple[str, ...], bool]] = []
    for logs, values in ((True, np.log(frame.loc[:, frame.min() > 0])), (False, frame)):
        for fit, names in _triples(pd.DataFrame(values), among):
            places = {table[name].feature.activity for name in names}
            together = (
                sum(table[name].feature.activity is not None for name in names) > len(places - {None}) == 1
            )
            if fit >= (_TIED_AT_ONE_EVENT if together else _TIED):
                found.append((fit, names, logs))
    result: list[Tie] = []
    for _, names, logs in sorted(found, reverse=True):
        if all(len({*names} & {*tie.names}) < 2 for tie in result):
            result.append(_tie(table.select(names).take(finished), names, logs))
    return result


def _triples(frame: pd.DataFrame, among: Collection[str] | None) -> list[tuple[float, tuple[str, ...]]]:
    """Triples with the least share of one that the other two explain, where no two of them are alike."""
    every = range(frame.shape[1])
    pairs = combinations([i for i in every if frame.columns[i] in (among or ())], 2)
    beside = (tuple(sorted((*pair, third))) for pair in pairs for third in every if third not in pair)
    found = list(combinations(every, 3)) if among is None else sorted(set(beside))
    if not found:
        return []
    correlations, triples = frame.corr(min_periods=_FEWEST_ROWS).to_numpy(), np.array(found)
    a, b, c = (correlations[triples[:, i], triples[:, j]] for i, j in ((0, 1), (0, 2), (1, 2)))
    closest = np.max(np.square([a, b, c]), axis=0)
    fit = 1 - np.abs(1 - a * a - b * b - c * c + 2 * a * b * c) / np.maximum(1 - closest, 1e-12)
    kept = np.flatnonzero((fit >= _TIED_AT_ONE_EVENT) & (closest < _ALIKE))
    return [(float(fit[i]), tuple(frame.columns[triples[i]])) for i in kept]


def _tie(table: SituationTable, names: Sequence[str], logs: bool) -> Tie:
    values = np.array([table[name].values for name in names])
    values = values[:, ~np.isnan(values).any(0)]
    values = np.log(np.maximum(values, 1e-300)) if logs else values
    weights = np.linalg.eigh(np.corrcoef(values))[1][:, 0] / values.std(1)
    weights /= np.abs(weights).max()
    # Products and sums have whole weights, and only with those is the sum's range a real limit.
    if np.abs(weights - np.round(weights)).max() < 0.25 and np.round(weights).all():
        weights = np.round(weights)
    levels = weights @ values
    # An exact tie needs room for the rounding of whichever feature follows.
    room = max(_ROUNDING * (1 if logs else float(np.abs(values).mean())) - float(np.ptp(levels)) / 2, 1e-9)
    return Tie(
        tuple(names), tuple(weights.tolist()), logs, float(levels.min() - room), float(levels.max() + room)
    )
