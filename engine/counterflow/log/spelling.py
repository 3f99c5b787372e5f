"""The ways of writing that one value cannot always tell apart, and what reading a column can run into."""

from dataclasses import dataclass
from enum import StrEnum

from counterflow.question.values import Bools


class Convention(StrEnum):
    DAY_FIRST = "day first"
    MONTH_FIRST = "month first"
    POINT = "decimal point"
    COMMA = "decimal comma"


@dataclass
class MisfitError(Exception):
    """Some of a column's distinct values cannot be read as the others are."""

    which: Bools
    problem: str  # completes "'Amount' has the value 'x', ...", with the way out


class AmbiguousError(MisfitError):
    """They can be read in two ways. Another column of the file may settle which."""
