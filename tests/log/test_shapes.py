"""Logs in several parts, with joined columns, with repeats, with one row per case, or object-centric."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.log.read import read_log, read_rows, read_table
from counterflow.settings import Reading

HEADER = "case,activity,timestamp,cost\n"
MAY = "a,Ask,2023-05-30 09:00,1\nb,Ask,2023-05-31 09:00,2\n"
JUNE = "a,Tell,2023-06-01 09:00,3\nb,Tell,2023-06-02 09:00,4\n"


@pytest.fixture
def whole(log_of):
    return log_of(HEADER + MAY + JUNE, "whole.csv")


def traces(log):
    names = pd.Series(log.activities).take(log.activity).groupby(log.case).agg(" ".join)
    return dict(zip(log.case_ids, names, strict=True))


def zipped(members):
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(path)
    return path


def xes(rows, head=""):
    event = (
        '<trace><string key="concept:name" value="{}"/><event><string key="concept:name" value="{}"/>'
        '<date key="time:timestamp" value="{}"/><int key="cost" value="{}"/></event></trace>'
    )
    return f"<log>{head}{''.join(event.format(*row.split(',')) for row in rows.splitlines())}</log>"


def test_parts_read_as_the_whole(saved, tmp_path, whole, assert_same):
    june = pd.read_csv(io.StringIO(HEADER + JUNE), parse_dates=["timestamp"])
    june.to_parquet(tmp_path / "june.parquet")
    other_way = june.iloc[:, ::-1].rename(columns=str.upper).to_csv(sep=";", index=False)
    members = {"x/5.csv": HEADER + MAY, "x/6.csv": HEADER + JUNE, "README.txt": "Hi", "__MACOSX/._5.csv": "?"}
    for source in (
        [saved(HEADER + MAY, "may.csv"), saved(other_way, "june.csv")],
        [tmp_path / "may.csv", tmp_path / "june.parquet"],
        [saved(xes(MAY), "may.xes"), saved(xes(JUNE), "june.xes")],
        saved(f"{HEADER}{MAY}\ufeff{HEADER}{JUNE}", "appended.csv"),
        saved(zipped(members), "log.zip"),
        workbook(tmp_path / "months.xlsx", May=HEADER + MAY, About="Made by,Ann", June=HEADER + JUNE),
        workbook(tmp_path / "long.xlsx", One=HEADER + MAY, Two=JUNE),
    ):
        assert_same(read_log(source), whole)
    assert read_table([tmp_path / "may.csv", tmp_path / "june.csv"])["cost"].tolist() == [1, 2, 3, 4]


def test_a_fault_in_a_part_is_named_with_its_place(saved):
    may = saved(HEADER + MAY, "may.csv")
    with pytest.raises(InputError, match=r"row 3 of june\.csv: there is no activity"):
        read_log([may, saved(HEADER + JUNE.replace("b,Tell", "b,"), "june.csv")])
    with pytest.raises(InputError, match=r"cases\.csv has the columns 'case', 'age'.*--join"):
        read_log([may, saved("case,age\na,30\n", "cases.csv")])


def test_repeated_rows_count_once(log_of, saved, whole, assert_same):
    log = log_of(HEADER + MAY + JUNE + MAY)
    assert_same(log, whole, but=["events"])
    assert "Left out 2 of the rows" in log.notes[0] and "row 6" in log.notes[0]
    assert_same(read_log([saved(xes(MAY), "1.xes"), saved(xes(JUNE), "2.xes")] * 2), whole, but=["events"])
    assert len(log_of(HEADER + MAY + MAY.replace(",1\n", ",7\n")).end) == 3
    assert (
        len(log_of("case,activity,timestamp,Event index\na,Pay,2023-05-30,1\na,Pay,2023-05-30,2\n").end) == 2
    )


def test_a_sorting_column_orders_only_ties(log_of):
    log = log_of("case,activity,date,_SORTING\n1,C,2023-05-30,10\n1,B,2023-05-30,9\n1,D,2023-05-31,1\n")
    assert traces(log) == {"1": "B C D"} and log.attributes.empty


def test_joined_ids_and_activities(log_of):
    text = "order,item,step,result,date\n1-2,3,Test,ok,2023-05-30\n1,2-3,Test,bad,2023-05-30\n1,2-3,Ship,,2023-05-31\n"
    log = log_of(text, case_column=["order", "item"], activity_column=["step", "result"])
    assert traces(log) == {"1-2|3": "Test+ok", "1|2-3": "Test+bad Ship"}
    assert log.case_attributes["order"].tolist() == ["1-2", "1"]


def test_a_classifier_is_suggested_and_can_be_chosen(log_of):
    classifiers = (
        '<classifier name="Fine" keys="concept:name sub step"/><classifier name="Who" keys="org:resource"/>'
    )
    event = (
        '<event><string key="concept:name" value="Wait"/><string key="sub step" value="{0}"/>'
        '<string key="org:resource" value="{0}"/><date key="time:timestamp" value="2023-05-30"/></event>'
    )
    text = f"<log>{classifiers}<trace>{event.format('user')}{event.format('vendor')}</trace></log>"
    assert [note for note in log_of(text, "log.xes").notes if "classifier" in note] == [
        "The activities are named by concept:name. The file also defines them as concept:name + sub step: "
        'for that, give --classifier "Fine".'
    ]
    assert log_of(text, "log.xes", classifier="fine").activities == ("Wait+user", "Wait+vendor")
    with pytest.raises(InputError, match="No classifier 'Coarse'"):
        log_of(text, "log.xes", classifier="Coarse")


def test_one_row_per_case(log_of):
    text = (
        "case,Date of birth,Ward,Arrived,Scan start,Scan end,Left date,Left time\n"
        "p,1950-02-03,N,2023-05-30 08:00,2023-05-30 09:00,2023-05-30 09:30,2023-05-31,10:00\n"
        "q,1961-04-05,S,2023-05-30 11:00,n/a,1900-01-01,2023-05-30,12:00\n"
    )
    log = log_of(text)
    assert traces(log) == {"p": "Arrived Scan Left date", "q": "Arrived Left date"}
    assert ((log.end - log.start) // 60_000_000).tolist() == [0, 30, 0, 0, 0]
    assert ((log.last - log.first) // 3_600_000_000).tolist() == [26, 1]
    assert list(log.case_attributes) == ["Date of birth", "Ward"]
    assert traces(log_of(text, timestamp_column=["Arrived", "Scan end"])) == {
        "p": "Arrived Scan end",
        "q": "Arrived",
    }


@pytest.fixture(scope="module")
def ocels(tmp_path_factory):
    """One object-centric log in each of its formats."""
    import pm4py

    def event(number, activity, *objects):
        related = [{"objectId": each, "qualifier": "of"} for each in objects]
        time = f"2023-05-0{number}T08:00:00Z"
        return {
            "id": f"e{number}",
            "type": activity,
            "time": time,
            "attributes": [],
            "relationships": related,
        }

    folder, types = tmp_path_factory.mktemp("ocel"), {"b1": "box", "b2": "box", "v1": "van"}
    document = {
        "objectTypes": [{"name": name, "attributes": []} for name in ("box", "van")],
        "eventTypes": [{"name": name, "attributes": []} for name in ("Pack", "Fuel", "Load")],
        "objects": [{"id": name, "type": kind, "attributes": []} for name, kind in types.items()],
        "events": [event(1, "Pack", "b1"), event(2, "Fuel", "v1"), event(3, "Load", "b1", "b2", "v1")],
    }
    (folder / "2.json").write_text(json.dumps(document))
    log = pm4py.read_ocel2_json(str(folder / "2.json"))
    for name in ("2.xml", "2.sqlite"):
        pm4py.write_ocel2(log, str(folder / name))
    for name in ("1.jsonocel", "1.xmlocel", "1.sqlite", "1.csv"):
        pm4py.write_ocel(log, str(folder / name))
    return [*sorted(folder.iterdir()), log]


@pytest.mark.filterwarnings("ignore")
def test_an_object_centric_log_is_flattened_by_a_type(ocels, saved):
    for source in ocels:
        log = read_log(source, Reading(object_type="Box"))
        assert traces(log) == {"b1": "Pack Load", "b2": "Load"}, source
        assert log.attributes.empty and "Events of no 'box', which were left out: 1." in log.notes
        with pytest.raises(InputError, match=r"types 'box', 'van'.*--object-type"):
            read_log(source)
    with pytest.raises(InputError, match="cannot be read as OCEL"):
        read_log(saved('{"events": [', "cut.json"))


def test_small_files_that_would_fill_the_memory_are_refused(saved, tmp_path):
    book = openpyxl.load_workbook(workbook(path := tmp_path / "far.xlsx", May=HEADER + MAY))
    book["May"]["XFD900000"].number_format = "0.0"
    book.save(path)
    assert len(read_log(path).end) == 2  # a cell that is only formatted takes no memory
    book["May"]["XFD900000"] = "x"
    book.save(path)
    keys = "".join(f'<event><int key="k{number}" value="1"/></event>' for number in range(8000))
    for source, message in (
        (path, "reaches to XFD900000"),
        (saved(f"<log><trace>{keys}</trace></log>", "keys.xes"), "8,000 attributes"),
        (saved(zipped({"log.csv": " " * (40 << 20)}), "log.zip"), "over 500 times its size"),
    ):
        with pytest.raises(InputError, match=message):
            read_log(source)


def test_a_list_needs_no_header(saved):
    assert read_rows(saved("2023-12-25\n2023-12-26\n")) == [["2023-12-25"], ["2023-12-26"]]


def test_a_step_can_happen_twice_on_a_day_unless_the_file_shows_copying(log_of):
    ask, pay = "a,Ask,2023-05-30,1\n", "a,Pay,2023-05-31,1\n"
    log = log_of(HEADER + ask + pay + pay)
    assert traces(log) == {"a": "Ask Pay Pay"} and "Kept 1 of the rows" in log.notes[0]
    for copied in (ask + ask + pay + pay, ask + pay + ask):
        assert traces(log_of(HEADER + copied)) == {"a": "Ask Pay"}
