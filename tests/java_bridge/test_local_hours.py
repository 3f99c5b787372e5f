import gzip
from dataclasses import replace

import pandas as pd
import pytest

from counterflow.log.read import read_log
from counterflow.settings import Reading
from counterflow_bridge.logs import read_message


def xes(times):
    events = [
        f'<event><string key="concept:name" value="a"/><date key="time:timestamp" value="{time.isoformat()}"/></event>'
        for time in times
    ]
    traces = (
        f"<trace>{first}{second}</trace>" for first, second in zip(events[::2], events[1::2], strict=True)
    )
    statistics = '<int key="count" value="1"/>' * 80_000
    return f"<log>{statistics}{''.join(traces)}</log>".encode()


@pytest.fixture
def imported(load, tmp_path):
    """As ProM sends it, with times that cross a change of the clocks, and beside other files."""
    times = pd.date_range("2024-03-08", periods=120, freq="h", tz="UTC", unit="us")
    (tmp_path / "broken.xes.gz").write_bytes(gzip.compress(xes(times))[:200])
    (tmp_path / "other.xes").write_bytes(xes((times - pd.Timedelta(hours=110)).tz_convert("Asia/Tokyo")))
    tables = {**load.tables, "events": load.table("events").assign(**{"time:timestamp": times})}
    return replace(load, options={**load.options, "origin": str(tmp_path), "zone": "CET"}, tables=tables)


def test_the_hours_are_those_of_the_imported_file(imported, tmp_path):
    times = imported.table("events")["time:timestamp"].dt.tz_convert("America/New_York")
    (tmp_path / "Orders.XES.gz").write_bytes(gzip.compress(xes(times)))
    log = read_message(imported, Reading())
    assert log.utc_offset.tolist() == read_log(tmp_path / "Orders.XES.gz").utc_offset.tolist()
    assert set(log.utc_offset) == {-5 * 3600, -4 * 3600}
    assert "Orders.XES.gz" in log.notes[0]


def test_without_it_they_are_the_computers_with_a_note_unless_a_zone_is_given(imported):
    log = read_message(imported, Reading())
    assert set(log.utc_offset) == {3600}
    assert "this computer's (CET)" in log.notes[0]
    log = read_message(imported, Reading(timezone="Asia/Kolkata"))
    assert (set(log.utc_offset), log.notes) == ({19_800}, ())
