"""Where the time of the missed cases goes, and why they waited."""

import numpy as np

from counterflow.features.process import Process
from counterflow.features.target import Target
from counterflow.features.time_spent import TimeUse
from counterflow.questions.drivers.results import TimeLost
from counterflow.values import Bools

_MOST_STRETCHES = 5
_LEAST_SHARE = 0.03
_WORKING_WEEK = 5  # days; a step that keeps those has no days of its own


def time_lost(target: Target, missed: Bools, met: Bools) -> tuple[TimeLost, ...]:
    """The largest stretches, in seconds of the wall clock. A target that is no time has none."""
    use = TimeUse(target)
    if not missed.any() or not use.features:
        return ()
    means = use.seconds[missed].mean(axis=0)
    if met.any() and means.sum() <= use.seconds[met].sum(axis=1).mean():
        return ()  # they came too soon, as a patient who returns does
    largest = [
        i
        for i in np.argsort(-means, kind="stable")[:_MOST_STRETCHES]
        if means[i] > _LEAST_SHARE * means.sum()
    ]
    causes = {cause: seconds.mean(axis=0) for cause, seconds in use.causes(np.flatnonzero(missed))[0].items()}
    return tuple(
        TimeLost(
            use.features[i],
            float(means[i]),
            float(use.seconds[met, i].mean()) if met.any() else None,
            float(means[i] / means.sum()),
            {cause: float(seconds[i] / means[i]) for cause, seconds in causes.items() if seconds[i]},
            _days(target.situations.process, use.features[i].activity),
        )
        for i in largest
    )


def _days(process: Process, step: str | None) -> tuple[int, ...]:
    rhythm = process.rhythm
    if step not in rhythm.order.names:
        return ()
    days = np.flatnonzero(rhythm.clocks[rhythm.order.names.index(step)].days)
    return tuple(days.tolist()) if len(days) < _WORKING_WEEK else ()
