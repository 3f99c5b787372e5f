"""Numbers, dates, flags and text."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.log.read import read_log, read_table


@pytest.fixture
def column_of(table_of):
    def read(cells, separator=";"):
        rows = "".join(f'x{separator}"{cell}"\n' for cell in cells.split("|"))
        table = table_of(f"other{separator}v\n{rows}")
        return [None if pd.isna(value) else value for value in table["v"]], " ".join(table.attrs["notes"])

    return read


@pytest.fixture
def times_of(log_of):
    def read(cells, **reading):
        rows = "".join(f'{case},A,"{cell}"\n' for case, cell in enumerate(cells.split("|"), 1))
        log = log_of("case,activity,timestamp\n" + rows, **reading)
        order = np.argsort(log.case_ids)
        return log.end[order], log.utc_offset[order]

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,5|2|-0,25", [1.5, 2, -0.25]),
        ("1.234,5|12.000", [1234.5, 12000]),
        ("1,234.5|12,000", [1234.5, 12000]),
        ("1.234.567|1.234", [1234567, 1234]),
        ("1\u202f234,5|1'000", [1234.5, 1000]),
        ("12,34,567|1", [1234567, 1]),
        ("950|1,200", [950, 1200]),
        ("950|1.200", [950, 1200]),
        ("0.125|1.234", [0.125, 1.234]),
        ("1.5|2,5", [1.5, 2.5]),
        ("$1,200.50|-$3|($4.25)|5", [1200.5, -3, -4.25, 5]),
        ("1.200,50 €|3,00 €", [1200.5, 3]),
        ("12%|7.5%", [12, 7.5]),
        ("12 kg|3 kg", [12, 3]),
        ("\u22123|4-|+5|1E+3|\uff11\uff12", [-3, -4, 5, 1000, 12]),
        ("1|n/a|NaN|-|#DIV/0!|inf|", [1, *[None] * 6]),
        ("TRUE|false|NA", [True, False, None]),
        ("007|8|9", ["007", "8", "9"]),
        ("12345678901234567|1", ["12345678901234567", "1"]),
        ("NA|EU|None|NULL", ["NA", "EU", "None", None]),
        ("1.2.3|1.4.1", ["1.2.3", "1.4.1"]),
        ("1, 2, 10|3, 4, 11", ["1, 2, 10", "3, 4, 11"]),
        ("1|2|3|4+", ["1", "2", "3", "4+"]),
    ],
)
def test_values_are_read_as_meant(column_of, cells, expected):
    assert column_of(cells)[0] == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1.234|5.678", "row 2: 'v' has the value '1.234', whose mark may separate thousands or decimals"),
        ("1.5|2,5|1,234", "row 4.*mixes decimal points and commas"),
        ("1.5|2.5|about 3", "row 4.*not a number"),
        ("1|2|about 3", "row 4.*not a number"),
        ("$1.50|$2.50|€3.50", "row 4.*unit differs"),
        ("01/02/2024|03/04/2024", "--date-format"),
        ("2024-01-31|2024-01-30|2024-02-30", "row 4.*not a date"),
    ],
)
def test_unclear_values_are_refused(column_of, cells, message):
    with pytest.raises(InputError, match=message):
        column_of(cells)


def test_whatever_is_assumed_gets_a_note(column_of):
    assert "'v' as text, because at row 4 it has the value 'M13'" in column_of("822|106|M13")[1]
    assert "'n/a' at row 3" in column_of("1|n/a")[1]
    assert "in '%'" in column_of("1%|2%")[1]
    assert "both 'North' and 'north.', which count as different" in column_of("North|north.")[1]
    assert not column_of("1.5|2")[1]


def test_one_column_settles_the_spelling_of_another(table_of, column_of):
    table = table_of("a\tb\tc\td\n1.234\t2,5\t01/02/2024\t13/02/2024\n")
    assert table.iloc[0].tolist()[:3] == [1234, 2.5, pd.Timestamp("2024-02-01", tz="UTC")]
    assert column_of("1.234|5.678", ",")[0] == [1.234, 5.678]
    with pytest.raises(InputError, match="thousands or decimals"):
        table_of('a,b\n1.234,"2,5"\n')


@pytest.mark.parametrize(
    "cells",
    [
        "2024-01-15T00:05:00|2024-02-03T12:30:00",
        "2024/01/15 00:05:00.000|2024/2/3 12:30",
        "15/01/2024 00:05|03/02/2024 12:30",
        "1/15/2024 12:05 AM|2/3/2024 12:30:00 pm",
        "15.1.24 0.05|3.2.24, 12.30",
        "15-Jan-24 00:05|Sat, 3 February 2024 12:30",
        "Jan 15, 2024 at 12:05 a.m.|February 3rd 2024 12:30",
        "2024-01-15 05:35+05:30|2024-02-03 07:30 -0500",
        "15/01/2024 01:05 UTC+1|03/02/2024 12:30Z",
        "45306.00347222222|45325.520833333336",
        "20240115000500|20240203123000",
        "1705277100|1706963400",
        "1705277100000|1706963400000",
    ],
)
def test_dates_in_any_spelling(times_of, clock, cells):
    assert clock(times_of(cells)[0], "us") == ["2024-01-15T00:05:00.000000", "2024-02-03T12:30:00.000000"]


def test_offsets_and_fractions_are_kept(times_of, clock):
    for cells, date_format in (
        ("2024-01-15T05:35:00.25+05:30|2024-01-14T19:05:00.25-0500|2024-01-15T00:05:00.25Z", None),
        ("15.1.24 5:35:00,25 +05:30|14.1.24 19:05:00.250000000-05|15.1.24 0:05:00:250 GMT", None),
        ("240115 053500.25+05:30|240114 190500.25-0500|240115 000500.25Z", "%y%m%d %H%M%S.%f%z"),
    ):
        times, offsets = times_of(cells, date_format=date_format)
        assert (clock(times, "ms"), offsets.tolist()) == (["2024-01-15T00:05:00.250"] * 3, [19800, -18000, 0])


@pytest.mark.parametrize(
    ("cells", "date_format", "expected"),
    [
        ("01/02/2024 10:00", "%d/%m/%Y %H:%M", "2024-02-01"),
        ("01/02/2024 10:00", "%m/%d/%Y", "2024-01-02"),
        ("2024-01-02", "%d/%m/%Y", "2024-01-02"),
        ("24/01/02", "%y/%m/%d", "2024-01-02"),
        ("24/01/02", None, "2002-01-24"),
        ("20240102", "%Y%m%d", "2024-01-02"),
    ],
)
def test_a_date_format_settles_the_order(times_of, clock, cells, date_format, expected):
    assert clock(times_of(cells, date_format=date_format)[0], "D") == [expected]


@pytest.mark.parametrize(
    ("cells", "date_format", "message"),
    [
        ("01/02/2024|03.04.2024", None, "row 2.*whether the day comes first.*--date-format"),
        ("13/01/2024|14/01/2024|01/15/2024", None, "row 4.*the other way round"),
        ("2024-01-02|2024-03-02|13/02/2024|14/02/2024", None, "row 2.*swapped"),
        ("01/02/2024|01/13/2024", "%d/%m/%Y", "row 3.*does not fit the format"),
        ("24/01/02|24/01/03 10:00", "%y/%m/%d", "row 3.*does not fit the format"),
        ("01/02/2024", "dd/MM/yyyy", "Cannot use the date format"),
        ("2024-01-15 13:00 PM", None, "not a date"),
        ("2024-01-15 10:00 IST", None, "one of several.*--timezone"),
        ("1|2", None, "not a date"),
        ("2024-01-15|", None, "row 3: there is no timestamp"),
    ],
)
def test_unclear_times_are_refused(times_of, cells, date_format, message):
    with pytest.raises(InputError, match=message):
        times_of(cells, date_format=date_format)


def test_a_frames_own_types_are_respected():
    frame = pd.DataFrame(
        {
            "level": pd.Categorical(["low ", "high"], ["", "low", "low ", "high"], ordered=True),
            "code": pd.Categorical([2, 1]),
            "id": [2**60 + 1, 1],
            "single": np.array([0.1, np.inf], np.float32),
            "span": pd.to_timedelta(["90s", None]),
            "mixed": [1.234, "2,5"],
            "unclear": ["01/02/2024", "03/04/2024"],
        }
    )
    table = read_table(frame)
    assert table.iloc[0].tolist() == ["low", "2", str(2**60 + 1), 0.1, 90, 1.234, "01/02/2024"]
    assert table["level"].cat.ordered and table["level"].cat.categories.tolist() == ["low", "high"]
    assert table.iloc[1][["single", "span"]].isna().all()
    assert "--date-format" in table.attrs["notes"][0]


def test_no_python_object_is_kept_per_cell(saved):
    rows = 150_000
    path = saved(
        "case,activity,timestamp,id\n" + "".join(f"{n // 50},A,2024-01-15,e{n}\n" for n in range(rows))
    )
    tracemalloc.start()
    log = read_log(path)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert log.attributes["id"].iloc[-1] == f"e{rows - 1}"
    assert kept < 50 * rows  # a Python string alone takes more


def test_a_point_may_group_thousands_in_any_file(column_of, table_of):
    assert column_of("2.500|750", "\t")[0] == column_of("2.500|750", ",")[0] == [2500, 750]
    for text in ("v\tw\n2.345\tx\n750\tx\n", "v\tday\n2.345\t16.05.2023\n"):
        with pytest.raises(InputError, match="thousands or decimals"):
            table_of(text)


def test_a_number_too_large_to_compute_with_is_refused(column_of):
    with pytest.raises(InputError, match=r"row 3: 'v' has the value 2e\+200"):
        column_of("1|2e200")
    with pytest.raises(InputError, match="row 2: 'v'"):
        read_table(pd.DataFrame({"v": [1, -1e40]}))
