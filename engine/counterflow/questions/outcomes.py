"""What plans come to, in full: the target, the features that move on the way, and how far to trust it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from counterflow.features.table import Cell, SituationTable
from counterflow.questions.evidence.findings import NO_EVIDENCE, Evidence, Verdict
from counterflow.questions.evidence.habits import HiddenCause
from counterflow.questions.evidence.verdicts import weighed
from counterflow.questions.results import Change, Outcome
from counterflow.questions.trial import Plans, Trial, middle, ranked
from counterflow.replay.predictor import Depth
from counterflow.values import Bools, Floats, Ints, Kind

_NOTICEABLE = 0.03


def outcomes(trial: Trial, plans: Plans, scored: bool = True) -> list[Outcome]:
    """Plans that this trial has not `scored` get their chances on the way."""
    if not len(plans):
        return []
    table, question, situations = trial.table, trial.question, plans.situation
    names = list(question.precedents.table.columns)
    changes = trial.changes(plans.values[:, None])
    twins = trial.twins.take(situations)
    replayed = twins.replay(changes, names)
    chances = plans.chance if scored else trial.judged(replayed, plans.values[:, None], situations)[0][0]
    drawn = {name: each[0] for name, each in replayed.items()}
    after = {name: middle(drawn[name], table[name].feature.scale.ordered) for name in names}
    for tie in question.ties:
        after |= _together({name: drawn[name] for name in tie.names})
    forced = {name: ~np.isnan(values[0]) for name, values in changes.items()}
    after |= {name: np.where(forced[name], values[0], after[name]) for name, values in changes.items()}
    supported = np.ones(len(plans), dtype=bool)
    for tie in question.ties:
        supported &= tie.holds(after)
    listed: list[tuple[list[Change], list[Change]]] = [([], []) for _ in range(len(plans))]
    choice_of = {way: choice.name for choice in question.choices for way in choice.alternatives}
    for name in names:
        if name == table.target or name in choice_of.values():
            continue
        column = table[name]
        before = np.where(column.observed, column.values, np.nan)[situations]
        moved = _moved(trial, name, situations, after[name])
        chosen = forced.get(name, np.zeros(len(plans), dtype=bool))
        for leader in question.followers.get(name, ()):
            chosen = chosen | (forced.get(leader, False) & (after[name] != before) & ~np.isnan(before))
        rerouted = forced.get(choice_of.get(name, ""), np.zeros(len(plans), dtype=bool))
        chosen = chosen | (rerouted & ((after[name] > 0) != (before > 0)))
        supported &= ~(moved | chosen) | question.precedents.in_range(name, after[name])
        for i in np.flatnonzero(moved | chosen).tolist():
            choice = table[choice_of[name]].feature if rerouted[i] else None
            change = Change(column.feature, float(before[i]), float(after[name][i]), choice)
            listed[i][0 if chosen[i] else 1].append(change)

    predicted = after[table.target]
    low, high = _interval(table, drawn[table.target], predicted)
    timelines = twins.timelines(changes, (drawn[table.target] == predicted).reshape(-1, len(plans)).argmax(0))
    unseen = trial.lacks_overlap(plans.values, situations)
    claims = [
        Outcome(
            tuple(changed),
            tuple(effects),
            float(predicted[i]),
            (float(low[i]), float(high[i])),
            float(chances[i]) if question.goal else None,
            bool(supported[i]),
            tuple(change.feature for change in changed if change.feature.name in question.confounded),
            tuple(change.feature for change in changed if change.feature.name in question.assumed),
            _cautions(trial, int(situations[i]), changed),
            Evidence(overlap=False) if unseen[i] else NO_EVIDENCE,
            timelines[i],
        )
        for i, (changed, effects) in enumerate(listed)
    ]
    if question.comparison is None:
        return claims
    baseline, foresight = trial.nothing.chance[situations], partial(_chances_elsewhere, trial, plans)
    held = weighed(question.comparison, table, situations, claims, baseline, foresight)
    return [_with_hidden_causes(outcome, question.hidden) for outcome in held] if question.hidden else held


def _chances_elsewhere(trial: Trial, plans: Plans, places: Ints, rows: Ints) -> Floats:
    """The chance of the plan at each place, had it been that of the real case in each row."""
    question, target = trial.question, trial.table.target
    assert question.goal
    distinct, row = np.unique(rows, return_inverse=True)
    twins = question.predictor.abduct(question.precedents.table.take(distinct), Depth.ROUGH).take(row)
    drawn = twins.replay(trial.changes(plans.values[:, None, places]), [target])[target][0]
    return np.asarray(question.goal.met(drawn).mean(axis=(0, 1)))


def _with_hidden_causes(outcome: Outcome, hidden: Sequence[HiddenCause]) -> Outcome:
    """Similar cases differ in the hidden cause too, so their comparison settles nothing."""
    if not (shown := [each for each in hidden if any(_in(change, [each]) for change in outcome.changes)]):
        return outcome
    verdict = Verdict.NONE if outcome.evidence.verdict is Verdict.NONE else Verdict.UNCLEAR
    return replace(
        outcome,
        evidence=replace(outcome.evidence, verdict=verdict),
        confounded=tuple(
            c.feature for c in outcome.changes if c.feature in outcome.confounded or _in(c, shown)
        ),
        cautions=(*outcome.cautions, *(f"This is corrected: {each.finding}." for each in shown)),
    )


def _in(change: Change, hidden: Sequence[HiddenCause]) -> bool:
    return any((change.choice or change.feature).name in (each.lever, each.decider) for each in hidden)


def _cautions(trial: Trial, situation: int, changes: Sequence[Change]) -> tuple[str, ...]:
    question, table = trial.question, trial.table
    names = [change.feature.name for change in changes]
    said = [f"{name} {question.doubts[name]}." for name in names if name in question.doubts]
    for name, known in question.known_levels.items():
        feature = table[name].feature
        codes = {
            table[name].values[situation],
            *(each.after for each in changes if each.feature.name == name),
        }
        for level in (feature.scale.format(code) for code in sorted(codes) if code >= known):
            said.append(f"The model does not know {level} as {feature.label}, so this is less sure.")
    return tuple(said)


def keeping_ties(trial: Trial, plans: Plans) -> Plans:
    """Those whose tied values still fit together as they will be told."""
    for tie in trial.question.ties if len(plans) else ():
        drawn = trial.twins.take(plans.situation).replay(trial.changes(plans.values[:, None]), tie.names)
        plans = plans[tie.holds(_together({name: each[0] for name, each in drawn.items()}))]
    return plans


def _together(drawn: Mapping[str, Floats]) -> dict[str, Floats]:
    """The one draw nearest to the features' medians, since those need not fit each other."""
    values = np.array(np.broadcast_arrays(*drawn.values()))
    middles = np.array([middle(each, True) for each in values])[:, None]
    values = values.reshape(len(values), -1, values.shape[-1])
    nearest = np.nan_to_num(np.abs(values - middles) / (np.abs(middles) + 1e-12), nan=1).sum(0).argmin(0)
    return dict(zip(drawn, values[:, nearest, np.arange(len(nearest))], strict=True))


def _interval(table: SituationTable, draws: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    if table[table.target].feature.scale.kind is Kind.CATEGORY:
        return predicted, predicted
    low, high = ranked(draws, [0.05, 0.95])
    return low, high


def _moved(trial: Trial, name: str, situations: Ints, after: Floats) -> Bools:
    """Only what was known can be said to move, and a learned number only if it is by enough to notice."""
    column, spreads = trial.table[name], trial.question.precedents.spreads
    before, cells = column.values[situations], column.cells[situations]
    slight = 1e-12 * np.abs(before)
    tied = any(name in tie.names for tie in trial.question.ties)
    if column.feature.scale.numeric and not (trial.question.predictor.exact or tied):
        slight = slight + _NOTICEABLE * spreads[name]
        slight = np.maximum(slight, _NOTICEABLE / 5 * spreads[trial.table.target] * column.feature.part)
    differs = (np.isnan(before) != np.isnan(after)) | (np.abs(after - before) > np.nan_to_num(slight))
    return np.asarray(differs & ((cells == Cell.OBSERVED) | (cells == Cell.SKIPPED)))
