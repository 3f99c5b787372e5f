"""One feature less another."""

from dataclasses import replace

import numpy as np

from counterflow.errors import InputError
from counterflow.features.measures.definition import Measure, Takes, Term
from counterflow.features.process import Process
from counterflow.features.situations import Measured, Situations, recorded, until_last, whole_cases
from counterflow.features.table import Cell, Nature
from counterflow.values import Kind, Scale

_KINDS = {
    (Kind.NUMBER, Kind.NUMBER): Kind.NUMBER,
    (Kind.DURATION, Kind.DURATION): Kind.DURATION,
    (Kind.DATE, Kind.DATE): Kind.DURATION,
    (Kind.DATE, Kind.DURATION): Kind.DATE,
}
_DIFFERENCE = Measure("difference", Takes.FEATURES, "data", Kind.NUMBER, Nature.DERIVED, "{0} less {1}")


def difference_of(name: str, minuend: Term, subtrahend: Term) -> Term:
    """Its arguments are terms themselves, so they are bound here and not looked up by name."""
    return Term(
        name,
        replace(_DIFFERENCE, cut=lambda process, *_: _until_both(process, minuend, subtrahend)),
        lambda situations, *_: difference(situations, minuend, subtrahend),
        (minuend.name, subtrahend.name),
        steps=(),
        operands=(minuend, subtrahend),
    )


@_DIFFERENCE
def difference(situations: Situations, minuend: Term, subtrahend: Term) -> Measured:
    first, second = minuend.over(situations), subtrahend.over(situations)
    kinds = _kind(minuend, first), _kind(subtrahend, second)
    if kinds not in _KINDS:
        raise InputError(
            f"Cannot take '{subtrahend.name}' ({kinds[1]}) from '{minuend.name}' ({kinds[0]}). "
            "difference() takes two numbers, two durations or two dates."
        )
    values = np.round(first.values - second.values, 9)  # so that 0.3 - (0.1 + 0.2) is 0
    cells = recorded(values)
    for state in (Cell.PENDING, Cell.SKIPPED):
        cells[(first.cells == state) | (second.cells == state)] = state
    moments = np.fmax(first.moments, second.moments)
    return Measured(np.where(cells == Cell.OBSERVED, values, np.nan), moments, cells, Scale(_KINDS[kinds]))


def _kind(term: Term, found: Measured) -> Kind:
    kind = found.scale.kind if found.scale else term.measure.kind
    return Kind.NUMBER if kind is Kind.COUNT else kind


def _until_both(process: Process, minuend: Term, subtrahend: Term) -> Situations:
    """One per case that has both. Attributes of events are known at the later event, all else at the end."""
    steps = [step for term in (minuend, subtrahend) for step in term.steps]
    at_events = steps and minuend.is_attribute and subtrahend.is_attribute
    cases = until_last(process, *steps) if at_events else whole_cases(process)
    return cases.take(difference(cases, minuend, subtrahend).cells != Cell.SKIPPED)
