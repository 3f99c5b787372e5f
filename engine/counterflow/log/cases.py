"""Which case each event belongs to, and which attributes belong to the case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from counterflow.log.frames import as_text
from counterflow.log.roles import CASE_PREFIX, case_columns, given_columns, named_like
from counterflow.log.sheet import EVENT_ID, Sheet, Text, cells_at, codes_of, encoded, listing, matches
from counterflow.log.traces import Traces
from counterflow.settings import Reading
from counterflow.values import Ints

Columns = dict[str, "pd.Series[Any]"]
_ID_SEPARATORS = "-|~"  # the first that no part holds, so that different parts never give one id
_STRAY_SHARE = 0.05  # slips, for each case that shows the rule; more would be a practice


@dataclass(frozen=True, eq=False)
class Cases:
    ids: NDArray[np.object_]
    of_event: Ints

    def reversed(self) -> "Cases":
        """Numbered by first appearance from the end of the file."""
        codes, order = pd.factorize(self.of_event[::-1])
        return Cases(self.ids[order], codes[::-1])


def take_text(sheet: Sheet, name: str, what: str) -> Text:
    """Takes out a column that every event must have."""
    text = as_text(sheet.columns.pop(name))
    if (empty := text.codes < 0).any():
        raise sheet.error(
            int(empty.argmax()), f"there is no {what} in '{name}'. Fill it in, or remove the event."
        )
    return text


def joined_text(parts: Sequence[Text], separator: str) -> Text:
    """Empty parts are left out. Each distinct combination is spelled once."""
    if len(parts) == 1:
        return parts[0]
    combinations, rows = _combinations([part.codes for part in parts])
    pieces = zip(*(part.take(rows).strings().to_pylist() for part in parts), strict=True)
    names = pa.array((separator.join(filter(None, each)) for each in pieces), pa.string())
    return Text.of([pa.DictionaryArray.from_arrays(combinations.astype(np.int32), names)])


def cases_of_rows(sheet: Sheet, reading: Reading) -> Cases:
    text = _take_ids(sheet, case_columns(sheet, reading), lambda name: take_text(sheet, name, "case id"))
    codes, order = pd.factorize(text.codes)
    return Cases(text.values.take(order).to_numpy(zero_copy_only=False), codes)


def as_rows(traces: Traces, reading: Reading) -> Sheet:
    """As a table would have it, so that a case can go on in another file."""
    cases, events = cases_of_traces(traces, reading), traces.events
    codes = pd.DataFrame({name: codes_of(cells) for name, cells in events.columns.items()})
    occurrence = codes.groupby([cases.of_event, *codes.columns]).cumcount()
    own = {f"case:{name}": cells_at(cells, cases.of_event) for name, cells in traces.cases.columns.items()}
    ids = Text.of([encoded(cases.ids.tolist())]).take(cases.of_event)
    for name in reading.case_column:  # the rows are read with the same settings
        own[name] = own.pop(f"case:{name.removeprefix('case:')}", ids)
    events.columns |= own | ({} if reading.case_column else {"case:concept:name": ids})
    events.columns |= {EVENT_ID: occurrence.astype(float)}
    events.notes += traces.cases.notes
    return events


def _combinations(columns: Sequence[NDArray[np.integer]]) -> tuple[Ints, Ints]:
    """A number for each distinct row of codes, and the first row that has each."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for codes in columns:
        numbers = pd.factorize(numbers * (int(codes.max(initial=0)) + 2) + codes + 1)[0]
    return numbers, np.flatnonzero(~pd.Series(numbers).duplicated())


def _take_ids(sheet: Sheet, names: Sequence[str], take: Callable[[str], Text]) -> Text:
    """The parts of a joined id stay as attributes, since cases of one order or company may be alike."""
    parts = [take(name) for name in names]
    if len(parts) == 1:
        return parts[0]
    sheet.columns |= {name: part.categorical() for name, part in zip(names, parts, strict=True)}
    separator = next(
        (
            mark
            for mark in _ID_SEPARATORS
            if not any(matches(part.values, f".*[{mark}].*").any() for part in parts)
        ),
        _ID_SEPARATORS,
    )
    return joined_text(parts, separator)


def cases_of_traces(traces: Traces, reading: Reading) -> Cases:
    """Every trace is a case, also where its id is missing or taken."""
    sheet = traces.cases
    given = given_columns(sheet, (name.removeprefix("case:") for name in reading.case_column))
    written: list[str | None] = [None] * sheet.rows
    if names := given or named_like(("conceptname",), sheet.columns)[:1]:
        written = _take_ids(sheet, names, lambda name: as_text(sheet.columns.pop(name))).strings().to_pylist()
    ids: dict[str, None] = {}
    taken, renamed = set(written), []
    for number, name in enumerate(written, 1):
        unique = name
        while unique is None or unique in ids or (unique != name and unique in taken):
            unique = f"{unique} (trace {number})" if unique else f"trace {number}"
        ids[unique] = None
        if unique != name:
            renamed.append(unique)
    if renamed:
        sheet.notes.append(
            f"Traces with a missing or duplicate case id are cases of their own: {listing(renamed, 3)}."
        )
    return Cases(
        np.array(list(ids), dtype=np.object_), np.repeat(np.arange(sheet.rows), np.diff(traces.offsets))
    )


def take_case_attributes(
    columns: Columns, of_traces: Columns, cases: Cases, order: Ints, notes: list[str]
) -> Columns:
    """Takes out the columns marked as the case's, and those with the same value on every row of a case.

    They join `of_traces`, whose names they never take. `order` sorts the events by case and time.
    """
    found = dict(of_traces)
    for name in sorted(columns, key=lambda name: not CASE_PREFIX.match(name)):
        bare = CASE_PREFIX.sub("", name)
        marked = bare != name
        if bare in found or not bare:
            continue
        constant = _one_row_per_case(columns[name], cases, order, gaps_allowed=marked)
        if constant is not None:
            rows, strays = constant
            found[bare] = pd.Series(columns.pop(name).array.take(rows, allow_fill=True), copy=False)
            if len(strays):
                notes.append(
                    f"Read '{name}' as a case attribute, and left out {len(strays):,} of its values that differ "
                    f"from the rest of their case: see {listing(cases.ids[np.unique(cases.of_event[strays])], 3)}."
                )
        elif marked:
            notes.append(f"'{name}' changes within a case, so it was read as an event attribute.")
            if bare not in columns:
                columns[bare] = columns.pop(name)
    return found


def _one_row_per_case(
    column: "pd.Series[Any]", cases: Cases, order: Ints, gaps_allowed: bool
) -> tuple[Ints, Ints] | None:
    """A row of each case that holds its value, or -1, and the stray rows. None if gaps or changes are the rule."""
    filled = np.flatnonzero(~column.array.isna())
    if not gaps_allowed and not len(filled):
        return None
    case = cases.of_event[filled]
    sizes, values = (np.bincount(each, minlength=len(cases.ids)) for each in (cases.of_event, case))
    gapped, repeating = np.count_nonzero((values > 0) & (values < sizes)), values > 1
    if not gaps_allowed and gapped > _STRAY_SHARE * repeating.sum():
        return None
    codes = column.cat.codes.to_numpy() if column.dtype == "category" else column.factorize()[0]
    rows = np.full(len(cases.ids), -1)
    rows[case] = filled
    changing = np.zeros(len(cases.ids), bool)
    changing[case[codes[rows][case] != codes[filled]]] = True
    if not changing.any():
        return rows, filled[:0]
    # Cases at the commonest value show nothing: a flag that is rarely raised is constant in them too.
    steady_values = codes[rows[repeating & ~changing]]
    most_strays = _STRAY_SHARE * (len(steady_values) - np.bincount(steady_values, minlength=1).max())
    if changing.sum() > most_strays:
        return None
    doubtful = order[changing[cases.of_event[order]] & (codes[order] >= 0)]
    rows[changing] = _first_repeated(doubtful, cases.of_event[doubtful], codes[doubtful])
    strays = doubtful[codes[doubtful] != codes[rows][cases.of_event[doubtful]]]
    return (rows, strays) if len(strays) <= most_strays else None


def _first_repeated(rows: Ints, case: Ints, codes: NDArray[np.integer]) -> Ints:
    """Each case's first row whose value recurs in it, or else its first. A later value could be hindsight."""
    recurs = pd.DataFrame({"case": case, "value": codes}).duplicated(keep=False).to_numpy()
    preferred = np.lexsort((~recurs, case))
    return rows[preferred[np.unique(case[preferred], return_index=True)[1]]]
