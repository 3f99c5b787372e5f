import numpy as np
import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.features.ready_table import ReadyTable
from counterflow.features.table import Cell, Nature
from counterflow.log.read import read_table
from counterflow.settings import Settings
from counterflow.values import Kind

COLUMNS = {
    "Team": [3, None, 5],
    "Rush": ["yes", "No", "no"],
    "Site": ["b", "a", "b"],
    "duration(Test)": [60, 90, 30],
}


def ready(columns, **settings):
    return ReadyTable(
        read_table(pd.DataFrame(columns)), Settings().replace(target="DURATION(test)", **settings)
    )


def test_every_other_column_is_a_lever_without_a_moment():
    source = ready(COLUMNS)
    table = source.table(source.default_names())
    columns = list(table.columns.values())
    assert [c.feature.scale.kind for c in columns] == [Kind.NUMBER, Kind.FLAG, Kind.CATEGORY, Kind.DURATION]
    assert {c.feature.nature for c in columns} == {Nature.SETTING}
    assert np.isnan([c.moments for c in columns]).all()
    assert table["Team"].cells[1] == Cell.UNRECORDED
    assert list(table.cases) == ["1", "2", "3"]


def test_ids_are_no_features():
    source = ready({"Case": ["007", "007", "7"], "situation": [1, 3, 1], **COLUMNS})
    table = source.table([])
    assert source.default_names() == ("Team", "Rush", "Site")
    assert list(zip(table.cases, table.situations, table.clusters, strict=True)) == [
        ("007", 1, 0),
        ("007", 3, 0),
        ("7", 1, 1),
    ]
    assert list(ready({"case": list("xxy"), **COLUMNS}).table([]).situations) == [1, 2, 1]


def test_where_cluster_and_order_apply():
    table = ready(
        COLUMNS, where="duration(Test) <= 1min", cluster="site", ordered={"Site": ["b", "a"]}
    ).table(["Site"])
    assert list(table.cases) == ["1", "3"]
    assert table.clusters[0] == table.clusters[1]
    assert list(table["Site"].values) == [0, 0]


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"case": ["a", None, "c"]}, "Row 2"), ({"situation": list("abc")}, "must number")],
)
def test_bad_ids_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        ready(COLUMNS | columns).table([])
