"""A log with one row per case and a column of times per step, turned into one row per event."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from counterflow.log.clocks import is_clock, joined_time, time_parts
from counterflow.log.columns import Interpreter, holds_dates
from counterflow.log.converted import ACTIVITY, END, START
from counterflow.log.placeholders import placeholders
from counterflow.log.roles import CASE_PREFIX, activity_columns, case_columns, given_columns
from counterflow.log.sheet import Sheet, Text, cells_at, codes_of, listing
from counterflow.log.stacking import stacked_cells
from counterflow.settings import Reading
from counterflow.values import Bools

_NO_STEP = re.compile(  # dates that are facts or promises
    r"birth|geburt|deadline|duedate|(^|[^a-z])(born|dob|due|planned|target|expected|promised|estimated|forecast|valid"
    r"|expiry|expires|sla|exported)([^a-z]|$)"
)
_PHASE = re.compile(
    r"(.+?)[ _.-]+(?:(start|started|begin)|end|ended|complete|completed|finish|finished)", re.IGNORECASE
)


def is_wide(sheet: Sheet, reading: Reading) -> bool:
    ids = case_columns(sheet, reading)
    if not ids or reading.start_column or activity_columns(sheet, reading):
        return False
    one_row_each = not pd.DataFrame({name: codes_of(sheet.columns[name]) for name in ids}).duplicated().any()
    return one_row_each and len(_time_columns(sheet, reading)) > 1


def one_row_per_event(sheet: Sheet, reading: Reading) -> tuple[Sheet, Reading]:
    """With the settings that read the result. An empty cell or a placeholder is a step that did not happen."""
    ids, parts = case_columns(sheet, reading), _time_columns(sheet, reading)
    times = {
        name: joined_time(sheet, each) if len(each) > 1 else sheet.columns[name]
        for name, each in parts.items()
    }
    steps = _steps(list(times))
    sizes = [sheet.rows] * len(steps)
    stacks = {
        role: stacked_cells(
            {n: times[name] for n, names in enumerate(steps.values()) if (name := names.get(role))}, sizes
        )
        for role in (END, START)
        if any(role in names for names in steps.values())
    }
    names = list(steps)

    def place(cell: int) -> str:
        return f"{sheet.place(cell % sheet.rows)}, step '{names[cell // sheet.rows]}'"

    happened = _has_a_time(replace(sheet, columns=dict(stacks), place=place, notes=[]), reading)
    row, step = np.nonzero(happened.reshape(len(steps), sheet.rows).T)
    used = {part for each in parts.values() for part in each}
    columns = {
        name if name in ids or CASE_PREFIX.match(name) else f"case:{name}": cells_at(cells, row)
        for name, cells in sheet.columns.items()
        if name not in used
    }
    cell = step * sheet.rows + row
    columns |= {role: cells_at(cells, cell) for role, cells in stacks.items()}
    columns[ACTIVITY] = Text.of([pa.DictionaryArray.from_arrays(step.astype(np.int32), pa.array(names))])
    sheet.notes.append(
        f"Read each row as a case, with the steps {listing(steps, 40)}. "
        "To choose others, give --timestamp-column for each step's column."
    )
    if stepless := sheet.rows - len(np.unique(row)):
        sheet.notes.append(f"Cases that have no time for any step, and were left out: {stepless:,}.")
    events = replace(sheet, columns=columns, rows=len(row), place=lambda event: place(int(cell[event])))
    chosen = {"case_column": ids, "timestamp_column": (END,), "start_column": (START,) * (START in stacks)}
    return events, reading.model_copy(update=chosen)


def _time_columns(sheet: Sheet, reading: Reading) -> dict[str, tuple[str, ...]]:
    """Each column of a step's times, with the clock's column if it has only the day."""
    ids = case_columns(sheet, reading)
    names = given_columns(sheet, reading.timestamp_column) or [
        name
        for name, cells in sheet.columns.items()
        if name not in ids
        and not CASE_PREFIX.match(name)
        and not _NO_STEP.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
        and holds_dates(cells, reading.date_format)
    ]
    return {name: time_parts(sheet, name) for name in names if not is_clock(sheet.columns[name], name)}


def _steps(names: list[str]) -> dict[str, dict[str, str]]:
    """Each step's columns by their role. `Surgery start` and `Surgery end` are one step."""
    phases: dict[str, dict[str, str]] = {}
    for name in names:
        if phase := _PHASE.fullmatch(re.sub(r"(?i)[ _.-]+(date|time|timestamp|at|on)$", "", name)):
            phases.setdefault(phase[1], {})[START if phase[2] else END] = name
    paired = {name: step for step, pair in phases.items() if len(pair) == 2 for name in pair.values()}
    return {paired.get(name, name): phases[paired[name]] if name in paired else {END: name} for name in names}


def _has_a_time(stacks: Sheet, reading: Reading) -> Bools:
    times = list(Interpreter(stacks, reading).times(list(stacks.columns)).values())
    real = [dates.known & ~unreal for dates, unreal in zip(times, placeholders(*times), strict=True)]
    return np.asarray(np.any(real, axis=0))
