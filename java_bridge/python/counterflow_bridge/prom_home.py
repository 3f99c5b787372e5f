"""A ProM installation: its jars and its register of packages."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from counterflow.errors import InputError
from counterflow.files import replacing

_MANAGER = re.compile("PM|PackageManager")
_REMARK = re.compile(r"^\s*(?:#|::|@?rem\b).*", re.IGNORECASE | re.MULTILINE)
_OPTION = re.compile(r'(?<!\S)-(?:[XD](?:"[^"\n]*"|[^\s"])+|[de]a(?!\S))')
_MEMORY = re.compile(r"^MEM=(\d+[GMgm])", re.MULTILINE)  # a shell script's variable


@dataclass(frozen=True)
class PromHome:
    folder: Path
    packages: Path
    libraries: Path

    def jars(self) -> list[Path]:
        """What ProM starts with."""
        return sorted([*self.folder.glob("dist/*.jar"), *self.libraries.glob("*.jar")])

    def java_options(self) -> list[str]:
        """Those that ProM's launcher on this system passes to Java, such as its memory."""
        patterns = ("ProM*.bat", "ProM*.l4j.ini") if sys.platform == "win32" else ("ProM*.sh",)
        launchers = [file for pattern in patterns for file in sorted(self.folder.glob(pattern))]
        texts = [file.read_text(encoding="latin-1") for file in launchers if not _MANAGER.search(file.name)]
        options = [
            found.replace('"', "") for text in texts for found in _OPTION.findall(_REMARK.sub("", text))
        ]
        memory = [f"-Xmx{size}" for text in texts if "-Xmx$" in text for size in _MEMORY.findall(text)]
        return [option for option in options if not re.search("[$%]", option)] + memory


def find_home(folder: Path) -> PromHome:
    folder = folder.expanduser().resolve()
    if not (folder / "ProM.ini").is_file() or not any(folder.glob("dist/ProM-Framework*.jar")):
        raise InputError(
            f"{folder} is not a ProM installation. Give the folder that holds ProM.ini and dist/."
        )
    ini = _properties((folder / "ProM.ini").read_text(encoding="latin-1"))
    version = ini.get("PROM_VERSION", "")
    personal = Path.home() / f".ProM{version.replace('.', '') if '.' in version else ''}"
    user = folder / (ini.get("PROM_USER_FOLDER") or personal)
    return PromHome(
        folder, user / ini.get("PACKAGE_FOLDER", "packages"), folder / ini.get("LIB_FOLDER", "lib")
    )


def _properties(text: str) -> dict[str, str]:
    """Java's properties, whose values escape with a backslash."""
    pairs = re.findall(r"^[ \t]*(\w+)[ \t]*[=:]?[ \t]*(.*)$", text, re.MULTILINE)
    return {key: re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", _unescaped, value) for key, value in pairs}


def _unescaped(match: re.Match[str]) -> str:
    return match[2] or chr(int(match[1], 16))


def package_entry(attributes: dict[str, str], dependencies: list[str]) -> etree._Element:
    """A package, as a repository and the register list it."""
    entry = etree.Element("package", attributes)
    for name in dependencies:
        etree.SubElement(entry, "dependency", name=name)
    return entry


class Register:
    """ProM's `packages.xml`. Nothing is written before `save`."""

    def __init__(self, home: PromHome) -> None:
        self._folder = home.packages
        self._path = home.packages / "packages.xml"
        try:
            self._tree = etree.fromstring(self._path.read_bytes()).getroottree()
        except (OSError, etree.XMLSyntaxError) as error:
            raise InputError(
                f"Cannot read ProM's list of packages, {self._path}: {error}. "
                "Start the ProM Package Manager once, and install the package Log."
            ) from error

    def _entries(self, name: str) -> list[etree._Element]:
        entries = self._tree.iterfind("installed-packages/package")
        return [entry for entry in entries if entry.get("name", "").lower() == name.lower()]

    def folder(self, name: str, version: str) -> Path:
        return self._folder / re.sub(r"[^a-z0-9.-]", "_", f"{name}-{version}".lower())

    def folders(self, name: str) -> list[Path]:
        """Those of the package's installed versions."""
        return [self.folder(name, entry.get("version", "")) for entry in self._entries(name)]

    def jars(self, name: str) -> list[Path]:
        return [jar for folder in self.folders(name) for jar in sorted(folder.rglob("*.jar"))]

    def remove(self, name: str) -> None:
        for entry in self._entries(name):
            before = entry.getprevious()
            if before is not None:
                before.tail = entry.tail
            entry.getparent().remove(entry)

    def add(self, entry: etree._Element) -> None:
        """Add a package after those that it depends on, which must be installed."""
        installed = self._tree.find("installed-packages")
        installed.append(entry)
        entry.tail, entry.getprevious().tail = entry.getprevious().tail, installed.text

    def save(self) -> None:
        with replacing(self._path) as scratch:
            encoding = self._tree.docinfo.encoding
            scratch.write_bytes(etree.tostring(self._tree, encoding=encoding, xml_declaration=True) + b"\n")
