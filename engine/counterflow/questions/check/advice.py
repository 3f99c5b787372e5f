"""How each common piece of advice fared: later cases that happened to follow it, against like ones that did not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.questions.check.results import Advice, Standing
from counterflow.questions.evidence.bounds import AGREEING, OVERRULING, Share, exceeds, most_saved
from counterflow.questions.evidence.comparison import Comparison
from counterflow.questions.evidence.findings import Group
from counterflow.questions.evidence.verdicts import stretches_moved
from counterflow.questions.rerouting import as_levers
from counterflow.questions.results import Answer, Change, Outcome, Situation
from counterflow.values import Ints

_FEWEST_ADVISED = 5
_MOST_PIECES = 8
_FEWEST_COMPARED = 10


@dataclass(frozen=True)
class _Given:
    """One lever's change, in one top explanation."""

    situation: Situation
    outcome: Outcome
    change: Change
    alone: bool


def advice(
    answers: Sequence[Answer], table: SituationTable, earlier: Comparison, later: Comparison, goal: Goal
) -> tuple[Advice, ...]:
    """The commonest first."""
    pieces: dict[tuple[str, float], list[_Given]] = {}
    for answer in (each for each in answers if each.explanations):
        outcome = answer.explanations[0].outcome
        changes = as_levers(outcome.changes)
        for change in changes:
            way = np.sign(change.after - change.before) if change.feature.scale.ordered else change.after
            given = _Given(answer.situation, outcome, change, len(changes) == 1)
            pieces.setdefault((change.feature.name, float(way)), []).append(given)
    common = sorted((each for each in pieces.values() if len(each) >= _FEWEST_ADVISED), key=len, reverse=True)
    return tuple(_judged(each, table, earlier, later, goal) for each in common[:_MOST_PIECES])


def _judged(
    given: Sequence[_Given], table: SituationTable, earlier: Comparison, later: Comparison, goal: Goal
) -> Advice:
    advised = table.take(np.array([each.situation.row for each in given]))
    had, lacked, ceiling = _compared(later, advised, given, goal)
    had_earlier, lacked_earlier, _ = _compared(earlier, advised, given, goal)
    alone = [each.outcome.probability or 0.0 for each in given if each.alone]
    overstated = bool(alone) and ceiling < np.mean(alone)
    # A gap that has shrunk to under half of what it was, beyond its sampling error, has faded.
    promised = had_earlier.value - lacked_earlier.value
    faded = exceeds(had_earlier, lacked_earlier, AGREEING) and exceeds(lacked, had, AGREEING, -promised / 2)
    if min(had.independent, lacked.independent) < _FEWEST_COMPARED:
        standing = Standing.UNCLEAR
    elif exceeds(had, lacked, AGREEING):
        standing = Standing.PARTLY if overstated or faded else Standing.HELD
    elif overstated or faded or exceeds(lacked, had, OVERRULING):
        standing = Standing.FAILED
    else:
        standing = Standing.UNCLEAR
    by_size = sorted((each.change for each in given), key=lambda change: change.after - change.before)
    return Advice(
        standing,
        by_size[len(by_size) // 2],
        len(given),
        float(np.mean([each.outcome.probability or 0.0 for each in given])),
        *(Group(each.cases, each.value) for each in (had, lacked, had_earlier, lacked_earlier)),
    )


def _compared(
    comparison: Comparison, advised: SituationTable, given: Sequence[_Given], goal: Goal
) -> tuple[Share, Share, float]:
    """The cases with the change and without it, and the most that it can save where it is advised alone."""
    every = comparison.matches(advised, np.arange(len(given)), [[each.change] for each in given])
    matches = [(given[i], found) for i, found in every if len(found.had) and len(found.lacked)]
    had = _pooled(comparison, [found.had for _, found in matches])
    lacked = _pooled(comparison, [found.lacked for _, found in matches])
    alone = [(each, found) for each, found in matches if each.alone and len(found.no_nearer)]
    easier = [
        comparison.no_worse_off(found, goal, each.situation.observed, stretches_moved(each.outcome)).value
        for each, found in alone
    ]
    rivals = _pooled(comparison, [found.no_nearer for _, found in alone])
    missed = rivals._replace(value=float(np.mean(easier)) if easier else math.nan)
    return had, lacked, most_saved(_pooled(comparison, [found.had for _, found in alone]), missed)


def _pooled(comparison: Comparison, groups: Sequence[Ints]) -> Share:
    """Every advised case weighs the same, however many matches it has. The size is Kish's (1965) effective one."""
    if not groups:
        return Share(math.nan, 0, 0)
    each = np.concatenate([np.full(len(rows), 1 / len(rows)) for rows in groups])
    weights = np.bincount(np.concatenate(groups), each, len(comparison.record))
    by_cluster = np.bincount(np.unique(comparison.record.table.clusters, return_inverse=True)[1], weights)
    effective = weights.sum() ** 2 / np.square(by_cluster).sum()
    return Share(
        float(np.average(comparison.met, weights=weights)), int(np.count_nonzero(weights)), float(effective)
    )
