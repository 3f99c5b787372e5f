"""Which cases the export cut off.

A case that stops at some point has either ended there, with a chance `q`, or is waiting for its next event,
which is as likely as a wait longer than the silence until the export. Cases count as running only if that
explains the log clearly better than every stop being an ending.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from counterflow.log.event_log import MICROSECONDS
from counterflow.profile.events import Events
from counterflow.values import Bools, Floats, Ints

_EVIDENCE = 6.0  # as a log-likelihood ratio
_ROUNDS = 50  # of expectation and maximisation
_FEWEST = 30  # instances that give a point of the process a wait of its own
_COVERED = 0.5
_ANY = ""


@dataclass(frozen=True)
class Stop:
    """A point at which cases have ended: after `activity`, where that came after `previous` or after any."""

    previous: str
    activity: str
    patience: float  # seconds of silence, from which on a case that stands there has ended


def learn_stops(events: Events, unclosed: Bools) -> tuple[Stop, ...]:
    """A step that is done twice in a row may end a case the second time only, so its predecessor counts too."""
    log, names = events.log, [*events.log.activities, _ANY]
    points = _points(events)
    last_rows = events.stop[events.filled[unclosed[events.filled]]] - 1
    goes_on = np.flatnonzero(np.diff(log.case, append=-1) == 0)
    goes_on = goes_on[np.argsort(points[goes_on], kind="stable")]
    went_on_at = points[goes_on]
    with_cut, without_cut, evidence = [], [], 0.0
    for point in np.unique(np.append(points[last_rows], went_on_at)).tolist():
        previous, activity = names[point // len(names)], names[point % len(names)]
        silences = events.export - log.end[last_rows[points[last_rows] == point]]
        went_on = goes_on[slice(*np.searchsorted(went_on_at, [point, point + 1]))]
        ended = np.zeros(0, dtype=bool)
        if len(silences):
            outlasts = _survival(log.end[went_on + 1] - log.end[went_on], silences)
            chances, gain = _weigh(outlasts(silences), outlasts(events.export - log.end[went_on]))
            ended, evidence = chances <= 0.5, evidence + gain
        with_cut.append(Stop(previous, activity, _patience(silences[ended], len(silences) + len(went_on))))
        without_cut.append(Stop(previous, activity, _patience(silences, len(silences) + len(went_on))))
    return tuple(with_cut if evidence > _EVIDENCE else without_cut)


def cut_off(events: Events, unclosed: Bools, stops: tuple[Stop, ...]) -> Bools:
    """Those of the unclosed cases that have been silent too briefly to have ended where they stand."""
    log, names = events.log, [*events.log.activities, _ANY]
    cases = events.filled[unclosed[events.filled]]
    rows = events.stop[cases] - 1
    pairs, pair = np.unique(_previous(events)[rows] * len(names) + log.activity[rows], return_inverse=True)
    known = {(stop.previous, stop.activity): stop.patience for stop in stops}
    places = [(names[code // len(names)], names[code % len(names)]) for code in pairs.tolist()]
    patience = np.array([known.get(place, known.get((_ANY, place[1]), np.inf)) for place in places])
    running = np.zeros(len(unclosed), dtype=bool)
    running[cases] = (events.export - log.end[rows]) / MICROSECONDS < patience[pair]
    return running


def _previous(events: Events) -> Ints:
    """The activity before each instance. A case's first has the code after the last activity's."""
    previous = np.roll(events.log.activity, 1).astype(np.int64)
    previous[events.first[events.filled]] = len(events.log.activities)
    return previous


def _points(events: Events) -> Ints:
    """A code for each instance's activity and predecessor. The rare predecessors of an activity count as one."""
    size = len(events.log.activities) + 1
    pairs = _previous(events) * size + events.log.activity
    _, pair, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    return np.where(counts[pair] >= _FEWEST, pairs, (size - 1) * size + events.log.activity)


def _patience(silences_of_ended: Ints, arrivals: int) -> float:
    """Where most cases end, a case is over at once."""
    if 2 * len(silences_of_ended) > arrivals:
        return 0.0
    return int(silences_of_ended.min()) / MICROSECONDS if len(silences_of_ended) else np.inf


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
