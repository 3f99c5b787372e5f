"""The features that could have caused a target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from counterflow.features.measures.definition import Takes, Term
from counterflow.features.process import Process
from counterflow.features.recording import BOOKKEEPING
from counterflow.features.table import Nature
from counterflow.features.target import Target
from counterflow.features.vocabulary import Vocabulary

_CONFORMANCE = ("log_moves", "model_moves")
_MOSTLY = 0.9


def candidates(target: Target, vocabulary: Vocabulary) -> list[Term]:
    """In an order that the order of the file does not change."""
    process = vocabulary.process
    activities = sorted(process.firsts)
    aligned = process.settings.net and target.term.measure.perspective != "conformance"
    terms = [
        *vocabulary.of_case(),
        vocabulary.call("timestamp", Takes.NOTHING),
        vocabulary.call("open_cases", Takes.NOTHING),
        *(vocabulary.call(word, Takes.NOTHING) for word in _CONFORMANCE if aligned),
        *(vocabulary.call("count", Takes.STEP, step) for step in (*activities, *process.settings.groups)),
        *_attributes(target, vocabulary),
        *(term for step in activities for term in _times(target, vocabulary, step)),
    ]
    return [term for term in terms if _admitted(term, target)]


def _totals(vocabulary: Vocabulary, *steps: str) -> list[Term]:
    words = ("total_waiting", "total_duration") if vocabulary.process.log.has_starts else ("total_duration",)
    return [vocabulary.call(word, Takes.STEPS, *steps) for word in words]


def _times(target: Target, vocabulary: Vocabulary, step: str) -> Iterator[Term]:
    """Totals, except that an activity outside the target's time that is never repeated needs none."""
    process = vocabulary.process
    once = step == target.own_step or len(process.firsts[step]) == len(process.rows(step))
    for total in _totals(vocabulary, step):
        word = total.measure.word.removeprefix("total_")
        yield vocabulary.call(word, Takes.STEP, step) if once and not target.holds(total) else total


def _attributes(target: Target, vocabulary: Vocabulary) -> Iterator[Term]:
    process, recording = vocabulary.process, vocabulary.recording
    for name, places in recording.places.items():
        if name not in BOOKKEEPING and not recording.restates_resource(name):
            wanted = (recording.fresh(name) | set(target.term.steps)).intersection(process.firsts)
            steps = (step for step in places if step in wanted and places[step] >= process.handful)
            yield from (vocabulary.event_attribute(name, step) for step in steps)


def _admitted(term: Term, target: Target) -> bool:
    """Whether a feature is more than the target over again, or a consequence of it."""
    mine, step, situations = target.term, term.step, target.situations
    if _restates(term, mine, situations.process):
        return False
    if step is None:
        return term.name != mine.name and set(term.arguments).isdisjoint(mine.arguments)
    if np.count_nonzero(situations.hits(step).count) < min(situations.process.handful, len(situations) / 2):
        return False
    if step in mine.steps:
        return _admitted_at_own_step(term, target)
    if step in situations.process.endings.rivals and target.is_ending:
        return False
    if (mine.measure.total or mine.measure.takes is Takes.POINTS) and _overtaken(step, target):
        return False
    return mine.measure.nature is not Nature.OCCURRENCE or _precedes(term, target)


def _restates(term: Term, mine: Term, process: Process) -> bool:
    """Whether a feature is a piece of the target's own definition."""
    if mine.operands:
        return any(term.name == each.name or _restates(term, each, process) for each in mine.operands)
    if mine.measure.takes is Takes.LIMIT:
        return term.measure.of_occurrence and term.steps == mine.steps[1:]
    if mine.measure.takes is Takes.NAME and term.is_attribute and term.arguments[0] == mine.arguments[0]:
        # Only the value that a case begins with is no part of what became of it.
        return not (term.steps and np.isin(process.rows(*term.steps), process.first).mean() >= _MOSTLY)
    return False


def _overtaken(step: str, target: Target) -> bool:
    """Whether a step falls inside a situation only when a further instance of the target carries it past.

    Elsewhere it would look skipped, and skipping it would look like a way to spare that instance.
    """
    situations = target.situations
    inside = situations.hits(step).count > 0
    later = ~inside & (situations.process.counts(step)[situations.case] > 0)
    if not inside.any() or later.sum() <= max((~inside).sum() / 2, (1 - _MOSTLY) * inside.sum()):
        return False
    instances = situations.hits(*target.term.steps).count
    return bool(instances[inside].mean() - instances[later].mean() > 0.5)


def _admitted_at_own_step(term: Term, target: Target) -> bool:
    mine = target.term
    if mine.measure.of_occurrence or term.name == mine.name:
        return False
    if term.is_attribute:
        return term.arguments != mine.arguments
    if term.measure.nature is not Nature.TIME:
        return True
    if target.own_step:  # of the instance's own times, only its wait can come before the target
        return term.measure.needs_starts and not mine.measure.needs_starts
    return mine.measure.elapsed or len(mine.steps) > 1 or not target.holds(term)


def _precedes(term: Term, target: Target) -> bool:
    """A count is settled only when the case ends, but what follows the counted step cannot cause it."""
    situations = target.situations
    hits, counted = situations.hits(*term.steps), situations.hits(*target.term.steps)
    both = (hits.count > 0) & (counted.count > 0)
    if both.any():
        first, last = hits.first_row[both], hits.last_row[both]
        if term.is_attribute:  # a value that a repeat leaves as it was is as old as the first instance
            codes = pd.factorize(situations.process.attribute(term.arguments[0], np.append(first, last)))[0]
            last = np.where(codes[: len(first)] == codes[len(first) :], first, last)
        return bool(np.mean(last < counted.last_row[both]) >= _MOSTLY)
    places = [(some.first_row - situations.first)[some.count > 0] for some in (hits, counted)]
    return not len(places[1]) or bool(np.median(places[0]) < np.median(places[1]))
