"""Case attributes from a second table."""

from dataclasses import replace

import pandas as pd

from counterflow.errors import InputError
from counterflow.log.event_log import EventLog
from counterflow.log.read import read_table
from counterflow.settings import Reading, Settings


def joined(log: EventLog, settings: Settings) -> tuple[EventLog, tuple[str, ...]]:
    """The log with the table's columns as case attributes, and what to tell the user."""
    if settings.join is None:
        return log, ()
    table = read_table(settings.join, Reading(encoding=settings.encoding, timezone=settings.timezone))
    column, keys = _key(log, table)
    rows = table.dropna(subset=column).drop_duplicates()
    rows.index = _text(rows.pop(column))
    rows = rows.rename(columns=lambda name: name.removeprefix("case:"))
    if not rows.index.is_unique:
        twice = rows.index[rows.index.duplicated()][0]
        raise InputError(f"The joined table has several rows for '{twice}'. Keep one row per {column}.")
    if clash := [name for name in rows if name in log.case_attributes]:
        raise InputError(
            f"{log.name} already has the joined table's '{clash[0]}'. Rename or remove that column."
        )
    attributes = log.case_attributes.join(rows.reindex(keys).set_axis(log.case_attributes.index))
    missing = int((~keys.isin(rows.index)).sum())
    notes = (f"The joined table has no row for {missing:,} of the {len(keys):,} cases.",) if missing else ()
    return replace(log, case_attributes=attributes), (*table.attrs.get("notes", ()), *notes)


def _key(log: EventLog, table: pd.DataFrame) -> tuple[str, pd.Index]:
    """The table's key column and each case's value of it: the case id, or an attribute of that name."""
    ids = pd.Index(log.case_ids, dtype="str")
    # Numbers can match ids by chance, so a column of them counts only as the first.
    texts = [name for name in table.columns if not pd.api.types.is_numeric_dtype(table[name])]
    options: list[tuple[str, pd.Index]] = [(name, ids) for name in (*texts, *table.columns[:1])]
    options += [
        (name, _text(log.case_attributes[name])) for name in table.columns if name in log.case_attributes
    ]
    found = [(keys.isin(_text(table[name]).dropna()).sum(), name, keys) for name, keys in options]
    if found := [option for option in found if option[0]]:
        return max(found, key=lambda option: (table[option[1]].nunique(), option[0]))[1:]
    raise InputError(
        f"No column of the joined table holds case ids of {log.name}, such as '{ids[0]}'. "
        "Put them in a column called 'case'."
    )


def _text(column: pd.Series) -> pd.Index:
    return pd.Index(column.convert_dtypes().astype("str"))
