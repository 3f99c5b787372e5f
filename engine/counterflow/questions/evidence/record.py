"""The real cases that claims are held against."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from counterflow.features.table import SituationTable
from counterflow.features.tiers import tiers
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.mechanisms.streams import situation_keys
from counterflow.values import Floats, Ints, Kind

_MOST_CASES = 10_000  # a record is sent to every worker
_PERIOD_SHARE = 1 / 3
_SHORTEST_PERIOD, _LONGEST_PERIOD = 500, 2000  # in cases: fewer show nothing, and more add little
_STRIDES = 8  # a period moves on in so many steps of its length, so that near cases share the work
_PRECEDENTS = 3  # one or two may be slips; a small log cannot be asked for as many
_FEW_VALUES = 3


@dataclass(frozen=True, eq=False)
class Record:
    """Finished situations in the order in which their cases began. They do not depend on the study's seed."""

    table: SituationTable
    tier: Mapping[str, int]  # when each feature becomes known
    moves: Mapping[str, Collection[str]]  # the features that a change of each would move
    people: Collection[str]  # the features that say who did or owned the work

    @classmethod
    def of(cls, table: SituationTable, moves: Mapping[str, Collection[str]], people: Collection[str]) -> Self:
        dated = not np.isnan(table.starts).all()
        sample = Sample(table, 0, most_rows=_MOST_CASES if dated else 2 * _LONGEST_PERIOD).table
        order = tiers(sample) if len(sample) else [list(table.columns)]
        sample = sample.take(np.argsort(sample.starts, kind="stable"))
        timeless = np.zeros(len(sample))  # one array for all the columns, which pickles once
        columns = {name: replace(column, moments=timeless) for name, column in sample.columns.items()}
        tier = {name: place for place, names in enumerate(order) for name in names}
        return cls(replace(sample, columns=columns), tier, moves, people)

    def __len__(self) -> int:
        return len(self.table)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        """Without what it has worked out, which is as large again."""
        return type(self), (self.table, self.tier, self.moves, self.people)

    def before(self, changed: Collection[str]) -> list[str]:
        """The features that were known by the last of these changes, and that none of them moves."""
        last = max(self.tier[name] for name in changed)
        moved = {self.table.target, *changed}.union(*(self.moves.get(name, ()) for name in changed))
        return [name for name in self.table.columns if self.tier[name] <= last and name not in moved]

    def periods(self, starts: Floats) -> Ints:
        """The first of the `period_size` cases that began around each of those times."""
        size = self.period_size
        stride = max(size // _STRIDES, 1)
        first = np.rint((np.searchsorted(self.table.starts, starts) - size / 2) / stride) * stride
        return np.asarray(np.clip(first, 0, len(self) - size), dtype=np.int64)

    def rows_of(self, table: SituationTable) -> Ints:
        """Where each of those situations lies in the record; -1 if it does not."""
        return np.asarray(self._index.get_indexer(pd.Index(situation_keys(table))), dtype=np.int64)

    @property
    def enough(self) -> int:
        """So many cases make a precedent."""
        return min(_PRECEDENTS, len(self) // 50 + 1)

    def is_choice(self, name: str) -> bool:
        """Whether a feature's values are alternatives, rather than amounts with a curve through them."""
        return not self.table[name].feature.scale.numeric or name in self._few_valued

    @cached_property
    def period_size(self) -> int:
        """All the cases are of one period where there are no dates."""
        if np.isnan(self.table.starts).all():
            return len(self)
        return min(int(np.clip(_PERIOD_SHARE * len(self), _SHORTEST_PERIOD, _LONGEST_PERIOD)), len(self))

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(situation_keys(self.table))

    @cached_property
    def independence(self) -> float:
        """The share of the rows that count as independent, where those of a batch share their luck."""
        return len(np.unique(self.table.clusters)) / max(len(self), 1)

    @cached_property
    def ranked(self) -> Mapping[str, Floats]:
        """Each feature's observed values, in rising order."""
        return {name: np.sort(column.values[column.observed]) for name, column in self.table.columns.items()}

    @cached_property
    def _few_valued(self) -> Sequence[str]:
        return [
            name
            for name, values in self.ranked.items()
            if self.table[name].feature.scale.kind is Kind.COUNT or len(np.unique(values)) <= _FEW_VALUES
        ]
