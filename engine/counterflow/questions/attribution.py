"""Why it went wrong: a situation's gap from the typical one, cause by cause."""

from collections.abc import Sequence

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.questions.question import Question
from counterflow.questions.results import Attribution
from counterflow.questions.trial import middle
from counterflow.replay.predictor import Depth
from counterflow.values import Floats

_YARDSTICKS = 31  # real cases, made typical to show what that comes to with middling luck
_MOST_OFFSET = 0.5  # of a sum: how far what pulls the other way is shown, before it is netted with the rest


def attributions(question: Question, table: SituationTable) -> list[Attribution]:
    """Make the situation's causes typical one by one, in causal order, and see how far each moves the outcome.

    So a cause is credited with what it does through later ones, and those only with their own surprise.
    """
    causes, goal, precedents = question.causes, question.goal, question.precedents
    assert goal
    numeric = table[table.target].feature.scale.numeric
    levels = _outcomes(question, table, range(len(causes) + 1))
    if numeric:
        usual = precedents.typical[table.target]
        unexplained = levels[-1] - _with_typical_causes(question, usual)
    else:
        usual = float(goal.met(precedents.table[table.target].values).mean())
        unexplained = levels[-1] - usual
    gap = levels[0] - usual
    ends = np.sort([-_MOST_OFFSET * gap, (1 + _MOST_OFFSET) * gap], axis=0)
    shares = _balanced(levels[:-1] - levels[1:], np.clip(gap - unexplained, *ends))
    features = [table[name].feature for name in causes]
    return [
        Attribution(
            usual,
            tuple((features[i], float(shares[i, row])) for i in order.tolist() if abs(shares[i, row]) > 0),
            float(gap[row] - shares[:, row].sum()),
        )
        for row, order in enumerate(np.argsort(-np.abs(shares.T), axis=1, kind="stable"))
    ]


def _outcomes(question: Question, table: SituationTable, counts: Sequence[int]) -> Floats:
    """With the first so many causes made typical, as (counts, situations)."""
    assert question.goal
    made, typical = np.array(counts)[:, None] + np.zeros(len(table)), question.precedents.typical
    forced = {name: np.where(made > i, typical[name], np.nan) for i, name in enumerate(question.causes)}
    numeric = table[table.target].feature.scale.numeric
    twins = question.predictor.abduct(table, Depth.GLANCE if numeric else Depth.ROUGH)
    drawn = twins.replay(forced, [table.target])[table.target]
    if numeric:
        return np.broadcast_to([middle(each, True) for each in drawn], made.shape)
    return np.broadcast_to(question.goal.met(drawn).mean(axis=(1, 2)), made.shape)


def _with_typical_causes(question: Question, usual: float) -> float:
    """The outcome with middling luck. It is not the `usual` one: the medians of skewed parts add up to less."""
    real = question.precedents.table
    if question.comparison is None or len(real) < _YARDSTICKS:
        return usual
    some = real.take(np.linspace(0, len(real) - 1, _YARDSTICKS).astype(np.int64))
    levels = _outcomes(question, some, [len(question.causes)])
    return usual if np.isnan(levels).all() else float(np.nanmedian(levels))


def _balanced(shares: Floats, explained: Floats) -> Floats:
    """The shares, as (causes, situations), scaled to add up to what is explained.

    Causes that all but cancel, such as a slow period and good luck within it, are netted so as not to dwarf it.
    """
    side = np.where(explained < 0, -1.0, 1.0)
    along, against = np.fmax(shares * side, 0), np.fmax(-shares * side, 0)
    offset = np.minimum(against.sum(0), _MOST_OFFSET * np.abs(explained))

    def scaled(parts: Floats, total: Floats) -> Floats:
        return np.asarray(parts * total / np.maximum(parts.sum(0), 1e-300))

    return np.asarray(side * (scaled(along, np.abs(explained) + offset) - scaled(against, offset)))
