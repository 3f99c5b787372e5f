"""How cases end, and which activities decide it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from counterflow.log.event_log import EventLog
from counterflow.profile.events import Events
from counterflow.values import Bools, Floats, Ints

_NEARLY_ALL = 0.9
_ALL_BUT_SLIPS = 0.98
_MAIN = 0.15  # the share of the cases that makes an ending a main one
_WRAP_UP = 0.01  # the share of a case's time that may follow the activity that closes it
_EARLY = 3  # an exit is early if it skips this many steps


@dataclass(frozen=True, eq=False)
class Endings:
    deciding: frozenset[str]  # nearly all cases of one ending have them, unlike those of another
    separating: frozenset[str]  # those of them that the cases of another ending hardly ever have
    rivals: frozenset[str]  # those of them that close a case
    shares: dict[str, Floats]  # for each activity that tells endings apart: of each ending's cases, with it

    def codes(self, events: Events, running: Bools) -> Ints:
        """For each case, the ending that its activities are nearest to; -1 while it is running."""
        distances = np.zeros((len(running), max(map(len, self.shares.values()), default=1)))
        for name, shares in self.shares.items():
            done = np.zeros((len(running), 1))
            done[events.log.case[events.by_activity.get(name, [])]] = 1
            distances += np.square(done - shares)
        return np.where(running | (events.stop == events.first), -1, distances.argmin(axis=1))


def closing(events: Events) -> tuple[str, ...]:
    """The activities after which a case is as good as over, commonest first."""
    return tuple(name for name, rows in events.firsts.items() if _closes(events.log, rows))


def _closes(log: EventLog, rows: Ints) -> bool:
    first, last = log.first[log.case[rows]], log.last[log.case[rows]]
    return bool(np.mean(last - log.end[rows] <= _WRAP_UP * (last - first)) >= _NEARLY_ALL)


def closed_by(events: Events, closers: Sequence[str]) -> Ints:
    """The first of the closers that each case has, or -1."""
    closed = np.full(len(events.first), -1)
    for name in reversed([name for name in closers if name in events.by_activity]):
        closed[events.log.case[events.by_activity[name]]] = events.codes[name]
    return closed


def learn_endings(events: Events, closed: Ints, running: Bools) -> Endings:
    """A case's ending is the activity that closed it, or else its last; alike endings count as one."""
    log, closers = events.log, set(closing(events))
    keys = np.where(closed >= 0, closed, log.activity[events.stop - 1])
    codes = _by_size(events, np.where(running | (events.stop == events.first), -1, keys))
    codes = _merged(events, _by_size(events, _behind_common_tails(events, codes, closers)))
    closers |= {log.activities[code] for code in np.unique(closed[closed >= 0])}
    sizes, shares = np.bincount(codes[codes >= 0], minlength=1), _shares(events, codes)
    common = shares[sizes >= max(events.handful, sizes.sum() // 100)]
    required = (shares[sizes >= _MAIN * sizes.sum()] >= _ALL_BUT_SLIPS).any(axis=0)
    separating = frozenset(compress(events.firsts, _separating(common)))
    deciding = separating.union(compress(events.firsts, required & (common < _NEARLY_ALL).any(axis=0)))
    known = shares[sizes >= events.handful]
    telling = dict(compress(zip(events.firsts, known.T, strict=True), _separating(known)))
    return Endings(deciding, separating, deciding & closers, telling)


def _by_size(events: Events, keys: Ints) -> Ints:
    """Renumber from the commonest. Ties go by the ids, so that the order of the file does not matter."""
    order = np.argsort(events.id_rank)
    found, first, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    ranks = np.argsort(np.lexsort((first, -sizes, found < 0)))
    return np.where(keys < 0, -1, ranks[np.searchsorted(found, keys)])


def _shares(events: Events, codes: Ints) -> Floats:
    """For each ending and common activity, the share of those cases that have it."""
    size = max(codes.max() + 2, 2)
    having = [
        np.bincount(codes[events.log.case[rows]] + 1, minlength=size) for rows in events.firsts.values()
    ]
    sizes = np.maximum(np.bincount(codes + 1, minlength=size), 1)
    return np.asarray((np.reshape(having, (-1, size)) / sizes).T[1:])


def _separating(shares: Floats) -> Bools:
    return np.asarray((shares >= _NEARLY_ALL).any(axis=0) & (shares <= 1 - _NEARLY_ALL).any(axis=0))


def _merged(events: Events, codes: Ints) -> Ints:
    """An ending joins the commonest one from which no activity separates it."""
    shares, into = _shares(events, codes), np.append(np.arange(codes.max() + 1), -1)
    kept: list[int] = []
    for code in range(codes.max() + 1):
        into[code] = next((other for other in kept if not _separating(shares[[code, other]]).any()), code)
        if into[code] == code:
            kept.append(code)
    return _by_size(events, into[codes])


def _behind_common_tails(events: Events, codes: Ints, closers: set[str]) -> Ints:
    """Split an ending whose cases all get archived, say, after exactly one of some rival activities.

    Rivals that neither close the case nor differ by an early exit are just alternative ways to work.
    """
    names, which = np.array(list(events.firsts)), _last_optional(events, codes)
    split = codes.copy()
    for code in np.flatnonzero(np.bincount(codes + 1)[1:] >= 2 * events.handful):
        ways = np.where(codes == code, which, -1)
        rivals = np.flatnonzero(np.bincount(ways + 1)[1:] >= events.handful)
        chosen = np.isin(ways, rivals)
        if len(rivals) < 2 or chosen.sum() < _ALL_BUT_SLIPS * np.sum(codes == code):
            continue
        within = _shares(events, ways)[rivals]
        exclusive = (within[:, rivals].sum(axis=1) <= 2 - _ALL_BUT_SLIPS).all()
        if exclusive and (closers >= set(names[rivals]) or _one_is_an_exit(within)):
            split[chosen] = split.max() + 1 + ways[chosen]
    return split


def _one_is_an_exit(shares: Floats) -> bool:
    """A rival comes several steps early, or at any stage: before or after a step that another always needs."""
    needed = (shares >= _ALL_BUT_SLIPS).any(axis=0)
    either_way = ((shares > 1 - _NEARLY_ALL) & (shares < _NEARLY_ALL)).any(axis=0)
    return bool(np.ptp((shares >= _NEARLY_ALL).sum(axis=1)) >= _EARLY or (needed & either_way).any())


def _last_optional(events: Events, codes: Ints) -> Ints:
    """Of the activities that its ending can do without, the last that each case took up; or -1."""
    shares, last, which = _shares(events, codes), np.full(len(codes), -1), np.full(len(codes), -1)
    for i, rows in enumerate(events.firsts.values()):
        case = events.log.case[rows]
        newer = (shares[codes[case], i] < _ALL_BUT_SLIPS) & (rows > last[case])
        last[case[newer]], which[case[newer]] = rows[newer], i
    return which
