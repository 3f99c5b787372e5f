"""Times that an export spreads over two columns: the day, and the time of day."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from counterflow.errors import InputError
from counterflow.log.frames import as_text
from counterflow.log.sheet import Arrow, Cells, Sheet, Text, all_match, matches, name_key
from counterflow.values import DAY

_DAY_WORDS = "date|datum|day|fecha|data|dat$|dt$|tag$"
_CLOCK_WORDS = "timeofday|time(?!stamp)|uhrzeit|zeit|heure|hora|ora$|tijd|zet$|tim$|uhr$|tm$"
_SPAN_WORDS = "duration|dauer|elapsed|wait|spent|lead|cycle|process|service|handling|throughput|total|work"
_MIDNIGHT = r"[ T]0?0:00(:00(\.0+)?)?(Z|[-+]\d\d:\d\d)?$"
_NO_DAY = r"^(1899-12-3[01]|1900-01-01|1970-01-01)[ T]"  # how databases store a time of day
_CLOCK = rf"({_NO_DAY})?\d\d?:\d\d.*"
_DAY = rf"[^:]*({_MIDNIGHT})?"
_WITH_CLOCK = r"\d{9,}.*|\d+[.,]\d+|.*[ T]\d\d?\.\d\d(\.\d\d)?|\d{8}[T _-]\d.*"  # forms without a colon
_SIX_DIGITS = r"([01]\d|2[0-4])[0-5]\d[0-5]\d"
_SAMPLE = 50
_NEARLY_ALL = 0.8  # a clock just after midnight, such as 15, has too few digits to show it


def time_parts(sheet: Sheet, name: str, taken: Collection[str] = ()) -> tuple[str, ...]:
    """The column alone or, if it has only half of a time, the day's column and the clock's."""
    others = [other for other in sheet.columns if other != name and other not in taken]
    if is_clock(sheet.columns[name], name):
        days = [
            other
            for other in others
            if re.search(_DAY_WORDS, name_key(other)) and _is_day(sheet.columns[other])
        ]
        twins = [day for day in days if _stem(day) == _stem(name)] or [day for day in days if not _stem(day)]
        return (twins[0], name) if twins else (name,)
    if _is_day(sheet.columns[name]):
        clocks = [
            other for other in others if _names_a_clock(other) and is_clock(sheet.columns[other], other)
        ]
        twins = [clock for clock in clocks if _stem(clock) == _stem(name)]
        if not twins and not _stem(name):
            twins = [
                clock for clock in clocks if re.fullmatch("end|complete|completion|finish", _stem(clock))
            ]
        return (name, twins[0]) if twins else (name,)
    return (name,)


def refuse_unjoined_clock(sheet: Sheet, name: str, flag: str) -> None:
    """Reading the day alone, beside what may be its time, would cut every duration short."""
    if not _is_day(sheet.columns[name]):
        return
    names = list(sheet.columns)
    for before, other in zip([None, *names], names, strict=False):
        is_candidate = _names_a_clock(other) or before == name
        if other == name or not is_candidate or re.search(_SPAN_WORDS, name_key(other)):
            continue
        if is_clock(sheet.columns[other], other) and len(time_parts(sheet, other, [name])) == 1:
            raise InputError(
                f"In {sheet.name}, '{name}' has only the day, and '{other}' looks like a time of day. To join them, "
                f"give {flag} '{name}' {flag} '{other}'. If they do not belong together, remove '{other}'."
            )


def joined_time(sheet: Sheet, parts: tuple[str, ...]) -> Text:
    """From a day and a clock in either order, and perhaps a zone; or from a year, a month, a day and so on."""
    if len(parts) > 2 and all(all_match(as_text(sheet.columns[part]).values, r"\d{1,4}") for part in parts):
        return _from_numbers([as_text(sheet.columns[part]) for part in parts])
    day_name, clock_name, *zone = parts
    if is_clock(sheet.columns[day_name], day_name):
        day_name, clock_name = clock_name, day_name
    days, clocks = _days(as_text(sheet.columns[day_name])), as_text(sheet.columns[clock_name])
    if (cut_short := (days.codes >= 0) & (clocks.codes < 0)).any():
        raise sheet.error(
            int(cut_short.argmax()),
            f"'{day_name}' has a day, but '{clock_name}' has no time. Fill it in, or remove the event.",
        )
    pieces = [days.strings(), Text(clocks.codes, _with_colons(clocks)).strings()]
    pieces += [as_text(sheet.columns[name]).strings().fill_null("") for name in zone]
    return Text.of([pc.dictionary_encode(pc.binary_join_element_wise(*pieces, " "))])


def is_clock(cells: Cells, name: str) -> bool:
    """Bare digits, as in SAP's 081500, and a spreadsheet's fractions of a day count only under a clock's name."""
    sample = _sample(cells)
    if not len(sample):
        return False
    if matches(sample, _CLOCK).mean() > 0.5:
        return True
    if not _names_a_clock(name):
        return False
    if all_match(pc.utf8_lpad(sample, 6, "0"), _SIX_DIGITS) and matches(sample, r"\d{5,6}").any():
        return True
    hours_and_minutes = r"([01]?\d|2[0-4])\.?[0-5]\d(\.?[0-5]\d)?"
    return bool(
        matches(sample, hours_and_minutes).mean() > _NEARLY_ALL
        or matches(sample, r"0[.,]\d{3,}").mean() > 0.5
    )


def _is_day(cells: Cells) -> bool:
    if not isinstance(cells, Text) and cells.dtype.kind == "M":
        first = cells.iloc[:_SAMPLE].dropna()
        return all((times == times.dt.normalize())[times.notna()].all() for times in (first, cells))
    sample = _sample(cells)
    has_digits = bool(matches(sample, r"(.*\d){4}.*").any())
    return (
        has_digits
        and all_match(sample, _DAY)
        and not matches(sample, _WITH_CLOCK).any()
        and all_match(as_text(cells).values, _DAY)
    )


def _sample(cells: Cells) -> Arrow:
    if isinstance(cells, Text):
        return cells.values[:: len(cells.values) // _SAMPLE + 1]
    return as_text(cells.iloc[:: len(cells) // (20 * _SAMPLE) + 1]).values


def _names_a_clock(name: str) -> bool:
    return bool(re.search(_CLOCK_WORDS, name_key(name)))


def _stem(name: str) -> str:
    """What `Start date` shares with `Start time`, and `ERDAT` with `ERZET`."""
    return re.sub(f"timestamp|{_CLOCK_WORDS}|{_DAY_WORDS}|^(event|activity)", "", name_key(name))


def _days(days: Text) -> Text:
    spelled = pc.replace_substring_regex(days.values, _MIDNIGHT, "")
    if all_match(spelled, r"\d{5}"):  # a spreadsheet's day numbers
        spelled = pa.array(np.datetime64("1899-12-30") + np.asarray(spelled.cast(pa.int64()))).cast(
            pa.string()
        )
    return Text(days.codes, spelled).without(matches(spelled, r"[-0./]+"))


def _with_colons(clocks: Text) -> Arrow:
    """A spreadsheet drops the zeros before 081500. Four digits at most are hours and minutes."""
    values = clocks.values
    if all_match(values, r"\d{1,6}"):
        width = 4 if all_match(values, r"\d{1,4}") else 6
        padded = pc.utf8_rpad(pc.utf8_lpad(values, width, "0"), 6, "0")
        return pc.replace_substring_regex(padded, r"(..)(..)(..)", r"\1:\2:\3")
    if all_match(values, r"0([.,]\d+)?"):
        fractions = np.asarray(pc.replace_substring(values, ",", ".").cast(pa.float64()))
        seconds = np.minimum(np.round(fractions * DAY), DAY - 1).astype(np.int32)
        return pa.array(seconds, pa.time32("s")).cast(pa.string())
    return pc.replace_substring_regex(values, _NO_DAY, "")


def _from_numbers(parts: list[Text]) -> Text:
    padded = [pc.utf8_lpad(part.strings(), 2, "0") for part in parts]
    day = pc.binary_join_element_wise(*padded[:3], "-")
    clock = pc.binary_join_element_wise(*[*padded[3:], "00", "00"][: max(len(padded) - 3, 2)], ":")
    return Text.of([pc.dictionary_encode(pc.binary_join_element_wise(day, clock, " "))])
