"""How the situations stand to the goal. Every count in a summary comes from here."""

from dataclasses import dataclass

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.values import Bools


@dataclass(frozen=True)
class Tally:
    """`met`, `missed`, `running` and `unrecorded` add up to the situations."""

    met: int
    missed: int
    running: int
    overdue: int  # of the running ones, those whose time or count has already passed the goal
    unrecorded: int  # finished, but the log lacks the target's value
    absent: (
        int  # cases of the log without a situation: they never reach the target, or `where` leaves them out
    )

    @property
    def judged(self) -> int:
        return self.met + self.missed

    @property
    def situations(self) -> int:
        return self.judged + self.running + self.unrecorded


def judged(table: SituationTable) -> Bools:
    """The rows that either met the goal or missed it."""
    return np.asarray(table.finished & table[table.target].observed)


def missed(table: SituationTable, goal: Goal) -> Bools:
    return np.asarray(judged(table) & ~goal.met(table[table.target].values))


def tally(table: SituationTable, goal: Goal, cases_in_log: int | None) -> Tally:
    known, misses = int(judged(table).sum()), int(missed(table, goal).sum())
    running = int((~table.finished).sum())
    overdue = int((~table.finished & (table[table.target].values > goal.high)).sum())
    absent = 0 if cases_in_log is None else cases_in_log - len(set(table.cases))
    return Tally(known - misses, misses, running, overdue, len(table) - known - running, absent)
