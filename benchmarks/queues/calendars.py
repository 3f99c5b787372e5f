"""When someone is on duty. A moment is a whole number of seconds since `ORIGIN`."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import accumulate

MINUTE, HOUR, DAY = 60, 3600, 86_400
ORIGIN = datetime(2021, 1, 4)  # a Monday

_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_HORIZON_DAYS = 3000  # far more than any process takes to finish its cases


class Calendar:
    """Weekly hours such as "Mon-Fri 09:00-17:00" or "Mon,Thu 22:00-06:00".

    `closed` holds yearly holidays as "12-25". With `every=2`, only every second week is worked.
    """

    def __init__(self, *hours: str, closed: Collection[str] = (), every: int = 1) -> None:
        weekly = [_weekly_hours(text) for text in hours]
        spells = sorted(
            (day * DAY + opens, day * DAY + closes)
            for day in range(_HORIZON_DAYS)
            if day // 7 % every == 0 and not (closed and f"{ORIGIN + timedelta(day):%m-%d}" in closed)
            for weekdays, opens, closes in weekly
            if day % 7 in weekdays
        )
        self._opens = [opens for opens, _ in spells]
        self._closes = [closes for _, closes in spells]
        self._worked = [0, *accumulate(closes - opens for opens, closes in spells)]  # before each spell

    def next_open(self, moment: int) -> int:
        return max(moment, self._opens[bisect_right(self._closes, moment)])

    def end_of(self, start: int, work: int) -> int:
        """When that many seconds of work are done."""
        reading = self._reading(start) + work
        spell = max(bisect_left(self._worked, reading) - 1, 0)
        return max(start, self._opens[spell] + reading - self._worked[spell])

    def latest_start(self, end: int, work: int) -> int:
        """The last moment at which that much work can start and be done by `end`."""
        reading = max(self._reading(end) - work, 0)
        spell = bisect_right(self._worked, reading) - 1
        return self._opens[spell] + reading - self._worked[spell]

    def _reading(self, moment: int) -> int:
        """The open seconds before that moment."""
        spell = bisect_right(self._closes, moment)
        return self._worked[spell] + max(moment - self._opens[spell], 0)


def _weekly_hours(text: str) -> tuple[set[int], int, int]:
    days, times = text.split()
    weekdays: set[int] = set()
    for span in days.split(","):
        ends = [_WEEKDAYS.index(name) for name in span.split("-")]
        weekdays.update(range(ends[0], ends[-1] + 1))
    opens, closes = (int(time[:2]) * HOUR + int(time[3:]) * MINUTE for time in times.split("-"))
    return weekdays, opens, closes if closes > opens else closes + DAY


WALL_CLOCK = Calendar("Mon-Sun 00:00-24:00")
