"""Where the time of a slow situation went."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.features.table import Column, Feature, SituationTable
from counterflow.values import Ints


@dataclass(frozen=True)
class TimeSpent:
    feature: Feature  # its name is a valid target
    seconds: float
    typical: float  # the median over the finished situations with the same ending
    share: float  # of the situation's time


def time_spent(table: SituationTable, stretches: Sequence[Column], rows: Ints) -> list[tuple[TimeSpent, ...]]:
    """For each row, the stretches that took longer than is typical, the largest excess first."""
    if not stretches or not table.finished.any():
        return [() for _ in rows]
    seconds = np.column_stack([column.values[rows] for column in stretches])
    typical = np.empty_like(seconds)
    for ending in np.unique(table.endings[rows]):
        alike = table.finished & ((table.endings == ending) | (ending < 0))
        typical[table.endings[rows] == ending] = [np.median(column.values[alike]) for column in stretches]
    return [
        tuple(
            TimeSpent(stretches[i].feature, float(took[i]), float(usual[i]), float(took[i] / took.sum()))
            for i in np.argsort(usual - took, kind="stable")
            if took[i] > usual[i]
        )
        for took, usual in zip(seconds, typical, strict=True)
    ]
