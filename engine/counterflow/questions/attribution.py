"""Why it went wrong: a situation's gap from the typical one, cause by cause."""

import numpy as np

from counterflow.questions.results import Attribution
from counterflow.questions.trial import Trial, middle
from counterflow.values import Floats


def attributions(trial: Trial) -> list[Attribution]:
    """Make the situation's causes typical one by one, in causal order, and see how far each moves the outcome.

    So a cause is credited with what it does through later ones, and those only with their own surprise.
    """
    question, table = trial.question, trial.table
    causes, goal, target = question.causes, question.goal, table[table.target]
    assert goal
    numeric = target.feature.scale.numeric
    twins = question.predictor.abduct(table, rough=True) if numeric else trial.twins
    typical = question.precedents.typical
    forced = [(name, np.full((1, len(table)), typical[name])) for name in causes]

    def outcome(made_typical: int) -> Floats:
        drawn = twins.replay(dict(forced[:made_typical]), [table.target])[table.target][0]
        return middle(drawn, True) if numeric else np.asarray(goal.met(drawn).mean(axis=(0, 1)))

    levels = np.array([outcome(count) for count in range(len(causes) + 1)])
    shares = levels[:-1] - levels[1:]
    usual = (
        typical[table.target] if numeric else goal.met(question.precedents.table[table.target].values).mean()
    )
    features = [table[name].feature for name in causes]
    return [
        Attribution(
            float(usual),
            tuple((features[i], float(shares[i, row])) for i in order.tolist() if abs(shares[i, row]) > 0),
            float(levels[-1, row] - usual),
        )
        for row, order in enumerate(np.argsort(-np.abs(shares.T), axis=1, kind="stable"))
    ]
