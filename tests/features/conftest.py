from functools import cache

import pandas as pd
import pytest

from counterflow.features.catalogue import Catalogue
from counterflow.features.table import Cell
from counterflow.log.read import read_log
from counterflow.settings import Settings
from counterflow.values import DAY, Kind

MONDAY = pd.Timestamp("2024-01-01", tz="UTC")


def _log(cases, **case_attributes):
    rows = []
    for number, (case, events) in enumerate(cases.items()):
        own = {f"case:{name}": values[number] for name, values in case_attributes.items()}
        for activity, days, *attributes in events:
            times = (
                dict(zip(("start_timestamp", "time:timestamp"), days, strict=True))
                if isinstance(days, tuple)
                else {"time:timestamp": days}
            )
            rows.append(
                {
                    "case:concept:name": str(case),
                    "concept:name": activity,
                    **times,
                    **own,
                    **dict(*attributes),
                }
            )
    frame = pd.DataFrame(rows).rename(columns={"by": "org:resource"})
    for column in {"start_timestamp", "time:timestamp"} & set(frame):
        frame[column] = MONDAY + pd.to_timedelta((frame[column] * DAY).round(), unit="s")
    return read_log(frame)


def _catalogue(log, target="duration()", **settings):
    return Catalogue(log, Settings().replace(target=target, **settings))


def _cells(column):
    scale = column.feature.scale
    unit = DAY if scale.kind is Kind.DURATION else 1
    return [
        scale.plain(value / unit) if cell == Cell.OBSERVED else Cell(cell).name
        for value, cell in zip(column.values, column.cells, strict=True)
    ]


@pytest.fixture(scope="session")
def make_log():
    """A log from `{case: [(activity, day or (start, end), {attribute: value}), ...]}`. Day 0 is a Monday."""
    return _log


@pytest.fixture(scope="session")
def catalogue():
    return _catalogue


@pytest.fixture(scope="session")
def measured():
    """A feature's plain values, with durations in days and the state's name for a cell not observed."""

    def measure(log, name, target="duration()", **settings):
        source = _catalogue(log, target, **settings)
        return _cells(source.table([name])[source.resolve(name)])

    return measure


@pytest.fixture(scope="session")
def real(data):
    return cache(lambda name: read_log(data / "logs" / name))


@pytest.fixture(scope="session")
def orders():
    """Three finished orders with start times. In the second, Pack and Bill overlap."""
    return _log(
        {
            "a": [
                ("Order", (0, 1), {"by": "Ann", "Size": 5}),
                ("Pack", (3, 4), {"by": "Bob", "Rush": False}),
                ("Pack", (6, 8), {"by": "Ann", "Rush": True}),
                ("Bill", (9, 10), {"by": "Bob"}),
            ],
            "b": [
                ("Order", (2, 2.5), {"by": "Ann", "Size": 7}),
                ("Pack", (4, 7), {"by": "Bob", "Rush": False}),
                ("Bill", (5, 9), {"by": "Cy"}),
            ],
            "c": [("Order", (12.25, 13), {"by": "Cy"}), ("Cancel", (15, 15), {"by": "Cy"})],
        },
        Region=["north", "south", "north"],
        Due=[MONDAY + pd.Timedelta(days=days) for days in (8, 10, 14)],
    )
