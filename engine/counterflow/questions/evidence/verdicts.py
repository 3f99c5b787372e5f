"""What the matched comparison says of a counterfactual, and what that leaves of its chance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.questions.evidence.bounds import (
    AGREEING,
    OVERRULING,
    Share,
    exceeds,
    least_saved,
    most_gained,
    most_saved,
)
from counterflow.questions.evidence.comparison import FEWEST, Comparison, Match
from counterflow.questions.evidence.findings import Evidence, Group, Verdict
from counterflow.questions.evidence.overlap import RULE, UNKNOWN
from counterflow.questions.results import Change, Outcome
from counterflow.values import Floats, Ints

_SLIGHT = 0.03  # a chance that moves by less is no claim
_SUBSTANTIAL = 0.1  # of the cases that missed: to have saved these at least belies a claim of no effect
_REPLAYED = 24  # of the compared cases, to see what the model expects of them


Foresight = Callable[[Ints, Ints], Floats]
"""From places among the outcomes, and a row of the record for each, to the model's chance for that plan there."""


@dataclass(frozen=True, eq=False)
class _Weighing:
    outcome: Outcome
    suspect: Match | None = None  # where the change did no good on balance
    most_gained: float = 0.0  # the most that p1 - p0 can be


def weighed(
    comparison: Comparison,
    table: SituationTable,
    rows: Ints,
    outcomes: Sequence[Outcome],
    baseline: Floats,
    foresight: Foresight,
) -> list[Outcome]:
    """Each outcome with its evidence. `rows` are their situations, and `baseline` their chances without a change."""
    observed = np.where(table.finished, table[table.target].values, np.nan)[rows].tolist()
    plans = [
        [c for c in each.changes if c.after != c.before and not math.isnan(c.after)] for each in outcomes
    ]
    changing, found = [i for i, plan in enumerate(plans) if plan], list(map(_Weighing, outcomes))
    for place, match in comparison.matches(table, rows[changing], [plans[i] for i in changing]):
        i = changing[place]
        found[i] = _weighed(comparison, match, plans[i], outcomes[i], observed[i], float(baseline[i]))
    mistaken = _mistaken(comparison, found, foresight)
    return [
        _with_verdict(each.outcome, Verdict.CONTRADICTS) if i in mistaken else each.outcome
        for i, each in enumerate(found)
    ]


def _mistaken(comparison: Comparison, found: Sequence[_Weighing], foresight: Foresight) -> set[int]:
    """The suspect plans for which the model promises the compared cases clearly more than they got.

    A change may help some cases and harm others, as a lower price does. That it did no good on balance then says
    nothing against saving this case, as long as the model knows it.
    """
    asked = {
        i: each.suspect.lacked[:: math.ceil(len(each.suspect.lacked) / _REPLAYED)]
        for i, each in enumerate(found)
        if each.suspect
    }
    if not asked:
        return set()
    sizes, rows = [len(own) for own in asked.values()], np.concatenate(list(asked.values()))
    gains = np.split(
        foresight(np.repeat(list(asked), sizes), rows) - comparison.met[rows], np.cumsum(sizes)[:-1]
    )
    least_promised = (own.mean() - own.std() / math.sqrt(len(own)) for own in gains)
    return {i for i, least in zip(asked, least_promised, strict=True) if least > found[i].most_gained}


def _with_verdict(outcome: Outcome, verdict: Verdict) -> Outcome:
    return replace(outcome, evidence=replace(outcome.evidence, verdict=verdict, head_start=0))


def _weighed(
    comparison: Comparison,
    match: Match,
    changes: Sequence[Change],
    outcome: Outcome,
    observed: float,
    baseline: float,
) -> _Weighing:
    goal, claimed = comparison.goal, outcome.probability
    had, lacked = (comparison.share(rows, comparison.met[rows]) for rows in (match.had, match.lacked))
    never_had = not had.cases and lacked.independent * comparison.rate(changes) >= RULE
    overlap = outcome.evidence.overlap and not never_had
    with_it, without_it = (Group(each.cases, each.value if goal else math.nan) for each in (had, lacked))
    evidence = Evidence(Verdict.NONE, with_it, without_it, comparison.examples(match), None, overlap)
    supported = outcome.supported and overlap and had.cases >= comparison.record.enough
    outcome = replace(outcome, supported=supported, evidence=evidence)
    if goal is None or claimed is None or (overlap and min(had.cases, lacked.cases) < FEWEST):
        return _Weighing(outcome)
    if not overlap:
        return _Weighing(replace(outcome, probability=min(claimed, UNKNOWN)))

    missed = not (math.isnan(observed) or goal.met(np.array(observed)))
    binding = missed and match.close  # loose matches may bear a claim out, but never overrule it
    easier = comparison.no_worse_off(match, goal, observed, stretches_moved(outcome))
    ceiling = most_saved(had, easier) if binding else 1.0
    direction = _direction(goal, outcome.predicted, observed, claimed - baseline)
    favoured, other = (had, lacked) if direction > 0 else (lacked, had)
    opposite = match.close and exceeds(other, favoured, OVERRULING)
    if direction and exceeds(favoured, other, AGREEING):
        verdict = Verdict.AGREES
    elif direction > 0:
        verdict = Verdict.UNCLEAR
    else:  # it is said to harm or to do nothing, and yet it saved many
        belied = binding and least_saved(had, lacked) >= claimed + _SUBSTANTIAL
        verdict = Verdict.CONTRADICTS if belied else Verdict.UNCLEAR
    distant = missed and not goal.values and verdict is not Verdict.CONTRADICTS and claimed <= ceiling
    evidence = replace(
        evidence,
        verdict=verdict,
        claimed=claimed if ceiling < claimed else None,
        head_start=_head_start(had, lacked, easier, claimed) if distant else 0,
    )
    outcome = replace(outcome, probability=min(claimed, round(ceiling, 6)), evidence=evidence)
    gained = most_gained(had, lacked)
    futile = (
        opposite or ceiling < claimed / 2 or (binding and gained < claimed / 2 * easier.interval(AGREEING)[0])
    )
    suspect = verdict is Verdict.UNCLEAR and direction > 0 and futile
    return _Weighing(outcome, match if suspect else None, gained)


def _head_start(had: Share, lacked: Share, easier: Share, claimed: float) -> int:
    """Where a chance lies outside the bounds for all the like cases that missed: whether that is why."""
    missed = lacked._replace(value=1 - lacked.value)
    if claimed > most_saved(had, missed, AGREEING) and not easier.value >= missed.value / 2:
        return 1
    return -1 if claimed < least_saved(had, lacked, AGREEING) and easier.value >= missed.value / 2 else 0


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
