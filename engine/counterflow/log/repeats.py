"""Rows that an export holds twice, as when periods overlap or a join multiplies them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.log.sheet import Sheet
from counterflow.values import Ints


def without_repeats(
    sheet: Sheet, order: Ints, case: Ints, time: Ints, others: Iterable["NDArray[Any] | pd.Series[Any]"]
) -> Ints:
    """`order`, which sorts the rows by case and time, less those that equal an earlier row in every column."""
    ties_with_last = np.append(False, (np.diff(time[order]) == 0) & (np.diff(case[order]) == 0))
    tied = np.flatnonzero(ties_with_last | np.roll(ties_with_last, -1))
    groups = np.cumsum(~ties_with_last[tied])
    for column in others:  # each column leaves fewer rows to look at
        if not len(tied):
            return order
        codes = pd.factorize(column.take(order[tied]))[0]
        groups = pd.factorize(groups * (len(tied) + 1) + codes + 1)[0]
        still_alike = np.bincount(groups)[groups] > 1
        tied, groups = tied[still_alike], groups[still_alike]
    repeats = tied[pd.Series(groups).duplicated().to_numpy()]
    if len(repeats):
        sheet.notes.append(
            f"Left out {len(repeats):,} of the rows, which repeat another exactly, such as "
            f"{sheet.place(int(order[repeats].min()))}. If they are events of their own, number the rows in a "
            "column 'Event index'."
        )
    return np.delete(order, repeats)
