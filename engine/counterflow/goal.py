"""A condition on one feature: the goal for the target, and each clause of `where`."""

import math
import re
from dataclasses import dataclass

import numpy as np

from counterflow.errors import InputError
from counterflow.values import Bools, Floats, Kind, Scale

_SIGN = re.compile(r"(<=|>=|==|!=|=|<|>|not\s+in\s|in\s)?(.*)", re.IGNORECASE | re.DOTALL)
_FORMS = "Write it like '<= 500', '> 3', '== true', '!= rejected', 'in a,b' or '10..20'."
_WORDS = {"<=": "at most", "<": "under", ">=": "at least", ">": "over"}


@dataclass(frozen=True)
class Goal:
    """An interval, or (with `values`) a set or its complement."""

    words: str  # as in a sentence: "at most 500 days"
    low: float = -math.inf
    high: float = math.inf
    values: tuple[float, ...] = ()
    negated: bool = False

    def met(self, codes: Floats) -> Bools:
        """Missing values meet no goal."""
        if self.values:
            return (np.isin(codes, self.values) != self.negated) & ~np.isnan(codes)  # type: ignore[no-any-return]
        return (codes >= self.low) & (codes <= self.high)

    def shortfall(self, codes: Floats) -> Floats:
        """How far each value is from meeting the goal; 1 where there is no such distance."""
        if self.values:
            return np.where(self.met(codes), 0.0, 1.0)
        return np.maximum(np.maximum(self.low - codes, codes - self.high), 0.0)


def parse_goal(text: str, scale: Scale, name: str) -> Goal:
    """Read `text` as a condition on the feature `name`."""
    match = _SIGN.fullmatch(text.strip().replace("≤", "<=").replace("≥", ">="))
    assert match
    sign, rest = " ".join((match[1] or "").lower().split()), match[2].strip()
    if not rest or (rest[0] in "<>=!" and rest not in scale.levels):
        raise InputError(f"Cannot read the goal '{text}'. {_FORMS}")
    is_range = not sign and ".." in rest and rest not in scale.levels
    if (sign in _WORDS or is_range) and scale.kind in (Kind.FLAG, Kind.CATEGORY):
        example = scale.levels[0] if scale.levels else "true"
        raise InputError(
            f"'{text}' does not fit '{name}', whose values have no order. Name a value, as in '== {example}'."
        )
    if is_range:
        return _range(rest, scale, name)
    if sign in _WORDS:
        return _bound(sign, scale.parse(rest, name), _worded(rest, scale, name))
    if not sign and scale.numeric:
        raise InputError(f"The goal '{text}' does not say which side is good. {_FORMS}")
    parts = rest.split(",") if sign.endswith("in") else [rest]
    codes = tuple(scale.parse(part, name) for part in parts)
    negated = sign in ("!=", "not in")
    words = ("not " if negated else "") + " or ".join(map(scale.format, codes))
    if scale.numeric and len(codes) == 1 and not negated:
        return Goal(words, _widened(codes[0], -1), _widened(codes[0], 1))
    return Goal(words, values=codes, negated=negated)


def _range(text: str, scale: Scale, name: str) -> Goal:
    first, last = text.split("..", 1)
    low, high = parse_ends(first, last, scale, name)
    return Goal(f"from {scale.format(low)} to {scale.format(high)}", _widened(low, -1), _widened(high, 1))


def parse_ends(first: str, last: str, scale: Scale, name: str) -> tuple[float, float]:
    """The ends of a range. In `10..20d` the unit holds for both."""
    unit = re.fullmatch(r"[-\d. ]+([A-Za-z]+)", last.strip())
    if scale.kind is Kind.DURATION and unit and first.strip()[-1:].isdigit():
        first += unit[1]
    low, high = scale.parse(first, name), scale.parse(last, name)
    if low > high:
        raise InputError(f"The range {first}..{last} of '{name}' is empty. Put the lower end first.")
    return low, high


def _worded(text: str, scale: Scale, name: str) -> str:
    """As sentences say the value, unless that would round it."""
    code = scale.parse(text, name)
    words = scale.format(code)
    return (
        words if not scale.numeric or math.isclose(scale.parse(words.replace(",", ""), name), code) else text
    )


def _bound(sign: str, code: float, value: str) -> Goal:
    words = f"{_WORDS[sign]} {value}"
    edge = _widened(code, 1 if sign in ("<=", ">") else -1)
    return Goal(words, high=edge) if "<" in sign else Goal(words, low=edge)


def _widened(code: float, side: int) -> float:
    """Moved by a rounding error, so that a computed 500.0000000001 is at most 500 and not under it."""
    return code + side * max(abs(code), 1.0) * 1e-12
