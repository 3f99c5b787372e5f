"""The contract that every source of a log meets, and the public logs."""

import gzip
from xml.sax.saxutils import quoteattr

import numpy as np
import pandas as pd
import pytest

from counterflow import progress
from counterflow.errors import CancelledError, InputError
from counterflow.log.read import read_log, read_table
from counterflow.log.write import write_parquet
from counterflow.settings import Reading

COLUMNS = ["case:concept:name", "concept:name", "time:timestamp", "org:resource", "cost", "ok", "case:due"]
EVENTS = [
    ("NA", "Prüfen, <kurz>", "2024-03-31T01:30:00+01:00", "112", 1.234, True, "2024-05-01T00:00:00+00:00"),
    ("NA", "Pay", "2024-03-31T03:30:00+02:00", "7", None, None, "2024-05-01T00:00:00+00:00"),
    ("007", "Pay", "2024-04-02T10:00:00+02:00", None, -20.0, False, None),
    ("007", "Second", "2024-04-01T10:00:00+02:00", "7", 0.0, None, None),
    ("007", "First", "2024-04-01T10:00:00+02:00", "7", 0.5, None, None),
    ("7", "Pay", "2024-04-03T10:00:00.250000+02:00", "NA", 3.0, True, "2024-06-01T00:00:00+00:00"),
]
XES_TAGS = {"time:timestamp": "date", "case:due": "date", "cost": "float", "ok": "boolean"}


def xes_text(frame):
    def attributes(row, names):
        return "".join(
            f"<{XES_TAGS.get(name, 'string')} key='{name.removeprefix('case:')}' value={quoteattr(str(value))}/>"
            for name, value in row[names].dropna().items()
        )

    own = [name for name in frame if name.startswith("case:")]
    rest = [name for name in frame if name not in own]
    traces = (
        attributes(rows.iloc[0], own)
        + "".join(f"<event>{attributes(r, rest)}</event>" for _, r in rows.iterrows())
        for _, rows in frame.groupby(own[0], sort=False)
    )
    return "<log>" + "".join(f"<trace>{trace}</trace>" for trace in traces) + "</log>"


def pm4py_log(frame):
    from pm4py.objects.log.obj import Event, EventLog, Trace

    def trace(rows):
        events = [row.dropna().to_dict() for _, row in rows.iterrows()]
        own = {name[5:]: value for name, value in events[0].items() if name.startswith("case:")}
        return Trace(
            [Event({k: v for k, v in e.items() if k[:5] != "case:"}) for e in events], attributes=own
        )

    return EventLog([trace(rows) for _, rows in frame.groupby(COLUMNS[0], sort=False)])


def saving(name, write):
    def source(frame, folder):
        write(frame, folder / name)
        return folder / name

    return source


def with_real_times(frame):
    times = pd.to_datetime(frame["time:timestamp"], format="ISO8601", utc=True)
    return frame.assign(**{"time:timestamp": times.dt.tz_convert("Europe/Berlin")})


SOURCES = {
    "xes": saving("log.xes", lambda frame, path: path.write_bytes(xes_text(frame).encode())),
    "xes.gz": saving(
        "LOG.XES.GZ", lambda frame, path: path.write_bytes(gzip.compress(xes_text(frame).encode()))
    ),
    "csv": saving("log.csv", lambda frame, path: frame.to_csv(path, index=False)),
    "csv with index": saving("log.csv", lambda frame, path: frame.to_csv(path)),
    "csv.gz": saving("log.csv.gz", lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=",")),
    "tsv": saving("log.tsv", lambda frame, path: frame.to_csv(path, index=False, sep="\t")),
    "xlsx": saving("log.xlsx", lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1)),
    "parquet": saving("log.parquet", lambda frame, path: with_real_times(frame).to_parquet(path)),
    "converted": saving("log.parquet", lambda frame, path: write_parquet(read_log(frame), path)),
    "frame": lambda frame, _: frame,
    "typed frame": lambda frame, _: with_real_times(frame).convert_dtypes(dtype_backend="pyarrow"),
    "categoricals": lambda frame, _: frame.astype({name: "category" for name in frame if name != "cost"}),
    "indexed frame": lambda frame, _: frame.set_index(COLUMNS[0]),
    "pm4py": lambda frame, _: pm4py_log(with_real_times(frame)),
}


@pytest.fixture(params=SOURCES)
def source_of(request, tmp_path):
    return lambda events: SOURCES[request.param](pd.DataFrame(events, columns=COLUMNS), tmp_path)


def test_every_source_gives_the_same_faithful_log(source_of, clock):
    log = read_log(source_of(EVENTS))
    assert (log.case_ids.tolist(), log.offsets.tolist(), log.events) == (["NA", "007", "7"], [0, 2, 5, 6], 6)
    assert [log.activities[code] for code in log.activity] == [
        "Prüfen, <kurz>",
        "Pay",
        "Second",
        "First",
        "Pay",
        "Pay",
    ]
    assert clock(log.end[[0, 1, 5]], "ms") == [
        "2024-03-31T00:30:00.000",
        "2024-03-31T01:30:00.000",
        "2024-04-03T08:00:00.250",
    ]
    assert log.utc_offset.tolist() == [3600] + [7200] * 5
    assert (log.first.tolist(), log.last.tolist()) == (
        log.end[[0, 2, 5]].tolist(),
        log.end[[1, 4, 5]].tolist(),
    )
    assert not log.has_starts and not log.unfinished.any() and (log.start == log.end).all()
    expected = {
        "cost": [1.234, np.nan, 0.0, 0.5, -20.0, 3.0],
        "ok": pd.array([True, None, None, None, False, True], "boolean"),
        "org:resource": pd.Categorical(["112", "7", "7", "7", None, "NA"]),
    }
    pd.testing.assert_frame_equal(log.attributes, pd.DataFrame(expected), check_exact=True)
    due = pd.to_datetime(["2024-05-01", None, "2024-06-01"], utc=True).as_unit("us")
    pd.testing.assert_frame_equal(log.case_attributes, pd.DataFrame({"due": due}))


def test_every_source_names_the_place_of_an_event_without_activity(source_of):
    with pytest.raises(InputError, match=r"(row \d|event 1 of trace 3): there is no activity"):
        read_log(source_of([*EVENTS[:5], ("7", None, *EVENTS[5][2:])]))


def test_every_source_can_be_cancelled(source_of):
    def cancel(*_):
        raise CancelledError

    source = source_of(EVENTS)
    with progress.listening(cancel), pytest.raises(CancelledError):
        read_log(source)


def test_a_frame_is_left_as_it_was():
    frame = with_real_times(pd.DataFrame(EVENTS, columns=COLUMNS))
    before = frame.copy(deep=True)
    read_log(frame), read_table(frame)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("name", "cases", "events"),
    [
        ("bpic2012.xes.gz", 13_087, 262_200),
        ("bpic2017_offers.csv.gz", 5_000, 22_409),
        ("bpic2017_sample.csv.gz", 2_136, 35_904),
        ("bpic2019_sample.xes.gz", 2_185, 7_502),
        ("purchasing.csv", 608, 9_119),
        ("receipt.csv.gz", 1_434, 8_577),
        ("receipt.parquet", 1_434, 8_577),
        ("receipt.xes.gz", 1_434, 8_577),
        ("repair_example.xes.gz", 1_104, 11_855),
        ("running-example.xes", 6, 42),
    ],
)
def test_public_logs_have_their_counts_and_survive_conversion(
    data, tmp_path, assert_same, name, cases, events
):
    log = read_log(data / "logs" / name)
    assert (len(log.case_ids), log.events) == (cases, events)
    write_parquet(log, tmp_path / "log.parquet")
    again = read_log(tmp_path / "log.parquet")
    assert_same(again, log)
    assert again.notes == log.notes


def test_receipt_is_the_same_in_three_formats(data, assert_same):
    xes, csv, parquet = (
        read_log(data / "logs" / f"receipt.{kind}") for kind in ("xes.gz", "csv.gz", "parquet")
    )
    assert_same(csv, xes)
    assert xes.case_attributes["enddate"].isna().sum() == 105
    pd.testing.assert_frame_equal(parquet.attributes, xes.attributes)
    pd.testing.assert_series_equal(parquet.case_attributes.dtypes, xes.case_attributes.dtypes)
    assert np.count_nonzero(parquet.last - parquet.first != xes.last - xes.first) == 56


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["receipt.xes.gz", "bpic2019_sample.xes.gz"])
def test_values_agree_with_pm4py(data, name):
    from pm4py.objects.log.importer.xes.variants import iterparse

    log = read_log(data / "logs" / name)
    theirs = iterparse.apply(str(data / "logs" / name), {"show_progress_bar": False})
    events = pd.DataFrame(
        [dict(e) for trace in theirs for e in sorted(trace, key=lambda e: e["time:timestamp"])]
    )
    cases = pd.DataFrame([trace.attributes for trace in theirs])
    assert log.case_ids.tolist() == cases.pop("concept:name").tolist()
    assert [log.activities[code] for code in log.activity] == events.pop("concept:name").tolist()
    assert log.end.tolist() == events.pop("time:timestamp").dt.as_unit("us").astype("int64").tolist()
    for constant in set(events) & set(log.case_attributes):
        values = events.pop(constant).groupby(log.case)
        assert (values.nunique() == 1).all()
        cases[constant] = values.first()
    for ours, other in ((log.attributes, events), (log.case_attributes, cases)):
        assert set(ours) == set(other) - {"lifecycle:transition"}
        pd.testing.assert_frame_equal(ours, other[list(ours)].astype(ours.dtypes), check_exact=True)


def test_other_tools_files_are_read_whole_or_refused_by_name(data):
    read = set()
    for path in (data / "formats").glob("*/*"):
        try:
            log = read_log(path)
        except InputError as error:
            assert path.name in str(error)
        else:
            read.add(path.name)
            if path.parent.name == "xes_tools":
                assert log.events == path.read_text().count("<event")
    assert read >= {"test1-valid.xlsx", "test1-valid.parquet", "test1-valid-ddMM.csv", "example_log_1.xes"}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "log.csv", "is empty"),
        ("case,activity,timestamp\n", "log.csv", "has no events"),
        ("PK", "log.zip", r"as a zip file"),
        ("case,activity", "log.xlsx", "as a workbook"),
        ("case,activity", "log.parquet", "as Parquet"),
        ("case,activity", "log.xes", "not valid XML"),
        (gzip.compress(b"case,activity,timestamp\n" * 50, mtime=0)[:-9], "log.csv.gz", "cut off"),
    ],
)
def test_what_is_no_log_is_refused(log_of, content, name, message):
    with pytest.raises(InputError, match=message):
        log_of(content, name)


@pytest.mark.parametrize("read", [read_log, read_table])
def test_what_is_no_file_is_refused(tmp_path, read):
    for source, message in (
        (tmp_path / "no.csv", "No such file"),
        (tmp_path, "Check the path"),
        (3, "DataFrame"),
    ):
        with pytest.raises(InputError, match=message):
            read(source)


def test_tables_keep_case_ids_as_text(table_of):
    table = table_of("Case,Ticket,size\n7,1,3\n8,2,4\n", case_column="ticket")
    assert table.to_dict("list") == {"Case": ["7", "8"], "Ticket": ["1", "2"], "size": [3, 4]}
    assert read_table(pd.DataFrame({"case": [7.0, 8.0]}), Reading())["case"].tolist() == ["7", "8"]


def test_tetrad_data_is_a_table(data, table_of):
    abalone = read_table(data / "tetrad" / "abalone.mixed.maximum.3.txt")
    assert abalone.shape == (4177, 9) and abalone.iloc[0].tolist()[:2] == ["M", 0.455]
    for separator in "\t ":
        table = table_of("x y\n1.5 a\n* *\n".replace(" ", separator), "data.txt")
        assert table.iloc[0].tolist() == [1.5, "a"] and table.iloc[1].isna().all()
