"""Small made-up logs, each from a function that plays one case."""

import numpy as np
import pandas as pd

MONDAY = pd.Timestamp("2024-01-01")


def played(course, cases=300, seed=0, apart=0.5):
    """`course(rng)` yields each event's activity, the days since the last one, and perhaps its attributes."""
    rng, rows = np.random.default_rng(seed), []
    for case in range(cases):
        now = case * apart
        for activity, days, *attributes in course(rng):
            now += days
            time = MONDAY + pd.Timedelta(seconds=round(now * 86_400))
            rows.append({"case": str(case), "activity": activity, "timestamp": time, **dict(*attributes)})
    return pd.DataFrame(rows)


def claims(rng):
    """Clerk B is slow, a large amount takes longer, a query adds days, and the desk does nothing."""
    amount, clerk = round(rng.uniform(100, 900)), rng.choice(["Clerk A", "Clerk B", "Clerk C"])
    yield "Open", 0, {"Amount": amount}
    yield "Sort", rng.uniform(0.1, 0.3), {"Checks": int(rng.integers(1, 9)), "Desk": rng.choice(["N", "S"])}
    yield "Assess", 1 + amount / 500 + 3 * (clerk == "Clerk B") + rng.uniform(0, 0.3), {"resource": clerk}
    if rng.random() < 0.4:
        yield "Ask", rng.uniform(2, 3), {"Tone": rng.choice(["kind", "firm"])}
    yield "Pay", rng.uniform(0.2, 0.6)
