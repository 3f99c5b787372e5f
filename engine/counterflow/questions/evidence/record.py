"""The real cases that claims are held against."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.features.tiers import tiers
from counterflow.model.mechanisms.sample import Sample
from counterflow.values import Floats, Kind

_MOST_CASES = 10_000  # a record is sent to every worker
_PERIOD_SHARE = 1 / 3
_SHORTEST_PERIOD, _LONGEST_PERIOD = 500, 2000  # in cases: fewer show nothing, and more add little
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

    def before(self, changed: Collection[str]) -> list[str]:
        """The features that were known by the last of these changes, and that none of them moves."""
        last = max(self.tier[name] for name in changed)
        moved = {self.table.target, *changed}.union(*(self.moves.get(name, ()) for name in changed))
        return [name for name in self.table.columns if self.tier[name] <= last and name not in moved]

    def period(self, start: float) -> slice:
        """The cases that began around that time; all of them, where there are no dates."""
        if not self.dated or np.isnan(start):
            return slice(0, len(self))
        size = int(np.clip(_PERIOD_SHARE * len(self), _SHORTEST_PERIOD, _LONGEST_PERIOD))
        middle = int(np.searchsorted(self.table.starts, start))
        first = max(min(middle - size // 2, len(self) - size), 0)
        return slice(first, first + size)

    def is_choice(self, name: str) -> bool:
        """Whether a feature's values are alternatives, rather than amounts with a curve through them."""
        return not self.table[name].feature.scale.numeric or name in self._few_valued

    @cached_property
    def dated(self) -> bool:
        return not np.isnan(self.table.starts).all()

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
