"""Columns of names and categories."""

import unicodedata
from typing import Any

import pandas as pd

from counterflow.log.sheet import Sheet, Text, matches

NULL = r"\*|(?-i:NULL)|\\N|#N/A"  # means "no value" in any column of a text file
_MOST_LEVELS = 1_000  # beyond this a column holds ids or free text


def words(sheet: Sheet, name: str, text: Text) -> "pd.Series[Any]":
    if sheet.separator:
        text = text.without(matches(text.values, NULL))
    note_lookalikes(sheet, name, text)
    return text.categorical()


def note_lookalikes(sheet: Sheet, name: str, text: Text) -> None:
    """'North' and 'north.' stay apart, as user names and codes can differ by no more than that."""
    if len(text.values) > _MOST_LEVELS:
        return
    seen: dict[str, str] = {}
    for value in sorted(text.values.to_pylist()):
        other = seen.setdefault(unicodedata.normalize("NFKC", value).casefold().rstrip("."), value)
        if other != value:
            sheet.notes.append(f"'{name}' has both '{other}' and '{value}', which count as different values.")
            return
