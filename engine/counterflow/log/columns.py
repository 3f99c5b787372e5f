"""Gives each column of a sheet its type: number, yes/no, date or text."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from counterflow import progress
from counterflow.log.dates import Dates, looks_dated, microseconds, parse_dates
from counterflow.log.event_log import MICROSECONDS
from counterflow.log.frames import as_text
from counterflow.log.numbers import looks_numeric, parse_numbers
from counterflow.log.placeholders import day_of, placeholders
from counterflow.log.sheet import Arrow, Cells, Sheet, Text, all_match, matches, spread
from counterflow.log.spelling import AmbiguousError, MisfitError, Spelling
from counterflow.log.words import NULL, words
from counterflow.log.zones import borrowed_offsets, offsets_on_clock
from counterflow.settings import Reading
from counterflow.values import DAY, Ints

_GAP = (  # means "no value" among numbers, dates and flags
    NULL + r"|n/?a|n\.a\.|na[nt]|<na>|null|none|unknown|missing|tbd|[-–—?.]{1,3}|#[a-z/0]+[!?]"  # noqa: RUF001
    r"|[-+]?inf(inity)?|0000[-/.]00[-/.]00.*|00[-/.]00[-/.]00.*"
)
_NO_COMPACT_DATE = r"0+( 0+| 00:00.*)?"  # SAP's, also once a spreadsheet has made it a number
_FAR_COMPACT_DATE = r"(9999|2999|0001)(1231|0101).*"
_COMPACT_DAYS = (19000101, 20991231)
MAX_MAGNITUDE = 1e30  # scikit-learn's trees hold 32-bit floats, which end at 3e38
_CODE = r"\S*\d\S*"
_SAMPLE = 300
_FEW = 3
_COUNTED_TIMES = (  # range, what is counted, seconds in one, and seconds from 1970 to its zero
    (25_569, 73_051, "spreadsheet day numbers", DAY, -25_569 * DAY),
    (6e8, 4e9, "seconds since 1970", 1.0, 0.0),
    (6e11, 4e12, "milliseconds since 1970", 1e-3, 0.0),
)


def utc_series(times: Ints) -> "pd.Series[Any]":
    return pd.Series(pd.DatetimeIndex(times.view("datetime64[us]"), tz="UTC"), copy=False)


class Interpreter:
    """Reads one sheet's columns. What one of them shows about the file's spelling holds for the others."""

    def __init__(self, sheet: Sheet, reading: Reading, events: Dates | None = None) -> None:
        self._sheet = sheet
        self._spelling = Spelling(sheet.separator, reading.date_format, zone=reading.zone)
        self.events = events  # their times lend their zone to dates that have none

    def attributes(self, names: Iterable[str]) -> dict[str, "pd.Series[Any]"]:
        """Takes those columns out of the sheet, typed."""
        return self._in_turn(names, self._attribute, lenient=True)

    def times(self, names: Iterable[str]) -> dict[str, Dates]:
        """Takes out columns that must hold times."""
        return self._in_turn(names, self._time, lenient=False)

    def _in_turn(self, names: Iterable[str], read: Callable[[str], Any], lenient: bool) -> dict[str, Any]:
        """A column that can be read in two ways waits until the others have been seen."""
        results = dict.fromkeys(names)
        for all_seen in (False, True):
            self._spelling.all_seen = all_seen
            for done, name in enumerate(results):
                if results[name] is not None:
                    continue
                progress.report("Reading values", done, len(results))
                try:
                    results[name] = read(name)
                except MisfitError as misfit:
                    if isinstance(misfit, AmbiguousError) and not all_seen:
                        continue
                    results[name] = self._give_up(name, misfit, lenient)
                del self._sheet.columns[name]
        return results

    def _give_up(self, name: str, misfit: MisfitError, lenient: bool) -> "pd.Series[Any]":
        """Refuses what looks like a slip among quantities. Anything else is text, with a note."""
        sheet, whole = self._sheet, as_text(self._sheet.columns[name])
        text = _without_gaps(whole)
        row, value = text.first(misfit.which)
        if not lenient or (not sheet.typed and _is_slip(text, misfit)):
            raise sheet.error(row, f"'{name}' has the value '{value[:80]}', {misfit.problem}") from None
        are_codes = misfit.which.all() or matches(text.values.filter(misfit.which), r"\d+").all()
        if isinstance(misfit, AmbiguousError) or not are_codes:
            sheet.notes.append(
                f"Read '{name}' as text, because at {sheet.place(row)} it has the value '{value[:80]}', "
                + misfit.problem
            )
        return whole.categorical()

    def _attribute(self, name: str) -> "pd.Series[Any]":
        cells = self._sheet.columns[name]
        if not isinstance(cells, Text):
            if cells.dtype.kind == "M":
                return self._date_attribute(name, _typed_times(cells))
            if not _may_be_compact_days(cells):
                return self._within_range(name, cells)
            cells = as_text(cells)
        if not len(cells.values):
            return pd.Series(np.full(len(cells), np.nan))
        text = _without_gaps(cells)
        typed = self._typed(name, text) if len(text.values) else None
        if typed is None:
            return words(self._sheet, name, cells)
        if text is not cells:
            row, value = cells.first(matches(cells.values, _GAP))
            count = np.count_nonzero((text.codes < 0) & (cells.codes >= 0))
            self._sheet.notes.append(
                f"Took {count:,} of the values of '{name}' as missing, "
                f"such as '{value}' at {self._sheet.place(row)}."
            )
        return typed

    def _typed(self, name: str, text: Text) -> "pd.Series[Any] | None":
        sample = text.values[:: len(text.values) // _SAMPLE + 1]
        if matches(sample, "true|false").mean() > 0.5:
            if (other := ~matches(text.values, "true|false")).any():
                raise MisfitError(other, "which is not true or false as the others are. Mend it.")
            flags = spread(matches(text.values, "true"), text.codes, False)
            return pd.Series(pd.arrays.BooleanArray(flags, text.codes < 0))
        if holds_dates(text, self._spelling.date_format):
            dates = _without_compact_placeholders(text)
            return self._date_attribute(name, parse_dates(dates.values, self._spelling).spread(dates.codes))
        if np.mean([looks_numeric(value) for value in sample.to_pylist()]) >= 0.5:
            numbers = parse_numbers(text.values, self._spelling)
            if numbers.unit:
                self._sheet.notes.append(f"Read '{name}' as numbers in '{numbers.unit}'.")
            return self._within_range(name, pd.Series(spread(numbers.values, text.codes, np.nan), copy=False))
        return None

    def _within_range(self, name: str, values: "pd.Series[Any]") -> "pd.Series[Any]":
        numbers = values.to_numpy() if values.dtype.kind == "f" else np.empty(0)
        if (huge := (numbers > MAX_MAGNITUDE) | (numbers < -MAX_MAGNITUDE)).any():
            row = int(huge.argmax())
            raise self._sheet.error(
                row,
                f"'{name}' has the value {values.iloc[row]:g}, and numbers beyond {MAX_MAGNITUDE:g} are too large "
                "to compute with. Mend it, or leave the cell empty.",
            )
        return values

    def _date_attribute(self, name: str, dates: Dates) -> "pd.Series[Any]":
        (unreal,) = placeholders(dates)
        if unreal.any():
            row = int(unreal.argmax())
            self._sheet.notes.append(
                f"Took {unreal.sum():,} of the dates of '{name}' as missing, such as the placeholder "
                f"{day_of(dates, row)} at {self._sheet.place(row)}."
            )
            dates = dates.without(unreal)
        lacking, offsets = dates.known & ~dates.zoned, dates.offsets.copy()
        lender = dates if dates.zoned.any() else self.events
        if lacking.any() and self._spelling.zone:
            offsets[lacking] = offsets_on_clock(dates.clock[lacking], self._spelling.zone)
        elif lacking.any() and lender and lender.offsets.any():
            known = lender.clock[lender.zoned], lender.offsets[lender.zoned]
            offsets[lacking] = borrowed_offsets(dates.clock[lacking], *known)[0]
        return utc_series(replace(dates, offsets=offsets).utc)

    def _time(self, name: str) -> Dates:
        cells = self._sheet.columns[name]
        if not isinstance(cells, Text) and cells.dtype.kind == "M":
            return _typed_times(cells)
        text = _written_times(as_text(cells))
        dates = self._counted_times(name, text.values) or parse_dates(text.values, self._spelling)
        return dates.spread(text.codes)

    def _counted_times(self, name: str, values: Arrow) -> Dates | None:
        if self._spelling.date_format or not all_match(values, r"\d+([.,]\d+)?"):
            return None
        numbers = np.asarray(pc.replace_substring(values, ",", ".").cast(pa.float64()))
        for low, high, what, seconds, zero in _COUNTED_TIMES:
            if (
                low <= numbers[numbers > 0].min(initial=high) < high and numbers.max() < high
            ):  # 0 is a placeholder
                self._sheet.notes.append(f"Read the numbers in '{name}' as {what}.")
                milliseconds = np.round((numbers * seconds + zero) * 1000).astype(np.int64)
                return Dates.of(milliseconds * 1000, None if zero else np.zeros(len(numbers), np.int32))
        return None


def holds_dates(cells: Cells, date_format: str | None) -> bool:
    if not isinstance(cells, Text):
        return cells.dtype.kind == "M" or (
            _may_be_compact_days(cells) and holds_dates(as_text(cells), date_format)
        )
    sample = cells.values[:: len(cells.values) // _SAMPLE + 1]
    real = sample.filter(~matches(sample, f"{_GAP}|{_NO_COMPACT_DATE}|{_FAR_COMPACT_DATE}"))
    return bool(len(real) and looks_dated(real, date_format).mean() >= 0.5)


def _written_times(text: Text) -> Text:
    """A column of times, with the cells emptied that say that there is none."""
    is_compact = matches(text.values[:_SAMPLE], r"(19|20)\d{6}.*").any()
    return _without_gaps(_without_compact_placeholders(text) if is_compact else text)


def _without_gaps(text: Text) -> Text:
    return text.without(matches(text.values, _GAP))


def _without_compact_placeholders(text: Text) -> Text:
    return text.without(matches(text.values, f"{_NO_COMPACT_DATE}|{_FAR_COMPACT_DATE}"))


def _may_be_compact_days(cells: "pd.Series[Any]") -> bool:
    """Whether numbers that came with their type could be dates such as 20240131."""
    if cells.dtype.kind != "f" or np.fmax.reduce(numbers := cells.to_numpy(), initial=0) < _COMPACT_DAYS[0]:
        return False
    days = numbers[(numbers != 0) & (numbers != 99991231) & ~np.isnan(numbers)]
    return bool(
        len(days)
        and _COMPACT_DAYS[0] <= days.min()
        and days.max() <= _COMPACT_DAYS[1]
        and not (days % 1).any()
    )


def _typed_times(times: "pd.Series[Any]") -> Dates:
    utc = microseconds(times)
    if times.dt.tz is None:
        return Dates.of(utc, None)
    ahead = microseconds(times.dt.tz_localize(None)) - utc
    return Dates.of(utc, (ahead // MICROSECONDS).astype(np.int32))


def _is_slip(text: Text, misfit: MisfitError) -> bool:
    """Whether the column plainly holds quantities or dates, and is not one of codes or mixed remarks."""
    if isinstance(misfit, AmbiguousError):
        return True
    odd, usual = text.values.filter(misfit.which), text.values.filter(~misfit.which)
    if len(odd) > max(_FEW, len(usual) // 100) or len(odd) > len(usual):
        return False
    fractions_or_dates = matches(usual, r".*\d[-.,/]\d.*").any()
    rare = np.count_nonzero(spread(misfit.which, text.codes, False)) <= max(1, len(text) // 50)
    unlike_codes = not matches(odd, _CODE).all()
    return sum(map(bool, [fractions_or_dates, rare and len(odd) < len(usual), unlike_codes])) >= 2
