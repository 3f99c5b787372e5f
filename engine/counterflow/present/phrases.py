"""Values as they read in a sentence. Rounding never hides a difference, nor which side of the goal one is on."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from counterflow.goal import Goal
from counterflow.values import Kind, Scale, parse_duration

_MOST_EXTRA_DIGITS = 9
_CALLED_A_CASE = re.compile(r"case(?![a-z])", re.IGNORECASE)


def same(first: float, second: float) -> bool:
    """Equal but for rounding error, or both missing."""
    return math.isclose(first, second, rel_tol=1e-11) or (math.isnan(first) and math.isnan(second))


def meets(goal: Goal, code: float) -> bool:
    """`Goal.met` for one value, without the cost of an array."""
    if goal.values:
        return not math.isnan(code) and (code in goal.values) != goal.negated
    return goal.low <= code <= goal.high


def worded(scale: Scale, code: float, goal: Goal | None = None) -> str:
    return contrasted(scale, code, code, goal)[0]


def contrasted(scale: Scale, first: float, second: float, goal: Goal | None = None) -> tuple[str, str]:
    """Two values, with as many digits as it takes to tell them apart and to place each against the goal."""
    if not scale.numeric or math.isnan(first) or math.isnan(second):
        return scale.format(first), scale.format(second)
    for extra in range(_MOST_EXTRA_DIGITS + 1):
        (one, read_one), (two, read_two) = (
            _rounded(scale, first, extra),
            _rounded(scale, second, extra),
        )
        if (read_one != read_two or same(first, second)) and (
            goal is None
            or (meets(goal, read_one) == meets(goal, first) and meets(goal, read_two) == meets(goal, second))
        ):
            break
    if scale.kind is Kind.DURATION and (first == 0) != (second == 0):
        zero = f"0 {(one if first else two).partition(' ')[2].rstrip('s')}s"  # in the unit of the other
        return (one, zero) if first else (zero, two)
    return one, two


def instead(scale: Scale, after: float, before: float, goal: Goal | None = None) -> str:
    """As in "427 days instead of 577"."""
    new, old = contrasted(scale, after, before, goal)
    return new if math.isnan(before) else f"{new} instead of {_bare(scale, old, new)}"


def against(scale: Scale, first: float, second: float) -> str:
    """As in "31 days, against 2.4"."""
    one, other = contrasted(scale, first, second)
    return one if math.isnan(second) else f"{one}, against {_bare(scale, other, one)}"


def span(scale: Scale, first: float, last: float) -> str:
    """As in "42 to 32" or "3 to 5 days"."""
    start, end = contrasted(scale, first, last)
    return f"{_bare(scale, start, end)} to {end}"


def amount(scale: Scale, gap: float) -> str:
    """The size of a difference between two values of a numeric scale."""
    return Scale(Kind.DURATION if scale.kind is Kind.DATE else scale.kind, working=scale.working).format(
        abs(gap)
    )


def signed(scale: Scale, gap: float) -> str:
    """A difference in a numeric scale's unit, or else between two shares, in points."""
    gap = round(gap, 10 if scale.kind in (Kind.NUMBER, Kind.COUNT) else 3)
    size = (
        amount(scale, gap) if scale.numeric else f"{abs(gap) * 100:.{0 if abs(gap) >= 0.02 else 1}f} points"
    )
    return f"{'-' if gap < 0 else '+' if gap else ''}{size}"


def chance(probability: float) -> str:
    """Rounded down, so that 89.7% does not pass for the 90% that was asked for."""
    if probability >= 1:
        return "100%"
    if probability >= 0.995:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{math.floor(probability * 100 + 1e-9)}%"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "over 99%" if 0.995 <= share < 1 else "under 1%" if 0 < share <= 0.005 else f"{share:.0%}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def case_name(case: str, *, capital: bool = True) -> str:
    """As in "Case 940", also where the id is "Case 940" itself."""
    return case if _CALLED_A_CASE.match(case) else f"{'Case' if capital else 'case'} {case}"


def opening(text: str) -> str:
    """For the start of a sentence. Only our own words get a capital: a user's name stays as spelled."""
    return text[0].upper() + text[1:] if text.partition(" ")[0] in ("the", "whether", "it", "other") else text


@lru_cache(maxsize=1 << 14)
def _rounded(scale: Scale, code: float, extra: int) -> tuple[str, float]:
    """The text with `extra` digits more than usual, and the value that a reader takes it for."""
    text = scale.format(code)
    if scale.kind is Kind.DATE:
        return (str(scale.plain(code)), code) if extra else (text, code // 60 * 60)
    number, _, unit = text.partition(" ")
    size = parse_duration(f"1{unit}") if unit else 1.0
    if extra:
        digits = max(len(f"{abs(code / size):.0f}"), 2) + extra
        number = np.format_float_positional(code / size, digits, fractional=False, trim="-")
        text = f"{number} {unit.rstrip('s')}{'' if number == '1' else 's'}" if unit else number
    return text, float(number.replace(",", "")) * size


def _bare(scale: Scale, text: str, beside: str) -> str:
    """Without its unit where the value beside it has the same one."""
    if scale.kind is not Kind.DURATION:
        return text
    number, _, unit = text.partition(" ")
    return number if unit.rstrip("s") == beside.partition(" ")[2].rstrip("s") else text
