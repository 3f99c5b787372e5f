import random
from contextlib import suppress

import pandas as pd
import pyarrow.parquet as pq
import pytest

from counterflow.errors import InputError
from counterflow.log import write
from counterflow.log.read import read_log
from counterflow.settings import Reading

LOG = """\
case,activity,timestamp,lifecycle,concept:name,case:size,code
1,A,2024-01-15T09:00+01:00,schedule,x,3,007
1,A,2024-01-15T10:00+01:00,start,y,3,
1,A,2024-01-15T11:00+01:00,complete,z,3,8
2,B,2024-01-16T11:00+01:00,schedule,z,4,
3,A,2024-07-15T10:00+02:00,complete,x,5,9
3,A,2024-07-15T11:00+02:00,start,y,5,9
"""


@pytest.fixture
def log(log_of):
    """With a case that has no instance, a clashing name, and codes that alone would pass for numbers."""
    return log_of(LOG, activity_column="activity")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.parquet"


def test_a_log_comes_back_whole(log, path, assert_same, monkeypatch):
    monkeypatch.setattr(write, "_GROUP_ROWS", 3)
    write.write_parquet(log, path)
    assert log.offsets.tolist() == [0, 1, 1, 3] and log.attributes["code"].tolist() == ["8", "9", "9"]
    assert_same(read_log(path), log)
    assert_same(read_log(path, Reading(activity_column="activity")), log)


def test_pandas_and_pm4py_can_use_the_file(data, path):
    import pm4py

    write.write_parquet(read_log(data / "logs" / "running-example.xes"), path)
    assert pm4py.get_start_activities(pd.read_parquet(path)) == {"register request": 6}


def test_an_edited_file_is_read_as_any_table(data, path, assert_same):
    log = read_log(data / "logs" / "running-example.xes")
    write.write_parquet(log, path)
    table = pq.read_table(path)
    assert_same(read_log(table.to_pandas()), log)
    pq.write_table(table.sort_by("concept:name"), path)
    again = read_log(path)
    assert dict(zip(again.case_ids, again.last - again.first, strict=True)) == dict(
        zip(log.case_ids, log.last - log.first, strict=True)
    )
    assert (again.end[again.offsets[:-1]] == again.first).all()
    pq.write_table(table[:5], path)
    assert read_log(path).events == 5


def test_a_failed_write_is_an_input_error(log, tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        write.write_parquet(log, tmp_path / "no folder" / "log.parquet")


@pytest.mark.parametrize("by_pandas", [False, True])
def test_a_damaged_file_is_read_or_refused(log, path, by_pandas):
    write.write_parquet(log, path)
    if by_pandas:
        pd.read_parquet(path).dropna(subset="concept:name").to_parquet(path, compression=None)
    whole, chance, read = path.read_bytes(), random.Random(0), 0
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        path.write_bytes(damaged)
        with suppress(InputError):
            read += len(read_log(path).case_ids) > 0
    assert 0 < read < 200
