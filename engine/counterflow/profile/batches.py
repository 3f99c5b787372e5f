"""Cases that come in batches, such as the items of one purchase order."""

import numpy as np
import pandas as pd

from counterflow.profile.events import Events
from counterflow.values import Ints

_FEWEST_BATCHES = 20
_MANY = 50  # this many values, with at most this many cases each on average, make text an id


def find_parent(events: Events) -> str | None:
    """The case attribute that is a parent's id: small sets of cases share each of its many values.

    Amounts repeat too, so a number counts only if the cases that share it arrive together.
    """
    found = []
    for name in sorted(set(events.case_attributes.names) - events.owners):
        column = events.log.case_attributes[name]
        is_text = isinstance(column.dtype, pd.CategoricalDtype)
        if not is_text and not (pd.api.types.is_float_dtype(column) and (column.dropna() % 1 == 0).all()):
            continue
        codes = pd.factorize(column)[0]
        sizes = np.bincount(codes[codes >= 0], minlength=1)
        if len(sizes) < _FEWEST_BATCHES or not sizes.max() <= len(codes) / 10 <= sizes[sizes > 1].sum():
            continue
        together = _arrive_together(events.log.first, codes, sizes)
        if together or (is_text and len(sizes) >= max(_MANY, len(codes) / _MANY)):
            found.append((not together, len(sizes), name))
    return min(found)[-1] if found else None


def _arrive_together(arrivals: Ints, codes: Ints, sizes: Ints) -> bool:
    """Counted in other arrivals, so that busy and quiet periods weigh the same."""
    places = np.searchsorted(np.sort(arrivals), arrivals)
    order = np.lexsort((places, codes))
    shared = (np.diff(codes[order]) == 0) & (codes[order][1:] >= 0)
    by_chance = len(codes) / (sizes[codes[order][1:][shared]] + 1)
    return bool(np.mean(np.diff(places[order])[shared] < by_chance / 4) >= 0.8)


def clusters(events: Events, parent: str | None) -> Ints:
    """A number per case, shared within a batch."""
    if parent is None:
        return events.id_rank
    if parent in events.log.case_attributes:
        column = events.log.case_attributes[parent]
    else:
        column = (
            events.log.attributes[parent].groupby(events.log.case).first().reindex(range(len(events.first)))
        )
    codes = pd.factorize(column, sort=True)[0]
    return np.where(codes < 0, len(codes) + events.id_rank, codes)
