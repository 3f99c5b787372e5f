"""What knowledge and time leave open to a search, whose features go by their index."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.values import Bools

STAGE = "Searching for the graph"


@dataclass(frozen=True, eq=False)
class Constraints:
    """Knowledge and time, as matrices indexed by (cause, effect)."""

    allowed: Bools
    required: Bools

    @cached_property
    def may_precede(self) -> Bools:
        return closure(self.allowed)

    @cached_property
    def before(self) -> Bools:
        """The pairs whose order is settled."""
        return closure(self.required | (self.may_precede & ~self.may_precede.T))


def closure(edges: Bools) -> Bools:
    """Whether a directed path leads from each node to each other."""
    paths = edges.copy()
    for via in range(len(paths)):
        paths |= np.outer(paths[:, via], paths[via])
    return paths
