"""The control-flow perspective."""

import numpy as np

from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.situations import Measured, Phase, Situations, whole_cases
from counterflow.features.table import Role
from counterflow.question.values import Kind

_FLOW = "control flow"


@Measure(
    "count", Takes.STEP, _FLOW, Kind.COUNT, Role.OCCURRENCE, "the number of times {0} was done", whole_cases
)
def count(situations: Situations, step: str) -> Measured:
    return situations.total((step,), np.ones_like, Phase.COUNT)
