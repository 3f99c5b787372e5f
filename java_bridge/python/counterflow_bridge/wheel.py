"""The running engine as a wheel, made from its installed files, so that it needs no checkout or network."""

import re
import tomllib
from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import counterflow
from counterflow_bridge import jars

_WHEEL = "Wheel-Version: 1.0\nGenerator: counterflow\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(folder: Path) -> Path:
    """The same engine gives the same bytes, by which the plugin knows that its environment is current."""
    installed = distribution("counterflow")
    name = f"counterflow-{installed.version}"
    about = {
        "METADATA": _metadata(installed.read_text("METADATA") or ""),
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "WHEEL": _WHEEL,
    }
    files = _engine_files() | {f"{name}.dist-info/{file}": text.encode() for file, text in about.items()}
    record = f"{name}.dist-info/RECORD"
    lines = [f"{path},sha256={_digest(data)},{len(data)}" for path, data in files.items()]
    files[record] = "\n".join([*lines, f"{record},,", ""]).encode()

    wheel = folder / f"{name}-py3-none-any.whl"
    with ZipFile(wheel, "w") as archive:
        for path, data in files.items():
            archive.writestr(ZipInfo(path), data, ZIP_DEFLATED)
    return wheel


def _metadata(installed: str) -> str:
    """A checkout may have gained dependencies since it was installed."""
    project = jars.root() / "pyproject.toml"
    if not project.is_file():
        return installed
    needed = tomllib.loads(project.read_text(encoding="utf-8"))["project"]["dependencies"]
    first, rest = re.sub(r"(?m)^Requires-Dist: .*\n", "", installed).split("\n", 1)
    return "\n".join([first, *(f"Requires-Dist: {each}" for each in needed), rest])


def _engine_files() -> dict[str, bytes]:
    files = {}
    for package in (Path(counterflow.__file__).parent, Path(__file__).parent):
        for file in sorted(package.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                files[file.relative_to(package.parent).as_posix()] = file.read_bytes()
    for file in jars.sources(jars.BRIDGE, jars.VIEWS, jars.PROM, jars.NETS):
        files[f"counterflow_bridge/java/{file.relative_to(jars.root()).as_posix()}"] = file.read_bytes()
    return files


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
