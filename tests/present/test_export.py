import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from counterflow.present import export
from counterflow.present.frames import typed
from counterflow.values import Kind, Scale

RISKY = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "\r=1"]


def write(path, *frames):
    with export.table_writer(path) as append:
        for frame in frames:
            append(frame)
    return path


@pytest.fixture
def frame():
    return pd.DataFrame({"=text": RISKY, "level": pd.Categorical(RISKY), "number": -2.5, "id": "-7"})


def test_no_csv_text_starts_a_formula_and_numbers_stay(frame, tmp_path):
    with write(tmp_path / "out.csv", frame, frame).open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=text", "level", "number", "id"]
    assert rows == [[f"'{text}".replace("\r", "\n")] * 2 + ["-2.5", "-7"] for text in RISKY] * 2


def test_no_excel_cell_is_a_formula(frame, tmp_path):
    frame["odd"] = "bell\x07"
    frame["when"] = typed(Scale(Kind.DATE), [86_400.5] + [np.nan] * 6)
    header, *rows = openpyxl.load_workbook(write(tmp_path / "out.xlsx", frame, frame)).active.iter_rows()
    assert len(rows) == 14
    assert not any(cell.data_type == "f" for row in (header, *rows) for cell in row)
    assert [cell.value for cell in rows[0][:5]] == ["'=1+1", "'=1+1", -2.5, "-7", "bell\ufffd"]
    assert (rows[0][5].value.isoformat(), rows[1][5].value) == ("1970-01-02T00:00:00.500000", None)


def test_parquet_keeps_text_as_it_is(frame, tmp_path):
    pd.testing.assert_frame_equal(pd.read_parquet(write(tmp_path / "out.parquet", frame)), frame)


@pytest.mark.parametrize(
    "scale", [*map(Scale, (Kind.FLAG, Kind.DATE, Kind.NUMBER)), Scale(Kind.ORDERED, ("a", "b"))]
)
def test_batches_without_a_value_fit_the_others(scale, tmp_path):
    batches = [pd.DataFrame({"x": typed(scale, codes)}) for codes in ([np.nan], [1.0], [])]
    assert pd.read_parquet(write(tmp_path / "out.parquet", *batches))["x"].isna().tolist() == [True, False]
