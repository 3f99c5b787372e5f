"""What the search finds, as plain values. All values are codes of their feature's scale."""

from dataclasses import dataclass
from enum import StrEnum

from counterflow.features.table import Feature
from counterflow.features.time_spent import TimeSpent
from counterflow.features.timeline import Step
from counterflow.questions.evidence.findings import NO_EVIDENCE, Evidence
from counterflow.questions.waits import Usual


class Status(StrEnum):
    REACHED = "reached"
    BEST_EFFORT = "best_effort"
    NOT_FOUND = "not_found"
    ALREADY_MET = "already_met"


class Obstacle(StrEnum):
    """Why nothing was found."""

    NO_PATH = "no_path"  # no lever has a stable path to the target
    NO_ROOM = "no_room"  # those that do cannot move in this case
    FALLS_SHORT = "falls_short"  # the ranges do not go far enough
    CUT_OFF = "cut_off"  # `max_changes` stopped a search that was still gaining
    CONTRADICTED = "contradicted"  # by the log, for every plan that the model had
    NO_TARGET = "no_target"  # the log lacks this situation's target


@dataclass(frozen=True)
class Change:
    feature: Feature
    before: float  # NaN if skipped, unrecorded or still to come
    after: float  # NaN if it would have been skipped
    choice: Feature | None = None  # that it is an alternative of, where the case goes another way
    usual: Usual | None = None  # for a wait that shrinks


@dataclass(frozen=True)
class Outcome:
    """A counterfactual of one situation."""

    changes: tuple[Change, ...]
    effects: tuple[Change, ...]  # the downstream features that move
    predicted: float  # the median, or the likeliest level
    interval: tuple[float, float]  # the central 90%; for a category, `predicted` twice
    probability: float | None  # of meeting the goal, where there is one
    supported: bool  # the log holds cases like the changed one
    confounded: tuple[Feature, ...] = ()  # changed features that may share a hidden cause with the target
    assumed: tuple[Feature, ...] = ()  # changed decisions that the user has not named
    cautions: tuple[str, ...] = ()  # sentences on what the model cannot vouch for
    evidence: Evidence = NO_EVIDENCE
    timeline: tuple[Step, ...] = ()  # of the median draw, for a time target


@dataclass(frozen=True)
class Explanation:
    outcome: Outcome
    distance: float


@dataclass(frozen=True)
class Attribution:
    """The gap between a situation and the typical one: `typical`, the shares and `unexplained` add up to it.

    The amounts are in the target's unit, or chances of meeting the goal where it is not a number.
    """

    typical: float
    shares: tuple[tuple[Feature, float], ...]  # largest first
    unexplained: float


@dataclass(frozen=True)
class Sensitivity:
    """Whether another value of a sensitive attribute, alone, would have changed the outcome."""

    feature: Feature
    outcome: Outcome | None  # of the value that helps most; None without a path to the target
    paths: tuple[tuple[Feature, ...], ...]  # the features that each path passes; () is the direct one
    decisive: bool  # that value would more likely than not have met the goal
    too_few: tuple[tuple[float, int], ...] = ()  # values with too few cases to tell, and how many had each
    known: bool = True  # False where those leave nothing to compare this situation with


@dataclass(frozen=True)
class Situation:
    row: int  # in the table
    case: str
    number: int
    observed: float  # NaN if running or unrecorded
    running: bool


@dataclass(frozen=True)
class Refusal:
    feature: str
    reason: str  # a clause


@dataclass(frozen=True)
class Answer:
    """For a running case, `ALREADY_MET` means that it is on course with the asked confidence."""

    situation: Situation
    status: Status
    explanations: tuple[Explanation, ...] = ()
    obstacle: Obstacle | None = None
    closest: Outcome | None = None  # the best attempt, where it falls short or was cut off
    unchanged: Outcome | None = None  # where a running case is heading
    attribution: Attribution | None = None
    sensitivities: tuple[Sensitivity, ...] = ()
    siblings: tuple[int, ...] = ()  # other situations of the case that met the goal
    time_spent: tuple[TimeSpent, ...] = ()
    closed_days: float = (
        0.0  # the seconds of its waits that lay on them, if without those it would have met the goal
    )
    refusals: tuple[Refusal, ...] = ()  # where nothing was found: the levers that could not be used
    cut_short: Outcome | None = None  # and a plan that does not count, as the case would have ended otherwise
    facts: tuple[Refusal, ...] = ()  # and the facts that explain the miss, strongest first


@dataclass(frozen=True)
class WhatIf:
    situation: Situation
    outcome: Outcome
