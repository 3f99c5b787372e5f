"""A counterfactual's timeline, and where a case's time went, for people and as JSON."""

from collections.abc import Sequence

from counterflow.features.timeline import Step
from counterflow.values import Kind, Plain, Scale

_DATE = Scale(Kind.DATE)


def timeline_records(steps: Sequence[Step]) -> list[dict[str, Plain]]:
    return [
        {"activity": step.activity, "start": _DATE.plain(step.start), "end": _DATE.plain(step.end)}
        for step in steps
    ]
