"""The organisation perspective. Resource, role and group themselves are event attributes."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.process import Process
from counterflow.features.situations import Measured, Situations, until_last
from counterflow.features.table import Cell, Nature
from counterflow.values import Kind

_organisation = partial(Measure, perspective="organisation", nature=Nature.DERIVED, needs_resources=True)


@_organisation("handovers", Takes.NOTHING, kind=Kind.COUNT, label="the number of handovers")
def handovers(situations: Situations) -> Measured:
    process = situations.process
    resources = process.resources
    rows = np.flatnonzero(resources >= 0)
    changed = np.zeros(len(resources) + 1, dtype=np.int64)
    changed[rows[1:] + 1] = (np.diff(resources[rows]) != 0) & (np.diff(process.log.case[rows]) == 0)
    sums = np.cumsum(changed)
    own = np.where(situations.own >= 0, changed[situations.own + 1], 0)
    return situations.at_end((sums[situations.stop] - sums[situations.first] + own).astype(float))


def _until_both(process: Process, first: str, second: str) -> Situations:
    found = until_last(process, first, second)
    possible = [(found.hits(step).count > 0) | found.hits(step).may_come for step in (first, second)]
    settled = same_resource(found, first, second).values == 1
    return replace(found, pending=found.pending & ~settled).take(possible[0] & possible[1])


@_organisation(
    "same_resource",
    Takes.PAIR,
    kind=Kind.FLAG,
    label="whether one person did both {0} and {1}",
    cut=_until_both,
)
def same_resource(situations: Situations, first: str, second: str) -> Measured:
    process = situations.process
    rows = process.rows(first, second)
    case, resource = process.log.case[rows], process.resources[rows]
    did = pd.DataFrame(
        {i: np.isin(rows, process.rows(step)) & (resource >= 0) for i, step in enumerate((first, second))}
    )
    both = did.groupby([case, resource]).cummax().all(axis=1).to_numpy()
    named = did.groupby(case).cummax().all(axis=1).to_numpy()
    found = situations.ever((first, second), both, named)
    # Where one of the two was not done, nobody did both.
    undone = (situations.hits(first).count == 0) | (situations.hits(second).count == 0)
    found.cells[undone & (found.cells == Cell.UNRECORDED)] = Cell.OBSERVED
    return replace(found, values=np.where(undone, 0.0, found.values))
