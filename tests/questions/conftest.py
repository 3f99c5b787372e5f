import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def log_of():
    """A case a day with two events. `decided` are attributes of the second, and the rest are the case's."""

    def made(outcome, decided, **given):
        count = len(outcome)
        ids, start = [f"c{i}" for i in range(count)], pd.date_range("2020-01-01", periods=count, freq="7h")
        steps = {"Open": {}, "Decide": decided, "Close": {"Cost": np.round(outcome, 2)}}
        events = [
            pd.DataFrame(
                {
                    "case:concept:name": ids,
                    "concept:name": step,
                    "time:timestamp": start + pd.Timedelta(hours=hour),
                }
                | {f"case:{name}": values for name, values in given.items()}
                | attributes
            )
            for hour, (step, attributes) in enumerate(steps.items())
        ]
        return pd.concat(events, ignore_index=True)

    return made
