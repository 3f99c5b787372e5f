"""Building the Java sources with `javac` alone, from a wheel as from a checkout."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from counterflow.errors import InputError
from counterflow.files import replacing

BRIDGE = "java_bridge/src/main/java"
VIEWS = "prom_plugin/src/main/java"
PROM = "prom_plugin/src/prom/java"
FLATTENING = f"{PROM}/org/counterflow/prom/XLogs.java"
NETS = "prom_plugin/src/nets/java"
_NEEDS_JDK = (
    "Install a JDK, version 8 or later (a JRE is not enough), and put it on the PATH or set JAVA_HOME."
)


def root() -> Path:
    """The checkout, whose Java files a wheel holds under `java/`."""
    here = Path(__file__).parent
    return here / "java" if (here / "java").is_dir() else here.parents[2]


def sources(*parts: str) -> list[Path]:
    """The Java files at or under those paths of the checkout."""
    paths = [root() / part for part in parts]
    return [file for path in paths for file in ([path] if path.is_file() else sorted(path.rglob("*.java")))]


def jdk_tool(name: str) -> Path:
    """`java` or `javac`, from JAVA_HOME or else the PATH."""
    home = os.environ.get("JAVA_HOME")
    if found := (home and shutil.which(name, path=Path(home, "bin"))) or shutil.which(name):
        return Path(found)
    raise InputError(f"Cannot find `{name}`. {_NEEDS_JDK}")


def build_jar(jar: Path, files: Sequence[Path], classpath: Sequence[Path] = ()) -> None:
    """Compile `files` to Java 8's classes."""
    javac = jdk_tool("javac")
    with TemporaryDirectory() as folder:
        classes = Path(folder)
        options = [
            "-d",
            folder,
            "-cp",
            os.pathsep.join(map(str, (classes, *classpath))),
            "-sourcepath",
            folder,
        ]
        run = _run(javac, *_java_8(javac), "-encoding", "UTF-8", "-nowarn", "-proc:none", *options, *files)
        if run.returncode:
            raise InputError(f"{javac} could not build {jar.name}:\n{run.stdout[:2000]}\n{_NEEDS_JDK}")
        with replacing(jar) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED) as archive:
            for file in sorted(classes.rglob("*.class")):
                archive.write(file, file.relative_to(classes))


def _java_8(javac: Path) -> tuple[str, ...]:
    """Java 8's own compiler lacks `--release`, and needs none."""
    return () if "javac 1.8" in _run(javac, "-version").stdout else ("--release", "8")


def _run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
