"""The settings that decide what is read from the file."""

from typing import TypedDict

from counterflow.settings.fields import Frozen


class Reading(Frozen):
    """How to read a file whose header does not say."""

    table: bool = False
    case_column: str | None = None
    activity_column: str | None = None
    timestamp_column: str | None = None
    start_column: str | None = None
    date_format: str | None = None
    encoding: str | None = None


class ReadingKeywords(TypedDict, total=False):
    table: bool
    """The source is already a situation table."""
    case_column: str | None
    """The column of case ids."""
    activity_column: str | None
    """The column of activities."""
    timestamp_column: str | None
    """The column of completion times."""
    start_column: str | None
    """The column of start times."""
    date_format: str | None
    """How dates are written, as in "%d/%m/%Y %H:%M"."""
    encoding: str | None
    """The file's encoding, as in "cp1252"."""
