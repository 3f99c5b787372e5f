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
