"""In a real ProM."""

from zipfile import ZipFile

import pytest

from counterflow.errors import InputError
from counterflow_bridge import installer
from counterflow_bridge.prom_home import Register, find_home, package_entry

JAVA_8 = 52


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_installing_can_be_repeated_fail_and_be_undone(prom, monkeypatch):
    home = find_home(prom)
    register = Register(home)
    register.add(package_entry({"name": "Counterflow", "version": "0.0.1"}, ["Log"]))
    register.save()
    untouched = contents(prom).keys()
    (home.packages / "counterflow-0.0.1").mkdir()

    package = installer.install(prom)
    assert installer.install(prom) == package
    assert Register(home).folders("Counterflow") == list(home.packages.glob("*counterflow*")) == [package]
    for jar in map(ZipFile, package.rglob("*.jar")):
        assert {jar.read(name)[7] for name in jar.namelist()} == {JAVA_8}

    def full_disk(self):
        raise OSError(28, "No space left on device")

    (package / "python.txt").write_text("the earlier one")
    before = contents(prom)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(Register, "save", full_disk)
        installer.install(prom)
    assert contents(prom) == before

    assert [installer.uninstall(prom), installer.uninstall(prom)] == [True, False]
    assert contents(prom).keys() == untouched
    assert not Register(home).folders("Counterflow")
