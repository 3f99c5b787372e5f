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
    joined_text,
    take_case_attributes,
    take_text,
)
from counterflow.log.classifiers import activity_classifiers, suggestions
from counterflow.log.clocks import joined_time, refuse_unjoined_clock
from counterflow.log.columns import Interpreter
from counterflow.log.converted import FIRST, LAST, UNFINISHED, UTC_OFFSET
from counterflow.log.dates import Dates
from counterflow.log.event_log import GROUP, RESOURCE, ROLE, EventLog
from counterflow.log.frames import as_text
from counterflow.log.instances import Events, instances_of
from counterflow.log.repeats import without_repeats
from counterflow.log.roles import (
    TRANSITION,
    activity_columns,
    check_roles,
    is_start,
    standard_columns,
    take_sorting,
    time_columns,
)
from counterflow.log.sheet import EVENT_ID, Sheet, Text, codes_of
from counterflow.log.times import Times, event_times
from counterflow.log.traces import Traces
from counterflow.log.wide import is_wide, one_row_per_event
from counterflow.log.words import note_lookalikes, words
from counterflow.settings import Reading
from counterflow.values import Floats, Ints


def assemble(source: Sheet | Traces, reading: Reading) -> EventLog:
    """Empties the source's columns as it goes, to bound memory."""
    sheet, is_xes = (source.events, True) if isinstance(source, Traces) else (source, False)
    was_wide = bool(sheet.rows) and not is_xes and is_wide(sheet, reading)
    if was_wide:
        sheet, reading = one_row_per_event(sheet, reading)
    if not sheet.rows:
        raise InputError(f"{sheet.name} has no events. Is it the right file, and was it exported whole?")
    check_roles(sheet, reading, is_xes)
    may_repeat_rows = (
        not is_xes and FIRST not in sheet.columns
    )  # XES and converted logs list events, not rows
    classifiers = {} if reading.classifier or reading.activity_column else activity_classifiers(sheet)
    named_by = activity_columns(sheet, reading)
    cases = cases_of_traces(source, reading) if isinstance(source, Traces) else cases_of_rows(sheet, reading)
    activity = _take_activities(sheet, named_by).categorical()
    interpreter = Interpreter(sheet, reading)
    written = _take_times(sheet, reading, interpreter, cases, is_xes)
    times = _with_unfinished(event_times(sheet, written, cases.of_event, reading.zone, is_xes), sheet)
    events = Events(tuple(activity.cat.categories), np.asarray(activity.cat.codes, np.int32), times)
    has_start_column = len(written) > 1
    only_starts = not (has_start_column or is_xes or reading.timestamp_column) and is_start(*written)
    interpreter.events = max(written.values(), key=lambda dates: np.count_nonzero(dates.zoned))
    del written, activity

    sorting, event_ids = take_sorting(sheet), sheet.columns.pop(EVENT_ID, None)
    standard = {
        key: words(sheet, name, as_text(sheet.columns.pop(name)))
        for key, name in standard_columns(sheet, cases.of_event, events.activity.astype(np.int64)).items()
    }
    columns = interpreter.attributes(list(sheet.columns))
    of_traces: Columns = {}
    if isinstance(source, Traces):
        of_traces = Interpreter(source.cases, reading, interpreter.events).attributes(
            list(source.cases.columns)
        )
        sheet.notes += source.cases.notes
    backwards = not was_wide and _runs_newest_first(cases.of_event, times.end)
    cases = cases.reversed() if backwards and not is_xes else cases
    order = _time_order(cases.of_event, times.end, sorting, backwards)
    if may_repeat_rows:
        numbering = [
            each for each in (sorting, None if event_ids is None else codes_of(event_ids)) if each is not None
        ]
        others = [
            events.activity,
            times.start,
            times.unfinished,
            *numbering,
            *standard.values(),
            *columns.values(),
        ]
        order = without_repeats(sheet, order, cases.of_event, times, others)
        del others
    case_columns = take_case_attributes(columns, of_traces, cases, order, sheet.notes)
    columns |= standard
    del standard
    first, last = _spans(cases, times)
    rows = instances_of(events, columns, cases.of_event, order, sheet.notes)
    varying = {
        name: values for name, values in rows.attributes.items() if name != TRANSITION or not rows.paired
    }
    sheet.notes += suggestions(classifiers, named_by, rows.activity, varying)
    if holds_states := only_starts and not rows.paired:
        sheet.notes.append(
            "The only time is a start, so each activity was taken to last until its case's next."
        )
        is_last = np.diff(rows.case, append=-1) != 0
        rows = replace(rows, end=np.where(is_last, rows.start, np.roll(rows.start, -1)))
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
        has_starts=has_start_column or rows.paired or holds_states,
        unfinished=rows.unfinished,
        utc_offset=rows.utc_offset,
        attributes=_frame(rows.attributes, len(rows.end)),
        case_attributes=_frame(case_columns, len(cases.ids)),
        events=sheet.rows,
        notes=tuple(sheet.notes),
    )


def _take_activities(sheet: Sheet, names: tuple[str, ...]) -> Text:
    """Several columns are joined with a plus, as ProM does. Who did the work stays an attribute too."""
    if len(names) > 1:
        parts = [as_text(sheet.columns[name]) for name in names]
        for name in set(names) - {RESOURCE, ROLE, GROUP}:
            del sheet.columns[name]
        sheet.columns["+".join(names)] = joined_text(parts, "+")
    activities = take_text(sheet, "+".join(names), "activity")
    note_lookalikes(sheet, "+".join(names), activities)
    return activities


def _take_times(
    sheet: Sheet, reading: Reading, interpreter: Interpreter, cases: Cases, is_xes: bool
) -> dict[str, Dates]:
    """The ends, and then the starts if there are any."""
    end, start = time_columns(sheet, reading, cases.of_event, is_xes)
    joined = {" + ".join(parts): joined_time(sheet, parts) for parts in (end, start) if len(parts) > 1}
    for name in {name for parts in (end, start) if len(parts) > 1 for name in parts}:
        del sheet.columns[name]
    for parts, flag in ((end, "--timestamp-column"), (start, "--start-column")):
        if len(parts) == 1 and not is_xes:
            refuse_unjoined_clock(sheet, parts[0], flag)
    sheet.columns |= joined
    written = interpreter.times(" + ".join(parts) for parts in (end, start) if parts)
    # A converted log that was edited, and a source whose times cannot carry their offsets, have them apart.
    offsets = sheet.columns.pop(UTC_OFFSET, None)
    if isinstance(offsets, pd.Series):
        ahead = offsets.fillna(0).to_numpy(np.int32)
        return {name: Dates.of(dates.utc, ahead) for name, dates in written.items()}
    return written


def _with_unfinished(times: Times, sheet: Sheet) -> Times:
    """Takes out the other columns of a converted log that was edited."""
    unfinished, *_ = (sheet.columns.pop(name, None) for name in (UNFINISHED, FIRST, LAST))
    if isinstance(unfinished, pd.Series):
        return replace(times, unfinished=unfinished.to_numpy(bool, na_value=False))
    return times


def _runs_newest_first(case: Ints, time: Ints) -> bool:
    """Judged within cases or, where each case's times are all the same, over the whole file."""
    order = np.argsort(case, kind="stable")
    steps = np.diff(time[order])[np.diff(case[order]) == 0]
    if steps.any():
        return bool((steps < 0).sum() > 3 * (steps > 0).sum())
    return bool(time[0] > time[-1] and (np.diff(time) <= 0).all())


def _time_order(case: Ints, time: Ints, sorting: Floats | None, backwards: bool) -> Ints:
    keys = [time, case] if sorting is None else [sorting, time, case]
    if backwards:
        return len(case) - 1 - np.lexsort([key[::-1] for key in keys])
    next_case, later = np.diff(case), np.diff(time)
    if sorting is None and np.all((next_case > 0) | ((next_case == 0) & (later >= 0))):
        return np.arange(len(case))
    return np.lexsort(keys)


def _spans(cases: Cases, times: Times) -> tuple[Ints, Ints]:
    first, last = np.zeros((2, len(cases.ids)), np.int64)
    first[cases.of_event] = last[cases.of_event] = times.end
    np.minimum.at(first, cases.of_event, times.start)
    np.maximum.at(last, cases.of_event, times.end)
    return first, last


def _frame(columns: Columns, rows: int) -> pd.DataFrame:
    """In order of name, so that a log gives the same results in every format."""
    return pd.DataFrame(dict(sorted(columns.items())), index=pd.RangeIndex(rows), copy=False)
