"""`within`, `working_time`, `difference`, `last` and `returns` as targets, features and conditions."""

import numpy as np
import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.features.calendar import Calendar
from counterflow.features.holidays import read_holidays
from counterflow.log.read import read_log
from counterflow.settings import Reading
from counterflow.values import DAY

OFFICE = "Mon-Fri 09:00-17:00"
WITHIN = "within(Ask, Answer, 2d)"


@pytest.fixture(scope="module")
def questions(make_log):
    return make_log(
        {
            "just": [("Ask", 0), ("Answer", 2), ("Answer", 9)],
            "late": [("Ask", 0), ("Ask", 2), ("Answer", 3), ("File", 4)],
            "never": [("Answer", 0), ("Ask", 1), ("Think", 2), ("File", 8)],
            "unasked": [("Answer", 1), ("File", 2)],
            "recent": [("Ask", 9), ("File", 10)],
        }
    )


def test_within_counts_never_as_false_and_waits_while_there_is_time(questions, measured):
    assert measured(questions, WITHIN, target=WITHIN) == [True, False, False, "PENDING"]
    assert measured(questions, WITHIN) == [True, False, False, "SKIPPED", "UNRECORDED"]


def test_within_ends_its_situation_at_the_answer_or_the_deadline(questions, measured):
    assert measured(questions, "count(File)", target=WITHIN)[:3] == [0, 0, 0]
    assert measured(questions, "count(Think)", target=WITHIN)[:3] == [0, 0, 1]


def test_within_as_a_feature_knows_nothing_after_the_target(questions, measured):
    assert measured(questions, WITHIN, target="timestamp(Think)") == ["UNRECORDED"]


def test_a_step_follows_itself_only_by_a_repeat(questions, measured):
    assert measured(questions, "within(Ask, Ask, 2d)")[:3] == [False, True, False]


@pytest.mark.parametrize(
    ("clause", "cases"),
    [
        ("within(Order, Pack, 4d) == true", ["a"]),
        ("working_time() > 50h", ["a"]),
        ("difference(duration(), total_duration(Pack, Bill)) < 2.5d", ["b"]),
        ("returns(resource) >= 1", ["a"]),
    ],
)
def test_each_chooses_cases(orders, catalogue, clause, cases):
    assert list(catalogue(orders, where=[clause], calendar=OFFICE).table(()).cases) == cases


def test_returns_skip_stays_and_blanks(make_log, measured):
    teams = {"stays": "AAB", "back": "ABA", "twice": "ABAB", "blank": "A-A", "other": "BA"}
    log = make_log(
        {
            case: [
                ("Work", day, {"org:group": None if team == "-" else team}) for day, team in enumerate(row)
            ]
            for case, row in teams.items()
        }
    )
    assert measured(log, "returns(org:group)", target="returns(group)") == [0, 1, 2, 0, 0]


def test_a_fine_that_was_never_paid_has_a_difference_by_its_last_values(make_log, measured):
    fine = ("Fine", 0, {"due": 0.3, "paid": 0.0})
    log = make_log(
        {
            "full": [fine, ("Pay", 1, {"paid": 0.1 + 0.2})],
            "part": [fine, ("Penalty", 1, {"due": 0.6}), ("Pay", 2, {"paid": 0.3}), ("File", 3)],
            "none": [fine],
        }
    )
    owed, at_events = "difference(last(due), last(paid))", "difference(due@Fine, paid@Pay)"
    assert measured(log, owed, target=owed) == [0, 0.3, 0.3]
    assert measured(log, at_events, target=at_events) == [0, 0]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("difference(Region, count(Pack))", "two numbers, two durations or two dates"),
        ("difference(Sise@Order, count(Pack))", "Did you mean 'Size@Order'"),
        ("difference(count(Pack))", r"Write difference\(FEATURE, FEATURE\)"),
        ("within(Order, Pack)", r"Write within\(ACTIVITY, ACTIVITY, DURATION\)"),
        ("within(Order, Pakc, 1d)", "Did you mean 'Pack'"),
        ("returns(org:resorce)", "Did you mean 'org:resource'"),
        ("working_time()", "--calendar"),
    ],
)
def test_a_wrong_name_says_what_to_write(orders, measured, name, message):
    with pytest.raises(InputError, match=message):
        measured(orders, name)


def test_working_time_agrees_with_counting_minutes():
    minutes = pd.date_range("2023-12-20", "2024-01-20", freq="min")
    holidays = pd.to_datetime(["2023-12-25", "2023-12-26", "2023-12-30", "2024-01-07"])
    hour, day = minutes.hour, minutes.day_of_week
    is_open = (day < 5) & (hour >= 8) & (hour < 17) & (hour != 12)
    is_open |= ((day == 6) & (hour >= 22)) | ((day == 0) & (hour < 2))
    worked = 60 * np.cumsum(np.append(0, is_open & ~minutes.normalize().isin(holidays)))
    calendar = Calendar.parse(
        "Mon-Fri 8-12, 13-17; Sun 22:00-02:00", holidays.as_unit("s").asi8.astype(float)
    )
    start, end = np.random.default_rng(0).integers(len(minutes), size=(2, 2000))
    seconds = minutes.as_unit("s").asi8.astype(float)
    assert (calendar.between(seconds[start], seconds[end]) == worked[end] - worked[start]).all()


@pytest.mark.parametrize(
    "text",
    [
        "monday to friday 9am - 5pm",
        "MO-FR 9-17",
        "Mon,Tue, Wed-Fri: 09.00\u201317.00",
        "Mon-Thu 9-17; Fri 0900-1700",
    ],
)
def test_a_calendar_reads_as_people_type_it(text):
    assert (Calendar.parse(text, []).hours == Calendar.parse(OFFICE, []).hours).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Mon-Fri", "no hours"),
        ("9-17", "days come"),
        ("Mon-Fry 9-17", "'fry'"),
        ("Mon 9-25", "hour 25"),
        ("Mon 9-5", "afternoon"),
    ],
)
def test_a_bad_calendar_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Calendar.parse(text, [])


def test_working_time_is_said_in_hours(orders, catalogue):
    column = catalogue(orders, "working_time()", calendar=OFFICE).table(())["working_time()"]
    assert column.feature.scale.format(column.values[0]) == "64 hours"


def test_opening_hours_follow_the_clock_across_summer_time(tmp_path, measured):
    path = tmp_path / "log.csv"
    path.write_text("case,activity,timestamp\na,X,2024-03-29T16:00:00+01:00\na,Y,2024-04-02T10:00:00+02:00\n")
    (tmp_path / "closed.txt").write_text("2024-04-01\n")
    assert measured(read_log(path), "working_time()", calendar=OFFICE) == pytest.approx([10 / 24])
    closed = {"calendar": OFFICE, "holidays": tmp_path / "closed.txt"}
    assert measured(read_log(path), "working_time(X, Y)", **closed) == pytest.approx([2 / 24])


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-01\n2024-12-25",
        "\ufeffHolidays 2024\r\n\r\nDate;Name\r\n01.01.2024;New Year\r\n25.12.2024;1. Weihnachtstag\r\n;\r\n",
        "2024-01-01,New Year\n2024-12-25,Christmas\n",
        "# closed on 2 days\nJanuary 1, 2024\nDecember 25, 2024\n",
        "New Year\t1/1/2024\nChristmas\t12/25/2024\n",
        "1 Jan 2024 New Year\n25 Dec 2024 Christmas Day\n",
    ],
)
def test_holidays_read_as_people_save_them(tmp_path, text):
    (path := tmp_path / "holidays.csv").write_text(text, encoding="utf-8")
    assert list(read_holidays(path, Reading()) / DAY) == [19723, 20082]


def test_holidays_read_from_a_workbook_without_a_header(tmp_path):
    path = tmp_path / "holidays.xlsx"
    pd.DataFrame(pd.to_datetime(["2024-01-01", "2024-12-25"])).to_excel(path, header=False, index=False)
    assert list(read_holidays(path, Reading()) / DAY) == [19723, 20082]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/05/2024\n01/11/2024\n", "whether the day comes first"),
        ("2024-01-01\n2024-02-30\n", "row 2 is no date"),
        ("Dec 25\n2024-01-01\n", "row 1 is no date"),
        ("From,To\n2024-12-24,2024-12-31\n", "row 2 has several dates"),
        ("Date\n", "lists no dates"),
    ],
)
def test_doubtful_holidays_are_refused(tmp_path, text, cause):
    (path := tmp_path / "holidays.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_holidays(path, Reading())
