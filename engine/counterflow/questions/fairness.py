"""Whether a sensitive attribute alone changed the outcome, where its groups are large enough to tell."""

from dataclasses import replace

import numpy as np

from counterflow.questions.levers import Lever
from counterflow.questions.outcomes import outcomes
from counterflow.questions.results import Sensitivity
from counterflow.questions.trial import Plans, Trial, merit

_ENOUGH = 30  # cases: with fewer, the model can miss an effect as large as the outcome's whole spread
_MOST_GROUPS = 12  # a number with more values is an amount, whose effect all the cases show together


def sensitivities_of(trial: Trial, lever: Lever) -> list[Sensitivity]:
    """For each situation. Finding no effect says nothing where its own group is small, or all the others are."""
    found = _most_helpful(trial, lever)
    column, table = trial.question.precedents.table[lever.name], trial.table
    values, counts = np.unique(column.values[column.observed], return_counts=True)
    if trial.question.predictor.exact or (column.feature.scale.numeric and len(values) > _MOST_GROUPS):
        return found
    sizes, large = (
        dict(zip(values.tolist(), counts.tolist(), strict=True)),
        {*values[counts >= _ENOUGH].tolist()},
    )

    def qualified(each: Sensitivity, own: float) -> Sensitivity:
        small = [own] if own not in large and not np.isnan(own) else sorted(sizes.keys() - large)
        comparable = own in large and len(large) > 1
        too_few = tuple((value, sizes.get(value, 0)) for value in small)
        return replace(each, too_few=too_few, known=each.decisive or comparable or not small)

    return list(map(qualified, found, table[lever.name].values.tolist()))


def _most_helpful(trial: Trial, lever: Lever) -> list[Sensitivity]:
    """The value of a sensitive attribute that would have helped each situation most."""
    table, situations = trial.table, np.arange(len(trial.table))
    paths = tuple(
        tuple(table[name].feature for name in path) for path in trial.question.predictor.paths(lever.name)
    )
    if not paths or len(lever.grid) < 2:
        return [Sensitivity(lever.feature, None, (), False)] * len(table)
    alone = Trial(
        replace(trial.question, markers=(), followers={}, overlap=None), [lever], table, trial.twins
    )
    values = (lever.grid[:, None] + np.zeros(len(table)))[None]
    chance, progress = alone.scorer(situations)(values)
    best = np.where(values[0] == table[lever.name].values, -np.inf, merit(chance, progress)).argmax(0)
    plans = Plans(
        situations, values[:, best, situations], chance[best, situations], progress[best, situations]
    )
    decisive = (plans.chance > 0.5) & (alone.nothing.chance <= 0.5)
    return [
        Sensitivity(lever.feature, o, paths, bool(d))
        for o, d in zip(outcomes(alone, plans), decisive, strict=True)
    ]
