"""The control-flow perspective."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.features.coding import encode
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.process import Process
from counterflow.features.situations import (
    Measured,
    Phase,
    Situations,
    each_instance,
    until_first,
    whole_cases,
)
from counterflow.features.table import Cell, Nature
from counterflow.values import Bools, Floats, Ints, Kind, Scale

START, END = "(start)", "(end)"
_flow = partial(Measure, perspective="control flow", kind=Kind.CATEGORY, nature=Nature.DERIVED)


@_flow(
    "count",
    Takes.STEP,
    kind=Kind.COUNT,
    nature=Nature.OCCURRENCE,
    label="the number of times {0} was done",
    cut=whole_cases,
    of_occurrence=True,
)
def count(situations: Situations, step: str) -> Measured:
    return situations.total((step,), np.ones_like, Phase.COUNT)


@_flow("previous", Takes.STEP, label="the activity before {0}", cut=each_instance)
def previous(situations: Situations, step: str) -> Measured:
    process = situations.process
    rows = process.rows(step)
    completed = np.searchsorted(process.done, process.began[rows]) - 1
    codes, scale = _activities(process, completed, completed >= process.first[process.log.case[rows]], START)
    return replace(situations.at_last(step, lambda _: codes, Phase.READY), scale=scale)


def _each_choice(process: Process, step: str) -> Situations:
    found = each_instance(process, step)
    return replace(found, pending=found.whole & process.running[found.case])


@_flow("next", Takes.STEP, label="the activity after {0}", cut=_each_choice)
def following(situations: Situations, step: str) -> Measured:
    process, hits = situations.process, situations.hits(step)
    more = hits.rows + 1 < process.stop[process.log.case[hits.rows]]
    codes, scale = _activities(process, hits.rows + 1, more, END)
    running = process.running[situations.case]
    inside = situations.ahead | (hits.last_row + 1 < situations.stop) | (hits.last_row + 1 == situations.own)
    # That nothing follows is known only where cases are seen to their end.
    ended = ~running & (situations.ahead or (situations.whole & (situations.own < 0)).all())
    known = (hits.count > 0) & np.where(more[hits.last], inside, ended)
    values = np.where(known, codes[hits.last], np.nan)
    moments = situations.moment(process.done[hits.last_row + more[hits.last]], Phase.AFTER)
    cells = hits.cells(values, hits.count > 0)
    cells[situations.pending & (cells == Cell.UNRECORDED)] = Cell.PENDING
    return Measured(values, np.where(known, moments, np.nan), cells, scale)


@_flow(
    "outcome", Takes.STEPS, label="the outcome", cut=partial(until_first, including=False), of_occurrence=True
)
def outcome(situations: Situations, *steps: str) -> Measured:
    if len(steps) < 2:
        raise InputError(f"outcome() needs two activities or more. For one, use count({steps[0]}).")
    process, hits = situations.process, situations.hits(*steps)
    levels, row = sorted(steps), hits.first_row
    reached = (hits.count > 0) | (situations.ahead & ~situations.pending)
    found = [np.isin(row, process.rows(level)) & reached for level in levels]
    values = np.select(found, np.arange(len(levels), dtype=float).tolist(), np.nan)
    moments = np.where(reached, situations.moment(process.done[row], Phase.COUNT), np.nan)
    return Measured(values, moments, hits.cells(values, reached), Scale(Kind.CATEGORY, tuple(levels)))


@_flow(
    "before",
    Takes.PAIR,
    kind=Kind.FLAG,
    label="whether {0} came before {1}",
    of_occurrence=True,
    cut=lambda process, _, second: until_first(process, second, including=True),
)
def before(situations: Situations, first: str, second: str) -> Measured:
    early, late = situations.hits(first), situations.hits(second)
    reached = late.count > 0
    values = np.where(reached, (early.count > 0) & (early.first_row < late.first_row), np.nan)
    moments = situations.moment(situations.process.done[late.first_row], Phase.AFTER)
    return Measured(values, np.where(reached, moments, np.nan), late.cells(values, reached))


def _activities(process: Process, rows: Ints, exists: Bools, otherwise: str) -> tuple[Floats, Scale]:
    names = [*process.log.activities, otherwise]
    codes, found = pd.factorize(np.where(exists, process.log.activity.take(rows, mode="clip"), -1))
    values, scale = encode(pd.Series([names[code] for code in found]))
    return values[codes], scale
