"""Which cases the export cut off.

A case that stops after some activity has either ended there, with a chance `q`, or is waiting for its
next event, which is as likely as a wait longer than the silence until the export. Cases count as running
only if that explains the log clearly better than every stop being an ending.
"""

from collections.abc import Callable

import numpy as np

from counterflow.profile.events import Events
from counterflow.values import Bools, Floats, Ints

_EVIDENCE = 6.0  # as a log-likelihood ratio
_ROUNDS = 50
_FEWEST = 30
_COVERED = 0.5


def cut_off(events: Events, unclosed: Bools) -> Bools:
    """Those of the unclosed cases that are more likely running than ended."""
    log, running, evidence = events.log, np.zeros(len(unclosed), dtype=bool), 0.0
    last_rows = events.stop[events.filled[unclosed[events.filled]]] - 1
    for code in np.unique(log.activity[last_rows]):
        stopped = last_rows[log.activity[last_rows] == code]
        rows = events.by_activity[log.activities[code]]
        went_on = rows[rows + 1 < events.stop[log.case[rows]]]
        silences = events.export - log.end[stopped]
        outlasts = _survival(log.end[went_on + 1] - log.end[went_on], silences)
        chances, gain = _weigh(outlasts(silences), outlasts(events.export - log.end[went_on]))
        running[log.case[stopped]] = chances > 0.5
        evidence += gain
    return running & (evidence > _EVIDENCE)


def _survival(waits: Ints, silences: Ints) -> Callable[[Ints], Floats]:
    """The chance that a wait lasts longer than some time, by Kaplan and Meier: a short export hides long waits.

    Stops that outlast every wait are endings, unless the waits run on for most of the time that the log covers.
    """
    waits, silences = np.sort(waits), np.sort(silences)
    at_risk = len(waits) - np.arange(len(waits)) + len(silences) - np.searchsorted(silences, waits)
    curve = np.concatenate([[1.0], np.cumprod(1 - 1 / (at_risk + 1))])
    if len(waits) < _FEWEST or np.quantile(waits, 0.99) < _COVERED * silences[-1]:
        curve = (curve - curve[-1]) / max(1 - curve[-1], 1e-12) * len(waits) / (len(waits) + 1)
    return lambda times: np.minimum(curve[np.searchsorted(waits, times, side="right")], 0.999)


def _weigh(stopped: Floats, went_on: Floats) -> tuple[Floats, float]:
    """Each stop's chance of being cut off, and the evidence for any being so.

    The arguments give, for each instance, the chance that a next event would have come after the export.
    """
    size = len(stopped) + len(went_on)
    q = share = len(stopped) / (size + 1)
    for _ in range(_ROUNDS):
        ended = q / (q + (1 - q) * stopped)
        q = (ended.sum() + 0.01) / (size + 1)
    with_cut = np.log(q + (1 - q) * stopped).sum() + np.log((1 - q) * (1 - went_on)).sum()
    return 1 - ended, float(with_cut - len(stopped) * np.log(share) - len(went_on) * np.log(1 - share))
