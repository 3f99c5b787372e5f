"""What the user knows of the causal graph: required and forbidden edges, and tiers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product

from counterflow.errors import InputError
from counterflow.model.discovery.tetrad import Pair, Tiers, read_knowledge
from counterflow.settings import Settings


@dataclass(frozen=True)
class Knowledge:
    """Pairs are (cause, effect); no feature causes one of an earlier tier. It cannot contradict itself."""

    required: frozenset[Pair] = frozenset()
    forbidden: frozenset[Pair] = frozenset()
    tiers: Tiers = ()

    def __post_init__(self) -> None:
        for index, tier in enumerate(self.tiers):
            if twice := [name for name in tier if self._tier[name] != index]:
                raise InputError(f"'{twice[0]}' is in two tiers. Keep it in one.")
        if both := self.required & self.forbidden:
            raise InputError(f"The edge {_arrows(min(both))} is both required and forbidden. Drop one.")
        if backward := [pair for pair in self._paths if self._is_backward(*pair)]:
            cause, effect = min(backward)
            raise InputError(
                f"Required edges lead from '{cause}' to '{effect}', which is in an earlier tier. "
                "Drop an edge or change the tiers."
            )

    @property
    def names(self) -> tuple[str, ...]:
        """Every feature that is mentioned."""
        pairs = sorted(self.required | self.forbidden)
        return tuple(dict.fromkeys(name for group in (*self.tiers, *pairs) for name in group))

    def allows(self, cause: str, effect: str) -> bool:
        """Whether the edge is not forbidden, keeps to the tiers and closes no cycle of required edges."""
        return not (
            cause == effect
            or (cause, effect) in self.forbidden
            or (effect, cause) in self._paths
            or self._is_backward(cause, effect)
        )

    def overridden_by(self, edits: "Knowledge") -> "Knowledge":
        """Both together; where they disagree, `edits` holds."""
        required = edits.required | {pair for pair in self.required if edits.allows(*pair)}
        forbidden, tiers = self.forbidden, self.tiers
        if edits.tiers or any(self._is_backward(*pair) for pair in _paths(required)):
            # These tiers no longer stand as a whole, so keep what they say of each pair.
            pairs = set(product(self._tier, self._tier)) - set(product(edits._tier, edits._tier))
            forbidden, tiers = forbidden | {pair for pair in pairs if self._is_backward(*pair)}, edits.tiers
        return Knowledge(required, (forbidden - required) | edits.forbidden, tiers)

    def _is_backward(self, cause: str, effect: str) -> bool:
        return cause in self._tier and effect in self._tier and self._tier[cause] > self._tier[effect]

    @cached_property
    def _tier(self) -> dict[str, int]:
        return {name: index for index, tier in enumerate(self.tiers) for name in tier}

    @cached_property
    def _paths(self) -> set[Pair]:
        return _paths(self.required)


def gather(settings: Settings, resolve: Callable[[str], str]) -> Knowledge:
    """The knowledge file and the settings' own edges and tiers, in canonical names."""
    edits = Knowledge(
        frozenset((resolve(cause), resolve(effect)) for cause, effect in settings.required),
        frozenset((resolve(cause), resolve(effect)) for cause, effect in settings.forbidden),
        tuple(tuple(map(resolve, tier)) for tier in settings.tiers),
    )
    if settings.knowledge is None:
        return edits
    stated = read_knowledge(settings.knowledge, resolve)
    try:
        filed = Knowledge(*stated)
    except InputError as error:
        raise InputError(f"{settings.knowledge}: {error}") from error
    return filed.overridden_by(edits)


def _paths(edges: Iterable[Pair]) -> set[Pair]:
    """Every (ancestor, descendant) pair."""
    parents: dict[str, list[str]] = {}
    for cause, effect in sorted(edges):
        parents.setdefault(effect, []).append(cause)
    ancestors: dict[str, set[str]] = {}
    try:
        for name in TopologicalSorter(parents).static_order():
            direct = parents.get(name, [])
            ancestors[name] = set(direct).union(*(ancestors[parent] for parent in direct))
    except CycleError as error:
        raise InputError(
            f"The edges {_arrows(error.args[1])} form a cycle. Remove or reverse one of them."
        ) from error
    return {(ancestor, name) for name, found in ancestors.items() for ancestor in found}


def _arrows(names: Iterable[str]) -> str:
    return " -> ".join(f"'{name}'" for name in names)
