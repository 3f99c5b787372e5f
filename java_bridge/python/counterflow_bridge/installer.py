"""Installing the plugin in a ProM, removing it, and starting that ProM under JPype."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from counterflow.errors import InputError
from counterflow_bridge import jars
from counterflow_bridge.package import BRIDGE_JAR, PACKAGE, PLUGIN_JAR, build_jars, entry
from counterflow_bridge.prom_home import PromHome, Register, find_home

JAVA_OPTIONS = (
    "-Djava.system.class.loader=org.processmining.framework.util.ProMClassLoader",
    "--add-opens=java.base/java.net=ALL-UNNAMED",
)


def install(folder: Path) -> Path:
    """Build and register the plugin, and return its folder. ProM's files change only once it is built."""
    home = find_home(folder)
    register = Register(home)
    package = register.folder(PACKAGE, version("counterflow"))
    outdated = set(register.folders(PACKAGE)) - {package}
    try:
        with TemporaryDirectory(prefix=".counterflow-", dir=home.packages) as scratch:
            built = Path(scratch, "built")
            build_jars(built, home)
            (built / "python.txt").write_text(sys.executable + "\n", encoding="utf-8")
            register.remove(PACKAGE)
            register.add(entry(package.as_uri(), home))
            _put_in_place(built, package, register)
        for old in filter(Path.exists, outdated):
            shutil.rmtree(old)
    except OSError as error:
        raise _cannot_change(home, error) from error
    # ProM remembers a package's plugins by its version, and would miss those that a new build adds.
    forget = (jars.jdk_tool("java"), "-cp", package / PLUGIN_JAR, "org.counterflow.prom.ForgetPlugins")
    subprocess.run(forget, capture_output=True)
    return package


def _put_in_place(built: Path, package: Path, register: Register) -> None:
    """Swap the folders and save the register, or put back what was there."""
    earlier = built.with_name("earlier")
    if package.exists():
        package.rename(earlier)
    try:
        built.rename(package)
        register.save()
    except BaseException:
        shutil.rmtree(package, ignore_errors=True)
        if earlier.exists():
            earlier.rename(package)
        raise


def uninstall(folder: Path) -> bool:
    """Remove the plugin, and say whether it was there."""
    home = find_home(folder)
    register = Register(home)
    if packages := register.folders(PACKAGE):
        register.remove(PACKAGE)
        register.save()
    try:
        for package in filter(Path.exists, packages):
            shutil.rmtree(package)
    except OSError as error:
        raise _cannot_change(home, error) from error
    return bool(packages)


def _cannot_change(home: PromHome, error: OSError) -> InputError:
    return InputError(
        f"Cannot change {home.packages}: {error.strerror}. Close ProM, and check that you may write there."
    )


def run(folder: Path, files: Sequence[Path] = ()) -> int:
    """Start ProM with the engine in its process, and import `files`."""
    from counterflow_bridge import jvm

    home = find_home(folder)
    bridge = Register(home).folder(PACKAGE, version("counterflow")) / BRIDGE_JAR
    if not bridge.is_file():
        raise InputError(
            f'The plugin is not in this ProM. Run: counterflow prom install --home "{home.folder}"'
        )
    imports = [str(file.resolve()) for file in files]
    os.chdir(home.folder)  # where ProM looks for ProM.ini
    jvm.start([_shortest(jar) for jar in (*home.jars(), bridge)], *_java_options(home))
    return jvm.run_main("org.processmining.contexts.uitopia.UI", imports)


def _shortest(jar: Path) -> str:
    """Relative names keep the class path to ASCII, which JPype needs under ProM's class loader."""
    try:
        return os.path.relpath(jar)
    except ValueError:  # on another drive of Windows
        return str(jar)


def _java_options(home: PromHome) -> list[str]:
    """ProM's own, but for the memory that the user's JAVA_TOOL_OPTIONS sets. A later option wins."""
    own = home.java_options()
    if "-Xmx" in os.environ.get("JAVA_TOOL_OPTIONS", ""):
        own = [option for option in own if not option.startswith("-Xmx")]
    return [*own, *JAVA_OPTIONS, f"-Djava.library.path={home.libraries}"]
