"""How far each real case of its period is from each of some situations."""

from collections.abc import Iterator

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.questions.evidence.likeness import Likeness
from counterflow.questions.evidence.record import Record
from counterflow.values import Floats, Ints

# Coordinates are whole numbers, so that sums are exact and a case's matches never depend on its batch.
_UNITS = 64  # in a standard deviation
_FARTHEST = 8 * _UNITS
_MOST_KEPT = 1000  # periods' coordinates, which later batches ask for again
CALIPER = 0.3 * _UNITS  # over all the axes of likeness together


class Neighbours:
    def __init__(self, record: Record, likeness: Likeness, table: SituationTable) -> None:
        self._record, self._likeness, self._endings = record, likeness, table.endings
        self._traits, self._own = likeness.traits_of(table), record.rows_of(table)
        self._periods = record.periods(table.starts)

    def distances(self, rows: Ints, axes: Floats) -> Iterator[tuple[Ints, slice, Floats]]:
        """Period by period: the places among `rows`, the record's rows, and their squared distances.

        A situation is infinitely far from itself, and from cases with another ending where it must keep its own.
        """
        points = _whole(np.einsum("ij,jk->ik", self._traits[rows], axes))
        for first in np.unique(self._periods[rows]).tolist():
            which = np.flatnonzero(self._periods[rows] == first)
            period = slice(first, first + self._record.period_size)
            own, others = points[which], self._projected(first, axes)
            distances = (-2 * own) @ others.T
            distances += np.einsum("ij,ij->i", others, others)
            distances += np.einsum("ij,ij->i", own, own)[:, None]
            if (endings := self._endings[rows[which]]).max() >= 0:
                kinds, kind = np.unique(endings, return_inverse=True)
                is_other = (kinds[:, None] >= 0) & (kinds[:, None] != self._record.table.endings[period])
                distances += np.where(is_other, np.float32(np.inf), np.float32(0))[kind]
            place = self._own[rows[which]] - first
            inside = np.flatnonzero((place >= 0) & (place < len(others)))
            distances[inside, place[inside]] = np.inf
            yield which, period, distances

    def _projected(self, first: int, axes: Floats) -> Floats:
        known, key = self._likeness.projections, (first, axes.tobytes())
        if key not in known:
            if len(known) >= _MOST_KEPT:
                del known[next(iter(known))]
            known[key] = _whole(self._likeness.traits[first : first + self._record.period_size] @ axes)
        return known[key]


def _whole(coordinates: Floats) -> Floats:
    return np.asarray(np.clip(np.rint(coordinates * _UNITS), -_FARTHEST, _FARTHEST), dtype=np.float32)
