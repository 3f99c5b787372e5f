"""Every learned mechanism is built on a sum of terms, each a product of simple shapes of its parents."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from counterflow.model.mechanisms.contract import Uses, Values, now
from counterflow.values import DAY, Floats, Ints, Kind, Scale, format_number


class _Shape(NamedTuple):
    apply: Callable[[Floats, float], Floats]
    text: str
    degree: int = 0  # the power of the feature's unit that it carries


def _cube(x: Floats, knot: float) -> Floats:
    centred = x - knot
    return centred * centred * centred


_SHAPES = {
    "line": _Shape(lambda x, k: x - k, "({x} - {k})", 1),
    "square": _Shape(lambda x, k: np.square(x - k), "({x} - {k})^2", 2),
    "cube": _Shape(_cube, "({x} - {k})^3", 3),
    "log": _Shape(lambda x, k: np.log(np.maximum(x / k, 1e-4)), "log({x} / {k})"),
    "log1p": _Shape(lambda x, k: np.log1p(np.maximum(x / k, 0.0)), "log(1 + {x} / {k})"),
    "inverse": _Shape(lambda x, k: k / np.maximum(x, k / 100), "{k} / {x}"),
    "root": _Shape(lambda x, k: np.sqrt(np.maximum(x / k, 0.0)), "sqrt({x} / {k})"),
    "share": _Shape(lambda x, k: x / k, "({x} / {k})"),
    "sesqui": _Shape(lambda x, k: x / k * np.sqrt(np.maximum(x / k, 0.0)), "({x} / {k})^1.5"),
    "squared": _Shape(lambda x, k: np.square(x / k), "({x} / {k})^2"),
    "above": _Shape(lambda x, k: np.maximum(x - k, 0.0), "max({x} - {k}, 0)", 1),
    "below": _Shape(lambda x, k: np.maximum(k - x, 0.0), "max({k} - {x}, 0)", 1),
    "step": _Shape(lambda x, k: (x > k).astype(np.float64), "[{x} > {k}]"),
    "level": _Shape(lambda x, k: (x == k).astype(np.float64), "[{x} = {k}]"),
    "absent": _Shape(lambda x, k: np.isnan(x).astype(np.float64), "[{x} is missing]"),
}


class Factor(NamedTuple):
    feature: str
    shape: str
    knot: float

    @property
    def indicator(self) -> bool:
        return self.shape in ("step", "level", "absent")

    def at(self, values: Floats) -> Floats:
        """0 where the feature has no value: that its activity was skipped is a term of its own."""
        result = _SHAPES[self.shape].apply(values, self.knot)
        if not self.indicator:
            np.copyto(result, 0.0, where=np.isnan(result))
        return result

    def text(self, scale: Scale) -> str:
        knot = format_number(self.knot / unit(scale)) if scale.numeric else scale.format(self.knot)
        return _SHAPES[self.shape].text.format(x=self.feature, k=knot).replace("- -", "+ ")


Term = tuple[Factor, ...]


def unit(scale: Scale) -> float:
    """Equations are written in days."""
    return DAY if scale.kind in (Kind.DURATION, Kind.DATE) else 1.0


def term_at(term: Term, values: Values) -> Floats:
    return reduce(np.multiply, (factor.at(values[factor.feature]) for factor in term))


@dataclass(frozen=True, eq=False)
class Regression:
    """A sum of terms in each member. A member that lacks a term has the coefficient 0."""

    terms: tuple[Term, ...]
    coefficients: Floats  # (terms, members)
    intercepts: Floats  # (members,)
    limits: Floats | None = None  # (terms, 2): the least and greatest value that each is taken to have
    reach: dict[str, Floats] = field(default_factory=dict)  # (2, members): beyond it, a parent does no more

    def uses(self) -> Uses:
        return {name: np.any(self.coefficients[at] != 0, axis=0) for name, at in self._touching.items()}

    def at(self, world: Values) -> Floats:
        total, world = self.intercepts[None, :, None], self._reached(self._touching, world)
        for name in self._by_level:
            total = total + self._of_level(name, world[name])
        for i in self._others:
            total = total + self._term(i, world) * self.coefficients[i, :, None]
        return total

    def shift(self, world: Values, changed: Values) -> Floats:
        """How much the sum moves, from only the terms that the change touches: exactly 0 where none moves."""
        total = np.zeros((1, 1, 1))
        for name in (name for name in self._by_level if name in changed):
            total = total + (self._of_level(name, changed[name]) - self._of_level(name, world[name]))
        touched = [i for i, read in self._others.items() if not read.isdisjoint(changed)]
        read = {name for i in touched for name in self._others[i]}
        world = self._reached(read, world)
        after = now(read, world, self._reached([name for name in read if name in changed], changed))
        for i in touched:
            moved = self._term(i, after) - self._term(i, world)
            if moved.any():
                total = total + moved * self.coefficients[i, :, None]
        return total

    def in_first(self, members: int) -> "Regression":
        """Without the terms that only the other members have."""
        kept = np.flatnonzero(self.coefficients[:, :members].any(axis=1))
        return Regression(
            tuple(self.terms[i] for i in kept),
            self.coefficients[kept, :members],
            self.intercepts[:members],
            None if self.limits is None else self.limits[kept],
            {name: ends[:, :members] for name, ends in self.reach.items()},
        )

    def text(self, scales: Mapping[str, Scale], per: float = 1.0, offset: float = 0.0) -> str:
        """The first member's sum, plus `offset`, divided by `per`."""
        constant, pieces = self.intercepts[0] + offset, []
        for term, coefficient in zip(self.terms, self.coefficients[:, 0], strict=True):
            words = " * ".join(factor.text(scales[factor.feature]) for factor in term)
            if len(term) == 1 and term[0].shape == "line":
                constant, words = constant - coefficient * term[0].knot, term[0].feature
            units = math.prod(unit(scales[factor.feature]) ** _SHAPES[factor.shape].degree for factor in term)
            if coefficient:
                pieces.append(
                    f" {'-' if coefficient < 0 else '+'} {abs(coefficient) * units / per:.4g} * {words}"
                )
        return f"{constant / per:.4g}" + "".join(pieces)

    @property
    def rung(self) -> str:
        """The first member's step on the ladder of forms."""
        terms = [term for term, used in zip(self.terms, self.coefficients[:, 0], strict=True) if used]
        if any(len(term) > 1 for term in terms):
            return "with interactions"
        return "curved" if any(f.shape != "line" and not f.indicator for (f,) in terms) else "linear"

    def _of_level(self, name: str, codes: Floats) -> Floats:
        table = self._by_level[name]
        rows, members = np.fmin(codes, len(table) - 1).astype(np.int64), table.shape[1]
        return np.asarray(table.take(rows * members + np.arange(members)[:, None]))

    @cached_property
    def _by_level(self) -> dict[str, Floats]:
        """A category's plain terms as one look-up of (levels, members), whose last row is for any other value."""
        levels = {i: term[0] for i, term in enumerate(self.terms) if i not in self._others}
        rows = {name: int(knot) + 2 for name, _, knot in sorted(levels.values())}
        tables = {name: np.zeros((size, len(self.intercepts))) for name, size in rows.items()}
        for i, factor in levels.items():
            tables[factor.feature][int(factor.knot)] += self.coefficients[i]
        return tables

    @cached_property
    def _others(self) -> dict[int, frozenset[str]]:
        """The terms that are no plain level, with the features that they read."""
        return {
            i: frozenset(factor.feature for factor in term)
            for i, term in enumerate(self.terms)
            if [factor.shape for factor in term] != ["level"]
        }

    def _reached(self, names: Iterable[str], values: Values) -> Values:
        """The parents' values, held within each member's reach."""
        held = {name: values[name] for name in names}
        for name in held.keys() & self.reach.keys():
            low, high = self._shared_reach[name]
            if (held[name] < low).any() or (held[name] > high).any():
                held[name] = np.clip(held[name], *self.reach[name][:, :, None])
        return held

    @cached_property
    def _shared_reach(self) -> dict[str, tuple[float, float]]:
        return {name: (float(low.max()), float(high.min())) for name, (low, high) in self.reach.items()}

    def _term(self, i: int, values: Values) -> Floats:
        term = term_at(self.terms[i], values)
        return term if self.limits is None or np.isinf(self.limits[i, 0]) else term.clip(*self.limits[i])

    @cached_property
    def _touching(self) -> dict[str, Ints]:
        names = dict.fromkeys(factor.feature for term in self.terms for factor in term)
        return {
            name: np.flatnonzero([any(factor.feature == name for factor in term) for term in self.terms])
            for name in names
        }
