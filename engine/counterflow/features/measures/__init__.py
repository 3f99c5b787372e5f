"""Every measure, one module per perspective. Importing a module registers its measures."""

from counterflow.features.measures import attributes, flow, time
from counterflow.features.measures.definition import MEASURES

__all__ = ["MEASURES", "attributes", "flow", "time"]
