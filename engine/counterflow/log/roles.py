"""Which column is the case, the activity, the time and so on, by the names that tools give them."""

import re
from collections.abc import Collection, Iterable
from itertools import combinations

import numpy as np
import pyarrow as pa

from counterflow.errors import InputError, did_you_mean
from counterflow.log.classifiers import activity_classifiers, classifier_keys
from counterflow.log.clocks import time_parts
from counterflow.log.event_log import GROUP, RESOURCE, ROLE
from counterflow.log.frames import as_text
from counterflow.log.lifecycle import holds_transitions
from counterflow.log.sheet import Cells, Sheet, Text, all_match, codes_of, listing, matches, name_key, spread
from counterflow.log.stacking import header_names
from counterflow.settings import Reading
from counterflow.values import Floats, Ints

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
_ANY_TIME = (*_END, *_START, *_TIMESTAMP, *_VAGUE_TIME)
STANDARD = {
    RESOURCE: ("orgresource", "resource(id|name)?|originator|performer|performedby", "user(name)?"),
    ROLE: ("orgrole", "(resource)?role"),
    GROUP: ("orggroup", "(resource)?group"),
    TRANSITION: ("lifecycletransition", "lifecyclestate", "lifecycle(id)?|transition"),
    INSTANCE: ("conceptinstance", "activityinstance(id)?"),
}
_SORTING = ("sort(ing|key|order|index|column)|event(index|order|seq|sequence)|seq(uence)?(no|nr|num|number)",)


def named_like(patterns: Iterable[str], names: Iterable[str]) -> list[str]:
    keys = {name: name_key(name) for name in names}
    return [name for pattern in patterns for name, key in keys.items() if re.fullmatch(pattern, key)]


def names_a_log(names: Collection[str], reading: Reading) -> bool:
    """Whether a header has a case, an activity and a time, under the usual names or the user's."""
    present = {name.strip().casefold() for name in names}
    roles = (
        (reading.case_column, CASE),
        (reading.activity_column, _ACTIVITY),
        (reading.timestamp_column, _ANY_TIME),
    )
    return all(
        present >= {name.strip().casefold() for name in given} if given else named_like(usual, names)
        for given, usual in roles
    )


def given_columns(sheet: Sheet, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_given(sheet, name) for name in names))


def case_columns(sheet: Sheet, reading: Reading) -> tuple[str, ...]:
    if reading.case_column:
        return given_columns(sheet, reading.case_column)
    taken = given_columns(sheet, (*reading.activity_column, *reading.timestamp_column, *reading.start_column))
    return tuple(named_like(CASE, (name for name in sheet.columns if name not in taken))[:1])


def activity_columns(sheet: Sheet, reading: Reading) -> tuple[str, ...]:
    if reading.classifier and reading.activity_column:
        raise InputError(
            "--classifier and --activity-column both say what the activities are. Drop one of them."
        )
    given = classifier_keys(sheet, reading.classifier) if reading.classifier else reading.activity_column
    taken = header_names((*reading.case_column, *reading.timestamp_column, *reading.start_column))
    free = [name for name in _free(sheet, ()) if name.casefold() not in taken or name == "concept:name"]
    return given_columns(sheet, given) or tuple(named_like(_ACTIVITY, free)[:1])


def check_roles(sheet: Sheet, reading: Reading, is_xes: bool) -> None:
    """Names at once every role that no column was found for. No column can have two."""
    found = {
        "case": () if is_xes else case_columns(sheet, reading),
        "activity": activity_columns(sheet, reading),
        "timestamp": given_columns(sheet, (*reading.timestamp_column, *reading.start_column)),
    }
    at_hand = {"case": is_xes, "timestamp": bool(named_like(_ANY_TIME, _free(sheet, ())))}
    if missing := [role for role, columns in found.items() if not columns and not at_hand.get(role)]:
        raise _not_found(sheet, missing)
    for role, other in combinations(found, 2):
        if shared := [name for name in found[role] if name in found[other]]:
            raise InputError(
                f"'{shared[0]}' cannot be both the {role} column and the {other} column. Name another for one of them."
            )


def is_start(name: str) -> bool:
    """Whether a column's name says that it holds when something began."""
    return bool(named_like(_START, [name]))


def time_columns(
    sheet: Sheet, reading: Reading, case: Ints, is_xes: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns of the end, and those of the start if any. In XES only the standard's own keys count."""
    end, start = given_columns(sheet, reading.timestamp_column), given_columns(sheet, reading.start_column)
    free = _free(sheet, (*end, *start))
    if is_xes and named_like(_TIMESTAMP[:1], sheet.columns):
        free = named_like(("timetimestamp|starttimestamp",), free)
    starts, ends, plain, vague = (named_like(kind, free) for kind in (_START, _END, _TIMESTAMP, _VAGUE_TIME))
    if end or plain or vague:  # beside an event's own time, these may be the dates of its case or contract
        starts = [name for name in starts if _is_event_time(sheet, name, case, 0.0)]
        ends = [name for name in ends if _is_event_time(sheet, name, case, 0.5)]
    if not end and ends:
        starts += plain
    end, start = end or tuple((ends + plain + vague + starts)[:1]), start or tuple(starts[:1])
    if not end:
        raise _not_found(sheet, ["timestamp"])
    if not is_xes:
        end, start = (time_parts(sheet, *names) if len(names) == 1 else names for names in (end, start))
    if set(end) <= set(start):  # such as `Date` beside `Date` and `Start time`
        return start, ()
    return end, () if set(start) <= set(end) else start


def standard_columns(sheet: Sheet, case: Ints, activity: Ints) -> dict[str, str]:
    """XES's name for a column -> the file's."""
    free = _free(sheet, ())
    found = {key: names[0] for key, patterns in STANDARD.items() if (names := named_like(patterns, free))}
    for key in (ROLE, GROUP):  # a group that never changes within a case is the customer's, not the worker's
        if key in found and found[key].casefold() != key and not _varies(sheet.columns[found[key]], case):
            del found[key]
    for name in named_like(("(event|registration|activity|task)?(type|status|state)|phase|action",), free):
        cells = sheet.columns[name]
        if TRANSITION not in found and isinstance(cells, Text) and holds_transitions(cells, case, activity):
            found[TRANSITION] = name
    return found


def take_sorting(sheet: Sheet) -> Floats | None:
    """Takes out the column that orders events of the same time, such as Celonis's `_SORTING` or bupaR's `.order`."""
    for name in [*named_like(_SORTING, sheet.columns), *sheet.columns.keys() & {".order"}]:
        text = as_text(sheet.columns[name])
        if all_match(text.values, r"-?\d+(\.\d+)?"):
            del sheet.columns[name]
            return spread(np.asarray(text.values.cast(pa.float64())), text.codes, np.inf)
    return None


def _free(sheet: Sheet, taken: Collection[str]) -> list[str]:
    return [name for name in sheet.columns if name not in taken and not CASE_PREFIX.match(name)]


def _given(sheet: Sheet, name: str) -> str:
    if name in sheet.columns:
        return name
    for column in sheet.columns:
        if column.casefold() == name.strip().casefold():
            return column
    raise InputError(
        f"{sheet.name} has no column '{name}'.{did_you_mean(name, sheet.columns)} "
        f"Its columns are {listing(sheet.columns, 40)}."
    )


def _not_found(sheet: Sheet, roles: list[str]) -> InputError:
    flags = ", ".join(f"--{role}-column" for role in roles)
    other_way = ", or use --table if each row is a case" if "case" in roles else ""
    if "activity" in roles and (classifiers := activity_classifiers(sheet)):
        other_way = f", or give --classifier one of the file's own: {listing(classifiers)}"
    return InputError(
        f"Found no {' column, no '.join(roles)} column in {sheet.name}, which has "
        f"{listing(sheet.columns, 40) or 'none'}. "
        f"Name {'them' if len(roles) > 1 else 'it'} with {flags}{other_way}."
    )


def _varies(cells: Cells, case: Ints) -> bool:
    """Whether some case has two values, or no case has the two events that could show it."""
    values = codes_of(cells)
    one = np.zeros(case.max() + 1, values.dtype)
    one[case] = values
    return len(one) == len(case) or bool((one[case] != values).any())


def _is_event_time(sheet: Sheet, name: str, case: Ints, least_share: float) -> bool:
    cells = sheet.columns[name]
    if isinstance(cells, Text):
        filled, timed = cells.codes >= 0, bool(matches(cells.values[:20], r"(.*\d){4}.*|\d:\d\d.*").any())
    else:
        filled, timed = cells.notna().to_numpy(), cells.dtype.kind in "Mf"
    return bool(timed and filled.mean() > least_share and _varies(cells, case))
