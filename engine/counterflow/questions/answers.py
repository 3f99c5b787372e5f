"""The answers for one batch of situations."""

from dataclasses import replace

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.model.mechanisms.threads import single_threaded
from counterflow.progress import got_to
from counterflow.questions.attribution import attributions
from counterflow.questions.fairness import sensitivities_of
from counterflow.questions.obstacles import cutting_short, refusals
from counterflow.questions.outcomes import outcomes
from counterflow.questions.question import Question
from counterflow.questions.results import (
    Answer,
    Attribution,
    Explanation,
    Obstacle,
    Refusal,
    Situation,
    Status,
)
from counterflow.questions.search import search
from counterflow.questions.standing import chance, standing
from counterflow.questions.trial import Trial
from counterflow.values import Floats, Ints

_SLIGHT = 0.02  # of the way to the goal
_NOTICEABLE = 0.1  # of the target's spread, which is less where the goal is far off
_MOST_FACTS = 3


@single_threaded()
def answers(question: Question, table: SituationTable, rows: Ints) -> list[Answer]:
    """`table` holds just the batch, and `rows` says where its situations lie in the whole one."""
    found: dict[int, Answer] = {}
    # All of a running case's future is drawn in every replay, which the finished ones are spared.
    for alike in filter(len, (np.flatnonzero(table.finished), np.flatnonzero(~table.finished))):
        found.update(zip(alike.tolist(), _answers(question, table.take(alike), rows[alike]), strict=True))
    return [found[i] for i in range(len(table))]


def _answers(question: Question, table: SituationTable, rows: Ints) -> list[Answer]:
    assert question.goal
    target = table[table.target]
    whole = Trial(question, question.levers, table, question.predictor.abduct(table))
    on_course = ~table.finished & (whole.nothing.chance >= question.confidence)
    met = (target.observed & question.goal.met(target.values)) | on_course
    found = [
        Answer(situation, Status.ALREADY_MET)
        if done
        else Answer(situation, Status.NOT_FOUND, (), Obstacle.NO_TARGET)
        for situation, done in zip(situations_of(table, rows), met, strict=True)
    ]
    running = np.flatnonzero(~table.finished)
    for i, unchanged in zip(running, outcomes(whole, whole.nothing[running]), strict=True):
        found[i] = replace(found[i], unchanged=unchanged)
    if len(open_ := np.flatnonzero(~met & (target.observed | ~table.finished))):
        trial = Trial(question, question.levers, table.take(open_), whole.twins.take(open_))
        for i, answer in zip(open_, _searched(trial, [found[i] for i in open_]), strict=True):
            found[i] = answer
    return found


def situations_of(table: SituationTable, rows: Ints) -> list[Situation]:
    target = table[table.target]
    observed = np.where(target.observed, target.values, np.nan)
    columns = (rows, table.cases, table.situations, observed, ~table.finished)
    return list(map(Situation, *(column.tolist() for column in columns)))


def _searched(trial: Trial, blanks: list[Answer]) -> list[Answer]:
    question, table = trial.question, trial.table
    findings = search(trial)
    listed, attempts = findings.listed, findings.closest
    explanations: list[list[Explanation]] = [[] for _ in blanks]
    distances = trial.distance(listed.values, listed.situation).tolist()
    for i, outcome, distance in zip(listed.situation, outcomes(trial, listed), distances, strict=True):
        explanations[i].append(Explanation(outcome, distance))
    left = [standing(question, each) for each in explanations]
    belied = {i: found[0].outcome for i, found in enumerate(explanations) if found and not left[i]}
    explanations = left
    helpful = attempts[attempts.progress > _least_progress(trial)[attempts.situation]]
    closest = (
        dict(zip(helpful.situation.tolist(), outcomes(trial, helpful, scored=False), strict=True)) | belied
    )
    reached = {i for i, found in enumerate(explanations) if found and chance(found[0]) >= question.confidence}
    got_to(0.85)
    causes = _causes(question, table, np.flatnonzero([not each for each in explanations]))
    sensitivities = [sensitivities_of(trial, lever) for lever in question.sensitive]

    empty = np.setdiff1d(np.arange(len(table)), listed.situation)
    refused, cut_short = (
        dict(zip(empty.tolist(), refusals(trial, empty), strict=True)),
        cutting_short(trial, empty),
    )

    def obstacle(i: int) -> Obstacle:
        if i in belied:
            return Obstacle.CONTRADICTED
        if findings.cut_off[i]:
            return Obstacle.CUT_OFF
        if i not in attempts.situation:
            return Obstacle.NO_ROOM if question.levers else Obstacle.NO_PATH
        return Obstacle.FALLS_SHORT

    return [
        replace(
            blank,
            status=Status.REACHED
            if i in reached
            else Status.BEST_EFFORT
            if explanations[i]
            else Status.NOT_FOUND,
            explanations=tuple(explanations[i]),
            obstacle=None if explanations[i] else obstacle(i),
            closest=closest.get(i),
            refusals=refused.get(i, ()),
            cut_short=cut_short.get(i),
            facts=() if explanations[i] else _facts(question, causes.get(i)),
            attribution=causes.get(i) if question.says_why and table.finished[i] else None,
            sensitivities=tuple(each[i] for each in sensitivities),
        )
        for i, blank in enumerate(blanks)
    ]


def _least_progress(trial: Trial) -> Floats:
    """What makes an attempt worth telling, as a share of each situation's way to the goal."""
    target = trial.table[trial.table.target]
    if not target.feature.scale.numeric:
        return np.full(len(trial.table), _SLIGHT)
    return np.minimum(
        _SLIGHT, _NOTICEABLE * trial.question.precedents.spreads[trial.table.target] / trial.gap
    )


def _causes(question: Question, table: SituationTable, unsolved: Ints) -> dict[int, Attribution]:
    """Where no "why" is wanted, only those that choose among the facts."""
    rows = np.arange(len(table)) if question.says_why else unsolved
    if not (question.causes and len(rows) and (question.says_why or _has_many_facts(question))):
        return {}
    return dict(zip(rows.tolist(), attributions(question, table.take(rows)), strict=True))


def _has_many_facts(question: Question) -> bool:
    return len(question.facts) > _MOST_FACTS


def _facts(question: Question, attribution: Attribution | None) -> tuple[Refusal, ...]:
    """The facts with a path to the target. Of many, those that set this situation furthest apart."""
    shares = attribution.shares if attribution and _has_many_facts(question) else ()
    ranked = [feature.name for feature, _ in shares]
    names = [name for name in dict.fromkeys([*ranked, *question.facts]) if name in question.facts]
    return tuple(Refusal(name, question.facts[name]) for name in names[:_MOST_FACTS])
