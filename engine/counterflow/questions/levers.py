"""What may be done with each actionable feature, and how far a change counts."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import Column, Feature
from counterflow.goal import parse_ends
from counterflow.model.mechanisms.numbers import precision
from counterflow.roles.identifiers import is_fixed_list
from counterflow.settings import Limit
from counterflow.values import DAY, Floats, Kind, Scale

_HALF_GRID = 8
_MOST_CHOICES = 24
_COMMON = 8


@dataclass(frozen=True, eq=False)
class Lever:
    feature: Feature
    grid: Floats  # the candidates; without a `step`, all the values that it may take
    step: float  # between the values from the grid's first to its last, or 0
    direction: int  # 1 for only up, -1 for only down
    weight: float  # the distance of one unit, or of any change to a category
    gap: tuple[float, float] = (0.0, 0.0)  # values between these are not tried
    cases: Floats | None = None  # of a learned category: how many had each level

    @property
    def name(self) -> str:
        return self.feature.name

    @property
    def ordered(self) -> bool:
        return self.feature.scale.ordered

    def snap(self, values: Floats) -> Floats:
        """The nearest values that it may take."""
        if not self.step:
            return self.grid[np.searchsorted((self.grid[1:] + self.grid[:-1]) / 2, values)]
        steps = np.rint((np.clip(values, self.grid[0], self.grid[-1]) - self.grid[0]) / self.step)
        return np.asarray(np.round(self.grid[0] + steps * self.step, 9))

    def surest(self, values: Floats) -> Floats:
        """Twenty cases that all went well do not promise the next: Laplace's rule caps the chance."""
        if self.cases is None:
            return np.ones(1)
        seen = np.append(self.cases, np.inf)[np.nan_to_num(values, nan=-1).astype(np.int64)]
        return np.asarray(1 - 1 / (seen + 2))

    def distance(self, values: Floats, current: Floats) -> Floats:
        """0 where there is no change."""
        gap = np.nan_to_num(np.abs(values - current))
        return np.asarray(self.weight * (gap if self.ordered else np.sign(gap)))


def lever(column: Column, limit: Limit, distance: Literal["range", "mad"], exact: bool) -> Lever:
    """Within the observed range and precision, unless `limit` says otherwise."""
    feature, observed = column.feature, column.values[column.observed]
    scale, name = feature.scale, feature.name
    if scale.coded and (limit.low or limit.high):
        limit = _as_codes(feature, limit)
    if not scale.ordered and (limit.low or limit.high or limit.direction):
        raise InputError(f"'{name}' has no order, so no range or direction. List its allowed values.")
    if limit.step and not scale.numeric:
        raise InputError(f"'{name}' is no number, so it has no step. List its allowed values.")
    for text in filter(None, (limit.low, limit.high, limit.step, *limit.values)):
        check_possible(column, scale.parse(text, name))
    direction = {"up": 1, "down": -1, None: 0}[limit.direction]
    weight = limit.cost / (_spread(observed, distance) if scale.ordered else 1.0)
    low, high = _ends(feature, limit, observed.min(initial=np.inf), observed.max(initial=-np.inf))
    step = 0.0
    if limit.values:
        low, high = _ends(feature, limit)
        grid = np.unique([scale.parse(value, name) for value in limit.values])
    elif not scale.numeric:
        grid = _common_levels(observed, scale.kind)
    elif not (exact or limit.low or limit.high or limit.step) and _is_short_list(feature, observed):
        grid = np.unique(observed)
    else:
        step = scale.parse(limit.step, name) if limit.step else _step(observed, high - low, scale.kind, exact)
        if step <= 0:
            raise InputError(f"The step of '{name}' is {limit.step}. It must be above 0.")
        origin = low if limit.step and limit.low else 0.0
        grid, step = _lattice(observed, low, high, origin, step)
    gap = _gap(observed) if step and not (exact or limit.low or limit.high or limit.step) else (0.0, 0.0)
    grid, cases = grid[(grid >= low - 1e-9) & (grid <= high + 1e-9)], None
    if scale.kind is Kind.CATEGORY and not exact:
        cases = np.bincount(observed.astype(np.int64), minlength=len(scale.levels)).astype(np.float64)
    return Lever(feature, grid, step, direction, weight, gap, cases)


def allows(feature: Feature, limit: Limit, value: float) -> bool:
    """Whether the limit lets an alternative of a choice be 0 or 1."""
    low, high = _ends(feature, limit)
    listed = [feature.scale.parse(text, feature.name) for text in limit.values]
    return low <= value <= high and (not listed or value in listed)


def check_possible(column: Column, value: float) -> None:
    """Refuse half a count, and a negative one or duration unless the log has such."""
    scale = column.feature.scale
    negative = value < 0 and scale.kind in (Kind.COUNT, Kind.DURATION) and not (column.values < 0).any()
    if negative or (scale.kind is Kind.COUNT and not value.is_integer()):
        raise InputError(f"'{column.feature.name}' is a {scale.kind}, so it cannot be {scale.format(value)}.")


def _as_codes(feature: Feature, limit: Limit) -> Limit:
    """A range of codes lists those within it."""
    low, high = _ends(replace(feature, scale=Scale(Kind.NUMBER)), limit)
    within = [level for level in limit.values or feature.scale.levels if level.lstrip("-").isdigit()]
    if not (within := [level for level in within if low <= int(level) <= high]):
        raise InputError(f"'{feature.name}' holds codes, and none of them lies in its range. Widen it.")
    return limit.model_copy(update={"low": None, "high": None, "values": tuple(within)})


def _is_short_list(feature: Feature, observed: Floats) -> bool:
    """A number that only ever takes a few values, as a code or a tariff does, takes none between them."""
    return (
        feature.scale.kind is Kind.NUMBER
        and len(np.unique(observed)) <= 2 * _HALF_GRID
        and is_fixed_list(observed)
    )


def _ends(feature: Feature, limit: Limit, low: float = -np.inf, high: float = np.inf) -> tuple[float, float]:
    """The limit's ends, where it has them. One that lies beyond the other default takes that along."""
    scale, name = feature.scale, feature.name
    if limit.low and limit.high:
        return parse_ends(limit.low, limit.high, scale, name)
    if limit.low:
        return scale.parse(limit.low, name), max(high, scale.parse(limit.low, name))
    if limit.high:
        return min(low, scale.parse(limit.high, name)), scale.parse(limit.high, name)
    return low, high


def _spread(observed: Floats, distance: Literal["range", "mad"]) -> float:
    """Where most values are equal the median deviation is 0, and the mean one stands in."""
    if not len(observed):
        return 1.0
    deviations = np.abs(observed - np.median(observed))
    return (
        float(np.ptp(observed) if distance == "range" else np.median(deviations) or deviations.mean()) or 1.0
    )


def _gap(observed: Floats) -> tuple[float, float]:
    """Between a common "none" and the least usual amount: a token amount would only pass for a real one."""
    some = observed[observed != 0]
    if observed.min() < 0 or not 0 < len(some) < 0.9 * len(observed):
        return 0.0, 0.0
    return 0.0, float(np.quantile(some, 0.05, method="lower"))


def _common_levels(observed: Floats, kind: Kind) -> Floats:
    """Of a category, the commonest first: little is known of what a rare one does."""
    levels, counts = np.unique(observed, return_counts=True)
    if kind is not Kind.CATEGORY:
        return levels
    order = np.argsort(-counts, kind="stable")[:_MOST_CHOICES]
    return np.asarray(levels[order][counts[order] >= min(_COMMON, len(observed) / 20)])


def _step(observed: Floats, room: float, kind: Kind, exact: bool) -> float:
    """The observed precision; for a learned model no finer than it can tell, so that values are round."""
    step, spread = precision(observed), _spread(observed, "mad")
    if exact and step and step <= room:
        return step
    fine = min(spread / (1000 if exact else 20), room / 20 if room > 0 else np.inf)
    units = [unit for unit in (DAY, 3600.0, 60.0) if unit <= fine and kind in (Kind.DURATION, Kind.DATE)]
    round_ = units[0] if units else float(10 ** np.floor(np.log10(fine)))
    if step >= round_:
        return step if step <= room else max(round_, min(step, 1.0))
    return round_ if not step or precision(np.array([step, round_])) == step else step


def _lattice(observed: Floats, low: float, high: float, origin: float, step: float) -> tuple[Floats, float]:
    """Every value if there are few. Else half from the observed distribution and half from the range."""
    if not low <= high:
        return np.zeros(0), 0.0
    first, last = np.ceil((low - origin) / step - 1e-9), np.floor((high - origin) / step + 1e-9)
    if last - first < 2 * _HALF_GRID:
        return np.round(origin + np.arange(first, last + 1) * step, 9), 0.0
    inside = observed[(observed >= low) & (observed <= high)]
    common = np.quantile(inside, (np.arange(_HALF_GRID) + 0.5) / _HALF_GRID) if len(inside) else np.zeros(0)
    steps = np.concatenate([np.linspace(first, last, _HALF_GRID), (common - origin) / step])
    return np.round(origin + np.unique(np.clip(np.rint(steps), first, last)) * step, 9), step
