"""Pairs the events of a lifecycle log (schedule, start, suspend, complete, ...) into activity instances.

Everything here takes events in order of case and time, and works on whole arrays.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterflow.log.sheet import Arrow, Text, all_match, matches, spread
from counterflow.values import Bools, Ints


class Step(IntEnum):
    COMPLETE = 0  # so is an event with no transition, or with a status of the log's own
    START = 1
    ABORT = 2  # ends an instance that has started
    OTHER = 3  # neither begins nor ends the work


_STANDARD = (
    "start|complete|schedule|(re)?assign|suspend|resume|withdraw|(ate|pi)_abort|(auto|manual)skip|unknown"
)
_SUSPENDED = r"suspend(ed)?|paused?|open\..*suspended.*"
# XES's standard model, its BPAF model (states and transitions), and the words of other tools.
_WORDS = {
    Step.COMPLETE: r"completed?|end(ed?)?|finish(ed)?|done|stop(ped)?|(closed\.)?completed(\.(success|failed))?|closed",
    Step.START: r"start(ed)?|beg[iau]nn?|(open\.)?running(\.inprogress)?|in[ _]?progress",
    Step.ABORT: r"(ate_|pi_)?abort(ed)?|abort_(activity|case)|fail(ed)?|cancell?ed|closed\.cancell?ed(\..*)?",
    Step.OTHER: r"scheduled?|(re)?assign(ed)?|resumed?|withdrawn?|(auto|manual)skip"
    rf"|open\.notrunning(\..*)?|{_SUSPENDED}",
}
_NEARLY_ALL = 0.9  # of the events; a lifecycle may have a few words of its own, or "unknown"


@dataclass(frozen=True, eq=False)
class Instances:
    opening: Ints  # each instance's first event: its start, or else its only one
    closing: Ints  # its last event; ascending
    unfinished: Bools
    owner: Ints  # per event: the instance whose attributes it may fill in, or -1


def says_complete(words: Arrow) -> bool:
    return all_match(words, _WORDS[Step.COMPLETE])


def work_of(case: Ints, activity: Ints) -> Ints:
    """A number for each pair of case and activity, from 0."""
    return np.unique(case * (int(activity.max()) + 1) + activity, return_inverse=True)[1]


def holds_transitions(words: Text, case: Ints, activity: Ints) -> bool:
    """Whether a column that is not named as the lifecycle has nothing but transitions, with starts that end."""
    if not all_match(words.values, "|".join(_WORDS.values())):
        return False
    steps = steps_of(words, work_of(case, activity))
    return steps is not None and bool((steps == Step.START).any() and (steps == Step.COMPLETE).any())


def steps_of(transitions: Text, work: Ints) -> NDArray[np.int8] | None:
    """None for statuses of the log's own, among which `Assigned` or `In Progress` is no transition."""
    of_word = np.full(len(transitions.values), -1, np.int8)
    for step, words in _WORDS.items():
        of_word[matches(transitions.values, words)] = step
    steps = spread(of_word, transitions.codes, Step.COMPLETE)
    known = steps >= 0
    steps[~known] = Step.COMPLETE
    has_standard_pair = all(matches(transitions.values, word).any() for word in ("start", "complete"))
    if has_standard_pair or all_match(transitions.values, _STANDARD):
        return steps
    ended = np.bincount(work, known & np.isin(steps, (Step.COMPLETE, Step.ABORT))) > 0
    lead_to_an_end = ended[work[np.isin(steps, (Step.START, Step.OTHER))]]
    if known.mean() < _NEARLY_ALL or 2 * lead_to_an_end.sum() < len(lead_to_an_end):
        return None
    # A model of states has no word for resuming: the work is just in progress again.
    order = np.argsort(work, kind="stable")
    suspended = spread(matches(transitions.values, _SUSPENDED), transitions.codes, False)[order]
    resumed = order[1:][suspended[:-1] & (np.diff(work[order]) == 0)]
    steps[resumed[steps[resumed] == Step.START]] = Step.OTHER
    return steps


def pair(
    work: Ints, steps: NDArray[np.int8], time: Ints, instance: Ints | None, resource: Ints | None
) -> Instances:
    """`work` numbers each pair of case and activity; `instance` and `resource` are codes, from -1."""
    partner = _partners(work, steps, time)
    if instance is not None and ((by_id := _partners(_split(work, instance), steps, time)) >= 0).any():
        work, partner = _split(work, instance), by_id
    elif resource is not None:  # where each worker ends what they start, parallel instances are told apart
        by_resource = _partners(_split(work, resource), steps, time)
        no_worse = np.bincount(work, by_resource >= 0) >= np.bincount(work, partner >= 0)
        partner = np.where(no_worse[work], by_resource, partner)
    unfinished = (steps == Step.START) & (partner < 0)
    closing = np.flatnonzero((steps == Step.COMPLETE) | unfinished | ((steps == Step.ABORT) & (partner >= 0)))
    opening = np.where(partner[closing] >= 0, partner[closing], closing)
    owner = np.full(len(work), -1)
    owner[opening] = owner[closing] = np.arange(len(closing))
    return Instances(opening, closing, unfinished[closing], _with_next_owner(owner, work))


def _split(groups: Ints, codes: Ints) -> Ints:
    return np.unique(groups * (int(codes.max()) + 2) + codes + 1, return_inverse=True)[1]


def _partners(groups: Ints, steps: NDArray[np.int8], time: Ints) -> Ints:
    """For a start the event that ends it, and the reverse; else -1. The first started is the first ended."""
    partner = np.full(len(groups), -1)
    events = np.flatnonzero(steps != Step.OTHER)
    _match(partner, events[np.argsort(groups[events], kind="stable")], groups, steps)
    # Some tools write the end of an instant's work before its start.
    left = events[partner[events] < 0]
    left = left[np.lexsort((steps[left] != Step.START, time[left], groups[left]))]
    _match(partner, left, groups, steps)
    return partner


def _match(partner: Ints, events: Ints, groups: Ints, steps: NDArray[np.int8]) -> None:
    group, starts = groups[events], steps[events] == Step.START
    early_ends = _unopened(group, starts)
    open_starts = _unopened(group[::-1], ~starts[::-1])[::-1]
    first, last = events[starts & ~open_starts], events[~starts & ~early_ends]
    partner[first], partner[last] = last, first


def _unopened(group: Ints, opens: Bools) -> Bools:
    """The closing brackets that have no opening one before them in their group."""
    if not len(group):
        return opens
    change = np.where(opens, 1, -1)
    # Each group is set far below the one before, so that one running minimum serves them all.
    depth = np.cumsum(change) - np.cumsum(np.diff(group, prepend=group[0]) != 0) * (len(group) + 1)
    return np.asarray(depth < np.minimum.accumulate(depth - change))


def _with_next_owner(owner: Ints, work: Ints) -> Ints:
    """Gives a schedule, suspend or the like to the instance of the next start or end of the same work."""
    order = np.argsort(work, kind="stable")
    position = np.where(owner[order] >= 0, np.arange(len(order)), len(order) - 1)
    following = order[np.minimum.accumulate(position[::-1])[::-1]]
    result: NDArray[Any] = np.empty_like(owner)
    result[order] = np.where(work[following] == work[order], owner[following], -1)
    return result
