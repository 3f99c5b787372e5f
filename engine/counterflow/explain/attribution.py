"""Why it went wrong: a situation's gap from the typical one, cause by cause."""

from dataclasses import replace

import numpy as np

from counterflow.explain.precedent import unknown
from counterflow.explain.question import Question
from counterflow.explain.results import Attribution
from counterflow.explain.trial import middle
from counterflow.features.table import SituationTable
from counterflow.question.values import Floats


def attributions(question: Question, table: SituationTable) -> list[Attribution]:
    """Start from a case of which nothing is known, and give it this situation's causes one by one, in causal order.

    So a cause is credited with what it does through later ones, and those only with their own surprise.
    """
    causes, goal, target = question.causes, question.goal, table[table.target]
    assert goal
    anyone = replace(
        unknown(table.take(np.zeros(1, dtype=np.int64)), table.columns),
        cases=np.array([""], dtype=object),
        situations=np.ones(1, dtype=np.int64),
        finished=np.ones(1, dtype=bool),
    )
    twins = question.predictor.abduct(anyone, rough=target.feature.scale.numeric).take(
        np.zeros(len(table), dtype=np.int64)
    )
    facts = {name: table[name].values[None] for name in causes}

    def expected(known: int) -> Floats:
        drawn = twins.replay({name: facts[name] for name in causes[:known]}, [table.target])[table.target][0]
        return middle(drawn, True) if target.feature.scale.numeric else goal.met(drawn).mean(axis=(0, 1))

    levels = np.array([expected(known) for known in range(len(causes) + 1)])
    shares = np.diff(levels, axis=0)
    unexplained = (target.values if target.feature.scale.numeric else goal.met(target.values)) - levels[-1]
    features = [table[name].feature for name in causes]
    return [
        Attribution(
            float(levels[0, row]),
            tuple((features[i], float(shares[i, row])) for i in order.tolist() if shares[i, row]),
            float(unexplained[row]),
        )
        for row, order in enumerate(np.argsort(-np.abs(shares.T), axis=1, kind="stable"))
    ]
