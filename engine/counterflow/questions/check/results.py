"""What a check finds, as plain values."""

from dataclasses import dataclass
from enum import StrEnum

from counterflow.questions.evidence.findings import Group
from counterflow.questions.results import Change


class Standing(StrEnum):
    HELD = "held"
    PARTLY = "partly"
    FAILED = "failed"
    UNCLEAR = "unclear"  # the later cases are too few to tell


@dataclass(frozen=True)
class Band:
    """Later cases that were given about the same chance."""

    cases: int
    stated: float
    met: float
    interval: tuple[float, float]  # of `met`, 90%


@dataclass(frozen=True)
class Predictions:
    standing: Standing
    cases: int
    stated: float  # the mean chance of meeting the goal
    met: float
    error: float  # the mean gap between those two within bands
    skill: float  # by the Brier score: 0 for the earlier cases' share, 1 for certainty that comes true
    covered: float | None  # of a number: the share of the outcomes within their 90% range
    bands: tuple[Band, ...]


@dataclass(frozen=True)
class Advice:
    """One change that many top explanations make. The groups are the cases like those that it was given for."""

    standing: Standing
    change: Change  # a middling example
    cases: int
    stated: float  # the mean chance of those explanations
    had: Group
    lacked: Group
    had_earlier: Group
    lacked_earlier: Group


@dataclass(frozen=True)
class Check:
    standing: Standing
    cut: float  # when the first of the later cases began; NaN for a table, which is split by its rows
    earlier: int
    later: int
    running: int  # of the later situations, which cannot be judged yet
    explained: int
    advised: int  # of those, the ones with an explanation
    predictions: Predictions
    advice: tuple[Advice, ...]
    notes: tuple[str, ...]
