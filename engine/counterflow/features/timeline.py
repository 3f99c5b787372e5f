"""A situation's events, for showing."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from counterflow.features.situations import Situations
from counterflow.log.event_log import MICROSECONDS, RESOURCE


class Step(NamedTuple):
    activity: str
    start: float  # date codes; equal where the log has one timestamp per event
    end: float
    resource: str | None
    row: int = -1  # of the instance in the log; -1 if it did not really happen
    ready: float = math.nan  # when its wait began
    utc_offset: float = 0.0  # seconds to add for the log's own clock time
    other_run: bool = False  # it is done in runs, and a counterfactual has it in another


def timeline(situations: Situations, row: int) -> tuple[Step, ...]:
    process, log = situations.process, situations.process.log
    rows = situations.rows(row)
    named = RESOURCE in process.attributes.names
    resources = process.attribute(RESOURCE, rows) if named else np.full(len(rows), None)
    return tuple(
        Step(
            log.activities[log.activity[i]],
            int(log.start[i]) / MICROSECONDS,
            int(log.end[i]) / MICROSECONDS,
            None if pd.isna(resource) else str(resource),
            int(i),
            float(process.instances.ready[i]),
            float(log.utc_offset[i]),
        )
        for i, resource in zip(rows, resources, strict=True)
    )
