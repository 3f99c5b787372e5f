"""A case's real and counterfactual steps, placed on one axis for Java to draw."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from counterflow.log.event_log import MICROSECONDS, EventLog
from counterflow.present.results import Counterfactual, OfSituation
from counterflow.values import format_duration
from counterflow_bridge.distribution import round_ticks

_MOST_TICKS = 6
Rows = list[Mapping[str, object]]


class Step(NamedTuple):
    activity: str
    start: int  # microseconds since 1970, UTC
    end: int
    row: int = -1  # of the real instance that it stands for
    resource: str | None = None  # where that is not the real instance's


def timelines(
    log: EventLog | None, situation: OfSituation, outcomes: Sequence[Counterfactual]
) -> dict[str, Rows]:
    """Each row's `of` is the index of its outcome, or -1 for the real steps alone."""
    if log is None:
        return {}
    real = real_steps(log, int(np.argmax(log.case_ids == situation.case)))
    tables: dict[str, Rows] = {"steps": [], "ticks": []}
    for of, imagined in enumerate([[], *map(imagined_steps, outcomes)], -1):
        for table, rows in zip(tables.values(), _laid_out(real, imagined), strict=True):
            table += [{"of": of, **row} for row in rows]
    return tables


def imagined_steps(outcome: Counterfactual) -> list[Step]:
    return []


def real_steps(log: EventLog, case: int) -> list[Step]:
    rows = range(log.offsets[case], log.offsets[case + 1])
    return [
        Step(log.activities[log.activity[row]], int(log.start[row]), int(log.end[row]), row) for row in rows
    ]


def _laid_out(real: Sequence[Step], counterfactual: Sequence[Step]) -> tuple[Rows, Rows]:
    """The steps, with a row for each activity in the order of their first start, and the axis's ticks."""
    steps = [*real, *counterfactual]
    if not steps:
        return [], []
    first = min(step.start for step in steps)
    length = max(max(step.end for step in steps) - first, MICROSECONDS)
    in_order = [*sorted(real, key=_start), *sorted(counterfactual, key=_start)]
    row_of = {name: row for row, name in enumerate(dict.fromkeys(step.activity for step in in_order))}
    placed: Rows = [
        {
            "activity": step.activity,
            "start": pd.Timestamp(step.start, unit="us", tz="UTC"),
            "end": pd.Timestamp(step.end, unit="us", tz="UTC"),
            "counterfactual": at >= len(real),
            "row": row_of[step.activity],
            "from": (step.start - first) / length,
            "to": (step.end - first) / length,
        }
        for at, step in enumerate(steps)
    ]
    seconds = length / MICROSECONDS
    ticks = [tick for tick in round_ticks(0, seconds, _MOST_TICKS, timed=True) if 0 <= tick <= seconds]
    return placed, [
        {"label": format_duration(tick) if tick else "start", "at": tick / seconds} for tick in ticks
    ]


def _start(step: Step) -> int:
    return step.start
