"""Every measure, a module per perspective. Importing a module registers its measures."""

from counterflow.features.measures import (
    attributes,
    conformance,
    dates,
    difference,
    durations,
    flow,
    histories,
    organisation,
    service_levels,
    windows,
)
from counterflow.features.measures.definition import MEASURES

__all__ = [
    "MEASURES",
    "attributes",
    "conformance",
    "dates",
    "difference",
    "durations",
    "flow",
    "histories",
    "organisation",
    "service_levels",
    "windows",
]
