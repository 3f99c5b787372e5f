"""A mechanism from the user's equation. With its parents observed, abduction is exact."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import SituationTable
from counterflow.model.mechanisms.contract import Noise, Seen, Uses, Values, now
from counterflow.model.mechanisms.equations import Equation, parse_equations
from counterflow.model.mechanisms.expression import SYNTAX
from counterflow.model.mechanisms.numbers import RANKS
from counterflow.model.mechanisms.streams import Draws
from counterflow.values import Floats, Kind, Scale


@dataclass(frozen=True, eq=False)
class Given:
    text: str
    quantiles: Floats  # of the noise in the log, for situations that lack the value
    skippable: tuple[str, ...]  # parents that count as 0 where their activity was skipped
    highest: float | None  # of a feature whose values are whole and from 0
    syntax: int = 1  # of `text`; model files of the first syntax lack the field

    @classmethod
    def of(cls, equation: Equation, table: SituationTable) -> "Given":
        column, scale = table[equation.name], table[equation.name].feature.scale
        highest = {Kind.FLAG: 1.0, Kind.COUNT: np.inf}.get(
            scale.kind, len(scale.levels) - 1.0 if scale.levels else None
        )
        skippable = tuple(name for name in equation.parents if table[name].feature.gate)
        blank = cls(equation.text, np.zeros(0), skippable, highest, SYNTAX)
        noise = column.values - blank._expected({name: table[name].values for name in equation.parents})
        complete = np.all([table[name].observed for name in (equation.name, *equation.parents)], axis=0)
        for case in table.cases[complete & ~np.isfinite(noise)]:
            raise InputError(
                f"The equation on line {equation.line} has no value for case '{case}', as with a log of 0 or a "
                "division by 0. Guard it with max(), or leave such cases out with --where."
            )
        noise = noise[column.observed & np.isfinite(noise)]
        if not len(noise):
            raise InputError(
                f"The equation on line {equation.line} has no value for any case, as '{equation.name}' or a "
                "parent is always missing. Check it against the data."
            )
        return cls(
            equation.text, np.quantile(noise, RANKS, method="inverted_cdf"), skippable, highest, SYNTAX
        )

    def uses(self) -> Uses:
        return dict.fromkeys(self._equation.parents, np.ones(1, dtype=bool))

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        expected, value = self._expected(world) + np.zeros_like(seen.floor), seen.values
        if not seen.known.all():
            drawn = expected + self.quantiles[(draws.uniform() * len(RANKS)).astype(int)]
            value = np.where(seen.known, value, np.maximum(self._within(drawn), seen.floor))
        return Noise(value, (expected,))

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        expected, before = self._expected(now(self._equation.parents, world, changed)), noise.arrays[0]
        same = (expected == before) | (np.isnan(expected) & np.isnan(before))
        return np.where(same, noise.value, self._within(noise.value + (expected - before)))

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        return "given", self.text

    @cached_property
    def _equation(self) -> Equation:
        return next(iter(parse_equations(self.text, str, "The model file", self.syntax).values()))

    def _expected(self, values: Values) -> Floats:
        given = {name: values[name] for name in self._equation.parents}
        return self._equation.evaluate(given | {name: np.nan_to_num(given[name]) for name in self.skippable})

    def _within(self, values: Floats) -> Floats:
        return values if self.highest is None else np.clip(np.rint(values), 0, self.highest)
