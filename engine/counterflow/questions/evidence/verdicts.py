"""What the matched comparison says of a counterfactual, and what that leaves of its chance."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.questions.evidence.bounds import (
    AGREEING,
    OVERRULING,
    exceeds,
    least_saved,
    most_saved,
    most_saved_on_balance,
)
from counterflow.questions.evidence.comparison import FEWEST, Comparison, Match
from counterflow.questions.evidence.findings import Evidence, Group, Verdict
from counterflow.questions.evidence.overlap import RULE, UNKNOWN
from counterflow.questions.results import Change, Outcome
from counterflow.values import Floats, Ints

_SLIGHT = 0.03  # a chance that moves by less is no claim
_SUBSTANTIAL = 0.1  # of the cases that missed: to have saved these at least belies a claim of no effect


def weighed(
    comparison: Comparison, table: SituationTable, rows: Ints, outcomes: Sequence[Outcome], baseline: Floats
) -> list[Outcome]:
    """Each outcome with its evidence. `rows` are their situations, and `baseline` their chances without a change."""
    observed = np.where(table.finished, table[table.target].values, np.nan)[rows].tolist()
    plans = [
        [c for c in each.changes if c.after != c.before and not math.isnan(c.after)] for each in outcomes
    ]
    changing, found = [i for i, plan in enumerate(plans) if plan], list(outcomes)
    for place, match in comparison.matches(table, rows[changing], [plans[i] for i in changing]):
        i = changing[place]
        found[i] = _weighed(comparison, match, plans[i], found[i], observed[i], float(baseline[i]))
    return found


def _weighed(
    comparison: Comparison,
    match: Match,
    changes: Sequence[Change],
    outcome: Outcome,
    observed: float,
    baseline: float,
) -> Outcome:
    goal, record = comparison.goal, comparison.record
    had, lacked = (comparison.share(rows, comparison.met[rows]) for rows in (match.had, match.lacked))
    never_had = not had.cases and lacked.independent * comparison.rate(changes) >= RULE
    overlap = outcome.evidence.overlap and not never_had
    groups = (Group(each.cases, each.value if goal else math.nan) for each in (had, lacked))
    evidence = Evidence(Verdict.NONE, next(groups), next(groups), comparison.examples(match), None, overlap)
    supported = outcome.supported and overlap and had.cases >= record.enough
    outcome = replace(outcome, supported=supported, evidence=evidence)
    if goal is None or outcome.probability is None:
        return outcome
    claimed = outcome.probability
    if not overlap:
        return replace(outcome, probability=min(claimed, UNKNOWN))
    if min(had.cases, lacked.cases) < FEWEST:
        return outcome

    missed = not (math.isnan(observed) or goal.met(np.array(observed)))
    ceiling = on_balance = 1.0
    easier = comparison.no_worse_off(match, goal, observed, stretches_moved(outcome))
    if missed and match.close:  # loose matches may bear a claim out, but never overrule it
        ceiling, on_balance = most_saved(had, easier), most_saved_on_balance(had, lacked, easier)
    direction = _direction(goal, outcome.predicted, observed, claimed - baseline)
    favoured, other = (had, lacked) if direction > 0 else (lacked, had)
    if not direction:
        belied = missed and match.close and least_saved(had, lacked) >= _SUBSTANTIAL
        verdict = Verdict.CONTRADICTS if belied else Verdict.UNCLEAR
    elif exceeds(favoured, other, AGREEING):
        verdict = Verdict.AGREES
    elif (match.close and exceeds(other, favoured, OVERRULING)) or on_balance < claimed / 2:
        verdict = Verdict.CONTRADICTS
    else:
        verdict = Verdict.UNCLEAR
    over_all = most_saved(had, lacked._replace(value=1 - lacked.value), AGREEING)
    nearer = (
        missed
        and not goal.values
        and over_all < claimed <= ceiling
        and not easier.value >= (1 - lacked.value) / 2
    )
    evidence = replace(
        evidence, verdict=verdict, claimed=claimed if ceiling < claimed else None, nearer=nearer
    )
    return replace(outcome, probability=min(claimed, round(ceiling, 6)), evidence=evidence)


def stretches_moved(outcome: Outcome) -> dict[str, float]:
    """The stretches of the target's time that a counterfactual moves, as long as they really were."""
    return {
        each.feature.name: each.before for each in (*outcome.changes, *outcome.effects) if each.feature.part
    }


def _direction(goal: Goal, predicted: float, observed: float, gain: float) -> int:
    """1 if the model says that the change helps, -1 if that it harms, and 0 if neither."""
    if abs(gain) >= _SLIGHT:
        return 1 if gain > 0 else -1
    if goal.values or math.isnan(predicted + observed):
        return 0
    room_after, room_before = (min(value - goal.low, goal.high - value) for value in (predicted, observed))
    return int(np.sign(room_after - room_before))
