"""The features that a log offers, and the situation table for a target."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from counterflow import progress
from counterflow.errors import InputError, did_you_mean
from counterflow.features import listing
from counterflow.features.coding import in_order
from counterflow.features.describing import describe
from counterflow.features.join import joined
from counterflow.features.measures.definition import Term
from counterflow.features.names import Names
from counterflow.features.offer import Offer, offer
from counterflow.features.process import Process
from counterflow.features.recording import Recording
from counterflow.features.situations import Measured, Phase, whole_cases
from counterflow.features.structure.batches import clusters, find_parent
from counterflow.features.table import NO_TARGET, Column, Feature, SituationTable
from counterflow.features.target import Target
from counterflow.features.time_spent import TimeSpent, time_spent
from counterflow.features.timeline import Step, timeline
from counterflow.features.where import chosen
from counterflow.log.event_log import EventLog
from counterflow.question.settings import Settings
from counterflow.question.values import Bools, Floats, Ints, Scale


class Catalogue:
    """A `FeatureSource` over a log. Each column is computed once."""

    def __init__(self, log: EventLog, settings: Settings) -> None:
        log, self._notes = joined(log, settings)
        if not len(log.end):
            raise InputError(
                f"{log.name} has no events, so there is nothing to measure. Is it the right file?"
            )
        self._settings = settings
        self._process = Process(log, settings)
        self._names = Names(self._process)
        self._recording = Recording(self._process)
        self._terms: dict[str, Term] = {}
        self._columns: dict[str, Column] = {}

    def resolve(self, name: str) -> str:
        return self._term(name).name

    def offers(self) -> tuple[Offer, ...]:
        process = self._process
        cases = whole_cases(process)
        found = []
        for term in self._listed:
            measure = term.measure
            if measure.costly:
                found.append(Offer(term.name, measure.kind.value, measure.perspective, "", None))
                continue
            column = self._plain(term, term.compute(cases, *term.arguments))
            owner = term.is_attribute and term.arguments[0] in self._recording.owners
            found.append(
                offer(column, "organisation" if owner else measure.perspective, attribute=term.is_attribute)
            )
        perspectives = list(dict.fromkeys(one.perspective for one in found))
        return tuple(sorted(found, key=lambda one: perspectives.index(one.perspective)))

    def default_names(self) -> tuple[str, ...]:
        terms = listing.candidates(self._target, self._names, self._recording)
        self._terms |= {term.name: term for term in terms}
        return tuple(term.name for term in terms if self._adds_something(term))

    def table(self, names: Iterable[str]) -> SituationTable:
        terms = [self._term(name) for name in names]
        for done, term in enumerate(terms):
            progress.report("Measuring features", done, len(terms))
            self._column(term)
        return self._frame.with_columns(map(self._column, terms))

    def settable_by(self, activity: str, table: SituationTable) -> set[str]:
        situations, step = self._target.situations, self._process.step(activity)
        cases = whole_cases(self._process).take(situations.case)
        point = cases.last_moment(cases.hits(step), Phase.DONE)
        return {name for name in table.columns if _usually_by(self._column(self._term(name)).moments, point)}

    def time_spent(self, rows: Ints) -> list[tuple[TimeSpent, ...]]:
        return time_spent(self._frame, self._stretches, np.asarray(rows))

    def timeline(self, row: int) -> tuple[Step, ...]:
        return timeline(self._target.situations, row)

    def _term(self, name: str) -> Term:
        term = self._terms.get(name) or self._names.find(name)
        if term is None:
            # An event attribute needs no activity if only one records it.
            attribute = self._process.attributes.find(name)
            places = list(self._recording.places.get(attribute or "", ()))
            if attribute is None or len(places) != 1:
                raise InputError(self._unknown(name, attribute, places))
            term = self._names.event_attribute(attribute, places[0])
        self._terms[name] = self._terms[term.name] = term
        return term

    def _unknown(self, name: str, attribute: str | None, places: list[str]) -> str:
        log = self._process.log.name
        if places:
            return f"Several activities of {log} record '{attribute}'. Name one, as in '{attribute}@{places[0]}'."
        hint = self._names.hint(name) or did_you_mean(name, (term.name for term in self._listed))
        return f"No feature '{name[:200]}' in {log}.{hint} `counterflow inspect` lists them all."

    @cached_property
    def _listed(self) -> list[Term]:
        return list(listing.listed(self._process, self._names, self._recording))

    @cached_property
    def _unfiltered(self) -> Target:
        if self._settings.target is None:
            raise InputError(NO_TARGET)
        return Target.of(self._term(self._settings.target), self._process)

    @cached_property
    def _kept(self) -> Bools:
        """The situations that `where` chooses. A clause about their own step tests each; others the case."""
        target = self._unfiltered

        def column(name: str) -> Column:
            term = self._term(name)
            if term.name == target.term.name:
                return self._plain(term, target.measured)
            if (
                term.step
                and term.step == target.own_step
                and term.measure.word != "count"
                and not term.measure.total
            ):
                return self._plain(term, term.compute(target.situations, *term.arguments))
            found = term.compute(whole_cases(self._process), *term.arguments)
            return self._plain(term, found).take(target.situations.case)

        return chosen(self._settings.where, len(target.situations), self.resolve, column)

    @cached_property
    def _target(self) -> Target:
        return self._unfiltered.take(self._kept)

    @cached_property
    def _frame(self) -> SituationTable:
        """The rows, with the target alone."""
        process, target, every = self._process, self._target, self._unfiltered.situations
        situations = target.situations
        parent = self._parent()
        notes = list(self._notes)
        if running := int(process.running[np.unique(situations.case)].sum()):
            why = (
                "have none of the end activities"
                if self._settings.end_activities
                else "were cut off by the export"
            )
            notes.append(
                f"{running:,} cases {why}, so they count as still running. --end-activity names the activities that finish a case."
            )
        if parent and not self._settings.cluster:
            notes.append(
                f"Cases that share their {parent} are resampled together. --cluster names another id."
            )
        return SituationTable(
            target.term.name,
            {target.term.name: self._column(target.term)},
            cases=process.log.case_ids[situations.case],
            situations=(np.arange(len(every)) - np.searchsorted(every.case, every.case) + 1)[self._kept],
            finished=~situations.pending,
            clusters=clusters(process, parent)[situations.case],
            endings=target.endings,
            times=situations.times,
            notes=tuple(notes),
        )

    def _parent(self) -> str | None:
        process = self._process
        if named := self._settings.cluster:
            return process.case_attributes.find(named) or process.attributes.require(
                named, "attribute", process.log.name
            )
        return find_parent(process, self._recording.owners)

    @cached_property
    def _stretches(self) -> list[Column]:
        terms = (
            t
            for step in self._process.by_activity
            for t in listing.stretches(self._process, self._names, step)
        )
        return [
            self._column(t)
            for t in terms
            if self._target.holds(t) and not self._target.own_step and self._adds_something(t)
        ]

    def _adds_something(self, term: Term) -> bool:
        """A time does not if it is always 0, or all of the target."""
        if term.measure.perspective != "time" or not term.steps:
            return True
        values = self._column(term).values
        return bool(np.nansum(values)) and not np.array_equal(values, self._target.measured.values)

    def _column(self, term: Term) -> Column:
        if term.name not in self._columns:
            target = self._target
            found = (
                target.measured
                if term.name == target.term.name
                else term.compute(target.situations, *term.arguments)
            )
            self._columns[term.name] = self._ordered(
                term,
                Column(
                    describe(term, found, target, self._recording, self._names),
                    found.values,
                    found.cells,
                    found.moments,
                ),
            )
        return self._columns[term.name]

    def _plain(self, term: Term, found: Measured) -> Column:
        """A column that owes nothing to the target."""
        feature = Feature(term.name, found.scale or Scale(term.measure.kind), term.measure.role, term.name)
        return self._ordered(term, Column(feature, found.values, found.cells, found.moments))

    def _ordered(self, term: Term, column: Column) -> Column:
        attribute = term.arguments[0] if term.is_attribute else term.name
        levels = self._orders.get(term.name) or self._orders.get(attribute)
        return in_order(column, levels) if levels else column

    @cached_property
    def _orders(self) -> dict[str, tuple[str, ...]]:
        """An attribute's order holds at every activity."""
        return {
            self._process.attributes.find(name) or self.resolve(name): levels
            for name, levels in self._settings.ordered.items()
        }


def _usually_by(moments: Floats, point: Floats) -> bool:
    both = ~np.isnan(moments + point)
    if both.any():
        return bool(np.mean(moments[both] <= point[both]) > 0.5)
    return not (np.isnan(moments).all() or np.isnan(point).all()) and bool(
        np.nanmedian(moments) <= np.nanmedian(point)
    )
