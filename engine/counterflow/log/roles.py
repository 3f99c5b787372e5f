"""Which column is the case, the activity, the time and so on, by the names that tools give them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from counterflow.errors import InputError, did_you_mean
from counterflow.log.event_log import GROUP, RESOURCE, ROLE
from counterflow.log.frames import as_text
from counterflow.log.sheet import Cells, Sheet, Text, all_match, listing, matches
from counterflow.settings import Reading
from counterflow.values import Ints

TRANSITION, INSTANCE = "lifecycle:transition", "concept:instance"
CASE_PREFIX = re.compile(r"^(case:\s*|\(case\)[\s_]*)", re.IGNORECASE)

# Patterns over names in lower case with only their letters and digits, the likeliest first.
_WHEN = "(timestamp|datetime|time|date|ts|at|on)"
CASE = (
    "caseconceptname",
    "(case)?case(id|key)",
    "case(identifier|number|no|nr|name)?",
    "trace(id)?|processinstance(id)?",
)
_ACTIVITY = (
    "conceptname",
    "activity(name|en|label)?",
    "(event|task|step)name|activity(id|type|de)|task|concept",
    "event|step",
)
_END = (
    f"(event|activity)?(end|ended|complete|completed|completion|finish|finished|stop){_WHEN}",
    f"{_WHEN}(end|complete|completed)|end|complete|completed|finish|finished",
)
_START = (
    f"(event|activity)?(start|started|begin){_WHEN}",
    f"{_WHEN}(start|started|begin)|start|started|begin",
)
_TIMESTAMP = ("timetimestamp", "(event|activity)?(timestamp|datetime)|(event|activity)time")
_VAGUE_TIME = ("(event|activity)?date|dateandtime", "time|ts")
STANDARD = {
    RESOURCE: ("orgresource", "resource(id|name)?|originator|performer|performedby", "user(name)?"),
    ROLE: ("orgrole", "(resource)?role"),
    GROUP: ("orggroup", "(resource)?group"),
    TRANSITION: ("lifecycletransition", "lifecycle(id)?|transition"),
    INSTANCE: ("conceptinstance", "activityinstance(id)?"),
}
_STEPS = "start|complete|schedule|(re)?assign|suspend|resume"
_CLOCK = r"\d\d?:\d\d.*"


@dataclass(frozen=True)
class Roles:
    activity: str
    end: str
    start: str | None
    standard: dict[str, str]  # XES's name for a column -> the file's


def named_like(patterns: Iterable[str], names: Iterable[str]) -> list[str]:
    keys = {name: _key(name) for name in names}
    return [name for pattern in patterns for name, key in keys.items() if re.fullmatch(pattern, key)]


def names_a_log(names: Iterable[str]) -> bool:
    return bool(named_like(CASE, names) and named_like(_ACTIVITY, names))


def case_column(sheet: Sheet, given: str | None) -> str:
    return _given(sheet, given) or _first(sheet, named_like(CASE, sheet.columns), "case")


def find_roles(sheet: Sheet, reading: Reading, case: Ints, is_xes: bool) -> Roles:
    """In XES only the standard's own keys say when an event took place."""
    _join_clocks(sheet, reading)
    activity, end, start = (
        _given(sheet, name)
        for name in (reading.activity_column, reading.timestamp_column, reading.start_column)
    )
    free = [
        name for name in sheet.columns if name not in (activity, end, start) and not CASE_PREFIX.match(name)
    ]
    activity = activity or _first(sheet, named_like(_ACTIVITY, free), "activity")
    standard = _standard_columns(sheet, [name for name in free if name != activity], case)
    if is_xes and named_like(_TIMESTAMP[:1], sheet.columns):
        free = named_like(("timetimestamp|starttimestamp",), free)
    starts, ends, plain, vague = (named_like(kind, free) for kind in (_START, _END, _TIMESTAMP, _VAGUE_TIME))
    if end or plain or vague:  # beside an event's own time, these may be the dates of its case or contract
        starts = [name for name in starts if _is_event_time(sheet.columns[name], case, 0.0)]
        ends = [name for name in ends if _is_event_time(sheet.columns[name], case, 0.5)]
    if not end and ends:
        starts += plain
    end = end or _first(sheet, ends + plain + vague + starts, "timestamp")
    start = start or next(iter(starts), None)
    return Roles(activity, end, None if start == end else start, standard)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _given(sheet: Sheet, name: str | None) -> str | None:
    if name is None or name in sheet.columns:
        return name
    for column in sheet.columns:
        if column.casefold() == name.strip().casefold():
            return column
    raise InputError(
        f"{sheet.name} has no column '{name}'.{did_you_mean(name, sheet.columns)} "
        f"Its columns are {listing(sheet.columns, 40)}."
    )


def _first(sheet: Sheet, candidates: list[str], role: str) -> str:
    if not candidates:
        raise InputError(
            f"Found no {role} column in {sheet.name}, which has {listing(sheet.columns, 40) or 'none'}. "
            f"Name it with --{role}-column"
            + (", or use --table if each row is a case." if role == "case" else ".")
        )
    return candidates[0]


def _standard_columns(sheet: Sheet, free: list[str], case: Ints) -> dict[str, str]:
    found = {key: names[0] for key, patterns in STANDARD.items() if (names := named_like(patterns, free))}
    for key in (ROLE, GROUP):  # a group that never changes within a case is the customer's, not the worker's
        if key in found and found[key].casefold() != key and not _varies(sheet.columns[found[key]], case):
            del found[key]
    for name in named_like(("(event|registration)type|status",), free):
        cells = sheet.columns[name]
        if (
            isinstance(cells, Text)
            and all_match(cells.values, _STEPS)
            and matches(cells.values, "start").any()
        ):
            found.setdefault(TRANSITION, name)
    return found


def _varies(cells: Cells, case: Ints) -> bool:
    """Whether some case has two values, or no case has the two events that could show it."""
    values = cells.codes if isinstance(cells, Text) else cells.factorize()[0]
    one = np.zeros(case.max() + 1, values.dtype)
    one[case] = values
    return len(one) == len(case) or bool((one[case] != values).any())


def _is_event_time(cells: Cells, case: Ints, least_share: float) -> bool:
    if isinstance(cells, Text):
        filled, timed = cells.codes >= 0, bool(matches(cells.values[:20], r"(.*\d){4}.*").any())
    else:
        filled, timed = cells.notna().to_numpy(), cells.dtype.kind in "Mf"
    return bool(timed and filled.mean() > least_share and _varies(cells, case))


def _join_clocks(sheet: Sheet, reading: Reading) -> None:
    """Gives a `Time` or `Start time` that has no day the day in `Start date`, or else in `Date`."""
    used: dict[str, str] = {}
    for name in named_like(("(event|activity)?(start|end|complete|completion)?time",), sheet.columns):
        clocks = sheet.columns[name]
        dates = named_like((_key(name).removesuffix("time") + "date", "date"), sheet.columns)
        if dates and isinstance(clocks, Text) and all_match(clocks.values, _CLOCK):
            sheet.columns[name] = _joined(sheet.columns[dates[0]], clocks)
            used[dates[0]] = name
    asked = {_key(given) for given in (reading.timestamp_column, reading.start_column) if given}
    for date, name in used.items():
        del sheet.columns[date]
        if _key(date) in asked:
            sheet.columns[date] = sheet.columns.pop(name)


def _joined(days: Cells, clocks: Text) -> Text:
    day = pc.replace_substring_regex(as_text(days).strings(), "[ T]00:00:00$", "")
    return Text.of([pc.dictionary_encode(pc.binary_join_element_wise(day, clocks.strings(), " "))])
