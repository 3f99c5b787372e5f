"""LOG as several files, flags that repeat or must not, and outputs that cannot be written."""

from pathlib import Path

import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.files import write_text
from counterflow.present.export import table_writer


@pytest.fixture
def months(tmp_path):
    for month in (1, 2):
        rows = "".join(f"7,{item},S{month},2023-0{month}-{item}\n" for item in (10, 20))
        (tmp_path / f"{month}.csv").write_text(f"order,item,activity,date\n{rows}")
    return [tmp_path / "1.csv", tmp_path / "2.csv", "--case-column", "order", "--case-column", "item"]


def test_several_files_and_columns_make_one_log(run, months):
    assert "2 cases, 4 events" in run("inspect", *months).out


def test_a_flag_for_one_value_is_refused_twice(run, months):
    assert (
        "--timezone takes one value"
        in run("inspect", *months, "--timezone", "UTC", "--timezone=CET", code=2).err
    )


def test_an_output_name_may_be_as_long_as_the_system_allows(run, months, tmp_path):
    run("convert", *months, "-o", longest := tmp_path / f"{'n' * 247}.parquet")
    assert longest.exists()
    assert "shorter name" in run("convert", *months, "-o", tmp_path / f"{'n' * 300}.parquet", code=2).err


def test_a_file_that_excel_holds_open_is_said_to_be(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(InputError, match="open in Excel"):
        write_text(tmp_path / "out.csv", "text")
    assert not list(tmp_path.iterdir())


def test_a_cell_too_long_for_excel_is_not_cut(tmp_path):
    with (
        pytest.raises(InputError, match=r"'remark' in row 3.*\.csv"),
        table_writer(tmp_path / "out.xlsx") as write,
    ):
        write(pd.DataFrame({"remark": ["x" * 32_767, "x" * 32_768]}))
    assert not list(tmp_path.iterdir())
