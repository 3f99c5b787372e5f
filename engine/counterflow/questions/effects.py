"""The effect of an intervention over the whole log."""

from collections.abc import Sequence

import numpy as np

from counterflow.features.table import Column, SituationTable
from counterflow.questions.model_summary import Effect
from counterflow.replay.predictor import Predictor
from counterflow.values import Bools, Floats, Kind

_ROWS = 400


def effects(model: Predictor, table: SituationTable, levers: Sequence[str]) -> tuple[Effect, ...]:
    """Of each lever with a path to the target, largest first. `table` is in random order."""
    table = table.take(np.arange(min(len(table), _ROWS)))
    twins, target = model.abduct(table), table[table.target]
    level = None if target.feature.scale.numeric else _level(target)
    found = []
    for name in levers:
        if not model.paths(name) or len(values := _contrast(table[name])) < 2:
            continue
        drawn = twins.replay({name: values[:, None] + np.zeros(len(table))}, [table.target])[table.target]
        members = (np.nan_to_num(drawn) if level is None else drawn == level).mean(axis=(1, 3))
        means = members.mean(1)
        other = 1 + int(np.abs(means[1:] - means[0]).argmax())
        low, high = np.quantile(members[other] - members[0], [0.05, 0.95]).tolist()
        (before, after), (mean_before, mean_after) = values[[0, other]].tolist(), means[[0, other]].tolist()
        found.append(Effect(table[name].feature, before, after, mean_before, mean_after, (low, high), level))
    return tuple(sorted(found, key=lambda effect: -abs(effect.mean_after - effect.mean_before)))


def usual_value(column: Column, among: Bools) -> float:
    """The median or the commonest level: of those rows, unless none of them has a value."""
    values = column.values[column.observed & among]
    values = values if len(values) else column.values[column.observed]
    if column.feature.scale.kind is Kind.CATEGORY:
        return float(np.bincount(values.astype(np.int64)).argmax())
    return float(np.quantile(values, 0.5, method="lower"))


def _contrast(column: Column) -> Floats:
    """A reference value, then those to compare with it: the quartiles, or the commonest levels."""
    values = column.values[column.observed]
    if column.feature.scale.ordered and len(values):
        quartiles = np.unique(np.quantile(values, [0.25, 0.75], method="nearest"))
        if len(quartiles) == 2:
            return quartiles
    levels, counts = np.unique(values, return_counts=True)
    return np.asarray(levels[np.argsort(-counts, kind="stable")[: 2 if column.feature.scale.numeric else 6]])


def _level(target: Column) -> float:
    if target.feature.scale.kind is Kind.FLAG:
        return 1.0
    return float(np.bincount(target.values.astype(int)).argmax())
