"""How cases that missed the goal could have met it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from counterflow.features.table import Nature
from counterflow.features.time_spent import TimeSpent
from counterflow.questions.batches import answered, in_batches
from counterflow.questions.choosing import siblings
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.results import Answer, Change, Status
from counterflow.values import Ints

_NEARLY_ALL = 0.8


def explain(inquiry: Inquiry, rows: Ints, why: bool = True) -> Iterator[list[Answer]]:
    """The answers for those situations, a batch at a time."""
    goal, table, settings = inquiry.goal, inquiry.table, inquiry.settings
    asked = cache(lambda question: question if why else replace(question, says_why=False))
    questions = [asked(inquiry.case_questions.get(case, inquiry.question)) for case in table.cases[rows]]
    of_case = siblings(table, goal)
    batches = in_batches(rows, questions, parallel=settings.n_jobs != 1 or settings.scheduler is not None)
    for batch in answered(table, batches, settings.n_jobs, settings.scheduler):
        spent = _time_spent(inquiry, batch)
        yield [
            _completed(inquiry, each, of_case(each.situation), spent.get(each.situation.row, ()))
            for each in batch
        ]


def _completed(
    inquiry: Inquiry, answer: Answer, siblings: tuple[int, ...], spent: tuple[TimeSpent, ...]
) -> Answer:
    """With what only the whole log can tell."""

    def compared(change: Change) -> Change:
        if not (change.feature.wait and change.after < change.before):
            return change
        return replace(
            change, usual=inquiry.fit.wait(change.feature.name)[0].usual(answer.situation.row, change.after)
        )

    explanations = tuple(
        replace(each, outcome=replace(each.outcome, changes=tuple(map(compared, each.outcome.changes))))
        for each in answer.explanations
    )
    closed = sum(stretch.closed_days for stretch in spent)
    scale, without = inquiry.target.scale, np.array(answer.situation.observed - closed)
    is_the_excess = closed > 0 and scale.numeric and not scale.working and inquiry.goal.met(without)
    over_typical = sum(stretch.seconds - stretch.typical for stretch in spent)
    closed = closed if closed >= _NEARLY_ALL * over_typical and is_the_excess else 0.0
    return replace(answer, explanations=explanations, siblings=siblings, time_spent=spent, closed_days=closed)


def _time_spent(inquiry: Inquiry, answers: Sequence[Answer]) -> dict[int, tuple[TimeSpent, ...]]:
    """Answers about a time also say where it went."""
    rows = [answer.situation.row for answer in answers if answer.status is not Status.ALREADY_MET]
    if inquiry.target.nature is not Nature.TIME:
        return {}
    return dict(zip(rows, inquiry.fit.source.time_spent(np.array(rows, dtype=np.int64)), strict=True))
