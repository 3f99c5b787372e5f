"""How cases that missed the goal could have met it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from counterflow.features.time_spent import TimeSpent
from counterflow.questions.batches import answered, in_batches
from counterflow.questions.choosing import siblings
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.results import Answer, Status
from counterflow.values import Ints, Kind

_TELLING = 1 / 20  # minutes between events do not explain a target of months, as one between dates can be


def explain(inquiry: Inquiry, rows: Ints) -> Iterator[list[Answer]]:
    """The answers for those situations, a batch at a time."""
    goal, table, settings = inquiry.goal, inquiry.table, inquiry.settings
    questions = [inquiry.case_questions.get(case, inquiry.question) for case in table.cases[rows]]
    of_case = siblings(table, goal)
    for batch in answered(table, in_batches(rows, questions), settings.n_jobs, settings.scheduler):
        spent = _time_spent(inquiry, batch)
        yield [
            replace(
                answer, siblings=of_case(answer.situation), time_spent=spent.get(answer.situation.row, ())
            )
            for answer in batch
        ]


def _time_spent(inquiry: Inquiry, answers: Sequence[Answer]) -> dict[int, tuple[TimeSpent, ...]]:
    """Answers about a duration also say where the time went."""
    late = [answer for answer in answers if answer.status is not Status.ALREADY_MET]
    if not late or inquiry.target.scale.kind is not Kind.DURATION:
        return {}
    found = inquiry.fit.source.time_spent(np.array([answer.situation.row for answer in late]))
    wholes = (
        answer.unchanged.predicted if answer.unchanged else answer.situation.observed for answer in late
    )
    return {
        answer.situation.row: spent
        for answer, spent, whole in zip(late, found, wholes, strict=True)
        if not sum(stretch.seconds for stretch in spent) < _TELLING * abs(whole)
    }
