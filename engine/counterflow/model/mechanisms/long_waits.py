"""Causes that show only in the long waits, where most others are next to nothing.

Such a wait is two things: whether the step was taken up at once, and else how long it lay. The first drowns what
bears on the second, so the long waits are also asked by themselves, as in a two-part model (Duan et al., 1983).
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from counterflow.features.table import Nature
from counterflow.model.mechanisms.contract import Mechanism, Noise, Seen, Uses, Values, combined
from counterflow.model.mechanisms.design import Design, parents
from counterflow.model.mechanisms.fitting import pilot
from counterflow.model.mechanisms.forms import NEXT_TO_NOTHING, Draft, Forms
from counterflow.model.mechanisms.numbers import Link
from counterflow.model.mechanisms.responses import Continuous
from counterflow.model.mechanisms.streams import Draws
from counterflow.model.mechanisms.terms import Regression
from counterflow.values import Floats, Ints, Scale

_MOST_LONG = 0.75  # of the waits; where more are long, the fit on all of them shows their causes
_FEWEST_LONG = 50
_GIVEN = (Nature.SETTING, Nature.CIRCUMSTANCE)
_LOG = Link(log=True, pad=0.0)


@dataclass(frozen=True, eq=False)
class Scaled:
    """`inner`, times a factor that follows the `added` parents. Its other ones only say where those matter."""

    inner: Mechanism
    added: tuple[str, ...]
    log_factor: Regression

    def uses(self) -> Uses:
        return combined(self.inner.uses(), self.log_factor.uses())

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        return self.inner.abduct(world, seen, draws)

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        heard = {name: changed[name] for name in self.added if name in changed}
        value, shift = self.inner.predict(world, changed, noise), self.log_factor.shift(world, heard)
        return np.asarray(value * np.exp(shift)) if shift.any() else value

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        form, equation = self.inner.describe(name, scales)
        if not self.log_factor.coefficients[:, 0].any():
            return form, equation
        return form, f"{name} = ({equation.removeprefix(f'{name} = ')}) * exp({self.log_factor.text(scales)})"


def with_long_waits(found: Draft, forms: Forms) -> Draft:
    """`found` with the further causes of the long waits. Of many people, some always seem to have the longest."""
    design, is_long = forms.design, forms.values > NEXT_TO_NOTHING * forms.values.mean()
    if not _FEWEST_LONG <= is_long.sum() <= _MOST_LONG * len(is_long):
        return found
    table, rows = design.sample.table, design.mask.copy()
    rows[rows] = is_long
    missing = {name for name in design.candidates if table[name].feature.nature in _GIVEN} - found.parents
    if not missing:
        return found
    candidates = [name for name in design.candidates if name in missing | found.parents]
    long_ones = Design(design.sample, rows, candidates, (), rough=False)
    second = pilot(long_ones, Continuous(np.log(forms.values[is_long]), _LOG), rounds=2)
    if not (added := missing.intersection(second.parents)):
        return found

    def build(members: Ints) -> Mechanism:
        inner = found.build(members)
        return Scaled(inner, tuple(sorted(added)), _only(second.resampled(members), added, inner.uses()))

    return replace(found, parents=found.parents | added, build=build)


def _only(regression: Regression, added: set[str], counted: Uses) -> Regression:
    """The terms of the `added` parents, in the members that have not `counted` those already."""
    kept = [i for i, term in enumerate(regression.terms) if added.intersection(parents([term]))]
    terms, coefficients = tuple(regression.terms[i] for i in kept), regression.coefficients[kept]
    for term, own in zip(terms, coefficients, strict=True):
        for name in added.intersection(counted, parents([term])):
            own[counted[name]] = 0.0
    return Regression(terms, coefficients, np.zeros_like(regression.intercepts), None, regression.reach)
