"""What the operators and functions of an equation compute.

The original ProM plugins evaluate equations with mXparser 4.4, so these give its results.
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from counterflow.values import Floats

# mXparser computes in decimals, where 4.35 * 100 is 435 and 0.1 + 0.2 is 0.3. Binary floats come this close.
_DECIMAL_TOLERANCE = 1e-14


class Function(NamedTuple):
    compute: Callable[..., Floats]
    fewest: int = 1  # arguments
    most: float = 1


def _equal(left: Floats, right: Floats) -> Floats:
    return np.isclose(left, right, rtol=_DECIMAL_TOLERANCE, atol=0).astype(float)


def _less(left: Floats, right: Floats) -> Floats:
    return np.where(left < right, 1 - _equal(left, right), 0)


def _snapped(value: Floats) -> Floats:
    """The whole number that the value would be in decimals, if there is one."""
    return np.where(_equal(value, np.rint(value)), np.rint(value), value)


def _round_half_away(value: Floats, digits: Floats | float = 0.0) -> Floats:
    """As written in decimals: 1.005 goes up to 1.01, though its float lies just below the half."""
    scale, size = 10.0 ** np.trunc(digits), np.abs(value)
    below = np.floor(size * scale)
    rounded = below + (size >= (below + 0.5) / scale)
    return np.asarray(np.sign(value) * rounded / scale)


def _round_half_up(value: Floats, digits: Floats | float = 0.0) -> Floats:
    return np.floor(value * 10.0**digits + 0.5) / 10.0**digits


def _logarithm(first: Floats, second: Floats | None = None) -> Floats:
    """`log(x)` is natural, and `log(base, x)` is not."""
    return np.log(first) if second is None else np.log(second) / np.log(first)


def _if(condition: Floats, then: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(condition), np.nan, np.where(condition, then, otherwise))


def _test(holds: Callable[[Floats, Floats], object]) -> Callable[[Floats, Floats], Floats]:
    """1 or 0, and undefined where a side is."""
    return lambda left, right: np.where(np.isnan(left + right), np.nan, np.asarray(holds(left, right), float))


FUNCTIONS = {
    "sqrt": Function(np.sqrt),
    "floor": Function(lambda value: np.floor(_snapped(value))),
    "ceil": Function(lambda value: np.ceil(_snapped(value))),
    "round": Function(_round_half_away, 1, 2),
    "abs": Function(np.abs),
    "sgn": Function(np.sign),
    "log": Function(_logarithm, 1, 2),
    "ln": Function(np.log),
    "log2": Function(np.log2),
    "log10": Function(np.log10),
    "exp": Function(np.exp),
    "mod": Function(np.fmod, 2, 2),
    "max": Function(lambda *values: reduce(np.maximum, values), 2, math.inf),
    "min": Function(lambda *values: reduce(np.minimum, values), 2, math.inf),
    "if": Function(_if, 3, 3),
}
# What these functions mean in a model file that was saved with the first syntax.
FIRST_MEANINGS = {"round": "round half up", "floor": "binary floor", "ceil": "binary ceil"}

_OPERATIONS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "#": np.fmod,
    "%": np.fmod,
    "^": np.power,
    "negate": np.negative,
    "==": _test(_equal),
    "!=": _test(lambda left, right: 1 - _equal(left, right)),
    "<": _test(_less),
    ">": _test(lambda left, right: _less(right, left)),
    "<=": _test(lambda left, right: 1 - _less(right, left)),
    ">=": _test(lambda left, right: 1 - _less(left, right)),
    "&": _test(np.logical_and),
    "|": _test(np.logical_or),
    "round half up": _round_half_up,
    "binary floor": np.floor,
    "binary ceil": np.ceil,
    **{name: function.compute for name, function in FUNCTIONS.items()},
}


def compute(operation: str, arguments: list[Floats]) -> Floats:
    """NaN where the result is undefined."""
    with np.errstate(all="ignore"):
        result = _OPERATIONS[operation](*arguments)
    return np.where(np.isfinite(result), result, np.nan)
