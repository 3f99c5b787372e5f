"""The closed days of a calendar, from a file that lists them."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from counterflow.errors import InputError
from counterflow.log.dates import looks_dated, parse_dates
from counterflow.log.event_log import MICROSECONDS
from counterflow.log.read import read_rows
from counterflow.log.spelling import MisfitError, Spelling
from counterflow.settings import Reading
from counterflow.values import DAY, Floats

_MOST_DATE_WORDS = 4  # as in "Monday, 1 January 2024"


def read_holidays(path: Path, reading: Reading) -> Floats:
    """The midnight that begins each day. A row has one date; names, titles and comments may stand around it."""
    texts: list[str] = []
    for number, row in enumerate(read_rows(path, Reading(encoding=reading.encoding)), 1):
        line = " ".join(row).strip()
        dates = [] if line.startswith("#") else _dates_in(line)
        if len(dates) > 1:
            raise InputError(f"In {path.name}, row {number} has several dates. Give each closed day a row.")
        if not dates and not line.startswith("#") and _has_a_day(line):
            raise InputError(
                f"In {path.name}, row {number} is no date: '{line[:80]}'. Write it like 2024-12-25."
            )
        texts += dates
    if not texts:
        raise InputError(f"{path.name} lists no dates. Give each closed day a row, as in 2024-12-25.")
    try:
        found = parse_dates(pa.array(texts), Spelling("", reading.date_format, all_seen=True))
    except MisfitError as misfit:
        value = texts[int(np.argmax(misfit.which))]
        raise InputError(f"{path.name} has the holiday '{value}', {misfit.problem}") from None
    return np.asarray(found.clock / MICROSECONDS // DAY * DAY)


def _dates_in(line: str) -> list[str]:
    """The shortest runs of words that read as dates. Cells are joined first, as a date may hold a comma."""
    words, dates = line.split(), []
    while words:
        runs = [" ".join(words[:size]).strip(",;:") for size in range(1, _MOST_DATE_WORDS + 1)]
        size = _first_dated(runs)
        dates += runs[size - 1 : size] if size else []
        words = words[size or 1 :]
    return dates


def _first_dated(runs: Sequence[str]) -> int:
    dated = looks_dated(pa.array(runs), None)
    return int(dated.argmax()) + 1 if dated.any() else 0


def _has_a_day(line: str) -> bool:
    """Whether a row without a date was meant as one. A title or a heading holds no number but years, as in 2024/25."""
    return any(
        len(number) != 4 for number in re.findall(r"\d+", re.sub(r"\d{4}[-/]\d\d(?![-/\d])", "", line))
    )
