"""Small logs with clocks, each from a function that plays one case."""

import numpy as np
import pandas as pd

from tests.logs import MONDAY

HOUR = pd.Timedelta(hours=1)
HOLIDAY = pd.Timestamp("2024-02-14")


def office(time, hours=0.0):
    """When that many hours of Monday to Friday, 9 to 17, have passed."""
    day, left = time.normalize(), (hours * HOUR).round("s")
    while True:
        if day.day_of_week < 5 and day != HOLIDAY:
            since = max(time, day + 9 * HOUR)
            if since + left < day + 17 * HOUR:
                return since + left
            left -= max(day + 17 * HOUR - since, 0 * HOUR)
        day += 24 * HOUR


def run(time):
    """The next Monday or Thursday at 17:30."""
    runs = (time.normalize() + (24 * days + 17.5) * HOUR for days in range(8))
    return next(each for each in runs if each > time and each.day_of_week in (0, 3))


def timed(course, cases=600, days=84, seed=0):
    """`course(rng, arrival)` yields each event's activity and time, and perhaps its attributes. Ids go by arrival."""
    rng = np.random.default_rng(seed)
    arrivals = MONDAY + pd.to_timedelta(np.sort(rng.integers(0, days * 86_400, cases)), unit="s")
    return pd.DataFrame(
        {"case": str(case), "activity": activity, "timestamp": time.round("s"), **dict(*attributes)}
        for case, arrival in enumerate(arrivals)
        for activity, time, *attributes in course(rng, arrival)
    )


def payments(rng, arrival):
    """Work in office hours, of which a full check takes 6 more, perhaps a call, and then a payment run."""
    depth = rng.choice(["light", "full"])
    yield "Submit", arrival
    yield "Sort", (now := office(arrival, rng.uniform(0.5, 1.5))), {"Depth": depth}
    yield "Check", (now := office(now, rng.uniform(2, 3) + 6 * (depth == "full")))
    if rng.random() < 0.4:
        yield "Call", (now := office(now, rng.uniform(1, 2)))
    yield "Approve", (now := office(now, rng.exponential(5)))
    yield "Pay", run(now)


def times_of(events, case):
    own = events[events["case"] == str(case)]
    return dict(zip(own["activity"], own["timestamp"], strict=True))
