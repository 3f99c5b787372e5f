"""Text files and workbooks as people save them."""

from contextlib import suppress
from datetime import date, datetime, time

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from counterflow.errors import InputError
from counterflow.log import delimited
from counterflow.log.read import read_log

CLEAN = """\
case,activity,timestamp,cost
a,Zählen,2024-01-15 09:30,1234.5
a,"Pay, now",2024-01-15 09:30,2
a,Stop,2024-01-16 14:00,
b,Zählen,2024-02-03 00:15,7
"""
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
SEMICOLONS = CLEAN.replace(",", ";").replace("Pay; ", "Pay, ").replace('"', "")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "\n  \n"),
        CLEAN.replace("\n", ",\n"),
        HEADER + "".join(ROWS).replace("\n", ",\n"),
        CLEAN + ",,,\n,,,\n",
        CLEAN + "Total,,,1243.5\n",
        CLEAN + "(4 rows)\n",
        HEADER + "----,--------,---------,----\n" + "".join(ROWS) + "\n(4 rows affected)\n",
        "Orders, March\n\n" + CLEAN,
        'Orders,,,\n"Exported\nby",Ann,,\n' + CLEAN,
        CLEAN.replace(",", ", ").replace("Pay,  ", "Pay, "),
        CLEAN.replace("ä", "a\u0308", 1),
        CLEAN.replace("case,activity,timestamp", "CASE_ID ,Activity Name,Complete Timestamp"),
        SEMICOLONS.replace("1234.5", "1.234,5"),
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "|"),
        HEADER + "".join(reversed(ROWS)),
    ],
)
def test_another_layout_gives_the_clean_log(log_of, assert_same, text):
    assert_same(log_of(text), log_of(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "b,Pay", "row 6 has 2 cells where the header has 4"),
        (CLEAN.replace("1234.5", "1234,5"), "row 2 has 5 cells"),
        (
            CLEAN.replace("1234.5", '"1234.5').replace('"Pay, now"', "Pay"),
            "row 2 cannot be read.*quote left open",
        ),
        (CLEAN + 'b,Pay,2024-02-04,"12', "row 6 cannot be read"),
        ("Title\n\n" + CLEAN.replace("\nb,", "\n\n,"), "row 8: there is no case id"),
        ("1,2,3\n4,5,6\n", "no header"),
    ],
)
def test_a_broken_file_is_refused_with_the_place(log_of, text, message):
    with pytest.raises(InputError, match=message):
        log_of(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_has_to_be_named(log_of, assert_same, encoding):
    with pytest.raises(InputError, match="--encoding"):
        log_of(CLEAN.encode(encoding))
    assert_same(log_of(CLEAN.encode(encoding), encoding=encoding), log_of(CLEAN))
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        log_of(CLEAN, encoding="klingon")


@pytest.mark.parametrize("remark", ["one line", '"two\nlines"'])
def test_nothing_is_lost_between_blocks(table_of, monkeypatch, remark):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 50)
    remarks = ["x"] * 20 + [remark] * 40
    table = table_of("n,remark\n" + "".join(f"{n},{text}\n" for n, text in enumerate(remarks)))
    assert table.to_dict("list") == {"n": list(range(60)), "remark": [text.strip('"') for text in remarks]}


def test_unnamed_and_repeated_columns(table_of):
    table = table_of(",size,size,,kind\nr1,5,6,x,big\nr2,7,8,x,small\n")
    assert table.iloc[0].to_dict() == {"size": 5, "size (2)": 6, "column 4": "x", "kind": "big"}
    assert list(table_of(",kind,colour\nfirst,big,red\nsecond,small,blue\n")) == ["kind", "colour"]


def test_a_workbook_gives_the_clean_log(tmp_path, log_of, assert_same):
    book = openpyxl.Workbook()
    for _ in range(30):
        book.active.append(["A long", "sheet", "of", "notes"])
    page = book.create_sheet("Events")
    for row in (
        ["Orders"],
        ["Case", "Activity", "Date", "Time", "cost"],
        ["a", "Zählen", date(2024, 1, 15), time(9, 30), 1234.5],
        ["a", "Pay, now", datetime(2024, 1, 15), "9:30 AM", "2"],
        [],
        ["a", "Stop", "16.1.2024", time(14), "#DIV/0!"],
        ["b", "Zählen", date(2024, 2, 3), time(0, 15), 7],
    ):
        page.append(row)
    book.save(tmp_path / "log.xlsx")
    log = read_log(tmp_path / "log.xlsx")
    assert_same(log, log_of(CLEAN))
    assert "Read the sheet 'Events' of log.xlsx, and left out 'Sheet'." in log.notes


PIECES = [
    *'",;\t\n\r \0.-:/%$()é٣',
    "",
    "1",
    "007",
    "1e999",
    "NA",
    "true",
    "start",
    "2024-01-15",
    "case:",
    "Total",
]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 12), st.sampled_from(PIECES)), max_size=5)
)
def test_fuzzed_text_gives_a_result_or_an_input_error(log_of, table_of, edits):
    text = CLEAN
    for position, length, piece in edits:
        text = text[:position] + piece + text[position + length :]
    with suppress(InputError):
        log = log_of(text)
        assert log.offsets[-1] == log.events == len(log.attributes)
    with suppress(InputError):
        assert len(table_of(text))


def test_merged_cells_hold_for_all_their_rows(tmp_path, saved, assert_same):
    frame = pd.read_csv(saved(CLEAN)).set_index(["case", "activity"])
    frame.to_excel(tmp_path / "log.xlsx", startrow=3, startcol=2)
    assert_same(read_log(tmp_path / "log.xlsx"), read_log(saved(CLEAN)))
    frame.assign(timestamp=["2024-01-15"] * 3 + ["never"]).to_excel(tmp_path / "log.xlsx", startrow=3)
    with pytest.raises(InputError, match="row 8: 'timestamp'"):
        read_log(tmp_path / "log.xlsx")
