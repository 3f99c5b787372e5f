"""The dates that systems write where they have none, such as 1900-01-01 and 9999-12-31."""

import numpy as np

from counterflow.log.dates import Dates
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import DAY, Bools, Ints

_DAY = int(DAY) * MICROSECONDS
# The zeros of Excel, Access, Windows, SQL Server, old Macs and Unix, and the usual ways to say "for ever".
_DAYS = np.array(
    """1601-01-01 1753-01-01 1800-01-01 1899-12-30 1899-12-31 1900-01-01 1901-01-01 1904-01-01 1969-12-31
    1970-01-01 2049-12-31 2050-12-31 2079-06-06 2099-01-01 2099-12-31 2100-01-01 2100-12-31
    2199-12-31 2200-01-01 2262-04-11""".split(),  # noqa: SIM905
    "datetime64[D]",
).astype(np.int64)
_REAL_DAYS = np.array(["1600-01-01", "2999-01-01"], "datetime64[D]").astype(np.int64)
_ORDINARY_DAYS = np.array(["1971-01-01", "2049-01-01"], "datetime64[D]").astype(np.int64)
_APART_DAYS = 3650  # among birth dates or in a simulated log, 1970-01-01 has neighbours and is a real date


def placeholders(*columns: Dates) -> list[Bools]:
    """For each column, the dates on such a day that lie far from all the other dates."""
    if all(_is_ordinary(column.clock[column.known]) for column in columns):
        return [np.zeros(len(column.clock), bool) for column in columns]
    days = [column.clock // _DAY for column in columns]
    seen = np.unique(np.concatenate([day[column.known] for day, column in zip(days, columns, strict=True)]))
    never_real = (seen < _REAL_DAYS[0]) | (seen >= _REAL_DAYS[1])
    real = seen[~never_real & ~np.isin(seen, _DAYS)]
    lonely = [
        day for day in np.intersect1d(seen, _DAYS) if len(real) and np.abs(real - day).min() > _APART_DAYS
    ]
    return [np.isin(day, [*seen[never_real], *lonely]) for day in days]


def _is_ordinary(clock: Ints) -> bool:
    return not len(clock) or bool(
        _ORDINARY_DAYS[0] <= clock.min() // _DAY and clock.max() // _DAY < _ORDINARY_DAYS[1]
    )


def day_of(dates: Dates, row: int) -> str:
    return str(np.datetime64(int(dates.clock[row] // _DAY), "D"))
