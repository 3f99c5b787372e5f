import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterflow.errors import InputError
from counterflow.goal import parse_goal
from counterflow.values import DAY, Kind, Scale, format_duration

NUMBER, DURATION, FLAG, DATE = (Scale(kind) for kind in (Kind.NUMBER, Kind.DURATION, Kind.FLAG, Kind.DATE))
VERDICT = Scale(Kind.CATEGORY, ("accepted", "on hold", "rejected"))
GRADE = Scale(Kind.ORDERED, ("low", "middle", "high"))


@pytest.mark.parametrize(
    ("text", "scale", "good", "bad"),
    [
        ("<= 500", NUMBER, [500, -1], [500.01]),
        ("<500", NUMBER, [499.99], [500]),
        ("> 3", NUMBER, [3.1], [3]),
        ("≥ -2.5", NUMBER, [-2.5], [-3]),
        ("10..20", NUMBER, [10, 20], [9, 21]),
        ("== 0.3", NUMBER, [0.1 + 0.2], [0.31]),
        ("<= 5d", DURATION, [5 * DAY], [5 * DAY + 1]),
        ("<= 1 day 12 Hours", DURATION, [1.5 * DAY], [1.6 * DAY]),
        ("<= 1,5d", DURATION, [1.5 * DAY], [1.6 * DAY]),
        ("1..2d", DURATION, [DAY], [3600]),
        ("<= -36h", DURATION, [-2 * DAY], [0]),
        ("== True", FLAG, [1], [0]),
        ("no", FLAG, [0], [1]),
        ("!= Rejected", VERDICT, [0, 1], [2]),
        ("in accepted, on hold", VERDICT, [0, 1], [2]),
        (">= middle", GRADE, [1, 2], [0]),
        ("< 1970-01-02", DATE, [DAY - 1], [DAY]),
    ],
)
def test_goals(text, scale, good, bad):
    goal = parse_goal(text, scale, "y")
    assert goal.met(np.array(good, float)).all()
    assert not goal.met(np.array([*bad, np.nan], float)).any()


@pytest.mark.parametrize(
    ("text", "scale", "cause"),
    [
        ("<= 5d", NUMBER, "takes a number"),
        ("<= 500", FLAG, "no order"),
        ("== maybe", FLAG, "true or false"),
        ("== rejectd", VERDICT, "Did you mean 'rejected'"),
        ("500", NUMBER, "which side"),
        ("20..10", NUMBER, "lower end first"),
        ("=< 5", NUMBER, "Cannot read"),
        ("<= 1,500", NUMBER, "takes a number"),
        ("<= 3 months", DURATION, "such as 5d"),
    ],
)
def test_a_goal_that_does_not_fit_names_the_cause(text, scale, cause):
    with pytest.raises(InputError, match=cause):
        parse_goal(text, scale, "y")


@settings(max_examples=400)
@given(
    st.text("<>=!in .,-0159edhwtrue:é", max_size=14), st.sampled_from([NUMBER, DURATION, FLAG, DATE, GRADE])
)
def test_any_text_gives_a_goal_or_a_clear_error(text, scale):
    with contextlib.suppress(InputError):
        assert parse_goal(text, scale, "y").words


@pytest.mark.parametrize(
    ("seconds", "text"), [(577 * DAY, "577 days"), (DAY, "1 day"), (5400, "1.5 hours"), (-90, "-1.5 minutes")]
)
def test_durations_are_readable(seconds, text):
    assert format_duration(seconds) == text
