"""From one row per event to one row per activity instance, with a note of whatever that leaves out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from counterflow.log.cases import Columns
from counterflow.log.event_log import GROUP, RESOURCE, ROLE
from counterflow.log.frames import as_text
from counterflow.log.lifecycle import Instances, Step, pair, says_complete, steps_of, work_of
from counterflow.log.roles import INSTANCE, TRANSITION
from counterflow.log.sheet import listing
from counterflow.log.times import Times
from counterflow.values import Bools, Ints


@dataclass(frozen=True, eq=False)
class Events:
    """In the order of the file."""

    activities: tuple[str, ...]
    activity: NDArray[np.int32]
    times: Times


@dataclass(frozen=True, eq=False)
class Rows:
    case: Ints
    activity: NDArray[np.int32]
    start: Ints
    end: Ints
    unfinished: Bools
    utc_offset: NDArray[np.int32]
    attributes: Columns
    paired: bool


def instances_of(events: Events, columns: Columns, case: Ints, order: Ints, notes: list[str]) -> Rows:
    """`order` sorts the events by case and time. Empties `columns`."""
    opening = closing = order
    unfinished = events.times.unfinished[order]
    steps, work = None, order
    if TRANSITION in columns and columns[TRANSITION].nunique(dropna=False) > 1:
        work = work_of(case[order], events.activity[order].astype(np.int64))
        steps = steps_of(as_text(columns[TRANSITION].take(order)), work)
    if steps is not None and (steps != steps[0]).any() and np.isin(steps, (Step.START, Step.COMPLETE)).any():
        instance, resource = (
            np.asarray(columns[key].cat.codes, np.int64)[order] if key in columns else None
            for key in (INSTANCE, RESOURCE)
        )
        found = pair(work, steps, events.times.end[order], instance, resource)
        opening, closing = order[found.opening], order[found.closing]
        unfinished = unfinished[found.closing] | found.unfinished
        _note_other_events(columns[TRANSITION].take(order), found, notes)
        attributes = _merged(columns, order, found, notes)
    else:
        attributes = {name: _rows(columns.pop(name), order) for name in list(columns)}
    if unfinished.any():
        notes.append(
            f"Activity instances that started and never ended, so have no duration: {unfinished.sum():,}."
        )
    if TRANSITION in attributes and _says_nothing(attributes[TRANSITION][~unfinished]):
        del attributes[TRANSITION]
    return Rows(
        case[closing],
        events.activity[closing],
        events.times.start[opening],
        events.times.end[closing],
        unfinished,
        events.times.utc_offset[opening],
        attributes,
        paired=bool((opening != closing).any()),
    )


def _rows(column: "pd.Series[Any]", rows: Ints) -> "pd.Series[Any]":
    return pd.Series(column.array.take(rows), copy=False)


def _says_nothing(transitions: "pd.Series[Any]") -> bool:
    words = as_text(transitions.drop_duplicates()).values
    return not len(words) or (len(pc.utf8_lower(words).unique()) == 1 and says_complete(words))


def _note_other_events(transitions: "pd.Series[Any]", found: Instances, notes: list[str]) -> None:
    other = np.ones(len(transitions), bool)
    other[found.opening] = other[found.closing] = False
    if other.any():
        counts = transitions[other].value_counts()
        kinds = ", ".join(f"{count:,} {word}" for word, count in counts[counts > 0].items())
        notes.append(
            f"Events that are no activity instance, and count only towards their case's duration: {kinds}."
        )


def _merged(columns: Columns, order: Ints, found: Instances, notes: list[str]) -> Columns:
    """Each instance takes the last value among its events. Who scheduled the work did not do it."""
    working = np.zeros(len(order), bool)
    working[found.opening] = working[found.closing] = True
    merged, partly_lost = {}, []
    for name in list(columns):
        column = _rows(columns.pop(name), order)
        filled = column.notna().to_numpy()
        usable = filled & (working if name in (RESOURCE, ROLE, GROUP, TRANSITION) else found.owner >= 0)
        source = np.full(len(found.closing), -1)
        np.maximum.at(source, found.owner[usable], np.flatnonzero(usable))
        source = np.where(filled[found.closing] | (source < 0), found.closing, source)
        merged[name] = _rows(column, source)
        if column.dtype == "category" and not column.cat.ordered:
            merged[name] = merged[name].cat.remove_unused_categories()
        codes = column.factorize()[0]
        kept = np.append(codes[source], -1)[found.owner]
        if name != TRANSITION and (filled & (kept != codes)).any():
            partly_lost.append(name)
    if partly_lost:
        notes.append(
            "An activity instance keeps the last value among its events, so some values of "
            f"{listing(partly_lost)} on start, schedule or similar events were left out."
        )
    return merged
