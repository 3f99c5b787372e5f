"""Changes for a reader to try on one case: a lever's values in turn, or a first what-if."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.features.table import Feature
from counterflow.questions.effects import usual_value
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.outcomes import outcomes
from counterflow.questions.results import Answer, Change, Outcome
from counterflow.questions.tally import judged, missed
from counterflow.questions.trial import Plans, Trial
from counterflow.values import Floats

_MOST_LEVERS = 3
_MOST_STOPS = 12
_MOST_LEVELS = 6  # each names a person or a choice, so only the most promising are shown
_FIRST = np.zeros(1, dtype=np.int64)


@dataclass(frozen=True)
class Stop:
    value: float
    outcome: Outcome | None  # None at the case's own value


@dataclass(frozen=True)
class Slider:
    feature: Feature
    stops: tuple[Stop, ...]  # by value; of a category, the case's own and then ever more promising ones


def sliders(inquiry: Inquiry, answer: Answer) -> tuple[Slider, ...]:
    """Those of the explanations' levers, in their order. Each stop is a change that the search may make."""
    table = inquiry.table.take(np.array([answer.situation.row]))
    question = inquiry.case_questions.get(answer.situation.case, inquiry.question)
    trial = Trial(question, question.levers, table, question.predictor.abduct(table))
    names = [lever.name for lever in trial.levers]
    advised: dict[int, list[float]] = {}
    for outcome in filter(None, [*(each.outcome for each in answer.explanations), answer.closest]):
        for change in outcome.changes:
            if (name := (change.choice or change.feature).name) in names:
                advised.setdefault(names.index(name), []).extend([] if change.choice else [change.after])
    found = (_slider(trial, index, values) for index, values in list(advised.items())[:_MOST_LEVERS])
    return tuple(slider for slider in found if len(slider.stops) > 1)


def _slider(trial: Trial, index: int, advised: Sequence[float]) -> Slider:
    lever, current = trial.levers[index], float(trial.current[index, 0])
    values = _values(trial, index, advised)
    forced = np.full((len(trial.levers), len(values)), np.nan)
    forced[index] = values
    plans: Plans = trial.scored(np.zeros(len(values), dtype=np.int64), forced)
    if not lever.ordered:
        plans = plans[np.argsort(plans.merit, kind="stable")[-_MOST_LEVELS:]]
    stops = list(map(Stop, plans.values[index].tolist(), outcomes(trial, plans)))
    own = [Stop(current, None)] if trial.table[lever.name].observed[0] else []
    ordered = sorted(own + stops, key=lambda stop: stop.value) if lever.ordered else own + stops
    return Slider(lever.feature, tuple(ordered))


def _values(trial: Trial, index: int, advised: Sequence[float]) -> Floats:
    allowed = trial.candidates(index)[:, 0]
    if trial.only_shrinks[index]:
        between = np.linspace(allowed[0], trial.current[index, 0], _MOST_STOPS - 2, endpoint=False)[1:]
        allowed = np.append(allowed, trial.snapped(index, between[:, None], _FIRST))
    allowed = allowed[~np.isnan(allowed)]
    if trial.levers[index].ordered and len(allowed) > _MOST_STOPS:
        allowed = allowed[np.linspace(0, len(allowed) - 1, _MOST_STOPS).round().astype(int)]
    return np.union1d(allowed, [value for value in advised if not np.isnan(value)])


def first_what_ifs(inquiry: Inquiry, answers: Sequence[Answer]) -> list[Change | None]:
    """Where nothing was found: one feature set to what is usual in the cases that met the goal.

    It is the largest delay if the model has that, or else a lever, or else any cause.
    """
    table = inquiry.table
    met = judged(table) & ~missed(table, inquiry.goal)
    in_choices = {name for each in inquiry.fit.choices for name in (each.name, *each.alternatives)}
    names = [*(lever.name for lever in inquiry.question.levers), *inquiry.question.causes, *inquiry.fit.names]
    usual = {
        name: usual_value(table[name], met)
        for name in names
        if name not in in_choices and name != table.target and table[name].observed.any()
    }

    def first(answer: Answer) -> Change | None:
        row = answer.situation.row
        for name in (*(spent.feature.name for spent in answer.time_spent), *usual):
            if name in usual and table[name].observed[row] and table[name].values[row] != usual[name]:
                return Change(table[name].feature, float(table[name].values[row]), usual[name])
        return None

    return list(map(first, answers))
