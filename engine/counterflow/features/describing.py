"""A feature's role, label and ties to the structure of the log."""

from counterflow.features.measures.definition import Takes, Term
from counterflow.features.names import Names
from counterflow.features.recording import Recording
from counterflow.features.situations import Measured
from counterflow.features.table import Feature, Role
from counterflow.features.target import Target
from counterflow.question.values import Scale


def describe(term: Term, found: Measured, target: Target, recording: Recording, names: Names) -> Feature:
    process, measure, step = target.situations.process, term.measure, term.step
    gated = step is not None and step != target.own_step and measure.role is not Role.OCCURRENCE
    timers = process.timers
    symptoms = timers.triggered | timers.interrupted if measure.role is Role.TIME else timers.triggered
    activities = process.activities_of(step) if step else frozenset()
    return Feature(
        term.name,
        found.scale or Scale(measure.kind),
        _role(term, target, recording),
        _label(term, recording),
        activity=step,
        gate=names.call("count", Takes.STEP, step).name if step and gated else None,
        total=gated and measure.total,
        part=target.holds(term),
        symptom=bool(activities) and activities <= symptoms,
        ending=bool(activities) and activities <= process.endings.deciding,
    )


def _role(term: Term, target: Target, recording: Recording) -> Role:
    if term.is_attribute:
        return recording.role(term.arguments[0], term.step)
    if term.measure.role is Role.OCCURRENCE and term.step == target.own_step:
        return Role.DERIVED  # which instance the situation is about is nobody's choice
    return term.measure.role


def _label(term: Term, recording: Recording) -> str:
    if term.is_attribute and term.step:
        return recording.label(term.arguments[0], term.step)
    *others, last = term.arguments or ("",)
    return term.measure.label.format(
        *term.arguments, all=" and ".join(filter(None, (", ".join(others), last)))
    )
