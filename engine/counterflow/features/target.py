"""A target with its situations, and what every other feature is in relation to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from counterflow.errors import InputError
from counterflow.features.hindsight import tells_ending
from counterflow.features.measures.definition import Takes, Term
from counterflow.features.situations import Situations, whole_cases
from counterflow.features.table import Cell, Column, Feature, Nature
from counterflow.features.vocabulary import Vocabulary
from counterflow.features.where import chosen
from counterflow.values import Ints


@dataclass(frozen=True, eq=False)
class Target:
    vocabulary: Vocabulary
    term: Term
    situations: Situations
    numbers: Ints  # from 1 within the case, whichever situations `where` leaves
    column: Column

    @classmethod
    def named(cls, name: str, vocabulary: Vocabulary) -> Self:
        term, process = vocabulary.term(name), vocabulary.process
        situations = term.measure.cut(process, *term.arguments)
        if not len(situations):
            raise InputError(f"No case of {process.log.name} has '{term.name}'. Choose another target.")
        found = term.over(replace(situations, ahead=True))
        cells = np.where(situations.pending, Cell.PENDING, found.cells).astype(np.int8)
        # Whenever it was recorded, the target is the last thing known in its situation.
        moments = np.fmax(found.moments, situations.at_end(found.values).moments)
        column = vocabulary.column(term, replace(found, cells=cells, moments=moments))
        numbers = np.arange(len(situations)) - np.searchsorted(situations.case, situations.case) + 1
        return cls(vocabulary, term, situations, numbers, column)

    def where(self, clauses: tuple[str, ...]) -> Self:
        kept = chosen(
            clauses, len(self.situations), lambda name: self.vocabulary.term(name).name, self._tested
        )
        return replace(
            self,
            situations=self.situations.take(kept),
            numbers=self.numbers[kept],
            column=self.column.take(kept),
        )

    def measure(self, term: Term) -> Column:
        column = self.column
        if term.name != self.term.name:
            column = self.vocabulary.column(term, term.over(self.situations))
        # An own instance that is under way has no completion for a moment to refer to.
        moments = np.where(column.moments > self.column.moments, self.column.moments, column.moments)
        return replace(column, feature=self._related(column.feature, term), moments=moments)

    def feature(self, term: Term) -> Feature:
        """Without measuring it."""
        return self._related(
            self.vocabulary.column(term, term.over(self.situations.take(self.numbers[:0]))).feature, term
        )

    @cached_property
    def own_step(self) -> str | None:
        """The step whose instances are the situations of an event target."""
        return self.term.step if (self.situations.own >= 0).any() else None

    @cached_property
    def endings(self) -> Ints:
        """How each situation's case ended, where that comes before the target and is not the target itself."""
        situations = self.situations
        kept = situations.whole.mean() > 0.5 and not self.is_ending
        return situations.process.ending_codes[situations.case] if kept else np.full(len(situations), -1)

    @cached_property
    def is_ending(self) -> bool:
        """Whether the target is how the case ends, by its definition or by its values."""
        term, endings = self.term, self.situations.process.endings
        if term.measure.of_occurrence and endings.deciding.intersection(term.steps):
            return True
        codes = self.situations.process.ending_codes[self.situations.case]
        return term.measure.nature is not Nature.TIME and tells_ending(
            self.column.values, self.column.feature.scale, codes
        )

    def holds(self, term: Term) -> bool:
        """Whether a feature measures a stretch of the target's own time."""
        mine = self.term
        if (
            term.measure.nature is not Nature.TIME
            or mine.measure.nature is not Nature.TIME
            or term.name == mine.name
        ):
            return False
        if not mine.measure.elapsed:
            alike = term.measure.needs_starts == mine.measure.needs_starts and not term.measure.elapsed
            return alike and bool(set(term.steps) & set(mine.steps))
        if mine.measure.takes is not Takes.POINTS or mine.arguments[0] not in mine.steps or not term.steps:
            return True
        situations = self.situations
        origin, hits = situations.hits(mine.arguments[0]), situations.hits(*term.steps)
        # The span begins when its first instance starts, so it holds that one's work but not its wait.
        at_origin = situations.process.log.has_starts and not term.measure.needs_starts
        inside = (hits.last_row + at_origin > origin.first_row)[(hits.count > 0) & (origin.count > 0)]
        return bool(inside.sum() > len(inside) / 2)

    def _tested(self, name: str) -> Column:
        """A clause about an event target's own instance tests each situation. Others test whole cases."""
        vocabulary, term = self.vocabulary, self.vocabulary.term(name)
        if term.name == self.term.name:
            return self.column
        summed = term.measure.total or term.measure.of_occurrence
        if self.own_step and term.step == self.own_step and not summed:
            return vocabulary.column(term, term.over(self.situations))
        return vocabulary.column(term, term.over(whole_cases(vocabulary.process))).take(self.situations.case)

    def _related(self, feature: Feature, term: Term) -> Feature:
        process, measure = self.situations.process, term.measure
        attribute = term.arguments[0] if term.is_attribute else None
        feature = replace(feature, nature=self._nature(term), part=self.holds(term), attribute=attribute)
        # With one timestamp per event, an activity's duration is the time until it.
        wait = (measure.needs_starts or not process.log.has_starts) and not measure.elapsed
        feature = replace(feature, wait=wait and measure.nature is Nature.TIME and bool(term.steps))
        if term.step is None:
            return feature
        activities, endings = process.activities_of(term.step), process.endings
        feature = replace(
            feature,
            ending=activities <= endings.deciding,
            closing=activities <= endings.rivals,
        )
        if measure.nature is Nature.OCCURRENCE:
            order = process.rhythm.order
            feature = replace(feature, loop=bool(order.loops_to[order.numbers((term.step,))].any()))
        if term.step == self.own_step or measure.nature is Nature.OCCURRENCE:
            return feature
        return replace(
            feature, gate=self.vocabulary.call("count", Takes.STEP, term.step).name, total=measure.total
        )

    def _nature(self, term: Term) -> Nature:
        process = self.situations.process
        if term.is_attribute and term.arguments[0] in process.owners:
            return Nature.OWNER
        if term.is_attribute and term.arguments[0] not in process.log.attributes:
            return Nature.CIRCUMSTANCE
        if term.measure.nature is Nature.OCCURRENCE and term.step == self.own_step:
            return Nature.DERIVED  # which instance the situation is about is nobody's choice
        return term.measure.nature
