"""Every measure, a module per perspective. Importing a module registers its measures."""

from counterflow.features.measures import (
    attributes,
    conformance,
    dates,
    durations,
    flow,
    organisation,
    windows,
)
from counterflow.features.measures.definition import MEASURES

__all__ = ["MEASURES", "attributes", "conformance", "dates", "durations", "flow", "organisation", "windows"]
