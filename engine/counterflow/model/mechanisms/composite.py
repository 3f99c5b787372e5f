"""Mechanisms made of others: what may be skipped, what adds up, and what differs between members."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.model.mechanisms.contract import Mechanism, Noise, Seen, Uses, Values, combined
from counterflow.model.mechanisms.streams import Draws
from counterflow.values import Floats, Ints, Scale

_ALL = np.ones(1, dtype=bool)


@dataclass(frozen=True, eq=False)
class Gated:
    """A value that exists only if its activity happened. Where it did not, it is drawn for when it would."""

    gate: str
    inner: Mechanism

    def uses(self) -> Uses:
        return combined({self.gate: _ALL}, self.inner.uses())

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        inner = self.inner.abduct(world, seen, draws)
        return Noise(np.where((world[self.gate] > 0) | seen.known, inner.value, np.nan), inner=(inner,))

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        count = changed.get(self.gate, world[self.gate])
        return np.where(count > 0, self.inner.predict(world, changed, noise.inner[0]), np.nan)

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        form, equation = self.inner.describe(name, scales)
        return form, f"{equation}, if {self.gate} > 0"


@dataclass(frozen=True, eq=False)
class Total:
    """A sum over an activity's instances: their count times `inner`, the mean of one."""

    gate: str
    inner: Mechanism

    def uses(self) -> Uses:
        return combined({self.gate: _ALL}, self.inner.uses())

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        count = world[self.gate]
        shared = np.maximum(count, 1)
        each = Seen(np.where(count > 0, seen.values / shared, np.nan), seen.floor / shared)
        inner = self.inner.abduct(world, each, draws)
        unseen = Seen.nothing(len(draws.keys))
        kept, dropped = (self.inner.abduct(world, unseen, draws.named(label)).value for label in "ab")
        ratio = (np.abs(dropped) + 1e-9) / (np.abs(kept) + 1e-9)
        value = np.where(seen.known, seen.values, inner.value * count)
        return Noise(value, (ratio, np.where(count > 0, kept - inner.value, 0)), (inner,))

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        before, (ratio, surplus) = world[self.gate], noise.arrays
        each = self.inner.predict(world, changed, noise.inner[0])
        total = noise.value + (each - noise.inner[0].value) * before
        if self.gate not in changed:
            return total
        # The log does not say how the total fell on the instances, nor how long a further one would take.
        count = changed[self.gate]
        kept = count / (count + np.maximum(before - count, 0) * ratio + (count == 0))
        return np.asarray(total * kept + np.maximum(count - before, 0) * np.maximum(each + surplus, 0))

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        form, equation = self.inner.describe(name, scales)
        return form, f"{name} = {self.gate} * ({equation.removeprefix(f'{name} = ')})"


@dataclass(frozen=True, eq=False)
class Summed:
    """A duration as the sum of its measured stretches, and a `rest` with causes of its own."""

    parts: tuple[str, ...]
    rest: Mechanism

    def uses(self) -> Uses:
        return combined(dict.fromkeys(self.parts, _ALL), self.rest.uses())

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        parts = sum(np.fmax(world[part], 0) for part in self.parts)
        rest = self.rest.abduct(world, Seen(seen.values - parts, seen.floor - parts), draws)
        value = seen.values if seen.known.all() else np.where(seen.known, seen.values, parts + rest.value)
        return Noise(value, (np.maximum(seen.floor, 0),), (rest,))

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        change = self.rest.predict(world, changed, noise.inner[0]) - noise.inner[0].value
        for part in self.parts:
            if part in changed:
                change = change + (np.fmax(changed[part], 0) - np.fmax(world[part], 0))
        return np.maximum(noise.value + change, np.minimum(noise.arrays[0], noise.value))

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        rest = self.rest.describe(name, scales)[1].removeprefix(f"{name} = ")
        return "sum of parts", f"{name} = {' + '.join(self.parts)} + ({rest})"


@dataclass(frozen=True, eq=False)
class LaidOut:
    """A time target, which a replay measures on the timeline that its `inputs` make.

    `summary` knows no clock. It stands in where there is no trace, as for a case that the model imagines.
    """

    inputs: tuple[str, ...]
    summary: Mechanism

    def uses(self) -> Uses:
        return combined(dict.fromkeys(self.inputs, _ALL), self.summary.uses())

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        return self.summary.abduct(world, seen, draws)

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        return self.summary.predict(world, changed, noise)

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        if not self.inputs:
            return self.summary.describe(name, scales)
        return "timeline", f"{name} = timeline({', '.join(self.inputs)})"


@dataclass(frozen=True, eq=False)
class Mixture:
    """Members that chose different forms, or a different direction for an edge."""

    variants: tuple[Mechanism, ...]  # each has only its own members; the first member's comes first
    chosen: Ints  # by member

    def uses(self) -> Uses:
        found: Uses = {}
        for variant, members in zip(self.variants, self._members, strict=True):
            for parent, using in variant.uses().items():
                found.setdefault(parent, np.zeros(len(self.chosen), dtype=bool))[members] = using
        return found

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        inner = tuple(
            variant.abduct(
                self._among(i, world),
                Seen(self._own(i, seen.values), self._own(i, seen.floor)),
                draws.among(self._members[i]),
            )
            for i, variant in enumerate(self.variants)
        )
        return Noise(seen.values if seen.known.all() else self._joined([n.value for n in inner]), inner=inner)

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        return self._joined(
            [
                variant.predict(self._among(i, world), self._among(i, changed), noise.inner[i])
                for i, variant in enumerate(self.variants)
            ]
        )

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        return self.variants[0].describe(name, scales)

    @cached_property
    def _members(self) -> list[Ints]:
        return [np.flatnonzero(self.chosen == i) for i in range(len(self.variants))]

    @cached_property
    def _parents(self) -> list[Uses]:
        return [variant.uses() for variant in self.variants]

    def _own(self, variant: int, values: Floats) -> Floats:
        return values if values.shape[-2] == 1 else values.take(self._members[variant], -2)

    def _among(self, variant: int, values: Values) -> Values:
        return {name: self._own(variant, values[name]) for name in self._parents[variant] if name in values}

    def _joined(self, values: list[Floats]) -> Floats:
        outer = np.broadcast_shapes(*(value.shape[:-2] for value in values))
        joined = np.empty((*outer, len(self.chosen), values[0].shape[-1]))
        for members, value in zip(self._members, values, strict=True):
            joined[..., members, :] = value
        return joined
