from pathlib import Path

import pytest

from counterflow.errors import InputError
from counterflow_bridge import installer
from counterflow_bridge.prom_home import Register, find_home

REGISTER = """<?xml version='1.0' encoding='iso-8859-1'?>
<packages>
  <package name="Log" version="9"/>
  <installed-packages>
  <package name="Log" version="6.14.3" author="Jürgen"/>
  </installed-packages>
</packages>
""".encode("latin-1")


def lay_out(folder, ini="PROM_USER_FOLDER = ."):
    """The files that are looked at before anything is compiled."""
    for name in ("dist/ProM-Framework-6.jar", "packages/log-6.14.3/Log.jar"):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).touch()
    (folder / "ProM.ini").write_text(f"# PACKAGE_FOLDER = no\r\nPROM_VERSION = 6.14\r\n{ini}\r\n")
    (folder / "packages/packages.xml").write_bytes(REGISTER)
    return folder


@pytest.mark.parametrize(
    ("ini", "packages"),
    [
        ("PROM_USER_FOLDER = .", "packages"),
        ("PROM_USER_FOLDER =", Path.home() / ".ProM614/packages"),
        ("PROM_USER_FOLDER:my\\ caf\\u00e9\nPACKAGE_FOLDER=more", "my café/more"),
    ],
)
def test_packages_are_where_prom_looks(tmp_path, ini, packages):
    assert find_home(lay_out(tmp_path, ini)).packages == tmp_path / packages


def test_adding_and_removing_a_package_restores_the_register(tmp_path):
    home = find_home(lay_out(tmp_path))
    register = Register(home)
    register.add({"name": "New One", "version": "1.0+x"}, "Log")
    register.save()
    register = Register(home)
    assert register.folders("new one") == [tmp_path / "packages/new_one-1.0_x"]
    assert register.folders("Log") == [tmp_path / "packages/log-6.14.3"]
    register.remove("New One")
    register.save()
    assert (tmp_path / "packages/packages.xml").read_bytes() == REGISTER


@pytest.mark.parametrize(
    ("absent", "remedy"),
    [
        ("ProM.ini", "Give the folder that holds ProM.ini"),
        ("packages/packages.xml", "Start the ProM Package Manager once"),
        ("packages/log-6.14.3/Log.jar", "lacks the package Log. Install it"),
        ("dist/OpenXES.jar", "lacks the package OpenXES. Install it"),
        ("javac", "Install a JDK"),
    ],
)
def test_what_is_missing_is_named_and_nothing_changes(tmp_path, monkeypatch, absent, remedy):
    (lay_out(tmp_path) / "dist/OpenXES.jar").touch()
    (tmp_path / absent).unlink(missing_ok=True)
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    with pytest.raises(InputError, match=remedy):
        installer.install(tmp_path)
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_running_needs_the_plugin(tmp_path):
    with pytest.raises(InputError, match="counterflow prom install --home"):
        installer.run(lay_out(tmp_path))
