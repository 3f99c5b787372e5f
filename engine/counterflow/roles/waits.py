"""The role of a stretch of time."""

import numpy as np

from counterflow.features.table import Column
from counterflow.roles.assessment import Assessment, Role

_NEARLY_ALL = 0.95


def time_role(column: Column, target: Column, measurement: str | None) -> Assessment:
    if not column.feature.wait:
        return Assessment(Role.FACT, "it is how long the work took, and no wait")
    if measurement:
        return Assessment(Role.FACT, f"it is the time between measurements of {measurement}")
    wait = Assessment(Role.TIMING, "it is how long a step was waited for")
    both = column.observed & target.observed
    is_all = both.any() and np.mean(column.values[both] == target.values[both]) >= _NEARLY_ALL
    same_step = column.feature.part and target.feature.wait
    return wait.refused("it is the target's own time") if is_all or same_step else wait
