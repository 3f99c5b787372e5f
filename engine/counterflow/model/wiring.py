"""Which mechanism feeds which, and in what order they can be computed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.model.mechanisms.contract import Mechanism, Uses
from counterflow.model.mechanisms.members import in_first


@dataclass(frozen=True, eq=False)
class Wiring:
    """Which mechanism feeds which, in any member."""

    mechanisms: Mapping[str, Mechanism]
    members: int

    @cached_property
    def uses(self) -> dict[str, Uses]:
        return {name: mechanism.uses() for name, mechanism in self.mechanisms.items()}

    @cached_property
    def schedule(self) -> list[str]:
        """A sequence that holds each member's causal order. Where they differ, a feature recurs."""
        done = {name: np.zeros(self.members, dtype=bool) for name in self.mechanisms}
        schedule: list[str] = []
        for _ in self.mechanisms:
            for name, uses in self.uses.items():
                ready = np.ones(self.members, dtype=bool)
                for parent, members in uses.items():
                    ready &= done[parent] | ~members
                if (ready & ~done[name]).any():
                    done[name] = ready
                    schedule.append(name)
            if all(each.all() for each in done.values()):
                break
        return schedule

    def first(self, members: int) -> "Wiring":
        """Of the first so many members."""
        if members >= self.members:
            return self
        if members not in self._firsts:
            mechanisms = {name: in_first(each, members) for name, each in self.mechanisms.items()}
            self._firsts[members] = Wiring(mechanisms, members)
        return self._firsts[members]

    @cached_property
    def _firsts(self) -> dict[int, "Wiring"]:
        return {}

    def ancestors(self, names: Iterable[str]) -> set[str]:
        """The features themselves included."""
        found = list(names)
        for name in found:
            found += [parent for parent in self.uses[name] if parent not in found]
        return set(found)
