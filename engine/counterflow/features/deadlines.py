"""When a situation ran out of time, and which steps came only after that."""

from collections.abc import Iterable

import numpy as np

from counterflow.features.measures.dates import delay
from counterflow.features.measures.service_levels import response
from counterflow.features.process import Process
from counterflow.features.situations import whole_cases
from counterflow.features.table import Nature, SituationTable
from counterflow.features.vocabulary import Vocabulary
from counterflow.goal import Goal
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import Bools, Floats, Ints, Kind


def too_late(
    process: Process, table: SituationTable, cases: Ints, goal: Goal, steps: Iterable[str]
) -> dict[str, Bools]:
    """For each step, the rows in which it first became ready when the time was already up.

    `cases` are the rows' places in the log. Without a limit on time, no step is too late.
    """
    log, deadlines, found = process.log, _deadlines(process, table, cases, goal), {}
    for step in steps if np.isfinite(deadlines).any() else ():
        rows = process.rows(step)[::-1]  # so that the first instance is written last
        ready = np.full(len(process.first), np.nan)
        ready[log.case[rows]] = (log.start[rows] - process.idle[rows]) / MICROSECONDS
        if (late := ready[cases] > deadlines).any():
            found[step] = late
    return found


def _deadlines(process: Process, table: SituationTable, cases: Ints, goal: Goal) -> Floats:
    term, target = Vocabulary(process).term(table.target), table[table.target]
    if term.measure.word == "within":
        return np.asarray(response(whole_cases(process), *term.arguments).deadline[cases] / MICROSECONDS)
    if term.measure.word == "delayed":
        return table.times - delay(whole_cases(process), *term.arguments).values[cases]
    if term.measure.nature is Nature.TIME and target.feature.scale.kind is Kind.DURATION:
        return np.asarray(table.times - (target.values - goal.high))
    return np.full(len(table), np.inf)
