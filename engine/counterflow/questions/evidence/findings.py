"""What the log says of one counterfactual, as plain values."""

import math
from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    AGREES = "agrees"
    UNCLEAR = "unclear"
    NONE = "none"  # too few similar cases had the change, or lacked it
    CONTRADICTS = "contradicts"


@dataclass(frozen=True)
class Group:
    cases: int = 0
    met: float = math.nan  # the share of them that met the goal


@dataclass(frozen=True)
class Evidence:
    """Real cases that were like this one before the change."""

    verdict: Verdict = Verdict.NONE
    had: Group = field(default_factory=Group)
    lacked: Group = field(default_factory=Group)
    examples: tuple[str, ...] = ()  # the nearest cases that had the change and met the goal
    claimed: float | None = None  # the model's chance, where the evidence allows only less
    overlap: bool = True  # False where cases like this one never get the change
    head_start: int = 0  # 1 or -1 where the chance differs from theirs as this case had less or further to go


NO_EVIDENCE = Evidence()
