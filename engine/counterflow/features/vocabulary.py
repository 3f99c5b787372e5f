"""All the features of a log, apart from any target."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property

from counterflow.errors import InputError, did_you_mean
from counterflow.features.coding import in_order
from counterflow.features.measures import MEASURES
from counterflow.features.measures.definition import Takes, Term
from counterflow.features.names import Names
from counterflow.features.offer import Offer, offer
from counterflow.features.process import Process
from counterflow.features.recording import Recording
from counterflow.features.situations import Measured, Situations, whole_cases
from counterflow.features.table import Column, Feature
from counterflow.values import Scale


class Vocabulary(Names):
    """Adds to the names what the data shows: which are on offer, their labels and their levels."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.recording = Recording(process)

    def term(self, name: str) -> Term:
        if term := self.find(name):
            return term
        attribute, log = self.process.attributes.find(name), self.process.log.name
        if attribute and (places := list(self.recording.places.get(attribute, ()))):
            if len(places) == 1:
                return self.event_attribute(attribute, places[0])
            raise InputError(
                f"Several activities record '{attribute}'. Name one, as in '{attribute}@{places[0]}'."
            )
        hint = (
            self.hint(name)
            or self._across_at(name)
            or did_you_mean(name, (term.name for term in self._listed()))
        )
        raise InputError(f"No feature '{name[:200]}' in {log}.{hint} `counterflow inspect` lists them all.")

    def column(self, term: Term, found: Measured) -> Column:
        """The measured values under their name and label, in the user's order if there is one."""
        measure = term.measure
        feature = Feature(
            term.name, found.scale or Scale(measure.kind), measure.nature, self._label(term), term.step
        )
        column = Column(feature, found.values, found.cells, found.moments)
        levels = self._orders.get(term.name) or (term.is_attribute and self._orders.get(term.arguments[0]))
        return in_order(column, levels) if levels else column

    def offers(self) -> tuple[Offer, ...]:
        cases = whole_cases(self.process)
        found = [self._offer(term, cases) for term in self._listed()]
        perspectives = list(dict.fromkeys(one.perspective for one in found))
        return tuple(sorted(found, key=lambda one: perspectives.index(one.perspective)))

    def _across_at(self, text: str) -> str:
        """Each side of an `@` is matched by itself, as a long activity would hide a slip in a short attribute.

        A name without one may be an event attribute that lacks its activity.
        """
        name, at, step = text.partition("@")
        places = self.recording.places
        if not at and _near(name, self.process.case_attributes.names):
            return ""
        options = []
        for attribute in _near(name, places):
            steps = _near(step, places[attribute]) or list(places[attribute])
            options += [f"'{self.event_attribute(attribute, each).name}'" for each in steps[:1]]
        return f" Did you mean {' or '.join(options)}?" if options and "(" not in name else ""

    def _offer(self, term: Term, cases: Situations) -> Offer:
        measure = term.measure
        if measure.costly:
            return Offer(term.name, measure.kind.value, measure.perspective, "", None)
        owner = term.is_attribute and term.arguments[0] in self.process.owners
        perspective = "organisation" if owner else measure.perspective
        return offer(self.column(term, term.over(cases)), perspective, attribute=term.is_attribute)

    def _listed(self) -> Iterator[Term]:
        """Every feature with at most one argument. Those with more are too many to list."""
        process = self.process
        yield from self.of_case()
        for name, places in self.recording.places.items():
            steps = (
                step for step in process.steps.names if not process.activities_of(step).isdisjoint(places)
            )
            yield from (self.event_attribute(name, step) for step in steps)
        for (word, takes), (measure, _) in MEASURES.items():
            if takes is Takes.NOTHING and not self.lacking(measure):
                yield self.call(word, takes)
            elif not self.lacking(measure):
                yield from (
                    self.call(word, takes, argument) for argument in self._single(takes, measure.total)
                )

    def _single(self, takes: Takes, total: bool) -> tuple[str, ...]:
        if takes is Takes.STEP or (takes is Takes.STEPS and total):
            return self.process.steps.names
        if takes is Takes.PLACE and self.process.settings.net:
            return tuple(self.process.aligner.choices)
        return self.dates if takes is Takes.DEADLINE else ()

    def _label(self, term: Term) -> str:
        if term.is_attribute and term.step:
            return self.recording.label(term.arguments[0], term.step)
        if term.step and term.measure.word.endswith("duration") and not self.process.log.has_starts:
            return f"the time until {term.step}"
        listed = " and ".join(filter(None, (", ".join(term.arguments[:-1]), *term.arguments[-1:])))
        return term.measure.label.format(*term.arguments, all=listed)

    @cached_property
    def _orders(self) -> dict[str, tuple[str, ...]]:
        """An attribute's order holds at every activity."""
        given = self.process.settings.ordered
        return {self.process.attributes.find(name) or self.term(name).name: given[name] for name in given}


def _near(text: str, names: Iterable[str]) -> list[str]:
    """The name itself, or else those that are spelled alike or hold the text."""
    folded, text = {name.casefold(): name for name in names}, text.strip().casefold()[:200]
    if text in folded:
        return [folded[text]]
    alike = get_close_matches(text, folded) or [name for name in folded if len(text) > 2 and text in name]
    return [folded[name] for name in alike[:3]]
