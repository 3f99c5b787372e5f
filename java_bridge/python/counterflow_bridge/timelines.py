"""A case's real and counterfactual steps, placed on one axis for Java to draw."""

from collections.abc import Mapping, Sequence

import pandas as pd

from counterflow.features.timeline import Step
from counterflow.log.event_log import MICROSECONDS
from counterflow.present.results import Counterfactual, OfSituation
from counterflow.values import format_duration
from counterflow_bridge.distribution import round_ticks

_MOST_TICKS = 6
Rows = list[Mapping[str, object]]


def timelines(situation: OfSituation, outcomes: Sequence[Counterfactual]) -> dict[str, Rows]:
    """Up to the target. Each row's `of` is the index of its outcome, or -1 for the real steps alone."""
    real = situation.context.details.timeline(situation.subject.row)
    tables: dict[str, Rows] = {"steps": [], "ticks": []}
    for of, imagined in enumerate([(), *(each.outcome.timeline for each in outcomes)], -1):
        for table, rows in zip(tables.values(), _laid_out(real, imagined), strict=True):
            table += [{"of": of, **row} for row in rows]
    return tables


def _laid_out(real: Sequence[Step], counterfactual: Sequence[Step]) -> tuple[Rows, Rows]:
    """The steps, with a row for each activity in the order of their first start, and the axis's ticks."""
    steps = [*real, *counterfactual]
    if not steps:
        return [], []
    first = min(step.start for step in steps)
    length = max(max(step.end for step in steps) - first, 1.0)
    in_order = [*sorted(real, key=_start), *sorted(counterfactual, key=_start)]
    row_of = {name: row for row, name in enumerate(dict.fromkeys(step.activity for step in in_order))}
    placed: Rows = [
        {
            "activity": step.activity,
            "start": _instant(step.start),
            "end": _instant(step.end),
            "counterfactual": at >= len(real),
            "row": row_of[step.activity],
            "from": (step.start - first) / length,
            "to": (step.end - first) / length,
        }
        for at, step in enumerate(steps)
    ]
    ticks = [tick for tick in round_ticks(0, length, _MOST_TICKS, timed=True) if 0 <= tick <= length]
    return placed, [
        {"label": format_duration(tick) if tick else "start", "at": tick / length} for tick in ticks
    ]


def _instant(seconds: float) -> pd.Timestamp:
    return pd.Timestamp(round(seconds * MICROSECONDS), unit="us", tz="UTC")


def _start(step: Step) -> float:
    return step.start
