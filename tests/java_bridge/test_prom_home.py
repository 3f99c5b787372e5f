import ntpath
from importlib.metadata import version
from pathlib import Path

import pytest

from counterflow.errors import InputError
from counterflow_bridge import installer, jvm
from counterflow_bridge.prom_home import Register, find_home, package_entry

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
    register.add(package_entry({"name": "New One", "version": "1.0+x"}, ["Log"]))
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


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Gives the class path and the options with which `prom run` starts Java."""
    bridge = lay_out(tmp_path) / f"packages/counterflow-{version('counterflow')}/lib/counterflow-bridge.jar"
    bridge.parent.mkdir(parents=True)
    bridge.touch()
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JAVA_TOOL_OPTIONS", raising=False)
    monkeypatch.setattr(jvm, "start", lambda classpath, *options: calls.append((classpath, options)))
    monkeypatch.setattr(jvm, "run_main", lambda *_: 0)

    def run():
        installer.run(tmp_path)
        return calls.pop()

    return run


def test_running_with_the_packages_on_another_drive(tmp_path, monkeypatch, started):
    relative = ntpath.relpath

    def on_windows(jar):
        return relative(f"{'C' if 'packages' in jar.parts else 'D'}:/ProM/{jar.name}", "D:/ProM")

    monkeypatch.setattr("os.path.relpath", on_windows)
    framework, bridge = started()[0]
    assert framework == "ProM-Framework-6.jar"
    assert Path(bridge).is_absolute() and Path(bridge).is_file()


@pytest.mark.parametrize(
    ("system", "launcher", "text"),
    [
        ("win32", "ProM614.bat", '@rem java -Xmx1G\r\n@java -da -Xmx4G -classpath "%X%" -Dsort="a b" UI\r\n'),
        ("win32", "ProM614.l4j.ini", '# -Xmx1G\n-da\n-Xmx4G\n-Dsort="a b"\n'),
        ("linux", "ProM614.sh", 'MEM=4G\n$JAVA -da -Xmx${MEM} -Dsort="a b" -Dlib=${LIBDIR} ${MAIN}\n'),
    ],
)
def test_running_takes_proms_own_options(tmp_path, monkeypatch, started, system, launcher, text):
    (tmp_path / launcher).write_text(text)
    (tmp_path / launcher.replace("614", "PM614")).write_text("java -Xmx1G PackageManager")
    monkeypatch.setattr("sys.platform", system)
    assert set(started()[1][:-3]) == {"-da", "-Xmx4G", "-Dsort=a b"}
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xmx8g")
    assert "-Xmx4G" not in started()[1]
