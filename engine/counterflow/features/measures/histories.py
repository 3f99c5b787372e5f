"""What became of an event attribute over the whole case, whichever activities record it."""

import numpy as np
import pandas as pd

from counterflow.features.coding import encode
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.situations import Measured, Phase, Situations, recorded
from counterflow.features.table import Cell, Nature
from counterflow.values import Kind


@Measure(
    "returns",
    Takes.NAME,
    "organisation",
    Kind.COUNT,
    Nature.DERIVED,
    "the number of returns to an earlier {0}",
)
def returns(situations: Situations, name: str) -> Measured:
    """Events without a value leave the case where it was."""
    log = situations.process.log
    codes = pd.factorize(situations.process.attribute(name, np.arange(len(log.end))))[0]
    rows = np.flatnonzero(codes >= 0)
    visits = log.case[rows] * (codes.max() + 1) + codes[rows]
    came_back = np.zeros(len(codes), dtype=np.int64)
    came_back[rows] = pd.Index(visits).duplicated() & (np.diff(visits, prepend=-1) != 0)
    sums = np.concatenate(([0], np.cumsum(came_back)))
    own = np.where(situations.own >= 0, came_back[situations.own], 0)
    return situations.at_end((sums[situations.stop] - sums[situations.first] + own).astype(float))


@Measure("last", Takes.NAME, "data", Kind.NUMBER, Nature.DERIVED, "the last {0}")
def last(situations: Situations, name: str) -> Measured:
    process = situations.process
    codes, scale = encode(process.attribute(name, np.arange(len(process.log.end))))
    latest = np.maximum.accumulate(np.where(np.isnan(codes), -1, np.arange(len(codes))))
    before_own = np.where(situations.stop > situations.first, latest[situations.stop - 1], -1)
    at_own = (situations.own >= 0) & ~np.isnan(codes[situations.own])
    row = np.where(at_own, situations.own, before_own)
    found = row >= situations.first
    values = np.where(found, codes[row], np.nan)
    moments = np.where(found, situations.moment(process.began[row], Phase.ATTRIBUTES), np.nan)
    cells = np.where(situations.pending, Cell.PENDING, recorded(values)).astype(np.int8)
    return Measured(np.where(situations.pending, np.nan, values), moments, cells, scale)
