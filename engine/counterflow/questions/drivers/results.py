"""What `drivers` finds, as plain values. Dates are seconds since 1970 on the log's own clock."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from counterflow.features.table import Feature
from counterflow.profile.causes import Cause
from counterflow.questions.drivers.conditions import Condition
from counterflow.questions.tally import Tally
from counterflow.roles.assessment import Role

_MOST_TURNS = 3


@dataclass(frozen=True, eq=False)
class Driver:
    conditions: tuple[Condition, ...]
    roles: tuple[Role, ...]
    case_ids: NDArray[np.object_]  # one for each of its situations
    misses: int
    interval: tuple[float, float]  # of its miss rate
    missed_otherwise: float
    adds: bool  # it stands out even given the other drivers and the eras
    cause: bool  # in the model, each of its features has a stable path to the target
    goes_with: tuple[Feature, ...]  # what accounts for most of it, if anything
    goes_with_era: bool
    offered: bool  # its features were candidates for the model, which a weekday is not

    @property
    def cases(self) -> int:
        return len(self.case_ids)

    @property
    def missed(self) -> float:
        return self.misses / self.cases

    @property
    def excess(self) -> float:
        """The misses that it would not have at the others' rate."""
        return self.misses - self.cases * self.missed_otherwise


@dataclass(frozen=True)
class Era:
    """The cases that began from `first` to `last`."""

    first: float
    last: float
    cases: int
    misses: int
    interval: tuple[float, float]
    missed_otherwise: float  # of all other cases
    bad: bool  # it missed clearly more often than they did, and than the other eras

    @property
    def missed(self) -> float:
        return self.misses / self.cases


@dataclass(frozen=True)
class Shift:
    """A difference between two periods: in a wait's median, or in the share of cases that meet a condition."""

    what: Feature | Condition
    before: float
    after: float


@dataclass(frozen=True)
class Turn:
    """The beginning of an era, and what changed with it."""

    shifts: tuple[Shift, ...]
    arrivals: tuple[float, float] | None  # cases a week before and after, if that changed


@dataclass(frozen=True)
class WaitChange:
    at: float  # from about this date on, the step was done after the new wait
    wait: Shift
    shifts: tuple[Shift, ...]  # of what is recorded at that step


@dataclass(frozen=True)
class TimeLost:
    """One stretch of a time target, over the situations that missed the goal."""

    feature: Feature
    seconds: float  # the mean
    seconds_when_met: float | None
    share: float
    causes: dict[Cause, float]  # of a wait: the share of it that each reason accounts for
    days: tuple[int, ...]  # from Monday, if its step is done on only a few


@dataclass(frozen=True)
class Findings:
    tally: Tally
    drivers: tuple[Driver, ...]
    eras: tuple[Era, ...]
    turns: tuple[Turn, ...]  # one for each era but the first
    wait_changes: tuple[WaitChange, ...]
    time_lost: tuple[TimeLost, ...]
    notes: tuple[str, ...]

    @property
    def main_drivers(self) -> list[Driver]:
        """Those that do not merely go with something else."""
        return [driver for driver in self.drivers if driver.adds and not driver.goes_with]

    @property
    def worst_era(self) -> Era | None:
        """The one with most misses beyond the other eras' rate."""
        worse = (era for era in self.eras if era.bad)
        return max(worse, key=lambda era: era.misses - era.cases * era.missed_otherwise, default=None)

    @property
    def largest_wait_change(self) -> WaitChange:
        return max(self.wait_changes, key=lambda change: abs(change.wait.after - change.wait.before))

    @property
    def main_turns(self) -> list[int]:
        """The few that moved most misses, in the order of time."""
        moved = [abs(old.missed - new.missed) * min(old.cases, new.cases) for old, new in pairwise(self.eras)]
        return sorted(sorted(range(len(moved)), key=lambda index: -moved[index])[:_MOST_TURNS])

    @property
    def too_recent(self) -> int:
        """The situations that met or missed the goal, and are in no era."""
        return self.tally.judged - sum(era.cases for era in self.eras)
