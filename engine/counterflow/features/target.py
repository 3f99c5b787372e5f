"""A target with its situations, and what every other feature is in relation to it."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from counterflow.errors import InputError
from counterflow.features.measures.definition import Takes, Term
from counterflow.features.process import Process
from counterflow.features.situations import Measured, Situations
from counterflow.features.structure.hindsight import tells_ending
from counterflow.features.table import Cell, Role
from counterflow.question.values import Bools, Ints, Kind, Scale

_MOST = 0.9


class Target:
    def __init__(self, term: Term, situations: Situations, measured: Measured) -> None:
        self.term = term
        self.situations = situations
        self.measured = measured

    @classmethod
    def of(cls, term: Term, process: Process) -> Self:
        situations = term.measure.cut(process, *term.arguments)
        if not len(situations):
            raise InputError(f"No case of {process.log.name} has '{term.name}'. Choose another target.")
        found = term.compute(replace(situations, ahead=True), *term.arguments)
        cells = np.where(situations.pending, Cell.PENDING, found.cells).astype(np.int8)
        # Whenever it was recorded, the target is the last thing known in its situation.
        moments = np.fmax(found.moments, situations.at_end(found.values).moments)
        return cls(term, situations, replace(found, cells=cells, moments=moments))

    def take(self, kept: Bools) -> Self:
        found = self.measured
        measured = Measured(found.values[kept], found.moments[kept], found.cells[kept], found.scale)
        return type(self)(self.term, self.situations.take(kept), measured)

    @cached_property
    def own_step(self) -> str | None:
        """The step whose instances are the situations of an event target."""
        return self.term.step if (self.situations.own >= 0).any() else None

    @cached_property
    def endings(self) -> Ints:
        """The ending that an explanation has to keep, or -1."""
        situations = self.situations
        kept = situations.whole.mean() > 0.5 and not self.own_step and not self.is_ending
        return situations.process.endings.codes[situations.case] if kept else np.full(len(situations), -1)

    @cached_property
    def is_ending(self) -> bool:
        """Whether the target is how the case ends, by its definition or by its values."""
        term, endings = self.term, self.situations.process.endings
        if term.measure.of_occurrence and endings.deciding.intersection(term.steps):
            return True
        scale = self.measured.scale or Scale(term.measure.kind)
        codes = endings.codes[self.situations.case]
        return term.measure.role is not Role.TIME and tells_ending(self.measured.values, scale, codes)

    def holds(self, term: Term) -> bool:
        """Whether a feature measures a stretch of the target's own time."""
        mine = self.term
        if term.measure.role is not Role.TIME or mine.measure.role is not Role.TIME or term.name == mine.name:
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

    def admits(self, term: Term) -> bool:
        """Whether a feature could be a cause of the target, and not just the target over again."""
        mine, step = self.term, term.step
        if term.name == mine.name or (not term.steps and set(term.arguments) & set(mine.arguments)):
            return False
        if step is None:
            return True
        if np.count_nonzero(self.situations.hits(step).count) < min(
            self.situations.process.handful, len(self.situations) / 2
        ):
            return False
        if step in mine.steps:
            return self._admits_at_own_step(term)
        if self.is_ending and step in self.situations.process.endings.rivals:
            return False
        return mine.measure.kind is not Kind.COUNT or not mine.step or self._precedes(term, step, mine.step)

    def _admits_at_own_step(self, term: Term) -> bool:
        mine = self.term
        if mine.measure.of_occurrence:
            return False
        if term.measure.takes is Takes.ATTRIBUTE:
            return term.arguments != mine.arguments
        if term.measure.role is not Role.TIME:
            return True
        if self.own_step:  # of the instance's own times, only its wait can come before the target
            return term.measure.needs_starts and not mine.measure.needs_starts
        return mine.measure.elapsed or len(mine.steps) > 1 or not self.holds(term)

    def _precedes(self, term: Term, step: str, counted: str) -> bool:
        """A count is settled only when the case ends, but what comes after the counted step cannot cause it."""
        hits, mine = self.situations.hits(step), self.situations.hits(counted)
        both = (hits.count > 0) & (mine.count > 0)
        if both.any():
            rows = hits.first_row if term.measure.takes is Takes.ATTRIBUTE else hits.last_row
            return bool(np.mean(rows[both] < mine.last_row[both]) >= _MOST)
        early, late = (np.median((h.first_row - self.situations.first)[h.count > 0]) for h in (hits, mine))
        return bool(early < late)
