"""Joined time columns, time zones, clock changes and placeholders."""

import numpy as np
import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.log.event_log import MICROSECONDS
from counterflow.log.read import read_log
from counterflow.log.write import write_parquet
from counterflow.settings import Reading, Settings

BERLIN = "Europe/Berlin"


def events(header, *times):
    """One case, with a step for each of the times."""
    return f"case,activity,{header}\n" + "".join(f"1,S{step},{time}\n" for step, time in enumerate(times))


def minutes(log):
    return ((log.end - log.start) // (60 * MICROSECONDS)).tolist()


@pytest.mark.parametrize(
    ("header", "first", "second", "given"),
    [
        ("Date,Time", "20230516,000700", "20230516,143000", ()),
        ("Date,Time", "20230516,0007", "20230516,1430", ()),
        ("Time,Date", "0:07,16.5.23", "2:30 PM,16.5.23", ()),
        (
            "Timestamp,Time",
            "2023-05-16 00:00:00,1899-12-30 00:07",
            "2023-05-16 00:00:00,1899-12-30 14:30",
            (),
        ),
        ("Date,Time", "45062,0.004861111", "45062,0.604166667", ()),
        ("ERDAT,ERZET", "20230516,700", "20230516,143000", "ERDAT"),
        ("timestamp", "2023-05-16 01:07 CET", "2023-05-16 14:30 GMT", ()),
        ("CPUDT,CPUTM", "16.05.2023,00:07:00", "16.05.2023,14:30:00", "cputm"),
        ("Datum,Uhrzeit", "16.05.2023,00.07", "16.05.2023,14.30", "Datum"),
        ("b,a", "00:07,2023-05-16", "14:30,2023-05-16", ("b", "a")),
        ("d,t,z", "2023-05-16,02:07,CEST", "2023-05-16,14:30,UTC", ("d", "t", "z")),
        ("y,m,d,h,n", "2023,5,16,0,7", "2023,5,16,14,30", tuple("ymdhn")),
        ("timestamp", "20230516T0007", "20230516T143000", ()),
        ("timestamp", "20230516T020700.0+0200", "20230516T143000Z", ()),
        ("timestamp", "Mon May 15 20:07:00 EDT 2023", "Tue May 16 23:30:00 JST 2023", ()),
        ("timestamp", "2023-05-16 02:07 Europe/Paris", "2023-05-16T16:30+02:00[Europe/Paris]", ()),
    ],
)
def test_a_time_keeps_its_time_of_day(log_of, clock, header, first, second, given):
    log = log_of(events(header, first, second), timestamp_column=given)
    assert clock(log.end) == ["2023-05-16T00:07", "2023-05-16T14:30"]
    assert log.attributes.empty and log.case_attributes.empty


def test_a_clock_that_lost_its_zeros_is_still_one(log_of, clock):
    log = log_of(events("Date,Time", "20230516,15", "20230516,81500"))
    assert clock(log.end, "s") == ["2023-05-16T00:00:15", "2023-05-16T08:15:00"]


def test_typed_days_and_clocks_are_joined(clock):
    frame = pd.DataFrame({"case": 1, "activity": ["A", "B"], "Date": 20230516, "Time": [70500, 143000]})
    for each in (frame, frame.assign(Date=pd.Timestamp("2023-05-16"))):
        assert clock(read_log(each).end) == ["2023-05-16T07:05", "2023-05-16T14:30"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            events("Date,Logged", "2023-05-16,08:00", "2023-05-16,09:00"),
            "only the day.*--timestamp-column 'Logged'",
        ),
        (
            events("Date,Time", "2023-05-16,08:00", "2023-05-16,"),
            "row 3: 'Date' has a day, but 'Time' has no time",
        ),
        (events("timestamp", "23/05/16", "23/05/17"), "year may come first or last.*--date-format"),
        (
            events("timestamp", "2023-05-16", "1970-01-01"),
            "row 3.*1970-01-01, which systems write in place of none",
        ),
        (events("timestamp", "1684195620", "0"), "row 3.*1970-01-01"),
        (
            events("timestamp", "2023-05-16T08:00+09:00", "2023-05-16T09:00", "2023-05-17T08:00Z"),
            "row 3.*--timezone",
        ),
        (events("start,end", "2023-11-05 01:45,2023-11-05 01:15"), "clock change.*--timezone"),
    ],
)
def test_a_time_that_could_be_misread_is_refused(log_of, text, message):
    with pytest.raises(InputError, match=message):
        log_of(text)


def test_a_span_beside_a_day_is_no_time_of_day(log_of):
    assert "Duration" in log_of(events("Date,Duration", "2023-05-16,01:00", "2023-05-17,02:00")).attributes
    assert "Time" in log_of(events("Date,Time", "2023-05-16,5", "2023-05-17,12")).attributes


def test_a_time_without_a_zone_takes_that_of_the_log(log_of, clock):
    log = log_of(events("start,end,due", "2023-05-16 08:00-05:00,2023-05-16 08:30,2023-05-16 09:00"))
    assert minutes(log) == [30] and "without a zone" in log.notes[0]
    assert log.case_attributes["due"].tolist() == [pd.Timestamp("2023-05-16 14:00Z")]


def test_the_timezone_places_plain_times_and_gives_others_its_clock(log_of, clock):
    text = events(
        "timestamp,due",
        "2023-03-25 12:00,2023-07-01",
        "2023-03-26 12:00,2023-07-01",
        "2023-03-27 00:00Z,2023-07-01",
    )
    log = log_of(text, timezone="europe/berlin")
    assert clock(log.end, "h") == ["2023-03-25T11", "2023-03-26T10", "2023-03-27T00"]
    assert log.utc_offset.tolist() == [3600, 7200, 7200]
    assert log.case_attributes["due"].tolist() == [pd.Timestamp("2023-06-30 22:00Z")]
    assert log_of(text, timezone="-03:30").utc_offset.tolist() == [-12600] * 3
    assert log_of(events("timestamp", "2023-05-16 10:00 IST"), timezone="Asia/Kolkata").utc_offset == 19800
    with pytest.raises(InputError, match="no time zone"):
        Settings().replace(timezone="Middle/Earth")


def test_an_instance_has_the_clock_of_its_start(log_of):
    assert log_of(events("start,end", "2023-10-28T23:30+02:00,2023-10-29T09:00+01:00")).utc_offset == 7200


def test_the_repeated_hour_is_placed_by_the_order_of_events(log_of):
    spans = events("start,end", "2023-11-05 00:50,2023-11-05 01:05", "2023-11-05 01:45,2023-11-05 01:15")
    assert minutes(log_of(spans, timezone="America/New_York")) == [15, 30]
    log = log_of(
        events("timestamp", *(f"2023-10-29 {t}" for t in ("02:40", "02:10", "02:50", "03:00"))),
        timezone=BERLIN,
    )
    assert log.activity.tolist() == [0, 1, 2, 3]
    assert (np.diff(log.end) // (60 * MICROSECONDS)).tolist() == [30, 40, 10]
    with pytest.raises(InputError, match=r"row 2.*clock change skipped"):
        log_of(events("timestamp", "2023-03-26 02:30"), timezone=BERLIN)


def test_a_converted_log_keeps_its_time_zone(log_of, tmp_path):
    write_parquet(
        log_of(events("timestamp", "2023-05-16 10:00"), timezone=BERLIN), path := tmp_path / "log.parquet"
    )
    assert read_log(path, Reading(timezone=BERLIN)).utc_offset == 7200
    with pytest.raises(InputError, match="Convert the original again"):
        read_log(path, Reading(timezone="Asia/Tokyo"))


def test_a_placeholder_is_an_unknown_start_end_or_date(log_of, table_of):
    log = log_of(events("start,end", "1753-01-01,2023-05-16", "2023-05-17,9999-12-31 23:59:59"))
    assert (minutes(log), log.unfinished.tolist()) == ([0, 0], [False, True])
    assert "placeholder 9999-12-31 at row 3" in log.notes[0]
    table = table_of(
        "born,paid,sap,amount\n1970-01-01,1970-01-01,0,20230516\n1968-03-02,2023-05-16,20230516,20231599\n"
    )
    assert table.isna().to_numpy().tolist() == [[False, True, True, False], [False] * 4]
    assert (table["sap"][1], table["amount"][0]) == (pd.Timestamp("2023-05-16", tz="UTC"), 20230516)
