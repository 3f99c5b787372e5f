"""All that the search knows of a model. Causal and correlational models both fit it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol, Self

from counterflow.features.table import SituationTable
from counterflow.features.timeline import Step
from counterflow.values import Floats, Ints


class Depth(Enum):
    """How many draws a replay takes. What each is in numbers depends on what a draw costs."""

    GLANCE = auto()  # enough to tell which way a change goes, and about how far
    ROUGH = auto()  # enough to tell which candidates are worth a closer look
    FULL = auto()


class Twins(Protocol):
    """A batch of situations, ready to be replayed. A situation's draws never depend on the others."""

    def take(self, situations: Ints) -> Self:
        """Those of the batch, repeats included."""

    def replay(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        """Draws of the `wanted` features under `changes`.

        A change has the shape (candidates, situations), with NaN for "leave it be". A result has the shape
        (candidates, repeats, members, situations), where any of the first three may be 1.
        """

    def timelines(self, changes: Mapping[str, Floats], draws: Ints) -> list[tuple[Step, ...]]:
        """For one candidate, each situation's steps in one of its draws. Empty unless the target is a time."""


class Predictor(Protocol):
    @property
    def exact(self) -> bool:
        """Whether it is known to be true, so that it may claim certainty."""

    def paths(self, feature: str) -> list[tuple[str, ...]]:
        """Some stable paths from `feature` to the target, as the features between; none if it has no effect."""

    def stable(self, feature: str) -> bool:
        """Whether it has a path whichever way the undecided edges point."""

    def abduct(self, situations: SituationTable, depth: Depth = Depth.FULL) -> Twins: ...


@dataclass(frozen=True, eq=False)
class Wrapping:
    """What a predictor shares with the one whose replays it alters."""

    inner: Predictor

    @property
    def exact(self) -> bool:
        return self.inner.exact

    def paths(self, feature: str) -> list[tuple[str, ...]]:
        return self.inner.paths(feature)

    def stable(self, feature: str) -> bool:
        return self.inner.stable(feature)
