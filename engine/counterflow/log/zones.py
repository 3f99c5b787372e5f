"""Time zones: from a clock's reading to UTC and back. Times are microseconds, and offsets are seconds."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.log.event_log import MICROSECONDS
from counterflow.values import Bools, Ints

Offsets = NDArray[np.int32]
HOUR = 3600
_HOURS_AHEAD = {  # IST, AST and the like stand for several zones, and need --timezone
    **dict.fromkeys(("Z", "UT", "UTC", "GMT", "WET"), 0),
    **dict.fromkeys(("BST", "WEST", "CET", "MEZ", "WAT"), 1),
    **dict.fromkeys(("CEST", "MESZ", "EET", "SAST", "CAT"), 2),
    **dict.fromkeys(("EEST", "MSK", "EAT"), 3),
    **dict.fromkeys(("SGT", "HKT", "AWST"), 8),
    "PKT": 5,
    "WIB": 7,
    "JST": 9,
    "KST": 9,
    "ACST": 9.5,
    "AEST": 10,
    "ACDT": 10.5,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "BRT": -3,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "CST": -6,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
    "AKDT": -8,
    "AKST": -9,
    "HST": -10,
}
_RULED = (-2 * 10**15, 7 * 10**15)  # 1906 to 2191; pandas applies a zone's rules only to such years


def named_offset(text: str, zone: tzinfo | None) -> float:
    """Of `+01:00`, `UTC+1` or `CET`; NaN if unknown. The user's zone has the first say on its own abbreviations."""
    if stated := re.fullmatch(r"(?i)(?:UTC|GMT)?([-+])(\d\d??):?(\d\d)?", text):
        hours, minutes = int(stated[2]), int(stated[3] or 0)
        return int(stated[1] + "1") * (hours * HOUR + minutes * 60) if hours < 24 and minutes < 60 else np.nan
    for season in (datetime(2020, month, 1, tzinfo=zone or UTC) for month in (1, 7)):
        if season.tzname() == text.upper() and (offset := season.utcoffset()) is not None:
            return offset.total_seconds()
    return _HOURS_AHEAD.get(text.upper(), np.nan) * HOUR


def zone_of_place(name: str) -> tzinfo | None:
    """Such as `Europe/Berlin`."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def offsets_at(utc: Ints, zone: tzinfo) -> Offsets:
    instants = _index(utc).tz_localize("UTC")
    return _ahead(instants.tz_convert(zone))


def offsets_on_clock(clock: Ints, zone: tzinfo, second_pass: bool = False) -> Offsets:
    """When clocks go back, an hour has two passes. A time that clocks skipped counts as one after the change."""
    first_pass = np.full(len(clock), not second_pass)
    return _ahead(_index(clock).tz_localize(zone, ambiguous=first_pass, nonexistent="shift_forward"))


def borrowed_offsets(clock: Ints, known_clock: Ints, known_offsets: Offsets) -> tuple[Offsets, Bools]:
    """The offset of the last known time before each, and whether the log leaves no doubt about it."""
    order = np.argsort(known_clock, kind="stable")
    after = np.searchsorted(known_clock[order], clock)
    earlier, later = (known_offsets[order].take(each, mode="clip") for each in (after - 1, after))
    return earlier, (earlier == later) & (np.ptp(known_offsets) <= HOUR)


def in_microseconds(offsets: Offsets) -> Ints:
    return offsets.astype(np.int64) * MICROSECONDS


def _index(times: Ints) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.clip(times, *_RULED).view("datetime64[us]"))


def _ahead(local: pd.DatetimeIndex) -> Offsets:
    return np.asarray((local.tz_localize(None) - local.tz_convert(None)).total_seconds(), np.int32)
