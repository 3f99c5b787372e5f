"""When each event started and ended, in UTC and on the clock of the place."""

from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np
import pandas as pd

from counterflow.log.dates import NO_TIME, Dates
from counterflow.log.event_log import MICROSECONDS
from counterflow.log.placeholders import day_of, placeholders
from counterflow.log.sheet import Sheet
from counterflow.log.zones import (
    HOUR,
    Offsets,
    borrowed_offsets,
    in_microseconds,
    offsets_at,
    offsets_on_clock,
)
from counterflow.values import Bools, Ints

_CHANGE_HOURS = (23, 0, 1, 2, 3)  # in which one country or another repeats an hour
_GIVE_ZONE = "--timezone, as in Europe/Berlin"


@dataclass(frozen=True, eq=False)
class Times:
    start: Ints
    end: Ints
    unfinished: Bools
    utc_offset: Offsets  # of the start


def event_times(
    sheet: Sheet, written: dict[str, Dates], case: Ints, zone: tzinfo | None, is_xes: bool
) -> Times:
    """`written` has the column of ends and then, if there is one, that of starts."""
    written = _without_placeholders(sheet, written, is_xes)
    placed = _in_zone(sheet, written, case, zone) if zone else _with_borrowed_zones(sheet, written, is_xes)
    (end_name, ends), (start_name, starts) = next(iter(placed.items())), next(reversed(placed.items()))
    start, end, offsets = starts.utc, ends.utc, starts.offsets
    if len(placed) > 1:
        start, end = np.where(starts.known, start, end), np.where(ends.known, end, start)
        offsets = np.where(starts.known, offsets, ends.offsets)
    if (timeless := end == NO_TIME).any():
        raise sheet.error(
            int(timeless.argmax()), f"there is no timestamp in '{end_name}'. Fill it in, or remove the event."
        )
    if (reversed_ := start > end).any():
        row = int(reversed_.argmax())
        if not zone and _may_be_clock_change(starts, ends, row):
            remedy = f"That looks like the clock change at the end of summer time. Give {_GIVE_ZONE}."
        else:
            remedy = (
                "Mend it, or name the right columns with --start-column and --timestamp-column; "
                "give both the same name if events have one time."
            )
        raise sheet.error(row, f"'{start_name}' is after '{end_name}'. {remedy}")
    return Times(start, end, ~ends.known, offsets_at(start, zone) if zone else offsets)


def _without_placeholders(sheet: Sheet, written: dict[str, Dates], is_xes: bool) -> dict[str, Dates]:
    """An event that keeps its start or its end is read without the other."""
    found = dict(zip(written, placeholders(*written.values()), strict=True))
    if not any(unreal.any() for unreal in found.values()):
        return written
    real = {name: dates.without(found[name]) for name, dates in written.items()}
    timeless = ~np.any([dates.known for dates in real.values()], axis=0)
    for name, unreal in found.items():
        if (lost := unreal & timeless).any():
            row = int(lost.argmax())
            problem = (
                f"'{name}' has the date {day_of(written[name], row)}, which systems write in place of none."
            )
            if is_xes and all(day_of(written[name], each) > "9999" for each in np.flatnonzero(lost).tolist()):
                sheet.notes.append(
                    f"At {sheet.place(row)}, {problem} XES declares it a date, so it was kept."
                )
                return written
            raise sheet.error(
                row, f"{problem} Fill in the real time, or remove the event ({lost.sum():,} in all)."
            )
        if unreal.any():
            row = int(unreal.argmax())
            sheet.notes.append(
                f"Took {unreal.sum():,} of the times of '{name}' as unknown, such as the placeholder "
                f"{day_of(written[name], row)} at {sheet.place(row)}."
            )
    return real


def _with_borrowed_zones(sheet: Sheet, written: dict[str, Dates], is_xes: bool) -> dict[str, Dates]:
    """A time without a zone takes that of the times around it. Where they differ, XES's is UTC."""
    lacking = {name: dates.known & ~dates.zoned for name, dates in written.items()}
    if not any(rows.any() for rows in lacking.values()) or not any(
        dates.zoned.any() for dates in written.values()
    ):
        return written
    known_clock = np.concatenate([dates.clock[dates.zoned] for dates in written.values()])
    known_offsets = np.concatenate([dates.offsets[dates.zoned] for dates in written.values()])
    placed = dict(written)
    for name, dates in written.items():
        if not len(rows := np.flatnonzero(lacking[name])):
            continue
        borrowed, sure = borrowed_offsets(dates.clock[rows], known_clock, known_offsets)
        if not sure.all() and not is_xes:
            raise sheet.error(
                int(rows[~sure][0]),
                f"'{name}' has no time zone, and the log's other times have several. Give its {_GIVE_ZONE}.",
            )
        offsets = dates.offsets.copy()
        offsets[rows] = borrowed * sure
        placed[name] = replace(dates, offsets=offsets)
        sheet.notes.append(
            f"Times of '{name}' without a zone took that of the times around them"
            f"{'' if sure.all() else ', or UTC where those differ'}: {len(rows):,}. --timezone names theirs."
        )
    return placed


def _in_zone(sheet: Sheet, written: dict[str, Dates], case: Ints, zone: tzinfo) -> dict[str, Dates]:
    placed, doubtful = {}, np.zeros(len(case), bool)
    ends, starts = next(iter(written.values())), next(reversed(written.values()))
    for name, dates in written.items():
        rows = np.flatnonzero(dates.known & ~dates.zoned)
        first, second = dates.offsets.copy(), dates.offsets.copy()
        first[rows], second[rows] = (
            offsets_on_clock(dates.clock[rows], zone, again) for again in (False, True)
        )
        skipped = offsets_at(dates.clock[rows] - in_microseconds(first[rows]), zone) != first[rows]
        if skipped.any():
            raise sheet.error(
                int(rows[skipped][0]),
                f"'{name}' has a time that the clock change skipped in {zone}. Is that the log's time zone?",
            )
        repeated = first != second
        later = _after_the_turn(starts.clock, repeated, case)
        if dates is not starts:
            later |= repeated & starts.known & (ends.clock < starts.clock)
        elif dates is not ends:
            later &= ends.clock >= starts.clock
        placed[name] = replace(dates, offsets=np.where(later, second, first))
        doubtful |= repeated & ~later & (ends.clock >= starts.clock)
    if doubtful.any():
        sheet.notes.append(
            f"Events in the hour that a clock change repeats, taken to be in its first pass: {doubtful.sum():,}, "
            f"such as at {sheet.place(int(doubtful.argmax()))}."
        )
    return placed


def _after_the_turn(clock: Ints, repeated: Bools, case: Ints) -> Bools:
    """In a file that lists each case in order, the rows of the repeated hour from where the clock jumps back."""
    later = np.zeros(len(clock), bool)
    if repeated.any():
        order = np.argsort(case, kind="stable")
        jumps_back = np.append(False, (np.diff(clock[order]) < 0) & (np.diff(case[order]) == 0))
        if not (jumps_back & ~repeated[order]).any():
            run = np.cumsum(~repeated[order] | (np.diff(case[order], prepend=-1) != 0))
            later[order] = pd.Series(jumps_back).groupby(run).cummax() & repeated[order]
    return later


def _may_be_clock_change(starts: Dates, ends: Dates, row: int) -> bool:
    start, end = (int(dates.clock[row]) // (HOUR * MICROSECONDS) for dates in (starts, ends))
    return start == end and start % 24 in _CHANGE_HOURS and not starts.zoned[row]
