import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterflow.log.event_log import MICROSECONDS
from counterflow.log.read import read_log


def lifecycle_log(events, **columns):
    """From text such as "start 1, complete 3", with times in seconds. All are of one activity by default."""
    steps, seconds = zip(*(event.split() for event in events.split(",")), strict=True)
    times = pd.to_datetime(list(map(int, seconds)), unit="s")
    return read_log(
        pd.DataFrame({"case": "1", "activity": "A", "lifecycle": steps, "timestamp": times} | columns)
    )


def intervals(log):
    return list(zip((log.start // MICROSECONDS).tolist(), (log.end // MICROSECONDS).tolist(), strict=True))


@pytest.mark.parametrize(
    ("events", "columns", "expected"),
    [
        ("SCHEDULE 0, START 1, COMPLETE 3", {}, [(1, 3)]),
        ("start 1, suspend 2, resume 3, complete 4", {}, [(1, 4)]),
        ("complete 0, start 1, complete 2", {}, [(0, 0), (1, 2)]),
        ("start 1, complete 2, start 2, complete 3", {}, [(1, 2), (2, 3)]),
        ("complete 1, start 1", {}, [(1, 1)]),
        ("start 1, start 2, complete 3, complete 4", {}, [(1, 3), (2, 4)]),
        ("start 1, start 2, complete 3, complete 4", {"concept:instance": [1, 2, 2, 1]}, [(2, 3), (1, 4)]),
        ("start 1, start 2, complete 3, complete 4", {"resource": list("abba")}, [(2, 3), (1, 4)]),
        ("start 1, complete 2, start 3, complete 4", {"resource": list("abba")}, [(1, 2), (3, 4)]),
        ("start 1, complete 2", {"concept:instance": [1, 2]}, [(1, 2)]),
        ("start 1, start 2, complete 3, complete 4", {"activity": list("ABBA")}, [(2, 3), (1, 4)]),
        ("start 1, start 2, complete 3, start 4, complete 5", {}, [(1, 1), (2, 3), (4, 5)]),
        ("schedule 0, withdraw 1, ate_abort 2, start 3, ate_abort 4, complete 5", {}, [(3, 4), (5, 5)]),
        ("start 1, ate_abort 2", {}, [(1, 2)]),
        ("Queued 1, Closed 2", {}, [(1, 1), (2, 2)]),
        ("start 1, start 2", {}, [(1, 1), (2, 2)]),
    ],
)
def test_pairing(events, columns, expected):
    assert intervals(lifecycle_log(events, **columns)) == expected


def test_other_events_bound_the_case_and_are_noted():
    log = lifecycle_log("schedule 0, start 1, complete 2, start 3, schedule 9", activity=list("AAAAB"))
    assert (log.first.tolist(), log.last.tolist(), log.events) == ([0], [9 * MICROSECONDS], 5)
    assert (log.unfinished.tolist(), log.activities, log.has_starts) == ([False, True], ("A", "B"), True)
    assert "2 schedule" in log.notes[0] and "never ended" in log.notes[1]
    assert log.attributes.empty


def test_an_instance_gathers_its_events_attributes():
    log = lifecycle_log(
        "schedule 0, start 1, complete 2",
        planned=[5, None, None],
        tool=[None, "saw", None],
        cost=[None, 1, 2],
        resource=["Planner", None, None],
    )
    assert log.attributes.iloc[0].dropna().to_dict() == {"cost": 2, "planned": 5, "tool": "saw"}
    assert "some values of 'cost', 'org:resource' on" in log.notes[1]


def test_transitions_that_say_more_than_complete_are_kept():
    log = lifecycle_log("start 1, ate_abort 2, start 3, complete 4")
    assert log.attributes["lifecycle:transition"].tolist() == ["ate_abort", "complete"]


STEPS = st.sampled_from(["start", "complete", "schedule"])


@given(st.lists(st.tuples(st.sampled_from("12"), st.sampled_from("AB"), STEPS), max_size=30))
def test_array_pairing_equals_a_plain_loop(events):
    events = [("1", "A", "complete"), *events]
    open_starts, starts, ends = {}, {}, {}
    for second, (case, activity, step) in enumerate(events):
        waiting = open_starts.setdefault((case, activity), [])
        if step == "start":
            waiting.append(second)
        elif step == "complete" and waiting:
            starts.setdefault((case, activity), []).append(waiting.pop())
            ends.setdefault((case, activity), []).append(second)
    expected = {pair for work in starts for pair in zip(sorted(starts[work]), ends[work], strict=True)}
    cases, activities, steps = zip(*events, strict=True)
    log = lifecycle_log(",".join(f"{s} {n}" for n, s in enumerate(steps)), case=cases, activity=activities)
    assert {(start, end) for start, end in intervals(log) if start < end} == expected
    assert log.unfinished.sum() == sum(map(len, open_starts.values()))
    assert np.count_nonzero(~log.unfinished) == steps.count("complete")


def test_statuses_of_the_logs_own_are_all_instances():
    log = lifecycle_log("Queued 0, Assigned 1, Waiting 2, Assigned 3, Closed 4")
    assert intervals(log) == [(second, second) for second in range(5)]
    assert not log.has_starts and not log.notes


def test_a_status_that_no_event_of_its_activity_ends_is_no_start():
    log = lifecycle_log("Assigned 0, InProgress 1, Closed 2", activity=["Accepted", "Accepted", "Completed"])
    assert len(log.end) == 3 and not log.unfinished.any()


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ("status", "Begin End"),
        ("Event type", "started finished"),
        ("lifecycle:state", "Open.NotRunning.Ready Open.Running.InProgress Closed.Completed.Success"),
        (
            "lifecycle:state",
            "Open.Running.InProgress Open.Running.Suspended Open.Running.InProgress Closed.Completed",
        ),
    ],
)
def test_other_vocabularies_pair_too(column, words):
    words = words.split()
    times = pd.to_datetime(range(len(words)), unit="s")
    log = read_log(pd.DataFrame({"case": "1", "activity": "A", column: words, "timestamp": times}))
    assert intervals(log) == [(int("Ready" in words[0]), len(words) - 1)] and log.attributes.empty
