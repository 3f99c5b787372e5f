"""An explanation must not meet the goal by cutting the case short."""

from collections.abc import Collection

import numpy as np

from counterflow.features.process import Process
from counterflow.features.table import Nature, SituationTable
from counterflow.goal import Goal
from counterflow.roles.attributes import Attributes
from counterflow.values import Kind

_MOST_MARKERS = 6
_EVIDENT = 3.0  # standard errors


def accrues(table: SituationTable, process: Process | None) -> bool:
    """Whether the target merely grows as a case goes on, as time, counts and cost do."""
    target = table[table.target]
    feature = target.feature
    if process is None or (table.endings < 0).all():
        return False
    if feature.attribute is None:
        return feature.nature is Nature.TIME or feature.scale.kind in (Kind.COUNT, Kind.DURATION, Kind.DATE)
    if not feature.scale.numeric:
        return False
    return Attributes(process).accumulates(feature.attribute) or _grows_with_the_steps(table, process)


def keeps_ending(target_accrues: bool, goal: Goal | None) -> bool:
    """Otherwise another ending may be the very remedy. A goal that a case meets at its outset wants less."""
    if goal is None or not target_accrues:
        return False
    return bool(goal.met(np.zeros(1))[0]) if goal.values else goal.high < np.inf


def ending_markers(table: SituationTable, exempt: Collection[str] = ()) -> list[str]:
    """Counts that tell the endings apart, rivals first: an explanation must leave their activities done, or not."""
    ended = table.endings >= 0
    ranked = sorted(
        (not column.feature.closing, -float(done.var()), name, (done ^ done[0]).tobytes())
        for name, column in table.columns.items()
        if column.feature.ending and column.feature.nature is Nature.OCCURRENCE and name != table.target
        if (done := column.values[ended] > 0).any() and not done.all()
    )
    distinct: dict[bytes, str] = {}
    for *_, name, pattern in ranked:
        distinct.setdefault(pattern, name)
    free = {pattern for *_, name, pattern in ranked if name in exempt}
    return [name for pattern, name in distinct.items() if pattern not in free][:_MOST_MARKERS]


def _grows_with_the_steps(table: SituationTable, process: Process) -> bool:
    """An amount that is never negative, and is greater in the cases that did more."""
    target = table[table.target]
    rows = table.finished & target.observed
    steps = dict(zip(process.log.case_ids, process.stop - process.first, strict=True))
    amounts, lengths = target.values[rows], np.array([steps[case] for case in table.cases[rows]])
    if not rows.any() or amounts.min() < 0 or not np.ptp(amounts) or not np.ptp(lengths):
        return False
    ranks = [np.searchsorted(np.sort(each), each) for each in (amounts, lengths)]
    return bool(np.min(np.corrcoef(ranks)) * np.sqrt(len(amounts)) > _EVIDENT)
