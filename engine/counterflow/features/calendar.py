"""Working hours as the user gives them, and the time that passes within them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from counterflow.errors import InputError
from counterflow.values import DAY, Floats

WEEK = 7 * DAY
_THURSDAY = 3 * DAY  # 1970 began on one
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TO = r"\s*(?:[-\u2013\u2014]|\.\.|\bto\b)\s*"
_TIME = r"(\d\d?)(?:[:.]?([0-5]\d))?(?::00)?\s*([ap]m)?"
_HOURS = re.compile(rf"{_TIME}{_TO}{_TIME}")
_DAY_RANGE = re.compile(rf"([a-z]+)\.?(?:{_TO}([a-z]+)\.?)?")
_BETWEEN_PARTS = re.compile(r"(?:[\s,;:&]|\band\b)*")


@dataclass(frozen=True, eq=False)
class Calendar:
    """Times are seconds since 1970 on the local clock."""

    hours: Floats  # a row (opens, closes) per stretch, in seconds from Monday 00:00; sorted and disjoint
    holidays: Floats  # the midnight that begins each closed day, sorted

    @classmethod
    def parse(cls, text: str, holidays: Floats) -> Self:
        """From text such as `Mon-Fri 08:00-12:00, 13:00-17:00; Sat 9-13`."""
        is_open = np.zeros(int(WEEK // 60), dtype=bool)
        try:
            for opens, closes in _stretches(text.strip().lower()):
                is_open[np.arange(opens, closes) % len(is_open)] = True
        except ValueError as error:
            raise InputError(
                f"Cannot read the calendar '{text}': {error}. "
                "Write it like 'Mon-Fri 09:00-17:00' or 'Mon-Fri 8-12, 13-17; Sat 9-13'."
            ) from error
        edges = np.flatnonzero(np.diff(is_open, prepend=False, append=False))
        return cls(edges.reshape(-1, 2).astype(float) * 60, np.unique(holidays))

    def between(self, start: Floats, end: Floats) -> Floats:
        """The working seconds from `start` to `end`; negative where `end` is earlier."""
        return np.round(self.worked(end) - self.worked(start), 6)

    def worked(self, times: Floats) -> Floats:
        """The working seconds from a fixed origin until each time."""
        if not len(self.holidays):
            return self._weekly(times)
        return np.asarray(self._weekly(times) - np.interp(self._weekly(times), *self._lost_to_holidays))

    def _weekly(self, times: Floats) -> Floats:
        weeks, into_week = np.divmod(times + _THURSDAY, WEEK)
        edges, open_so_far = _accrual(self.hours)
        return np.asarray(weeks * open_so_far[-1] + np.interp(into_week, edges, open_so_far))

    @cached_property
    def _lost_to_holidays(self) -> tuple[Floats, Floats]:
        return _accrual(np.column_stack((self._weekly(self.holidays), self._weekly(self.holidays + DAY))))


def _accrual(stretches: Floats) -> tuple[Floats, Floats]:
    """The edges of sorted stretches, and how much of them lies before each edge."""
    lengths = stretches[:, 1] - stretches[:, 0]
    ends = np.cumsum(lengths)
    return stretches.ravel(), np.column_stack((ends - lengths, ends)).ravel()


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """In minutes from Monday 00:00. Hours hold for the days before them, and may run past midnight."""
    days: list[int] = []
    has_hours = False
    while text:
        if part := _HOURS.match(text):
            if not days:
                raise ValueError("the days come before their hours")
            opens, closes = _minute(*part.groups()[:3]), _minute(*part.groups()[3:])
            if not part[2] and not part[6] and closes < opens <= 12 * 60:
                raise ValueError(f"'{part[0].strip()}' could end in the afternoon or the next morning")
            length = (closes - opens) % 1440 or 1440
            yield from ((day * 1440 + opens, day * 1440 + opens + length) for day in days)
            has_hours = True
        elif part := _DAY_RANGE.match(text):
            first, last = _day(part[1]), _day(part[2] or part[1])
            named = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
            days, has_hours = named if has_hours else days + named, False
        else:
            raise ValueError(f"'{text}' is neither days nor hours")
        text = _BETWEEN_PARTS.sub("", text[part.end() :], count=1)
    if not has_hours:
        raise ValueError("some days have no hours")


def _day(word: str) -> int:
    fitting = [number for number, day in enumerate(_DAYS) if day.startswith(word)]
    if len(fitting) != 1:
        raise ValueError(f"'{word}' is no day of the week")
    return fitting[0]


def _minute(hour: str, minute: str | None, half: str | None) -> int:
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    minutes = 60 * hours + int(minute or 0)
    if minutes > 1440 or (half and int(hour) > 12):
        raise ValueError(f"a day has no hour {hour}")
    return minutes
