"""A run, written out as an event log with XES column names."""

import numpy as np
import pandas as pd

from counterflow.simulate.run import DAY, Floats, Run, Step

_OPENING = np.datetime64("2018-01-01T00:00:00")
_YEAR = 365


def event_log(run: Run, seed: int, lifecycle: bool) -> pd.DataFrame:
    """With `lifecycle`, each step has a start event as well as its complete event."""
    arrived = _arrival_times(run, seed)
    transitions = ("start", "complete") if lifecycle else ("complete",)
    parts = [_events(run, step, transition, arrived) for step in run.steps for transition in transitions]
    events = pd.concat(parts).rename_axis("row").sort_values(["row", "time:timestamp"])
    cases = {f"case:{name}": _column(run, name) for name in run.values if not {"@", "("} & set(name)}
    ids = {"case:concept:name": (run.rows + 1).astype(str)}
    events = pd.DataFrame(ids | cases).join(events, how="right").reset_index(drop=True)
    return events if lifecycle else events.drop(columns="lifecycle:transition")


def _arrival_times(run: Run, seed: int) -> Floats:
    """At random within the office hours of a year, in the order of the cases."""
    generator, count = np.random.default_rng(seed), int(run.arrivals.max()) + 1
    seconds = generator.integers(0, _YEAR, count) * DAY + generator.integers(8 * 3600, 17 * 3600, count)
    return np.sort(seconds).astype(float)[run.arrivals]


def _events(run: Run, step: Step, transition: str, arrived: Floats) -> pd.DataFrame:
    seconds = arrived + (step.start if transition == "start" else step.end)
    events = pd.DataFrame({"time:timestamp": pd.to_datetime(_OPENING + seconds.astype("m8[s]"), utc=True)})
    events.insert(0, "concept:name", step.activity)
    events["lifecycle:transition"] = transition
    for name in run.values:
        attribute, _, activity = name.partition("@")
        if activity == step.activity and (transition == "complete" or attribute == "org:resource"):
            events[attribute] = _column(run, name)
    return events[step.happens]


def _column(run: Run, name: str) -> pd.Series:
    values = run.values[name]
    if name in run.levels:
        return pd.Series(np.array(run.levels[name])[values.astype(int)]).convert_dtypes()
    return pd.Series(values).convert_dtypes()
