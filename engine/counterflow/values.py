"""Values with units. Inside the engine every value is a float; a `Scale` says what it means."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from counterflow.errors import InputError, did_you_mean

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Plain = bool | int | float | str | None

DAY = 86_400.0
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECONDS = {
    word: seconds
    for words, seconds in (
        ("ms", 0.001),
        ("s sec secs second seconds", 1.0),
        ("m min mins minute minutes", 60.0),
        ("h hr hrs hour hours", 3600.0),
        ("d day days", DAY),
        ("w week weeks", 7 * DAY),
    )
    for word in words.split()
}
_FLAGS = {"true": 1.0, "yes": 1.0, "1": 1.0, "false": 0.0, "no": 0.0, "0": 0.0}
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")  # before three digits it may group thousands
_SPAN = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*([a-z]+)\s*")


class Kind(StrEnum):
    NUMBER = "number"
    COUNT = "count"  # how often something happened in the situation
    DURATION = "duration"  # seconds
    DATE = "date"  # seconds since 1970, UTC
    FLAG = "yes/no"  # 0 or 1
    ORDERED = "ordered"  # index into the levels
    CATEGORY = "category"  # index into the levels


@dataclass(frozen=True)
class Scale:
    kind: Kind
    levels: tuple[str, ...] = ()
    coded: bool = False  # the levels are whole numbers, which name things and have no order
    working: bool = False  # a duration of working hours, which is never said in days

    @property
    def numeric(self) -> bool:
        return self.kind not in (Kind.FLAG, Kind.ORDERED, Kind.CATEGORY)

    @property
    def ordered(self) -> bool:
        return self.kind is not Kind.CATEGORY

    @property
    def unit(self) -> str:
        return "seconds" if self.kind is Kind.DURATION else ""

    def parse(self, value: object, name: str) -> float:
        """The code of a value as a user gives it for the feature `name`."""
        if self.kind is Kind.DURATION and isinstance(value, timedelta):
            return value.total_seconds()
        text = str(value).strip()
        if self.levels:
            return self._level(text.removesuffix(".0") if self.coded else text, name)
        try:
            code = _PARSERS.get(self.kind, float)(_DECIMAL_COMMA.sub(".", text))
        except (ValueError, KeyError):
            code = math.nan
        if not math.isfinite(code):
            expected = _EXPECTED.get(self.kind, "a number, such as 12 or 2.5")
            raise InputError(f"'{text}' does not fit '{name}', which takes {expected}.")
        return code

    def plain(self, code: float) -> Plain:
        """The value for JSON and tables: durations in seconds, dates in ISO 8601."""
        if math.isnan(code):
            return None
        if self.levels:
            return int(self.levels[int(code)]) if self.coded else self.levels[int(code)]
        if self.kind is Kind.FLAG:
            return bool(code)
        if self.kind is Kind.DATE:
            return (_EPOCH + timedelta(seconds=code)).isoformat()
        number = float(f"{code:.14g}")
        return int(number) if number.is_integer() else number

    def format(self, code: float) -> str:
        """The value for a sentence."""
        if math.isnan(code):
            return "none"
        if self.kind is Kind.DURATION:
            return format_duration(code, days=not self.working)
        if self.kind is Kind.DATE:
            return (_EPOCH + timedelta(seconds=code)).strftime("%Y-%m-%d %H:%M")
        if self.kind is Kind.FLAG:
            return "true" if code else "false"
        return self.levels[int(code)] if self.levels else format_number(code)

    def _level(self, text: str, name: str) -> float:
        for spelling in (text, text.strip("'\"")):
            if spelling in self.levels:
                return float(self.levels.index(spelling))
            alike = [i for i, level in enumerate(self.levels) if level.casefold() == spelling.casefold()]
            if len(alike) == 1:
                return float(alike[0])
        hint = did_you_mean(text, self.levels) or f" Its values include {', '.join(self.levels[:8])}."
        raise InputError(f"'{name}' never has the value '{text}'.{hint}")


def parse_duration(text: str) -> float:
    """Seconds in `5d`, `-36h`, `1d 12h` or a bare number of seconds. Raises `ValueError` or `KeyError`."""
    body = text.strip().lower().lstrip("+-")
    if len(body) > 100 or not body or _SPAN.sub("", body):
        return float(text)
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _SPAN.findall(body))
    return -seconds if text.strip().startswith("-") else seconds


def format_duration(seconds: float, *, days: bool = True) -> str:
    """In the largest unit that keeps the number readable."""
    units = ((DAY, "day"), (3600.0, "hour"), (60.0, "minute"), (1.0, "second"))[not days :]
    size, unit = next((pair for pair in units if abs(seconds) >= pair[0]), units[-1 if seconds else 0])
    amount = round(seconds / size, 0 if abs(seconds / size) >= 100 else 1)
    return f"{format_number(amount)} {unit}{'' if abs(amount) == 1 else 's'}"


def format_number(number: float) -> str:
    """Two decimals, or three significant digits below 1; thousands are grouped from 10,000."""
    if 0 < abs(number) < 1:
        return f"{number:.3g}"
    return f"{number + 0.0:{',' if abs(number) >= 10_000 else ''}.2f}".rstrip("0").rstrip(".")


def _parse_date(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH).total_seconds()


def _parse_flag(text: str) -> float:
    return _FLAGS[text.lower()]


_PARSERS = {Kind.DURATION: parse_duration, Kind.DATE: _parse_date, Kind.FLAG: _parse_flag}
_EXPECTED = {
    Kind.DURATION: "a duration, such as 5d, 36h or 90min",
    Kind.DATE: "a date, such as 2024-03-31",
    Kind.FLAG: "true or false",
}
