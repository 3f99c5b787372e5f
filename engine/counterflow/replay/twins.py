"""Abduction, action and prediction for a batch of situations, in every member at once."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from counterflow.features.table import Cell, Column, SituationTable
from counterflow.features.timeline import Step
from counterflow.model.mechanisms.composite import Gated, Total
from counterflow.model.mechanisms.contract import Noise, Seen, Values, now
from counterflow.model.mechanisms.streams import Draws, situation_keys
from counterflow.model.wiring import Wiring
from counterflow.values import Bools, Floats, Ints


class _Lazy(dict[str, Floats]):
    def __init__(self, make: Callable[[str], Floats]) -> None:
        self._make = make

    def __contains__(self, name: object) -> bool:
        return True

    def __missing__(self, name: str) -> Floats:
        return self.setdefault(name, self._make(name))


@dataclass(frozen=True, eq=False)
class Twins:
    """Noise is abducted, and copied by `take`, only for the features that a change reaches."""

    wiring: Wiring
    world: Values  # the factual values, drawn where they were not observed
    noise: Callable[[str], Noise]
    past: Mapping[str, Bools]  # what running cases have behind them
    unheard: Mapping[str, Collection[str]]  # parents whose changes do not reach a feature
    source: "tuple[Twins, Ints] | None" = None  # the whole batch, and where these lie in it

    @classmethod
    def of(
        cls,
        wiring: Wiring,
        table: SituationTable,
        seed: int,
        count: int,
        unheard: Mapping[str, Collection[str]] | None = None,
    ) -> Self:
        draws = Draws(seed, situation_keys(table), count // wiring.members, wiring.members)
        seen = {name: _seen(table[name]) for name in wiring.mechanisms}
        world = {name: each.values for name, each in seen.items()}

        def abduct(name: str) -> Noise:
            return wiring.mechanisms[name].abduct(world, seen[name], draws.named(name))

        for name in wiring.schedule:
            cells = table[name].cells
            if (unknown := (cells == Cell.UNRECORDED) | (cells == Cell.PENDING)).any():
                world[name] = np.where(unknown, abduct(name).value, seen[name].values)
        past = {name: ~table.finished & (table[name].cells != Cell.PENDING) for name in wiring.mechanisms}
        past = {name: rows for name, rows in past.items() if rows.any()}
        return cls(wiring, world, cache(abduct), past, unheard or {})

    def take(self, situations: Ints) -> Self:
        whole, places = (self.source[0], self.source[1][situations]) if self.source else (self, situations)
        return type(self)(
            self.wiring,
            _Lazy(lambda name: whole.world[name].take(places, -1)),
            cache(lambda name: whole.noise(name).take(places)),
            {name: rows[situations] for name, rows in self.past.items() if rows[situations].any()},
            self.unheard,
            (whole, places),
        )

    def replay(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        """The situations with `changes` forced and everything else as it was."""
        values = now(wanted, self.world, self.changed(changes, wanted))
        return {name: each.reshape((1,) * (4 - each.ndim) + each.shape) for name, each in values.items()}

    def timelines(self, changes: Mapping[str, Floats], draws: Ints) -> list[tuple[Step, ...]]:
        return [()] * len(draws)

    def changed(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        """Those of the `wanted` features and their causes that move."""
        needed = self.wiring.ancestors(wanted)
        changed: dict[str, Floats] = {}
        for name in self.wiring.schedule:
            if name not in needed:
                continue
            moved = not changed.keys().isdisjoint(self.wiring.uses[name].keys() - self.unheard.get(name, ()))
            if name in changes:
                changed[name] = self._forced(name, changes[name][:, None, None, :], changed, moved)
            elif moved:
                changed[name] = self.natural(name, changed)
            if name in changed and (changed[name] == self.world[name]).all():
                del changed[name]
        return changed

    def natural(self, name: str, changed: Values, heard: str | None = None) -> Floats:
        """As its mechanism gives it. One of its unheard parents may be `heard` after all."""
        if unheard := {*self.unheard.get(name, ())} - {heard}:
            changed = {parent: values for parent, values in changed.items() if parent not in unheard}
        value = self.wiring.mechanisms[name].predict(self.world, changed, self.noise(name))
        return np.where(self.past[name], self.world[name], value) if name in self.past else value

    def _forced(self, name: str, value: Floats, changed: Values, moved: bool) -> Floats:
        free = np.isnan(value)
        if isinstance(mechanism := self.wiring.mechanisms[name], Gated | Total):
            # What is set at an activity cannot act where that is skipped.
            skipped = changed.get(mechanism.gate, self.world[mechanism.gate]) <= 0
            free = free | skipped if skipped.any() else free
        if not free.any():
            return value
        return np.where(free, self.natural(name, changed) if moved else self.world[name], value)


def _seen(column: Column) -> Seen:
    accrued = (column.cells == Cell.PENDING) & ~np.isnan(column.values)
    values, floor = (
        np.where(column.observed, column.values, np.nan),
        np.where(accrued, column.values, -np.inf),
    )
    return Seen(values[None, None], floor[None, None])
