"""Dates and times as people write them. Nothing is guessed from one value: the whole column decides."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from counterflow import progress
from counterflow.errors import InputError
from counterflow.log.event_log import MICROSECONDS
from counterflow.log.sheet import Arrow, all_match, indices, matches, spread
from counterflow.log.spelling import AmbiguousError, Convention, MisfitError, Spelling
from counterflow.values import DAY, Bools, Floats, Ints

_CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?"
_ZONE = r"Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?"
_PARTS = (
    rf"(?i)^(?P<day>.{{6,40}}?)(?:(?:[T_:]|,? +(?:at )?)(?P<clock>{_CLOCK})(?:[.,:](?P<fraction>\d{{1,9}}))?"
    rf" *(?P<half>[ap]\.?m\.?)? *(?P<zone>{_ZONE})?)?$"
)
_DAY = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}"
    r"(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}(\d{1,4})\.?",
    re.ASCII,
)
_NO_DATE = re.compile(r"\d+[, ]+\d+[-/., ]+\d\d|\d+[-/.]\d+[, ]+\d\d")  # lists and numbers, such as 1, 2, 10
_COMPACT = {r"(19|20)\d{6}": "%Y%m%d", r"(19|20)\d{12}": "%Y%m%d%H%M%S"}
_MONTHS = "january february march april may june july august september october november december"
_ORDERS = (Convention.DAY_FIRST, Convention.MONTH_FIRST)
_EPOCH = date(1970, 1, 1)
_BATCH = 500_000
_GIVE_FORMAT = "--date-format, such as '%d/%m/%Y %H:%M' for day first or '%m/%d/%Y %H:%M' for month first"


@dataclass(frozen=True)
class Dates:
    utc: Ints  # microseconds since 1970; a time without a zone counts as UTC
    offsets: NDArray[np.int32]  # seconds from UTC to the clock as written
    partly_zoned: bool = False


def microseconds(times: "pd.Series[Any]") -> Ints:
    return np.asarray(times.dt.as_unit("us").astype("int64"))


def looks_dated(values: Arrow, date_format: str | None) -> Bools:
    if date_format and (fitting := _by_format(values, date_format).notna()).all():
        return fitting.to_numpy()
    day_first, month_first = _days(_split(values).field("day"))
    return np.asarray(np.isfinite(day_first) | np.isfinite(month_first))


def parse_dates(values: Arrow, spelling: Spelling) -> Dates:
    if spelling.date_format and (dates := _formatted(values, spelling.date_format)):
        return dates
    for pattern, compact_format in _COMPACT.items():
        if all_match(values, pattern) and (dates := _formatted(values, compact_format)):
            return dates
    for zone in ("UTC", None):  # Arrow reads ISO 8601 twenty times as fast as the general way
        with suppress(pa.ArrowInvalid):
            values[:100].cast(pa.timestamp("us", zone))  # as a failure is slow, try a few first
            utc = np.asarray(values.cast(pa.timestamp("us", zone)).cast(pa.int64()))
            return Dates(utc, _offsets(values) if zone else np.zeros(len(utc), np.int32))
    return _any_spelling(values, spelling)


def _by_format(values: Arrow, date_format: str) -> "pd.Series[pd.Timestamp]":
    try:
        if not re.search("%[Yyc]", date_format):
            raise ValueError("it has no %Y")
        return pd.to_datetime(pd.Series(values.to_pandas()), format=date_format, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(
            f"Cannot use the date format '{date_format}': {error}. Give a {_GIVE_FORMAT}."
        ) from error


def _formatted(values: Arrow, date_format: str) -> Dates | None:
    """None if the format is another column's, or gives only the order of day and month."""
    parsed = _by_format(values, date_format)
    if (misfits := parsed.isna().to_numpy()).any():
        if re.match("[^%]*%y", date_format) and not matches(values, r"\d{4}-.*").all():
            # Read without the format, the year would come last.
            raise MisfitError(misfits, f"which does not fit the format '{date_format}'. Mend either.")
        return None
    utc = microseconds(parsed)
    return Dates(utc, _offsets(values) if date_format.endswith("%z") else np.zeros(len(utc), np.int32))


def _offsets(zoned_times: Arrow) -> NDArray[np.int32]:
    def at_end(tail: str) -> float:
        return _zone_seconds(zone[0]) if (zone := re.search(r"[-+][\d:]+$", tail)) else 0.0

    tails = pc.binary_slice(zoned_times.cast(pa.binary()), -6).cast(pa.string())
    return np.nan_to_num(_each(tails, at_end)).astype(np.int32)


def _any_spelling(values: Arrow, spelling: Spelling) -> Dates:
    days = np.empty((len(_ORDERS), len(values)), np.float32)
    time, offsets = np.empty(len(values)), np.empty(len(values), np.float32)
    for start in range(0, len(values), _BATCH):
        progress.report("Reading dates", start, len(values))
        parts, batch = _split(values[start : start + _BATCH]), slice(start, start + _BATCH)
        days[:, batch] = _days(parts.field("day"))
        zones = _each(parts.field("zone"), _zone_seconds)
        offsets[batch] = np.where(matches(parts.field("zone"), ""), np.nan, zones)
        clocks = pc.binary_join_element_wise(parts.field("clock"), parts.field("half"), " ")
        fraction = pc.utf8_rpad(pc.utf8_slice_codeunits(parts.field("fraction"), 0, 6), 6, "0")
        time[batch] = (_each(clocks, _clock_seconds) - zones) * MICROSECONDS + np.asarray(
            fraction.cast(pa.int64())
        )
    if (unreadable := np.isnan(time) | np.isnan(days).all(axis=0)).any():
        raise MisfitError(unreadable, f"which is not a date and time. Mend it, or give a {_GIVE_FORMAT}.")
    _refuse_half_converted(values, days)
    day = _ordered(days, spelling)
    utc = day.astype(np.int64) * int(DAY) * MICROSECONDS + time.astype(np.int64)
    return Dates(utc, np.nan_to_num(offsets).astype(np.int32), 0 < np.isnan(offsets).sum() < len(offsets))


def _refuse_half_converted(values: Arrow, days: NDArray[Any]) -> None:
    """A spreadsheet set to the other order swaps day and month where it can, and leaves the rest as text."""
    left = np.isnan(days).any(axis=0)
    converted = values.filter(~left)
    if left.any() and len(converted) and matches(converted, r"\d{4}-\d\d-(0\d|1[012]).*").all():
        raise MisfitError(
            ~left,
            "whose day and month a spreadsheet may have swapped, as only dates after the 12th are written "
            "another way. Use the original export.",
        )


def _ordered(days: NDArray[Any], spelling: Spelling) -> NDArray[Any]:
    """Chooses between the day-first and the month-first reading."""
    readings, date_format = dict(zip(_ORDERS, days, strict=True)), spelling.date_format
    if date_format and (stated := re.search("%([dm]).*%[dm].*%[Yy]", date_format)):
        day = readings[_ORDERS["dm".index(stated[1])]]
        if np.isnan(day).any():
            raise MisfitError(np.isnan(day), f"which does not fit the format '{date_format}'. Mend either.")
        return np.asarray(day)
    fitting = [order for order, day in readings.items() if not np.isnan(day).any()]
    if not fitting:
        rarer = min(np.isnan(days), key=np.count_nonzero)
        raise MisfitError(
            rarer, "whose day and month are the other way round from the others'. Use one order."
        )
    if len(fitting) == 1:
        spelling.shown.add(fitting[0])
    elif (differing := days[0] != days[1]).any():
        if not (shown := spelling.settled(*_ORDERS)):
            raise AmbiguousError(
                differing, f"and no date shows whether the day comes first. Give a {_GIVE_FORMAT}."
            )
        fitting = [shown]
    return np.asarray(readings[fitting[0]])


def _split(values: Arrow) -> Arrow:
    """The parts of each value; all are empty where it has no such parts."""
    return pc.extract_regex(values, _PARTS)


def _each(strings: Arrow, read: Callable[[str], float]) -> Floats:
    """Calls `read` once per distinct string."""
    coded = pc.dictionary_encode(strings)
    return spread(
        np.array([read(text) for text in coded.dictionary.to_pylist()], float), indices(coded), np.nan
    )


def _days(strings: Arrow) -> list[Floats]:
    return [_each(strings, partial(_day_number, order=order)) for order in _ORDERS]


def _day_number(text: str, order: Convention) -> float:
    """Days since 1970, or NaN. A two-digit year comes last, and stands for 1969 to 2068."""
    if not (parts := _DAY.fullmatch(text.lower())) or _NO_DATE.fullmatch(text):
        return np.nan
    first, second, third = parts.groups()
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or (order is Convention.MONTH_FIRST and second.isdigit()):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    if month.isalpha():
        month = next((str(n) for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(month)), "")
    try:
        century = {4: 0, 2: 1900 if int(year) > 68 else 2000}[len(year)]
        return (date(century + int(year), int(month), int(day)) - _EPOCH).days
    except (KeyError, ValueError):
        return np.nan


def _clock_seconds(text: str) -> float:
    clock, half = text.split(" ")
    hour, minute, second = [*map(int, re.findall(r"\d+", clock)), 0, 0, 0][:3]
    if minute > 59 or second > 60 or (hour, minute, second) > ((12, 59, 60) if half else (24, 0, 0)):
        return np.nan
    if half:
        hour = hour % 12 + 12 * (half[0] in "pP")
    return hour * 3600 + minute * 60 + second


def _zone_seconds(text: str) -> float:
    if not (zone := re.search(r"([-+])(\d\d??):?(\d\d)?$", text)):
        return 0.0
    hours, minutes = int(zone[2]), int(zone[3] or 0)
    return int(zone[1] + "1") * (hours * 3600 + minutes * 60) if hours < 24 and minutes < 60 else np.nan
