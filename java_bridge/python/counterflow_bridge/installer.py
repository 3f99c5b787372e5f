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
from counterflow_bridge.prom_home import PromHome, Register, find_home

PACKAGE = "Counterflow"
_PLUGIN_JAR = "counterflow.jar"
_BRIDGE_JAR = "lib/counterflow-bridge.jar"  # apart, as JPype needs it before ProM has loaded any package
_ENTRY = {
    "os": "all",
    "desc": "Counterfactual explanations for the cases of an event log",
    "auto": "false",
    "hasPlugins": "true",
}
JAVA_OPTIONS = (
    "-Djava.system.class.loader=org.processmining.framework.util.ProMClassLoader",
    "--add-opens=java.base/java.net=ALL-UNNAMED",
)


def install(folder: Path) -> Path:
    """Build and register the plugin, and return its folder. ProM's files change only once it is built."""
    home = find_home(folder)
    register = Register(home)
    release = version("counterflow")
    package = register.folder(PACKAGE, release)
    outdated = set(register.folders(PACKAGE)) - {package}
    try:
        with TemporaryDirectory(prefix=".counterflow-", dir=home.packages) as scratch:
            built = Path(scratch, "built")
            _build(built, home)
            register.remove(PACKAGE)
            register.add({"name": PACKAGE, "version": release, "url": package.as_uri(), **_ENTRY}, "Log")
            _put_in_place(built, package, register)
        for old in filter(Path.exists, outdated):
            shutil.rmtree(old)
    except OSError as error:
        raise _cannot_change(home, error) from error
    # ProM remembers a package's plugins by its version, and would miss those that a new build adds.
    forget = (jars.jdk_tool("java"), "-cp", package / _PLUGIN_JAR, "org.counterflow.prom.ForgetPlugins")
    subprocess.run(forget, capture_output=True)
    return package


def _build(package: Path, home: PromHome) -> None:
    classpath, bridge = compile_classpath(home), package / _BRIDGE_JAR
    bridge.parent.mkdir(parents=True)
    jars.build_jar(bridge, jars.sources(jars.BRIDGE))
    nets = [jars.NETS] if Register(home).jars("PetriNets") else []
    jars.build_jar(package / _PLUGIN_JAR, jars.sources(jars.VIEWS, jars.PROM, *nets), [bridge, *classpath])
    (package / "python.txt").write_text(sys.executable + "\n", encoding="utf-8")


def compile_classpath(home: PromHome) -> list[Path]:
    """The jars of this ProM that the plugin is built against."""
    register = Register(home)
    found = [*home.jars(), *register.jars("OpenXES"), *register.jars("PetriNets")]
    # OpenXES is a package in ProM 6.14, and a library in some other releases.
    has_xes = any(jar.name.lower().startswith("openxes") for jar in found)
    if missing := [
        name for name, there in (("Log", register.jars("Log")), ("OpenXES", has_xes)) if not there
    ]:
        raise InputError(
            f"The ProM in {home.folder} lacks the package {missing[0]}. Install it in the ProM Package Manager."
        )
    return found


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
    bridge = Register(home).folder(PACKAGE, version("counterflow")) / _BRIDGE_JAR
    if not bridge.is_file():
        raise InputError(
            f'The plugin is not in this ProM. Run: counterflow prom install --home "{home.folder}"'
        )
    imports = [str(file.resolve()) for file in files]
    os.chdir(home.folder)  # where ProM looks for ProM.ini
    # Relative names keep the class path to ASCII, which JPype needs under ProM's class loader.
    classpath = [os.path.relpath(jar) for jar in (*home.jars(), bridge)]
    jvm.start(classpath, *JAVA_OPTIONS, f"-Djava.library.path={home.libraries}")
    return jvm.run_main("org.processmining.contexts.uitopia.UI", imports)
