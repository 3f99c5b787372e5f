"""The features that a log offers, and the situation table for a target."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from counterflow.errors import InputError, did_you_mean
from counterflow.features.measures.definition import Takes, Term
from counterflow.features.names import Names
from counterflow.features.offer import Offer, offer
from counterflow.features.process import Process
from counterflow.features.situations import Situations, recorded, whole_cases
from counterflow.features.table import NO_TARGET, Column, Feature, Role, SituationTable
from counterflow.features.time_spent import TimeSpent, time_spent
from counterflow.features.timeline import Step, timeline
from counterflow.log.event_log import EventLog
from counterflow.question.settings import Settings
from counterflow.question.values import Ints, Scale


class Catalogue:
    def __init__(self, log: EventLog, settings: Settings) -> None:
        self._process = Process(log, settings)
        self._names = Names(self._process)

    def resolve(self, name: str) -> str:
        return self._term(name).name

    def offers(self) -> tuple[Offer, ...]:
        cases = whole_cases(self._process)
        return tuple(
            offer(self._column(t, cases), t.measure.perspective, attribute=not t.measure.word)
            for t in self._terms()
        )

    def default_names(self) -> tuple[str, ...]:
        target = self._target
        return tuple(
            t.name
            for t in self._terms()
            if t.name != target.name
            and not (t.measure.role is Role.TIME and t.steps == target.steps)
            and (not t.step or self._situations.hits(t.step).count.any())
        )

    def table(self, names: Iterable[str]) -> SituationTable:
        found = self._situations
        size = len(found)
        target = self._column(self._target, found)
        numbers = np.arange(size) - np.searchsorted(found.case, found.case) + 1
        table = SituationTable(
            self._target.name,
            {self._target.name: target},
            self._process.log.case_ids[found.case],
            numbers,
            ~found.pending,
            self._process.id_rank[found.case],
            np.full(size, -1),
            found.times,
        )
        return table.with_columns(self._column(self._term(name), found) for name in names)

    def time_spent(self, rows: Ints) -> list[tuple[TimeSpent, ...]]:
        table = self.table(self.default_names())
        return time_spent(table, [c for c in table.columns.values() if c.feature.part], rows)

    def timeline(self, row: int) -> tuple[Step, ...]:
        return timeline(self._situations, row)

    def _terms(self) -> list[Term]:
        names, log = self._names, self._process.log
        terms = [names.case_attribute(name) for name in sorted(log.case_attributes)]
        for step, rows in self._process.by_activity.items():
            terms.append(names.call("count", Takes.STEP, step))
            terms += [
                names.event_attribute(a, step)
                for a in sorted(log.attributes)
                if log.attributes[a].take(rows).notna().any()
            ]
            terms += [
                names.call(w, Takes.STEPS, step)
                for w in ("total_waiting", "total_duration")[not log.has_starts :]
            ]
        return terms

    def _term(self, name: str) -> Term:
        if term := self._names.find(name):
            return term
        raise InputError(
            f"No feature '{name}' in {self._process.log.name}.{did_you_mean(name, (t.name for t in self._terms()))}"
        )

    @cached_property
    def _target(self) -> Term:
        if self._process.settings.target is None:
            raise InputError(NO_TARGET)
        return self._term(self._process.settings.target)

    @cached_property
    def _situations(self) -> Situations:
        return self._target.measure.cut(self._process, *self._target.arguments)

    def _column(self, term: Term, situations: Situations) -> Column:
        found, measure, step = term.compute(situations, *term.arguments), term.measure, term.step
        gated = step and measure.word != "count" and not situations.hits(step).own.any()
        goal = self._target if self._process.settings.target else None
        part = bool(
            goal
            and step
            and measure.role is Role.TIME
            and term.name != goal.name
            and (goal.name == "duration()" or (goal.measure == measure and step in goal.steps))
        )
        role = Role.OWNER if term.name.startswith("org:") else measure.role
        label = measure.label.format(*term.arguments, all=" and ".join(term.arguments))
        feature = Feature(
            term.name,
            found.scale or Scale(measure.kind),
            role,
            label,
            step,
            f"count({step})" if gated else None,
            bool(gated) and measure.total,
            part,
        )
        cells = recorded(found.values) if found.cells is None else found.cells.astype(np.int8)
        return Column(feature, found.values, cells, found.moments)
