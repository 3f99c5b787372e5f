"""Why the search found nothing for a situation: the reasons that did apply, never a list of possible ones."""

from dataclasses import replace

import numpy as np

from counterflow.features.table import Cell
from counterflow.questions.outcomes import outcomes
from counterflow.questions.results import Outcome, Refusal
from counterflow.questions.search import search
from counterflow.questions.trial import Trial
from counterflow.values import Ints

_IN_THE_CASE = {
    Cell.SKIPPED: "its step was skipped in this case",
    Cell.UNRECORDED: "the log lacks its value in this case",
}


def refusals(trial: Trial, situations: Ints) -> list[tuple[Refusal, ...]]:
    """For each situation, the levers that could not move there, after those that can move nowhere."""
    table = trial.table
    everywhere = [Refusal(name, reason) for name, reason in trial.question.refused.items()]
    found = [list(everywhere) for _ in situations]
    for index, lever in enumerate(trial.levers):
        grid, cells = lever.grid[:, None], table[lever.name].cells[situations]
        stuck = ~trial.permits(index, grid, situations).any(axis=0)
        limited = np.logical_not(trial.within_limits(index, grid, situations).any(axis=0))
        for i in np.flatnonzero(stuck).tolist():
            if not table.finished[situations[i]] and cells[i] != Cell.PENDING:
                reason = "it is already past in this case"
            elif lever.feature.total and not table[lever.name].values[situations[i]] and lever.feature.wait:
                reason = "this case had no such wait"
            elif limited[i]:
                reason = _IN_THE_CASE.get(Cell(cells[i]), "its range and limits leave no other value")
            elif lever.feature.wait:
                reason = "fewer than a quarter of comparable cases waited less, or it was closed until then"
            else:
                reason = "no case like this one had another value"
            found[i].append(Refusal(lever.name, reason))
    return list(map(tuple, found))


def cutting_short(trial: Trial, situations: Ints) -> dict[int, Outcome]:
    """The plan, where there is one, that would have met the goal by ending the case otherwise."""
    situations = situations[trial.table.endings[situations] >= 0]
    decisions = np.flatnonzero(~trial.waits)
    if not trial.question.markers or not len(situations) or not len(decisions):
        return {}
    unguarded = replace(trial.question, markers=(), most_changes=1, k=1, comparison=None)
    free = trial.part(unguarded, decisions, situations)
    plans = search(free).listed
    return dict(zip(situations[plans.situation].tolist(), outcomes(free, plans), strict=True))
