"""The settings that decide what is read from the file."""

import re
from collections.abc import Sequence
from datetime import timedelta, timezone, tzinfo
from typing import Annotated, TypedDict
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator

from counterflow.settings.fields import Frozen, Text, Texts

_OFFSET = re.compile(r"(?:UTC|GMT)?([-+])([01]?\d)(?::?([0-5]\d))?", re.IGNORECASE)


def _zone(name: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(name):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-ahead if offset[1] == "-" else ahead)
    return ZoneInfo(name)


def _known_zone(text: str) -> str:
    """As the time zone database spells it."""
    if _OFFSET.fullmatch(text := text.strip()):
        return text
    names = {name.casefold(): name for name in available_timezones()}
    if name := names.get(text.casefold().replace(" ", "_")):
        return name
    raise ValueError("it is no time zone. Give a name such as Europe/Berlin, or an offset such as +09:00")


_Columns = Annotated[Texts, BeforeValidator(lambda names: () if names is None else names)]


class Reading(Frozen):
    """How to read a file whose header does not say. Several columns for one role are joined."""

    table: bool = False
    case_column: _Columns = ()
    activity_column: _Columns = ()
    timestamp_column: _Columns = ()
    start_column: _Columns = ()
    classifier: Text | None = None
    object_type: Text | None = None
    date_format: str | None = None
    timezone: Annotated[str, AfterValidator(_known_zone)] | None = None
    encoding: str | None = None

    @property
    def zone(self) -> tzinfo | None:
        return _zone(self.timezone) if self.timezone else None


class ReadingKeywords(TypedDict, total=False):
    table: bool
    """The source is already a situation table."""
    case_column: str | Sequence[str] | None
    """The column of case ids, or the columns that make up one."""
    activity_column: str | Sequence[str] | None
    """The column of activities, or the columns that make up one."""
    timestamp_column: str | Sequence[str] | None
    """The column of completion times, or those of the day and the time of day."""
    start_column: str | Sequence[str] | None
    """The column of start times, or those of the day and the time of day."""
    classifier: str | None
    """The XES classifier that names the activities."""
    object_type: str | None
    """The type of the objects that are the cases of an object-centric log."""
    date_format: str | None
    """How dates are written, as in "%d/%m/%Y %H:%M"."""
    timezone: str | None
    """Where the process runs, as in "Europe/Berlin". Times without a zone are on its clock."""
    encoding: str | None
    """The file's encoding, as in "cp1252"."""
