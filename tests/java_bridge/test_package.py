import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import pytest
from lxml import etree

from counterflow.errors import InputError
from counterflow_bridge.package import write_repository
from counterflow_bridge.wheel import write_wheel


def test_the_wheel_is_a_whole_engine_and_always_the_same(tmp_path):
    wheel = write_wheel(tmp_path)
    first = wheel.read_bytes()
    assert write_wheel(tmp_path).read_bytes() == first
    ZipFile(wheel).extractall(tmp_path / "site")
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]);"
        "from importlib.metadata import distribution; from counterflow_bridge import jars;"
        "found = distribution('counterflow');"
        "print(jars.sources(jars.PROM)[0], found.locate_file(''), len(found.files), *found.requires, sep='\\n')"
    )
    run = subprocess.run([sys.executable, "-c", script, tmp_path / "site"], capture_output=True, text=True)
    source, site, recorded, *requirements = run.stdout.splitlines()
    assert source.startswith(site) and site == str(tmp_path / "site")
    assert int(recorded) == len(ZipFile(wheel).namelist())
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    assert requirements == project["project"]["dependencies"]


def test_a_repository_lists_the_package_once_beside_others(prom, tmp_path):
    (tmp_path / "packages.xml").write_text('<packages><package name="Ours"/></packages>')
    write_repository(prom, tmp_path, "file:///share/")
    ours, entry = etree.parse(write_repository(prom, tmp_path)).getroot()
    assert (ours.get("name"), entry.get("name"), entry[0].get("name")) == ("Ours", "Counterflow", "Log")
    assert set(ZipFile(tmp_path / entry.get("url")).namelist()) - {"lib/"} == {
        "counterflow.jar",
        "lib/counterflow-bridge.jar",
        f"counterflow-{version('counterflow')}-py3-none-any.whl",
    }
    with pytest.raises(InputError, match="ProM's own list"):
        write_repository(prom, prom / "packages")
