"""Which situations a question is about."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.errors import InputError, did_you_mean
from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.questions.results import Answer, Situation
from counterflow.values import Bools, Ints

_MOST_COMPARED = 20_000


def chosen_rows(
    table: SituationTable,
    goal: Goal | None,
    cases: Sequence[str] | None,
    situation: int | None,
    known: NDArray[np.object_],
) -> Ints:
    """Of each case the numbered situation, or those that miss the goal, or else all. `known` are the log's cases."""
    wanted = ~_met(table, goal) & (table[table.target].observed | ~table.finished)
    if cases is None:
        return np.flatnonzero(wanted & (table.situations == situation if situation else True))
    cases = list(dict.fromkeys(map(str, cases)))
    of_case: dict[str, list[int]] = {case: [] for case in cases}
    for row in np.flatnonzero(pd.Series(table.cases, dtype=object).isin(cases)).tolist():
        of_case[table.cases[row]].append(row)
    chosen: list[int] = []
    for case, rows in of_case.items():
        if not rows:
            raise InputError(_unknown(case, table, known))
        numbered = [row for row in rows if table.situations[row] == situation]
        if situation and not numbered:
            numbers = ", ".join(map(str, table.situations[rows]))
            raise InputError(f"Case '{case}' has no situation {situation}. Choose from {numbers}.")
        chosen += numbered or [row for row in rows if wanted[row]] or rows
    return np.array(chosen, dtype=np.int64)


def sampled(table: SituationTable, rows: Ints, size: int | None, seed: int) -> Ints:
    """At most `size` rows: a simple random sample of the misses, and running ones only where those are too few.

    Neither the order of the file nor the size changes which come first.
    """
    if size is None or len(rows) <= size:
        return rows
    by_id = rows[np.lexsort((table.situations[rows], table.cases[rows]))]
    shuffled = np.random.default_rng(seed).permutation(by_id)
    return np.sort(shuffled[np.argsort(~table.finished[shuffled], kind="stable")[:size]])


def worst(answers: Sequence[Answer], goal: Goal, most: int) -> list[Answer]:
    """Those furthest from the goal; of equals, those with an explanation first. Running ones come last."""
    gaps = goal.shortfall(np.array([answer.situation.observed for answer in answers]))
    gaps[[answer.situation.running for answer in answers]] = -1
    order = np.lexsort((np.array([not answer.explanations for answer in answers]), -gaps))
    return [answers[index] for index in order[:most]]


def siblings(table: SituationTable, goal: Goal) -> Callable[[Situation], tuple[int, ...]]:
    """A function from a situation to the others of its case that met the goal."""
    met: dict[str, list[int]] = {}
    if table.situations.max(initial=1) > 1:
        rows = _met(table, goal)
        for case, number in zip(table.cases[rows], table.situations[rows].tolist(), strict=True):
            met.setdefault(case, []).append(number)
    return lambda situation: tuple(
        number for number in met.get(situation.case, ()) if number != situation.number
    )


def _met(table: SituationTable, goal: Goal | None) -> Bools:
    target = table[table.target]
    return target.observed & (goal.met(target.values) if goal else False)


def _unknown(case: str, table: SituationTable, known: NDArray[np.object_]) -> str:
    if case in known:
        return f"Case '{case}' never reaches '{table.target}', or --where leaves it out. Choose another case."
    hint = did_you_mean(case, known[:_MOST_COMPARED]) or f" Case ids look like '{known[0]}'."
    return f"There is no case '{case}'.{hint} `counterflow table` lists them all."
