"""From a sheet of events to an `EventLog`: ordered, paired into instances, and split into cases."""

from dataclasses import replace

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.log.cases import (
    Cases,
    Columns,
    cases_of_rows,
    cases_of_traces,
    take_case_attributes,
    take_text,
)
from counterflow.log.columns import NO_TIME, Interpreter
from counterflow.log.converted import FIRST, LAST, UNFINISHED, UTC_OFFSET
from counterflow.log.event_log import EventLog
from counterflow.log.frames import as_text
from counterflow.log.instances import Events, instances_of
from counterflow.log.roles import Roles, find_roles
from counterflow.log.sheet import Sheet
from counterflow.log.traces import Traces
from counterflow.log.words import note_lookalikes, words
from counterflow.settings import Reading
from counterflow.values import Ints


def assemble(source: Sheet | Traces, reading: Reading) -> EventLog:
    """Empties the source's columns as it goes, to bound memory."""
    sheet = source.events if isinstance(source, Traces) else source
    if not sheet.rows:
        raise InputError(f"{sheet.name} has no events. Is it the right file, and was it exported whole?")
    cases = cases_of_traces(source, reading) if isinstance(source, Traces) else cases_of_rows(sheet, reading)
    roles = find_roles(sheet, reading, cases.of_event, is_xes=isinstance(source, Traces))
    interpreter = Interpreter(sheet, reading.date_format)
    events = _with_own_columns(_events(sheet, roles, interpreter), sheet)
    standard = {
        key: words(sheet, name, as_text(sheet.columns.pop(name))) for key, name in roles.standard.items()
    }
    columns = interpreter.attributes(list(sheet.columns))

    backwards = _runs_newest_first(cases.of_event, events.end)
    of_traces: Columns = {}
    if isinstance(source, Traces):
        of_traces = Interpreter(source.cases, reading.date_format).attributes(list(source.cases.columns))
        sheet.notes += source.cases.notes
    elif backwards:
        cases = cases.reversed()
    order = _time_order(cases.of_event, events.end, backwards)
    case_columns = take_case_attributes(columns, of_traces, cases, order, sheet.notes)
    columns |= standard
    del standard
    first, last = _spans(cases, events)
    rows = instances_of(events, columns, cases.of_event, order, sheet.notes)
    return EventLog(
        name=sheet.name,
        case_ids=cases.ids,
        offsets=np.searchsorted(rows.case, np.arange(len(cases.ids) + 1)),
        first=first,
        last=last,
        activities=events.activities,
        activity=rows.activity,
        start=rows.start,
        end=rows.end,
        has_starts=bool(roles.start) or rows.paired,
        unfinished=rows.unfinished,
        utc_offset=rows.utc_offset,
        attributes=_frame(rows.attributes, len(rows.end)),
        case_attributes=_frame(case_columns, len(cases.ids)),
        events=sheet.rows,
        notes=tuple(sheet.notes),
    )


def _events(sheet: Sheet, roles: Roles, interpreter: Interpreter) -> Events:
    names = take_text(sheet, roles.activity, "activity")
    note_lookalikes(sheet, roles.activity, names)
    activity = names.categorical()
    times = interpreter.times(filter(None, (roles.end, roles.start)))
    (end, end_offset), (start, start_offset) = times[roles.end], times[roles.start or roles.end]
    unfinished = end == NO_TIME
    if roles.start:
        start, end = np.where(start == NO_TIME, end, start), np.where(unfinished, start, end)
        end_offset = np.where(unfinished, start_offset, end_offset)
    if (timeless := end == NO_TIME).any():
        raise sheet.error(
            int(timeless.argmax()),
            f"there is no timestamp in '{roles.end}'. Fill it in, or remove the event.",
        )
    if (reversed_ := start > end).any():
        raise sheet.error(
            int(reversed_.argmax()),
            f"'{roles.start}' is after '{roles.end}'. Mend it, or name the right columns with "
            "--start-column and --timestamp-column; give both the same name if events have one time.",
        )
    codes = np.asarray(activity.cat.codes, np.int32)
    return Events(tuple(activity.cat.categories), codes, start, end, unfinished, end_offset)


def _with_own_columns(events: Events, sheet: Sheet) -> Events:
    """Those of a converted log that was edited, or of a source whose times cannot carry their offsets."""
    offsets, unfinished, *_ = (
        sheet.columns.pop(name, None) for name in (UTC_OFFSET, UNFINISHED, FIRST, LAST)
    )
    if isinstance(offsets, pd.Series):
        events = replace(events, utc_offset=offsets.fillna(0).to_numpy(np.int32))
    if isinstance(unfinished, pd.Series):
        events = replace(events, unfinished=unfinished.to_numpy(bool, na_value=False))
    return events


def _runs_newest_first(case: Ints, time: Ints) -> bool:
    """Judged within cases or, where each case's times are all the same, over the whole file."""
    order = np.argsort(case, kind="stable")
    steps = np.diff(time[order])[np.diff(case[order]) == 0]
    if steps.any():
        return bool((steps < 0).sum() > 3 * (steps > 0).sum())
    return bool(time[0] > time[-1] and (np.diff(time) <= 0).all())


def _time_order(case: Ints, time: Ints, backwards: bool) -> Ints:
    if backwards:
        return len(case) - 1 - np.lexsort((time[::-1], case[::-1]))
    return np.lexsort((time, case))


def _spans(cases: Cases, events: Events) -> tuple[Ints, Ints]:
    first, last = np.zeros((2, len(cases.ids)), np.int64)
    first[cases.of_event] = last[cases.of_event] = events.end
    np.minimum.at(first, cases.of_event, events.start)
    np.maximum.at(last, cases.of_event, events.end)
    return first, last


def _frame(columns: Columns, rows: int) -> pd.DataFrame:
    """In order of name, so that a log gives the same results in every format."""
    return pd.DataFrame(dict(sorted(columns.items())), index=pd.RangeIndex(rows), copy=False)
