"""Random streams. Each derives from the seed and from names, never from a position in a batch."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.features.table import SituationTable
from counterflow.values import Floats, Ints

Keys = NDArray[np.uint64]


def generator(seed: int, *labels: str) -> np.random.Generator:
    return np.random.default_rng([seed, *(crc32(label.encode()) for label in labels)])


def situation_keys(table: SituationTable) -> Keys:
    """A number per row that depends only on its case id and situation number."""
    return mix(pd.util.hash_array(table.cases, categorize=False) + table.situations.astype(np.uint64))


def mix(keys: Keys) -> Keys:
    """SplitMix64's finaliser: near keys give unrelated results."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


@dataclass(frozen=True, eq=False)
class Draws:
    """Uniform noise for a batch of situations, spread evenly over (0, 1) within each of them."""

    seed: int
    keys: Keys
    repeats: int
    members: int
    label: str = ""
    subset: Ints | None = None  # of the members

    def among(self, members: Ints) -> Self:
        return replace(self, subset=members if self.subset is None else self.subset[members])

    def named(self, label: object) -> Self:
        """An independent stream."""
        return replace(self, label=f"{self.label}/{label}")

    def uniform(self) -> Floats:
        """Of the shape (repeats, members, situations)."""
        strata, salt = _strata(self.seed, self.label, self.repeats, self.members)
        shifted = (strata if self.subset is None else strata[:, self.subset]) + mix(
            self.keys ^ salt
        ) / 2.0**64
        return np.clip(shifted - (shifted >= 1), 1e-9, 1 - 1e-9)

    def per_member(self) -> Floats:
        """One repeat only, for noise too slight to be worth more."""
        return replace(self, repeats=1).uniform()


@lru_cache(maxsize=4096)
def _strata(seed: int, label: str, repeats: int, members: int) -> tuple[Floats, np.uint64]:
    random = generator(seed, "noise", label)
    strata = random.permutation(repeats * members) / (repeats * members)
    return strata.reshape(repeats, members, 1), random.integers(2**63, dtype=np.uint64)
