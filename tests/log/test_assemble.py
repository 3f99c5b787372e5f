"""Which column is what, the order of events, and which attributes are a case's."""

import numpy as np
import pytest

from counterflow.errors import InputError
from counterflow.log.event_log import MICROSECONDS

# The example log of "Feature recommendation for structural equation model discovery in process mining".
PAPER = """\
Case ID;Activity name;Timestamp;Priority;Team size;Duration;Responsible;Implementation phase duration
1;Business case development;20,10,2018;2;;;Alice;324
1;Feasibility study;15.1.2019;;;87;Alice;324
1;Product backlog;19.2.2019;;;35;Alice;324
1;Team charter;19.3.2019;;21;28;Alice;324
1;Development;19.11.2019;;;245;Alice;324
2;Business case development;20.2.2019;1;;;Alex;807
2;Feasibility study;22.2.2019;;;2;Alex;807
2;Product backlog;26.4.2019;;;63;Alex;807
2;Team charter;3.5.2019;;33;7;Alex;807
2;Development;3.2.2020;;;276;Alex;807
"""
INTERVALS = "1,A,2024-01-15 09:00,2024-01-15 12:00\n1,B,2024-01-15 10:00,2024-01-15 11:00\n"


def test_the_papers_log(log_of):
    log = log_of(PAPER)
    assert log.case_attributes.to_dict("list") == {
        "Implementation phase duration": [324, 807],
        "Responsible": ["Alice", "Alex"],
    }
    assert list(log.attributes) == ["Duration", "Priority", "Team size"]
    assert log.attributes["Team size"].dropna().to_dict() == {3: 21, 8: 33}
    days = np.delete(np.diff(log.end), 4) // (86_400 * MICROSECONDS)
    assert days.tolist() == log.attributes["Duration"].dropna().tolist()


@pytest.mark.parametrize(
    "header",
    [
        "Case ID,Activity,Start Timestamp,Complete Timestamp",
        "case id,activity,start date,completion time",
        "case_id,activity_name,start_time,end_time",
        "_CASE_KEY,ACTIVITY_EN,EVENTTIME,END_TIME",
        "case:concept:name,concept:name,start_timestamp,time:timestamp",
        "Trace,Task,Start,End",
    ],
)
def test_usual_column_names(log_of, clock, header):
    log = log_of(f"{header}\n{INTERVALS}")
    assert log.has_starts and log.attributes.empty
    assert (clock(log.start, "h"), clock(log.end, "h")) == (
        ["2024-01-15T10", "2024-01-15T09"],
        ["2024-01-15T11", "2024-01-15T12"],
    )


def test_other_names_need_their_flags(log_of):
    text, given = f"Ticket,What,From,Until\n{INTERVALS}", {}
    for role, name in (("case", "ticket"), ("activity", "What"), ("timestamp", "Until")):
        with pytest.raises(InputError, match=f"'What', 'From', 'Until'.*--{role}-column"):
            log_of(text, **given)
        given[f"{role}_column"] = name
    with pytest.raises(InputError, match="--case-column, --activity-column, --timestamp-column"):
        log_of(text)
    assert log_of(text, **given, start_column="From").has_starts
    with pytest.raises(InputError, match=r"no column 'Form'\. Did you mean 'From'"):
        log_of(text, **given, start_column="Form")


def test_a_start_after_its_end_is_refused(log_of):
    text = f"case,activity,end,start\n{INTERVALS}"
    with pytest.raises(InputError, match="row 2: 'start' is after 'end'"):
        log_of(text)
    assert not log_of(text, timestamp_column="end", start_column="end").has_starts


def test_an_interval_may_lack_either_end(log_of):
    log = log_of("case,activity,start,end\n1,A,,2024-01-15\n1,B,2024-01-16,\n")
    assert log.unfinished.tolist() == [False, True] and (log.start == log.end).all()


def test_a_cases_own_dates_and_group_are_not_the_events(log_of):
    row = "1,A,2024-01-1{},2024-01-01,2024-03-01,Retail,Ann\n"
    log = log_of(
        "case,activity,timestamp,start date,end date,group,resource\n" + row.format(5) + row.format(6)
    )
    assert (list(log.case_attributes), list(log.attributes)) == (
        ["end date", "group", "start date"],
        ["org:resource"],
    )
    assert not log.has_starts


def test_which_columns_are_case_attributes(log_of):
    log = log_of(
        "case,activity,timestamp,whole,absent in one,once,(case) once marked,case:changing,case:both,both\n"
        "1,A,2024-01-15,1,5,7,,1,1,3\n1,B,2024-01-16,1,5,,8,2,1,3\n2,A,2024-01-17,2,,7,9,1,2,4\n2,B,2024-01-18,2,,,,1,2,4\n"
    )
    expected = {"absent in one": [5, 0], "both": [1, 2], "once marked": [8, 9], "whole": [1, 2]}
    assert log.case_attributes.fillna(0).to_dict("list") == expected
    assert list(log.attributes) == ["both", "changing", "once"]
    assert log.notes == ("'case:changing' changes within a case, so it was read as an event attribute.",)


def test_times_of_day_are_joined_to_their_dates(log_of, assert_same):
    expected = log_of(f"case,activity,start,end\n{INTERVALS}")
    rows = INTERVALS.replace(" ", ",")
    assert_same(log_of(f"case,activity,Start date,Start time,End date,End time\n{rows}"), expected)
    one_date = "case,activity,Date,Start time,End time\n1,A,15.1.24,9:00,12:00\n1,B,15.1.24,10:00,11:00\n"
    assert_same(log_of(one_date), expected)
    assert_same(log_of(one_date, timestamp_column="date", start_column="start time"), expected)


def test_a_stray_gap_leaves_a_case_attribute_one(log_of):
    rows = [
        f"{case},{step},2024-01-15,{'' if (case, step) == (0, 'A') else case},{case if step == 'B' else ''}\n"
        for case in range(30)
        for step in "AB"
    ]
    log = log_of("case,activity,timestamp,amount,offer\n" + "".join(rows))
    assert log.case_attributes.to_dict("list") == {"amount": list(range(30))}
    assert list(log.attributes) == ["offer"]


def claims(amount):
    """Forty cases of three steps; `amount` gives each cell from the case's and the step's number."""
    rows = (
        f"{case},S{step},2024-01-1{step},{amount(case, step)}\n" for case in range(40) for step in range(3)
    )
    return "case,activity,timestamp,amount\n" + "".join(rows)


@pytest.mark.parametrize("stray_step", range(3))
def test_a_stray_value_leaves_a_case_attribute_one(log_of, stray_step):
    log = log_of(claims(lambda case, step: case + 0.01 * ((case, step) == (7, stray_step))))
    assert log.case_attributes.to_dict("list") == {"amount": list(range(40))}
    assert "left out 1 of its values" in log.notes[0] and "'7'" in log.notes[0]


@pytest.mark.parametrize(
    "amount",
    [lambda case, step: int((case, step) == (7, 1)), lambda case, step: case + (case < 8 and step == 2)],
)
def test_a_rare_flag_and_a_value_that_often_changes_stay_with_their_events(log_of, amount):
    assert list(log_of(claims(amount)).attributes) == ["amount"]


def test_xes_events_carry_case_attributes_as_rows_do(log_of):
    event = (
        '<event><string key="concept:name" value="A"/><date key="time:timestamp" value="2024-01-1{0}"/>'
        '<string key="(case)_region" value="{1}"/><string key="product" value="{1}"/>'
        '<string key="owner" value="{1}"/><int key="cost" value="{0}"/></event>'
    )
    traces = (
        f'<trace><string key="owner" value="Ann"/>{event.format(1, name)}{event.format(2, name)}</trace>'
        for name in "xy"
    )
    log = log_of(f"<log>{''.join(traces)}<trace/></log>", "log.xes")
    assert log.case_attributes.astype(object).fillna("").to_dict("list") == {
        "owner": ["Ann", "Ann", ""],
        "product": ["x", "y", ""],
        "region": ["x", "y", ""],
    }
    assert list(log.attributes) == ["cost", "owner"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"activity_column": "case"}, "no case column"),
        (
            {"case_column": "end", "timestamp_column": "End"},
            "'end' cannot be both the case column and the timestamp",
        ),
    ],
)
def test_a_column_has_one_role(log_of, given, message):
    with pytest.raises(InputError, match=message):
        log_of(f"case,activity,start,end\n{INTERVALS}", **given)
