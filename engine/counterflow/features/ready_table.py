"""A situation table that the user brings, in place of a log."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.features.coding import encode, in_order
from counterflow.features.measures import MEASURES
from counterflow.features.offer import Offer, offer
from counterflow.features.situations import recorded
from counterflow.features.table import NO_TARGET, Column, Feature, Nature, SituationTable
from counterflow.features.time_spent import TimeSpent
from counterflow.features.timeline import Step
from counterflow.features.where import chosen
from counterflow.log.event_log import GROUP, RESOURCE, ROLE
from counterflow.settings import Settings
from counterflow.spelling import Spellings
from counterflow.values import Ints, Kind, Scale

_SPANS = "|".join(sorted({word for (word, _), (m, _) in MEASURES.items() if m.kind is Kind.DURATION}))


class ReadyTable:
    """It has no time order, and shows nothing of the process."""

    process = None
    target = None

    def __init__(self, frame: pd.DataFrame, settings: Settings) -> None:
        self._frame = frame.rename(columns=str).reset_index(drop=True)
        self._settings = settings
        self._columns: dict[str, Column] = {}
        self._notes = tuple(frame.attrs.get("notes", ()))
        headers = Spellings(self._frame.columns)
        self._case, self._situation = headers.find("case"), headers.find("situation")
        self._names = Spellings(name for name in headers.names if name not in (self._case, self._situation))
        self._orders = {self.resolve(name): levels for name, levels in settings.ordered.items()}

    def resolve(self, name: str) -> str:
        return self._names.require(name, "column", "the table")

    def offers(self) -> tuple[Offer, ...]:
        return tuple(offer(self._column(name), "table", attribute=True) for name in self._names.names)

    def default_names(self) -> tuple[str, ...]:
        return tuple(name for name in self._names.names if name != self._all_rows.target)

    def table(self, names: Iterable[str]) -> SituationTable:
        columns = [self._column(self.resolve(name)) for name in names]
        kept = chosen(self._settings.where, len(self._frame), self.resolve, self._column)
        table = self._all_rows.with_columns(columns)
        return table if kept.all() else table.take(kept)

    def keep_only(self, names: Collection[str]) -> None:
        """Its columns are the input itself, so they all stay."""

    def settable_by(self, activity: str, table: SituationTable) -> set[str]:
        raise InputError(
            "A table has no order of events, so --as-of cannot apply. Use --actionable or --fixed."
        )

    def time_spent(self, rows: Ints) -> list[tuple[TimeSpent, ...]]:
        return [() for _ in rows]

    def timeline(self, row: int) -> tuple[Step, ...]:
        return ()

    def _column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = self._encoded(name)
        return self._columns[name]

    def _encoded(self, name: str) -> Column:
        values, scale = encode(self._frame[name])
        if scale.kind is Kind.NUMBER and re.fullmatch(rf"({_SPANS})\(.*\)", name):
            scale = Scale(Kind.DURATION)
        nature = Nature.OWNER if name.startswith((RESOURCE, ROLE, GROUP)) else Nature.SETTING
        feature = Feature(name, scale, nature, name, attribute=name)
        column = Column(feature, values, recorded(values), np.full(len(values), np.nan))
        return in_order(column, self._orders[name]) if name in self._orders else column

    @cached_property
    def _all_rows(self) -> SituationTable:
        if self._settings.target is None:
            raise InputError(NO_TARGET)
        target, size = self.resolve(self._settings.target), len(self._frame)
        cases = self._ids()
        batch = cases
        if self._settings.cluster:
            batch = self._frame[
                Spellings(self._frame.columns).require(self._settings.cluster, "column", "the table")
            ]
        clusters = pd.factorize(batch, sort=True)[0]
        return SituationTable(
            target,
            {target: self._column(target)},
            cases=cases.to_numpy(dtype=object),
            situations=self._numbers(cases),
            finished=np.ones(size, dtype=bool),
            clusters=np.where(clusters < 0, size + pd.factorize(cases, sort=True)[0], clusters),
            endings=np.full(size, -1),
            times=np.full(size, np.nan),
            starts=np.full(size, np.nan),
            notes=self._notes,
        )

    def _ids(self) -> pd.Series:
        if self._case is None:
            return pd.Series(np.arange(1, len(self._frame) + 1)).astype(str)
        ids = self._frame[self._case]
        if ids.isna().any():
            raise InputError(f"Row {ids.isna().argmax() + 1} of the table has no '{self._case}'. Fill it in.")
        return ids.astype(str)

    def _numbers(self, cases: pd.Series) -> Ints:
        if self._situation is None:
            return np.asarray(cases.groupby(cases).cumcount() + 1, dtype=np.int64)
        numbers = pd.to_numeric(self._frame[self._situation].astype(object), errors="coerce")
        if not (numbers % 1 == 0).all():
            raise InputError(
                f"The table's '{self._situation}' column must number each case's rows: 1, 2, ... "
                "Rename it if it is a feature."
            )
        return numbers.to_numpy(dtype=np.int64)
