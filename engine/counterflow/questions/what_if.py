"""A case replayed with some features changed. Any value may be tried, and a case need not keep its ending."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import SituationTable
from counterflow.questions.answers import situations_of
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.levers import Lever, check_possible
from counterflow.questions.outcomes import outcomes
from counterflow.questions.results import WhatIf
from counterflow.questions.together import NONE
from counterflow.questions.trial import Trial
from counterflow.roles.choices import Choice


def changed_features(inquiry: Inquiry, changes: Mapping[str, object]) -> dict[str, object]:
    """The changes by canonical name."""
    named = {inquiry.base.source.resolve(name): value for name, value in changes.items()}
    if not named or inquiry.target.name in named:
        raise InputError("A what-if changes some feature other than the target, as in --set NAME=VALUE.")
    return named


def what_if(
    inquiry: Inquiry, cases: Sequence[str], changes: Mapping[str, object], situation: int | None
) -> list[WhatIf]:
    """The model of `inquiry` has the changed features."""
    rows, question = inquiry.rows(cases, situation), inquiry.question
    table = inquiry.table.take(rows)
    codes = {name: table[name].feature.scale.parse(value, name) for name, value in changes.items()}
    for name, code in codes.items():
        check_possible(question.precedents.table[name], code)
    for choice in question.choices:
        codes = _as_one_choice(choice, codes, table)
    _check_steps_happen(codes, question.choices, table)
    if not len(rows):
        return []
    levers = [Lever(table[name].feature, np.array([code]), 0.0, 0, 1.0) for name, code in codes.items()]
    free = replace(question, markers=(), ties=(), followers={}, bounds={}, assumed=(), unnamed=())
    trial = Trial(free, levers, table, question.predictor.abduct(table))
    plans = trial.scored(
        np.arange(len(table)), np.array(list(codes.values()))[:, None] + np.zeros(len(table))
    )
    results = outcomes(Trial(replace(free, ties=question.ties), levers, table, trial.twins), plans)
    return list(map(WhatIf, situations_of(table, rows), results))


def _as_one_choice(choice: Choice, codes: Mapping[str, float], table: SituationTable) -> dict[str, float]:
    """Taking one way leaves the others, and leaving one of two takes the other."""
    given = {name: codes[name] for name in choice.alternatives if name in codes}
    if not given or max(given.values()) > 1:
        return dict(codes)
    taken = [name for name, code in given.items() if code > 0]
    if not taken and not any((table[name].values > 0).any() for name in given):
        return dict(codes)  # it goes another way already
    ways = taken or ([NONE] if choice.optional else [n for n in choice.alternatives if n not in given])
    if len(ways) != 1:
        listed = ", ".join(choice.alternatives)
        raise InputError(f"A case has just one of {listed}. Set the one that it should have had to 1.")
    rest = {name: code for name, code in codes.items() if name not in given}
    return {choice.name: float((*choice.alternatives, NONE).index(ways[0])), **rest}


def _check_steps_happen(codes: Mapping[str, float], choices: Sequence[Choice], table: SituationTable) -> None:
    taken = {(*each.alternatives, None)[int(codes[each.name])] for each in choices if each.name in codes}
    for name in codes:
        gate = table[name].feature.gate or ""
        skipped = gate in table.columns and (table[gate].observed & (table[gate].values == 0)).any()
        if skipped and not codes.get(gate) and gate not in taken:
            raise InputError(f"'{name}' belongs to a step that this case skipped. Also set {gate}=1.")
