"""Which features a log has: all that `inspect` lists, and the candidates for a target."""

from collections.abc import Iterator

from counterflow.features.measures import MEASURES
from counterflow.features.measures.definition import Takes, Term
from counterflow.features.names import Names
from counterflow.features.process import Process
from counterflow.features.recording import BOOKKEEPING, Recording
from counterflow.features.target import Target
from counterflow.log.event_log import RESOURCE

_CIRCUMSTANCES = ("workload", "open_cases", "weekday")
_CONFORMANCE = ("log_moves", "model_moves")


def listed(process: Process, names: Names, recording: Recording) -> Iterator[Term]:
    """Every feature with at most one argument. Those with more are too many to list."""
    steps = process.steps.names
    yield from map(names.case_attribute, sorted(process.log.case_attributes))
    yield from map(names.function, process.settings.functions)
    for name, places in recording.places.items():
        yield from (names.event_attribute(name, step) for step in steps if step in places)
        for group in process.settings.groups:
            if process.attribute(name, process.rows(group)).notna().any():
                yield names.event_attribute(name, group)
    one_step = [(step,) for step in steps]
    arguments = {
        Takes.NOTHING: [()],
        Takes.STEP: one_step,
        Takes.DEADLINE: [(date,) for date in names.dates],
        Takes.PLACE: [(place,) for place in process.aligner.choices] if process.settings.net else [],
    }
    for (word, takes), (measure, _) in MEASURES.items():
        lacking = (measure.needs_starts and not process.log.has_starts) or (
            measure.needs_resources and RESOURCE not in process.attributes.names
        )
        for given in (
            ()
            if lacking
            else arguments.get(takes, one_step if measure.total and takes is Takes.STEPS else ())
        ):
            yield names.call(word, takes, *given)


def candidates(target: Target, names: Names, recording: Recording) -> list[Term]:
    """What could have caused the target, in an order that the order of the file does not change."""
    process = target.situations.process
    steps = [*sorted(process.firsts), *process.settings.groups]
    words = _CIRCUMSTANCES + (
        _CONFORMANCE if process.settings.net and target.term.measure.perspective != "conformance" else ()
    )
    terms = [
        *map(names.case_attribute, sorted(process.log.case_attributes)),
        *map(names.function, process.settings.functions),
        *(names.call(word, Takes.NOTHING) for word in words),
        *(names.call("count", Takes.STEP, step) for step in steps),
        *_attributes(target, names, recording),
        *(term for step in sorted(process.firsts) for term in _times(target, names, step)),
    ]
    return [term for term in terms if target.admits(term)]


def stretches(process: Process, names: Names, step: str) -> list[Term]:
    """The totals of an activity. Over all activities they add up to a case's duration, overlaps aside."""
    words = ("total_waiting", "total_duration") if process.log.has_starts else ("total_duration",)
    return [names.call(word, Takes.STEPS, step) for word in words]


def _attributes(target: Target, names: Names, recording: Recording) -> Iterator[Term]:
    process = target.situations.process
    for name, places in recording.places.items():
        if name not in BOOKKEEPING:
            steps = (recording.fresh(name) | set(target.term.steps)) & set(process.firsts) & set(places)
            yield from (
                names.event_attribute(name, step) for step in sorted(steps) if places[step] >= process.handful
            )


def _times(target: Target, names: Names, step: str) -> Iterator[Term]:
    """Totals, except that an activity outside the target's time that is never repeated needs none."""
    process = target.situations.process
    last = step == target.own_step or len(process.firsts[step]) == len(process.rows(step))
    for total in stretches(process, names, step):
        simple = last and not target.holds(total)
        yield names.call(total.measure.word.removeprefix("total_"), Takes.STEP, step) if simple else total
