"""The ways of writing that one value cannot always tell apart, and what reading a column can run into."""

from dataclasses import dataclass, field
from datetime import tzinfo
from enum import StrEnum

from counterflow.values import Bools


class Convention(StrEnum):
    DAY_FIRST = "day first"
    MONTH_FIRST = "month first"
    POINT = "decimal point"
    COMMA = "decimal comma"
    DOTTED_DATES = "dotted dates"  # as mostly written where the comma is the decimal mark


@dataclass
class Spelling:
    """What is known of how one file writes its values."""

    separator: str
    date_format: str | None
    shown: set[Convention] = field(default_factory=set)  # by the columns that can be read in only one way
    all_seen: bool = False  # until then, a column that can be read in two ways has to wait
    zone: tzinfo | None = None  # the user's

    def settled(self, *rivals: Convention) -> Convention | None:
        shown = self.shown.intersection(rivals)
        return shown.pop() if self.all_seen and len(shown) == 1 else None


@dataclass
class MisfitError(Exception):
    """Some of a column's distinct values cannot be read as the others are."""

    which: Bools
    problem: str  # completes "'Amount' has the value 'x', ...", with the way out


class AmbiguousError(MisfitError):
    """They can be read in two ways. Another column of the file may settle which."""
