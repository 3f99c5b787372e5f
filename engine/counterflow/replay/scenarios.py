"""Counterfactuals as the layout takes them. Each is one draw of one candidate in one situation."""

from collections.abc import Sequence
from dataclasses import dataclass

from counterflow.features.stretches import Stretch
from counterflow.values import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Edit:
    """What becomes of a stretch's instances. NaN leaves one be."""

    stretch: Stretch
    among: Bools  # by activity
    ratio: Floats  # of each real instance's time
    extra: Floats  # seconds added to it
    new: Floats | None = None  # the time of all the instances that did not really happen
    on_the_wall: bool = False  # it is forced, in seconds of the wall clock


@dataclass(frozen=True, eq=False)
class Move:
    """An activity's line and clock, or -1."""

    activity: int
    line: Ints
    clock: Ints
    differs: Bools  # from the real one
    personal: bool


@dataclass(frozen=True, eq=False)
class Scenarios:
    situation: Ints
    route: Ints
    luck: Floats
    edits: Sequence[Edit] = ()
    moves: Sequence[Move] = ()
