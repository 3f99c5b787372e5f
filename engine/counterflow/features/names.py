"""Resolving feature names against a log.

Activity names hold commas, brackets and `@`, so a name is never split blindly: each way to split it
is tried against what the log has.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from counterflow.errors import InputError, did_you_mean
from counterflow.features.measures import MEASURES, attributes, functions
from counterflow.features.measures.definition import Measure, Takes, Term
from counterflow.features.measures.difference import difference_of
from counterflow.features.process import Process
from counterflow.log.event_log import RESOURCE
from counterflow.spelling import Spellings, unquoted
from counterflow.values import Kind, Scale

MAX_SEPARATORS = 100
_CALL = re.compile(r"(\w[\w ]*)\((.*)\)", re.DOTALL)
_TIMESTAMP = "time:timestamp@"
_SIZES = {Takes.STEP: 1, Takes.PAIR: 2, Takes.POINTS: 2, Takes.DEADLINE: 1}
_STEP_ARGUMENTS = {
    Takes.ATTRIBUTE: slice(1, None),
    Takes.LIMIT: slice(2),
    **dict.fromkeys((Takes.DEADLINE, Takes.PLACE, Takes.NAME), slice(0)),
}


class Names(ABC):
    """Turns text into terms, and makes terms with their canonical names."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self._words = Spellings({word for word, _ in MEASURES}, {w.replace("_", " "): w for w, _ in MEASURES})
        self._functions = Spellings(process.settings.functions)
        cases = process.log.case_attributes
        if clash := [name for name in self._functions.names if name in cases]:
            raise InputError(f"The function '{clash[0]}' has the name of a case attribute. Give it another.")
        self.dates = tuple(
            name for name in cases.columns if pd.api.types.is_datetime64_any_dtype(cases[name])
        )

    @abstractmethod
    def term(self, name: str) -> Term:
        """The term, or an error that says what is wrong with the name."""

    def find(self, text: str) -> Term | None:
        """The term, or None for an unknown name. Raises where the name is known but cannot be measured."""
        if text.count(",") + text.count("@") > MAX_SEPARATORS:
            raise InputError(f"A feature name holds at most {MAX_SEPARATORS} commas and @ signs.")
        if name := self._functions.find(text):
            return self.function(name)
        if name := self.process.case_attributes.find(text):
            return self.case_attribute(name)
        for spelling in dict.fromkeys((text.strip(), unquoted(text))):
            if pair := self._pair(spelling):
                return self.event_attribute(*pair)
            if spelling.startswith(_TIMESTAMP) and (
                term := self._call("timestamp", spelling.removeprefix(_TIMESTAMP))
            ):
                return term
            if (match := _CALL.fullmatch(spelling)) and (term := self._call(match[1], match[2])):
                return term
        return None

    def hint(self, text: str) -> str:
        """What is wrong with the arguments of a known measure, as sentences with a leading space."""
        match = _CALL.fullmatch(unquoted(text))
        word = match and self._words.find(match[1])
        forms = [takes for other, takes in MEASURES if other == word]
        if not match or not forms or (Takes.STEP in forms and match[2].strip()):
            return ""
        usage = " or ".join(f"{word}({takes})" for takes in forms)
        if Takes.NAME in forms:
            return f" Write {usage}.{did_you_mean(match[2].strip(), self.process.attributes.names)}"
        known = (*self.process.steps.names, *self.dates)
        unknown = [part.strip() for part in match[2].split(",") if not self._point(part)]
        return f" Write {usage}.{did_you_mean(unknown[0], known) if unknown else ''}"

    def lacking(self, measure: Measure) -> str:
        """What the log lacks for a measure, if anything."""
        if measure.needs_starts and not self.process.log.has_starts:
            return (
                "has one timestamp per event. Use duration(ACTIVITY), the time since the previous event, "
                "or name a --start-column."
            )
        if measure.needs_resources and RESOURCE not in self.process.attributes.names:
            return f"names no resources. Call their column '{RESOURCE}'."
        if measure.needs_calendar and not self.process.settings.calendar:
            return "comes with no working hours. Give them, as in --calendar 'Mon-Fri 09:00-17:00'."
        return ""

    def of_case(self) -> list[Term]:
        """The case attributes and the user's functions."""
        names = self.process.case_attributes.names
        return [*map(self.case_attribute, names), *map(self.function, self._functions.names)]

    def function(self, name: str) -> Term:
        return Term(name, functions.FUNCTION, functions.apply, (name,), ())

    def case_attribute(self, name: str) -> Term:
        return Term(name, attributes.CASE_ATTRIBUTE, attributes.case_attribute, (name,), ())

    def event_attribute(self, name: str, step: str) -> Term:
        plain = f"{name}@{step}"
        text = plain if self._pair(plain) == (name, step) else f'"{name}"@"{step}"'
        return Term(text, attributes.EVENT_ATTRIBUTE, attributes.event_attribute, (name, step), (step,))

    def call(self, word: str, takes: Takes, *arguments: str) -> Term:
        measure, compute = MEASURES[word, takes]
        if reason := self.lacking(measure):
            raise InputError(f"'{word}' cannot be measured: {self.process.log.name} {reason}")
        text = ("@" if takes is Takes.ATTRIBUTE else ", ").join(arguments)
        if self._arguments(takes, text) != arguments:
            text = ", ".join(f'"{argument}"' for argument in arguments)
        given = arguments[_STEP_ARGUMENTS.get(takes, slice(None))]
        steps = tuple(name for name in given if self.process.steps.find(name) == name)
        return Term(f"{word}({text})", measure, compute, arguments, steps)

    def _call(self, word: str, text: str) -> Term | None:
        known = self._words.find(word)
        if (known, Takes.FEATURES) in MEASURES:
            return self._difference(text)
        for takes in [takes for other, takes in MEASURES if other == known]:
            if known and (arguments := self._arguments(takes, text)) is not None:
                return self.call(known, takes, *arguments)
        return None

    def _difference(self, text: str) -> Term | None:
        """Where no comma parts two features, the error is that of the first comma outside brackets."""
        problem = None
        for left, right in _halves(text, ","):
            if left.count("(") != left.count(")") and not self.find(left):
                continue
            try:
                minuend, subtrahend = self.term(left.strip()), self.term(right.strip())
            except InputError as error:
                problem = problem or error
                continue
            return difference_of(f"difference({minuend.name}, {subtrahend.name})", minuend, subtrahend)
        if problem:
            raise problem
        return None

    def _arguments(self, takes: Takes, text: str) -> tuple[str, ...] | None:
        if takes is Takes.NOTHING or not text.strip():
            return () if takes is Takes.NOTHING and not text.strip() else None
        if takes is Takes.ATTRIBUTE:
            return self._pair(text)
        if takes is Takes.NAME:
            return (name,) if (name := self.process.attributes.find(text)) else None
        if takes is Takes.LIMIT:
            steps, _, limit = text.rpartition(",")
            pair, duration = self._arguments(Takes.PAIR, steps), _duration(unquoted(limit))
            return (*pair, duration) if pair and duration and duration[0] != "-" else None
        if takes is Takes.PLACE:
            return (self.process.aligner.place(text),)
        find = {Takes.POINTS: self._point, Takes.DEADLINE: self._deadline}.get(takes, self.process.steps.find)
        found = _split(text.split(","), find)
        size = _SIZES.get(takes) or min(found, default=0)
        names = found.get(size)
        return tuple(dict.fromkeys(names)) if names and takes is Takes.STEPS else names

    def _pair(self, text: str) -> tuple[str, str] | None:
        for name, step in _halves(text, "@"):
            attribute, at = self.process.attributes.find(name), self.process.steps.find(step)
            if attribute and at:
                return attribute, at
        return None

    def _date(self, text: str) -> str | None:
        name = self.process.case_attributes.find(text)
        return name if name in self.dates else None

    def _point(self, text: str) -> str | None:
        return self.process.steps.find(text) or self._date(text)

    def _deadline(self, text: str) -> str | None:
        return _duration(text) or self._date(text)


def _duration(text: str) -> str | None:
    try:
        Scale(Kind.DURATION).parse(text, "the limit")
    except InputError:
        return None
    return text.strip().lower()


def _halves(text: str, separator: str) -> Iterator[tuple[str, str]]:
    """Each way to part the text at one separator."""
    return ((text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == separator)


def _split(pieces: Sequence[str], find: Callable[[str], str | None]) -> dict[int, tuple[str, ...]]:
    """A way to join the comma-separated pieces into known names, for each number of names that has one."""
    ways: list[dict[int, tuple[str, ...]]] = [{0: ()}]
    for stop in range(1, len(pieces) + 1):
        ways.append({})
        for start in range(stop):
            if ways[start] and (name := find(",".join(pieces[start:stop]))):
                ways[stop] |= {size + 1: (*names, name) for size, names in ways[start].items()}
    return ways[-1]
