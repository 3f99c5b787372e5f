"""Rows that an export holds twice, as when periods overlap or a join multiplies them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.log.event_log import MICROSECONDS
from counterflow.log.sheet import Sheet
from counterflow.log.times import Times
from counterflow.values import DAY, Ints


def without_repeats(
    sheet: Sheet, order: Ints, case: Ints, times: Times, others: Iterable["NDArray[Any] | pd.Series[Any]"]
) -> Ints:
    """`order`, which sorts the rows by case and time, less those that equal an earlier row in every column."""
    alike, groups = _equal_rows(order, case, times.end, others)
    repeats = alike[pd.Series(groups).duplicated().to_numpy()]
    if not len(repeats):
        return order
    example = sheet.place(int(order[repeats].min()))
    found = f"{len(repeats):,} of the rows, which repeat another exactly, such as {example}"
    has_only_days = not ((times.start // MICROSECONDS + times.utc_offset) % int(DAY)).any()
    if has_only_days and not _shows_copying(case, times.end, order[alike], order[repeats]):
        sheet.notes.append(f"Kept {found}: the log has only days, and a step can happen twice in one.")
        return order
    sheet.notes.append(
        f"Left out {found}. If they are events of their own, number the rows in a column 'Event index'."
    )
    return np.delete(order, repeats)


def _equal_rows(
    order: Ints, case: Ints, time: Ints, others: Iterable["NDArray[Any] | pd.Series[Any]"]
) -> tuple[Ints, Ints]:
    """The places in `order` of the rows that equal another, and a number for each set of equal rows."""
    ties_with_last = np.append(False, (np.diff(time[order]) == 0) & (np.diff(case[order]) == 0))
    alike = np.flatnonzero(ties_with_last | np.roll(ties_with_last, -1))
    groups = np.cumsum(~ties_with_last[alike])
    for column in others:  # each column leaves fewer rows to look at
        if not len(alike):
            break
        codes = pd.factorize(column.take(order[alike]))[0]
        groups = pd.factorize(groups * (len(alike) + 1) + codes + 1)[0]
        still_alike = np.bincount(groups)[groups] > 1
        alike, groups = alike[still_alike], groups[still_alike]
    return alike, groups


def _shows_copying(case: Ints, time: Ints, alike: Ints, repeats: Ints) -> bool:
    """Whether a whole case of several steps is there twice, or the file goes back in time for a case's repeats."""
    sizes, copied, extra = (
        np.bincount(each, minlength=case.max() + 1) for each in (case, case[alike], case[repeats])
    )
    if ((copied == sizes) & (sizes - extra > 1)).any():
        return True
    rows = np.flatnonzero(extra[case])
    rows = rows[np.argsort(case[rows], kind="stable")]
    steps = np.diff(time[rows])[np.diff(case[rows]) == 0]
    return bool((steps < 0).any() and (steps > 0).any())
