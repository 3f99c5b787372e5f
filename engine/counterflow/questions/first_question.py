"""What was read, and a first question that runs on it: about its worst quarter."""

from dataclasses import dataclass

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.log.event_log import MICROSECONDS, EventLog
from counterflow.values import Floats, Kind, Scale

_ON_TIME = 0.75  # the share of cases that the proposed goal lets pass
_SAMPLE = 400  # its 90% intervals are about four points either way, at most
_WORTH_SAMPLING = 2 * _SAMPLE


@dataclass(frozen=True)
class FirstQuestion:
    target: str
    scale: Scale
    limit: float  # the most that a number may be, or the level to have
    sample: int | None


@dataclass(frozen=True)
class Contents:
    name: str
    cases: int
    rows: int  # of a table; of a log, the events as the file counts them
    activities: dict[str, int]  # how often each was done; a table has none
    period: tuple[float, float] | None
    has_starts: bool
    notes: tuple[str, ...]
    question: FirstQuestion


def contents(read: EventLog | SituationTable) -> Contents:
    if isinstance(read, SituationTable):
        target = read[read.target]
        question = _question(read.target, target.feature.scale, target.values[target.observed])
        return Contents("the table", len(set(read.cases)), len(read), {}, None, False, read.notes, question)
    durations = (read.last - read.first)[np.diff(read.offsets) > 0] / MICROSECONDS
    done = np.bincount(read.activity, minlength=len(read.activities))
    return Contents(
        read.name,
        len(read.case_ids),
        read.events,
        dict(zip(read.activities, done.tolist(), strict=True)),
        (int(read.start.min()) / MICROSECONDS, int(read.end.max()) / MICROSECONDS),
        read.has_starts,
        read.notes,
        _question("duration()", Scale(Kind.DURATION), durations),
    )


def _question(target: str, scale: Scale, values: Floats) -> FirstQuestion:
    if scale.numeric:
        limit = float(np.quantile(values, _ON_TIME, method="lower")) if len(values) else 0.0
    else:
        limit = float(np.bincount(values.astype(int), minlength=1).argmax())
    misses = np.count_nonzero(values > limit if scale.numeric else values != limit)
    return FirstQuestion(target, scale, limit, _SAMPLE if misses > _WORTH_SAMPLING else None)
