import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from counterflow_bridge.prom_home import find_home
from counterflow_bridge.protocol import Message


@pytest.fixture
def load():
    """The message that loads 60 cases whose cost is three times their size."""
    sizes = [float(case % 10) for case in range(60)]
    events = pd.DataFrame(
        {
            "concept:name": ["Plan", "Bill"] * 60,
            "time:timestamp": pd.date_range("2024-01-01", periods=120, freq="h", tz="UTC", unit="us"),
            "Size": [value for size in sizes for value in (size, None)],
            "Cost": [value for size in sizes for value in (None, 3 * size)],
        }
    )
    tables = {
        "cases": pd.DataFrame({"concept:name": [f"c{case}" for case in range(60)]}),
        "events": events,
        "lengths": pd.DataFrame({"number": [2.0] * 60}),
        "utc_offsets": pd.DataFrame({"number": [3600.0] * 120}),
    }
    return Message("load", {"log": "one", "name": "orders"}, tables)


@pytest.fixture(scope="module")
def prom(tmp_path_factory):
    """A copy of the ProM in PROM_HOME, with its own packages and preferences and no remote repository."""
    if not os.environ.get("PROM_HOME"):
        pytest.skip("no ProM: set PROM_HOME")
    original, scratch = find_home(Path(os.environ["PROM_HOME"])), tmp_path_factory.mktemp("prom")
    home = scratch / "ProM with spaces"
    for source in (original.folder / "dist", original.libraries, original.packages):
        shutil.copytree(source, home / source.name, ignore=shutil.ignore_patterns("counterflow-*"))
    (scratch / "repository.xml").write_text("<packages/>")
    (home / "ProM.ini").write_text(
        "PROM_VERSION = 6.14\nRELEASE_PACKAGE = Log\nPROM_USER_FOLDER = .\nVERBOSE = NONE\n"
        f"PACKAGE_URL = {(scratch / 'repository.xml').as_uri()}\n"
    )
    register = home / "packages" / "packages.xml"
    unwanted = rb'<repository [^>]*>|<package name="Counterflow".*?</package>'
    register.write_bytes(re.sub(unwanted, b"", register.read_bytes(), flags=re.DOTALL))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", f"-Djava.util.prefs.userRoot={scratch} -Dfile.encoding=UTF-8")
        yield home
