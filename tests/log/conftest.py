from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from counterflow.log.read import read_log, read_table
from counterflow.settings import Reading


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def save(content, name="log.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def log_of(saved):
    return lambda content, name="log.csv", **reading: read_log(saved(content, name), Reading(**reading))


@pytest.fixture
def table_of(saved):
    return lambda content, name="table.csv", **reading: read_table(saved(content, name), Reading(**reading))


@pytest.fixture(scope="session")
def assert_same():
    """Compares two logs field by field, less their names, notes and the fields in `but`."""

    def compare(found, expected, but=()):
        for field in {field.name for field in fields(found)} - {"name", "notes", *but}:
            ours, theirs = getattr(found, field), getattr(expected, field)
            if isinstance(ours, pd.DataFrame):
                pd.testing.assert_frame_equal(ours, theirs, check_column_type=False)
            else:
                np.testing.assert_array_equal(ours, theirs, err_msg=field, strict=True)

    return compare


@pytest.fixture(scope="session")
def clock():
    """An `EventLog`'s times as text."""
    return lambda times, unit="m": np.datetime_as_string(times.astype("datetime64[us]"), unit).tolist()
