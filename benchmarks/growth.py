"""What ten times the cases, trace length, activities or attributes cost in each command.

    python -m benchmarks.growth

Each figure is the seconds from a DataFrame to the text of the answer, as the larger log's over the smaller one's.
"""

import argparse
import time
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from benchmarks.printing import print_table
from counterflow import Study


@dataclass(frozen=True)
class Size:
    cases: int = 1000
    length: int = 10
    activities: int = 10
    attributes: int = 10


COMMANDS = {
    "inspect": Study.inspect,
    "levers": Study.levers,
    "drivers": Study.drivers,
    "learn": lambda study: study.model,
    "explain --all": Study.explain_all,
    "check": Study.check,
}


def events_of(size, seed=0):
    """A walk through the activities that at times goes back. The first attribute slows all that follows."""
    random, shape = np.random.default_rng(seed), (size.cases, size.length)
    places = np.arange(size.length) + random.choice([0, -1], shape, p=[0.85, 0.15]).cumsum(axis=1)
    ways = max(size.activities // size.length, 1)
    steps = 1 + (np.maximum(places, 0) * ways + random.integers(ways, size=shape)) % (size.activities - 2)
    steps[:, 0], steps[:, -1] = 0, size.activities - 1
    values = random.integers(1, 50, (size.attributes, size.cases))
    hours = random.exponential(4 + steps % 5 + values[0, :, None] / 10).cumsum(axis=1)
    hours += 3 * np.arange(size.cases)[:, None]
    at_second = np.where(np.arange(size.length) == 1, 1, np.nan)
    columns = {
        "case": np.repeat(np.arange(size.cases), size.length),
        "activity": np.char.add("Step ", steps.ravel().astype(str)),
        "timestamp": pd.Timestamp("2020-01-01") + pd.to_timedelta((3600 * hours).ravel().round(), unit="s"),
        "resource": np.char.add("Clerk ", random.integers(12, size=steps.size).astype(str)),
    }
    settings = {f"Setting {i}": (own[:, None] * at_second).ravel() for i, own in enumerate(values)}
    late = np.quantile(hours[:, -1] - hours[:, 0], 0.75)
    return pd.DataFrame(columns | settings), f"<= {late:.0f}h"


def seconds(command, size):
    events, goal = events_of(size)
    started = time.perf_counter()
    str(COMMANDS[command](Study(events, target="duration()", goal=goal)))
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    small, rows = Size(), []
    for command in parser.parse_args().commands:
        least = min(seconds(command, small) for _ in range(2))  # the first run imports
        larger = {name: replace(small, **{name: 10 * value}) for name, value in vars(small).items()}
        ratios = {f"{name}, x": seconds(command, size) / least for name, size in larger.items()}
        rows.append({"command": command, "small, s": least, **ratios})
    print_table("Ten times as much", rows)


if __name__ == "__main__":
    main()
