"""Dates and times as people write them. Nothing is guessed from one value: the whole column decides."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from counterflow import progress
from counterflow.errors import InputError
from counterflow.log.event_log import MICROSECONDS
from counterflow.log.sheet import Arrow, Text, all_match, indices, matches, spread
from counterflow.log.spelling import AmbiguousError, Convention, MisfitError, Spelling
from counterflow.log.zones import Offsets, in_microseconds, named_offset, offsets_on_clock, zone_of_place
from counterflow.values import DAY, Bools, Floats, Ints

NO_TIME = np.iinfo(np.int64).min  # NumPy's NaT
_CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?"
_ZONE = r"(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?|Z|[A-Z]{2,5}|[A-Z]+/[-+\w/]+"
_PARTS = (
    rf"(?i)^(?P<day>.{{6,}}?)(?:(?:[T_:]|,? +(?:at )?)(?P<clock>{_CLOCK})(?:[.,:](?P<fraction>\d{{1,9}}))?"
    rf" *(?P<half>[ap]\.?m\.?)? *(?P<zone>{_ZONE})?(?: ?[\[(][\w/ +-]+[\])]| [A-Z]{{3,5}})?)?$"
)
_DAY = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}"
    r"(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}(\d{1,4})\.?",
    re.ASCII,
)
_NO_DATE = re.compile(r"\d+[, ]+\d+[-/., ]+\d\d|\d+[-/.]\d+[, ]+\d\d")  # lists and numbers, such as 1, 2, 10
_COMPACT_DAY = r"((?:19|20)\d\d)(0[1-9]|1[012])([0-3]\d)"
_RESPELLED = (  # forms that are first put in the usual order
    (rf"^{_COMPACT_DAY}[T _-]?(\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3T\4:\5:\6"),
    (rf"^{_COMPACT_DAY}[T _-]?(\d\d):?(\d\d)(\D|$)", r"\1-\2-\3T\4:\5\6"),
    (rf"^{_COMPACT_DAY}( |$)", r"\1-\2-\3\4"),
    (r"^\w{3} (\w{3}) +(\d\d?) (\d\d:\d\d:\d\d.*) (\d{4})$", r"\2 \1 \4 \3"),  # Java's and Unix's
)
_MAY_NEED_RESPELLING = r"\d{8}.*|\w{3} \w{3} .*"
_MAY_BE_DATE = r"\d{8}.*|.*\w[-/., ]+\w+[-/., ]+\d.*"  # a quick first look
_TWO_DIGIT_ENDS = (
    r"^(?P<first>\d\d)[-/.](?:0[1-9]|1[012]|[A-Za-z]{3})[-/.](?P<last>0[1-9]|[12]\d|3[01])(?:\D|$)"
)
_SAMPLE = 300
_MONTHS = "january february march april may june july august september october november december"
_ORDERS = (Convention.DAY_FIRST, Convention.MONTH_FIRST)
_EPOCH = date(1970, 1, 1)
_BATCH = 500_000
_GIVE_FORMAT = "--date-format, such as '%d/%m/%Y %H:%M' for day first or '%m/%d/%Y %H:%M' for month first"


@dataclass(frozen=True)
class Dates:
    clock: Ints  # microseconds since 1970 on the clock as written, or NO_TIME
    offsets: Offsets  # seconds from UTC to that clock; 0 where it has no zone
    zoned: Bools

    @classmethod
    def of(cls, utc: Ints, offsets: Offsets | None) -> Self:
        """All with a zone, or none."""
        if offsets is None:
            return cls(utc, np.zeros(len(utc), np.int32), np.zeros(len(utc), bool))
        known = utc != NO_TIME
        if not offsets.any():
            return cls(utc, offsets, known)
        return cls(utc + in_microseconds(offsets) * known, offsets, known)

    @property
    def known(self) -> Bools:
        return np.asarray(self.clock != NO_TIME)

    @property
    def utc(self) -> Ints:
        return self.clock - in_microseconds(self.offsets) * self.known if self.offsets.any() else self.clock

    def spread(self, codes: NDArray[np.int32]) -> Self:
        """From one per distinct value to one per row."""
        clock, offsets = spread(self.clock, codes, NO_TIME), spread(self.offsets, codes, 0)
        return type(self)(clock, offsets, spread(self.zoned, codes, False))

    def without(self, unwanted: Bools) -> Self:
        return type(self)(
            np.where(unwanted, NO_TIME, self.clock), self.offsets * ~unwanted, self.zoned & ~unwanted
        )


def microseconds(times: "pd.Series[Any]") -> Ints:
    return np.asarray(times.dt.as_unit("us").astype("int64"))


def looks_dated(values: Arrow, date_format: str | None) -> Bools:
    """Digits alone count only if all are dates, as a few amounts or ids can be so by chance."""
    if date_format and (fitting := _by_format(values, date_format).notna()).all():
        return fitting.to_numpy()
    if not matches(values, _MAY_BE_DATE).any():
        return np.zeros(len(values), bool)
    day_first, month_first = _days(_split(_respelled(values)).field("day"))
    dated = np.isfinite(day_first) | np.isfinite(month_first)
    return np.asarray(dated if dated.all() else dated & ~matches(values, r"\d+(\.\d+)?"))


def parse_dates(values: Arrow, spelling: Spelling) -> Dates:
    if spelling.date_format and (dates := _formatted(values, spelling.date_format)):
        return dates
    values = _respelled(values)
    for zone in ("UTC", None):  # Arrow reads ISO 8601 twenty times as fast as the general way
        with suppress(pa.ArrowInvalid):
            values[:100].cast(pa.timestamp("us", zone))  # as a failure is slow, try a few first
            utc = np.asarray(values.cast(pa.timestamp("us", zone)).cast(pa.int64()))
            return Dates.of(utc, _offsets(values) if zone else None)
    return _any_spelling(values, spelling)


def _respelled(values: Arrow) -> Arrow:
    sample = values[:: len(values) // _SAMPLE + 1]
    if matches(sample, _MAY_NEED_RESPELLING).any():
        for pattern, replacement in _RESPELLED:
            values = pc.replace_substring_regex(values, pattern, replacement, max_replacements=1)
    return values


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
    return Dates.of(microseconds(parsed), _offsets(values) if "%z" in date_format.lower() else None)


def _offsets(zoned_times: Arrow) -> NDArray[np.int32]:
    def at_end(tail: str) -> float:
        return named_offset(zone[0], None) if (zone := re.search(r"([-+][\d:]+|[A-Z]{3,5})$", tail)) else 0.0

    tails = pc.binary_slice(zoned_times.cast(pa.binary()), -6).cast(pa.string())
    return np.nan_to_num(_each(tails, at_end)).astype(np.int32)


def _any_spelling(values: Arrow, spelling: Spelling) -> Dates:
    days, time, zones = np.empty((len(_ORDERS), len(values)), np.float32), np.empty(len(values)), []
    for start in range(0, len(values), _BATCH):
        progress.report("Reading dates", start, len(values))
        parts, batch = _split(values[start : start + _BATCH]), slice(start, start + _BATCH)
        days[:, batch] = _days(parts.field("day"))
        zones.append(pc.dictionary_encode(parts.field("zone")))
        clocks = pc.binary_join_element_wise(parts.field("clock"), parts.field("half"), " ")
        fraction = pc.utf8_rpad(pc.utf8_slice_codeunits(parts.field("fraction"), 0, 6), 6, "0")
        time[batch] = _each(clocks, _clock_seconds) * MICROSECONDS + np.asarray(fraction.cast(pa.int64()))
    if (unreadable := np.isnan(time) | np.isnan(days).all(axis=0)).any():
        raise MisfitError(unreadable, f"which is not a date and time. Mend it, or give a {_GIVE_FORMAT}.")
    _refuse_half_converted(values, days)
    _refuse_year_first(values, spelling)
    day = _ordered(days, spelling)
    if matches(values[:1], r"\d\d?\.\d\d?\..*").any():
        spelling.shown.add(Convention.DOTTED_DATES)
    clock = day.astype(np.int64) * int(DAY) * MICROSECONDS + time.astype(np.int64)
    return _in_written_zones(clock, Text.of(zones), spelling)


def _in_written_zones(clock: Ints, zones: Text, spelling: Spelling) -> Dates:
    names = zones.values.to_pylist()
    offsets = spread(np.array([named_offset(name, spelling.zone) for name in names], float), zones.codes, 0)
    for code, name in enumerate(names):
        if "/" in name and (place := zone_of_place(name)):
            offsets[zones.codes == code] = offsets_on_clock(clock[zones.codes == code], place)
    if np.isnan(offsets).any():
        raise MisfitError(
            np.isnan(offsets),
            "whose time zone is unknown or could be one of several. Name it with --timezone, as in Asia/Kolkata.",
        )
    return Dates(clock, offsets.astype(np.int32), zones.codes >= 0)


def _refuse_year_first(values: Arrow, spelling: Spelling) -> None:
    """`24-01-15` reads both ways. A log has fewer years than days of the month, which can speak against the usual."""
    if spelling.date_format and re.search("%[dm].*%[Yy]", spelling.date_format):
        return
    if all_match(values, f"{_TWO_DIGIT_ENDS}.*"):
        ends = pc.extract_regex(values, _TWO_DIGIT_ENDS)
        if len(ends.field("first").unique()) < len(ends.field("last").unique()):
            raise AmbiguousError(
                np.ones(len(values), bool),
                "whose year may come first or last. Give a --date-format, such as '%y-%m-%d %H:%M' for "
                "year first or '%d-%m-%y %H:%M' for day first.",
            )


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
