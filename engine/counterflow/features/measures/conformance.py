"""The conformance perspective, and choices at the places of the net."""

from functools import partial

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.features.alignments import Alignment
from counterflow.features.coding import encode
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.process import Process
from counterflow.features.situations import Measured, Phase, Situations, recorded, whole_cases
from counterflow.features.table import Nature
from counterflow.values import Kind

_conformance = partial(Measure, perspective="conformance", nature=Nature.DERIVED, costly=True)


@_conformance("deviation", Takes.NOTHING, kind=Kind.FLAG, label="whether the case deviated from the net")
def deviation(situations: Situations) -> Measured:
    found = [one.log_moves + one.model_moves > 0 for one in _alignments(situations)]
    return situations.at_end(np.array(found, dtype=float))


@_conformance("log_moves", Takes.NOTHING, kind=Kind.COUNT, label="the number of steps that the net forbids")
def log_moves(situations: Situations) -> Measured:
    return situations.at_end(np.array([one.log_moves for one in _alignments(situations)], dtype=float))


@_conformance("model_moves", Takes.NOTHING, kind=Kind.COUNT, label="the number of required steps left out")
def model_moves(situations: Situations) -> Measured:
    return situations.at_end(np.array([one.model_moves for one in _alignments(situations)], dtype=float))


def _each_visit(process: Process, place: str) -> Situations:
    visits = _visits(process, place)
    case = visits["case"].to_numpy(dtype=np.int64)
    stop = process.first[case] + visits["after"].to_numpy(dtype=np.int64)
    return Situations.of(process, case, stop, np.zeros(len(case), dtype=bool))


@_conformance("choice", Takes.PLACE, kind=Kind.CATEGORY, label="the choice at {0}", cut=_each_visit)
def choice(situations: Situations, place: str) -> Measured:
    if not situations.ahead:
        raise InputError(f"choice({place}) can only be the target. As a feature, use next(ACTIVITY).")
    codes, scale = encode(_visits(situations.process, place)["way"])
    return Measured(codes, situations.moment(2 * situations.stop, Phase.COUNT), recorded(codes), scale)


def _alignments(situations: Situations) -> list[Alignment]:
    stop = situations.stop + (situations.own == situations.stop)
    complete = situations.whole & ~situations.process.running[situations.case] & (situations.own < 0)
    return situations.process.aligner.align(situations.first, stop, complete)


def _visits(process: Process, place: str) -> pd.DataFrame:
    """Each time that a token left the place."""
    ways = process.aligner.choices[place]
    visits = [
        (case, firing.after, ways[firing.transition])
        for case, alignment in enumerate(_alignments(whole_cases(process)))
        for firing in alignment.firings
        if firing.transition in ways
    ]
    return pd.DataFrame(visits, columns=["case", "after", "way"])
