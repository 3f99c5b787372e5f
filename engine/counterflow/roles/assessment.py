"""A feature's role, with the reason for it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self


class Role(StrEnum):
    DECISION = "decision"  # an attribute that the organisation sets, or which way a choice went
    PERSON = "person"  # who does or owns the work
    TIMING = "timing"  # how long a step was waited for
    FACT = "fact"  # given or found
    HINDSIGHT = "hindsight"  # known only afterwards, or following from how the case went
    ID = "id"  # names a thing

    @property
    def is_cause(self) -> bool:
        return self not in (Role.HINDSIGHT, Role.ID)

    @property
    def is_lever(self) -> bool:
        return self in (Role.DECISION, Role.PERSON, Role.TIMING)


@dataclass(frozen=True)
class Assessment:
    role: Role
    reason: str  # a clause about the feature, as in "it is known at the case's first event"
    stated: bool = False  # by the user, where a detector only proposes
    refusal: str = ""  # why it is no lever here, although its role is one
    required: bool = False  # of a step's count: it may be done less often, but not skipped
    goes_on: bool = False  # of a step's count: its repeats are mostly one piece of work, taken up again

    @property
    def lever(self) -> bool:
        return self.role.is_lever and not self.refusal

    @property
    def assumed(self) -> bool:
        """Data cannot tell a finding from a decision."""
        return self.lever and self.role is Role.DECISION and not self.stated

    def refused(self, refusal: str) -> Self:
        """The first refusal stands."""
        return replace(self, refusal=refusal) if self.lever else self
