"""What every mechanism can do.

Arrays broadcast to (candidates, repeats, members, situations). One object holds a feature's mechanism in
every member of the ensemble, each with its own parents, so that they are all replayed in one pass.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from counterflow.model.mechanisms.streams import Draws
from counterflow.values import Bools, Floats, Ints, Scale

Values = Mapping[str, Floats]
Uses = dict[str, Bools]
"""Each parent, and the members that have it."""


@dataclass(frozen=True, eq=False)
class Seen:
    """What is known of a feature in a batch of situations."""

    values: Floats  # NaN where it was not observed
    floor: Floats  # what a running case has accrued; else minus infinity

    @classmethod
    def nothing(cls, situations: int) -> "Seen":
        return cls(np.full((1, 1, situations), np.nan), np.full((1, 1, situations), -np.inf))

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.values)


@dataclass(frozen=True, eq=False)
class Noise:
    """The feature's factual value, and what its mechanism needs to replay it. Situations are the last axis."""

    value: Floats
    arrays: tuple[Floats, ...] = ()
    inner: tuple["Noise", ...] = ()

    def take(self, situations: Ints) -> "Noise":
        return Noise(
            self.value.take(situations, -1),
            tuple(array.take(situations, -1) for array in self.arrays),
            tuple(noise.take(situations) for noise in self.inner),
        )


class Mechanism(Protocol):
    def uses(self) -> Uses: ...

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        """Draws of the noise, given the parents in `world`: from its prior where nothing was observed."""

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        """The value with the same noise and `changed` parents. Without a change it is exactly `noise.value`."""

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        """The form's name and the equation of the first member, which is fitted to the data as it is."""


def now(names: Iterable[str], world: Values, changed: Values) -> dict[str, Floats]:
    return {name: changed[name] if name in changed else world[name] for name in names}


def combined(*uses: Uses) -> Uses:
    merged: Uses = {}
    for some in uses:
        for parent, members in some.items():
            merged[parent] = merged.get(parent, False) | members
    return {parent: members for parent, members in merged.items() if members.any()}
