"""Numbers as people write them: either decimal mark, grouped thousands, a currency or a unit."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from counterflow.log.sheet import Arrow, all_match, matches
from counterflow.log.spelling import AmbiguousError, Convention, MisfitError, Spelling
from counterflow.values import Floats

_PLAIN = r"-?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?"
_LIKE_A_THOUSAND = r"-?[1-9]\d{0,2}\.\d{3}"
_CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₩₽₺]|EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
_DRESSED = re.compile(
    rf"(?P<lead>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<sign>[-(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d{1,3})?)(?P<minus>-?)"
    rf"(?: ?(?P<after>{_CURRENCY}|%)| (?P<word>[^\W\d]{{1,10}}))?(?P<close>\)?)"
)
_MARKS = {Convention.POINT: (".", ","), Convention.COMMA: (",", ".")}
_GROUPED = {  # the digits before the mark; 12,34,567 is India's way
    Convention.POINT: r"[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3}",
    Convention.COMMA: r"[1-9]\d{0,2}([.' ]\d{3})+",
}
_DIGITS = {
    convention: re.compile(rf"(0|[1-9]\d*|{_GROUPED[convention]})?([{mark}]\d+)?([eE][-+]?\d+)?", re.ASCII)
    for convention, (mark, _) in _MARKS.items()
}
_LONGEST = 100
_SIGNS = {"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0}
_EXACT_DIGITS = 15
_NO_NUMBER = "which is not a number as the others are. Mend it or leave the cell empty."


@dataclass(frozen=True)
class Numbers:
    values: Floats
    unit: str = ""


def looks_numeric(text: str) -> bool:
    """Also true of codes such as 007, which `parse_numbers` turns down."""
    return _parts(text) is not None


def parse_numbers(values: Arrow, spelling: Spelling) -> Numbers:
    if (other := ~matches(values, _PLAIN)).any():
        if all_match(values.filter(other), r"\d+"):  # millions of ids need no closer look
            raise MisfitError(other, _NO_NUMBER)
        return _dressed_numbers(values, spelling)
    point, unclear = np.asarray(values.cast(pa.float64())), matches(values, _LIKE_A_THOUSAND)
    comma = np.where(unclear, np.round(point * 1000), np.where(matches(values, r".*\..*"), np.nan, point))
    return Numbers(_choose(point, comma, spelling))


def _dressed_numbers(values: Arrow, spelling: Spelling) -> Numbers:
    point, comma = np.full((2, len(values)), np.nan)
    units = np.full(len(values), "", dtype=object)
    for index, text in enumerate(values.to_pylist()):
        if parts := _parts(text):
            sign = _SIGNS.get(parts["lead"] + parts["sign"] + parts["minus"] + parts["close"], np.nan)
            point[index] = sign * _magnitude(parts["digits"], Convention.POINT)
            comma[index] = sign * _magnitude(parts["digits"], Convention.COMMA)
            units[index] = (parts["before"] or "") + (parts["after"] or parts["word"] or "")
    readable = np.isfinite(point) | np.isfinite(comma)
    if not readable.all():
        raise MisfitError(~readable, _NO_NUMBER)
    unit = _unit(units)
    return Numbers(_choose(point, comma, spelling), unit)


def _parts(text: str) -> re.Match[str] | None:
    return _DRESSED.fullmatch(_plain_characters(text)) if len(text) < _LONGEST else None


def _plain_characters(text: str) -> str:
    if text.isascii():
        return text
    wide = (unicodedata.normalize("NFKC", c) if unicodedata.east_asian_width(c) == "F" else c for c in text)
    return "".join(wide).translate({0x2212: "-", 0x2013: "-", 0x2019: "'", 0x2009: " "})


def _magnitude(digits: str, convention: Convention) -> float:
    """NaN for what a float would spoil: leading zeros, and ids too long to hold exactly."""
    if not _DIGITS[convention].fullmatch(digits) or (digits.isdigit() and len(digits) > _EXACT_DIGITS):
        return np.nan
    mark, group = _MARKS[convention]
    return float(re.sub(f"[{group}' ]", "", digits).replace(mark, "."))


def _unit(units: NDArray[Any]) -> str:
    """The one unit of the column. Only a currency may be left off some cells."""
    names, counts = np.unique(units, return_counts=True)
    if len(names) == 1 or (len(names) == 2 and not names[0] and re.fullmatch(_CURRENCY, names[1])):
        return str(names[-1])
    raise MisfitError(units != names[counts.argmax()], "whose unit differs from the others'. Use one unit.")


def _choose(point: Floats, comma: Floats, spelling: Spelling) -> Floats:
    readings = {Convention.POINT: point, Convention.COMMA: comma}
    fitting = [convention for convention, numbers in readings.items() if np.isfinite(numbers).all()]
    if len(fitting) == 1:
        spelling.shown.add(fitting[0])
        return readings[fitting[0]]
    if not fitting:  # as in 1.5 beside 2,5: sound only if every value is clear by itself
        if (unclear := np.isfinite(point + comma) & (point != comma)).any():
            raise MisfitError(unclear, "in a column that mixes decimal points and commas. Use one of them.")
        return np.where(np.isfinite(point), point, comma)
    differing = point != comma
    if not differing.any():
        return point
    shown = spelling.settled(*readings) if spelling.separator else None
    if shown is Convention.POINT or (shown and spelling.separator != ","):  # there, 1,2 may be a list
        return readings[shown]
    if spelling.all_seen and not shown:
        thousands = np.where(np.abs(point) > np.abs(comma), point, comma)
        has_whole = bool(thousands[~differing].any())
        if has_whole and (thousands[differing] % 10 == 0).any():
            return thousands  # beside a plain 950, nobody writes 1,200 for 1.2
        looks_continental = has_whole or Convention.DOTTED_DATES in spelling.shown
        may_group_by_point = spelling.separator == ";" or (
            spelling.separator in ("\t", "|") and looks_continental
        )
        if (thousands == comma).all() and not may_group_by_point:
            return point
    raise AmbiguousError(
        differing,
        "whose mark may separate thousands or decimals. Save the numbers without thousands separators, "
        "or with other than three decimals.",
    )
