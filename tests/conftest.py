import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public test data."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("COUNTERFLOW_DATA", default)).resolve()
    if not folder.is_dir():
        pytest.skip("no public test data: set COUNTERFLOW_DATA")
    return folder


@pytest.fixture(scope="session")
def tabulate():
    """Makes the situation table of a DataFrame, or of a dict of columns."""
    import pandas as pd

    from counterflow.features.ready_table import ReadyTable
    from counterflow.settings import Settings

    def tabulate(columns, target="y", **settings):
        source = ReadyTable(pd.DataFrame(columns), Settings(target=target, **settings))
        return source.table(source.default_names())

    return tabulate
