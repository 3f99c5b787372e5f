"""The plugin as a ProM package, and a repository from which the Package Manager installs it."""

import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

from counterflow.errors import InputError
from counterflow.files import replacing
from counterflow_bridge import jars
from counterflow_bridge.prom_home import PromHome, Register, find_home, package_entry
from counterflow_bridge.wheel import write_wheel

PACKAGE = "Counterflow"
PLUGIN_JAR = "counterflow.jar"
BRIDGE_JAR = "lib/counterflow-bridge.jar"  # apart, as JPype needs it before ProM has loaded any package


def write_repository(prom: Path, folder: Path, url: str = "") -> Path:
    """Write `packages.xml` and the package's zip, and return the former.

    `url` is where the folder will be found. Without it, ProM looks for the zip beside its `PACKAGE_URL`.
    """
    home, index = find_home(prom), folder / "packages.xml"
    name = f"{PACKAGE}-{version('counterflow')}-all.zip"
    listed = _other_packages(index)
    with TemporaryDirectory() as scratch:
        built = Path(scratch, "built")
        build_jars(built, home)
        write_wheel(built)
        archive = shutil.make_archive(str(built), "zip", built)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another.") from error
        with replacing(folder / name) as draft:
            shutil.copyfile(archive, draft)
    listed.append(entry(f"{url.rstrip('/')}/{name}" if url else name, home))
    etree.indent(listed)
    with replacing(index) as draft:
        draft.write_bytes(etree.tostring(listed, encoding="UTF-8", xml_declaration=True) + b"\n")
    return index


def _other_packages(index: Path) -> etree._Element:
    """A team's repository may list other packages, which stay."""
    if not index.is_file():
        return etree.Element("packages")
    try:
        listed = etree.fromstring(index.read_bytes())
    except (OSError, etree.XMLSyntaxError) as error:
        raise InputError(f"Cannot add to {index}: {error}. Choose another folder.") from error
    if listed.find("installed-packages") is not None:
        raise InputError(f"{index} is a ProM's own list of packages. Choose a folder outside ProM.")
    for earlier in listed.findall(f"package[@name='{PACKAGE}']"):
        listed.remove(earlier)
    return listed


def entry(url: str, home: PromHome) -> etree._Element:
    attributes = {
        "name": PACKAGE,
        "version": version("counterflow"),
        "url": url,
        "os": "all",
        "desc": "Counterfactual explanations for the cases of an event log",
        "org": PACKAGE,
        "author": PACKAGE,
        "auto": "false",
        "hasPlugins": "true",
    }
    return package_entry(attributes, _dependencies(home))


def build_jars(package: Path, home: PromHome) -> None:
    classpath, bridge = compile_classpath(home), package / BRIDGE_JAR
    bridge.parent.mkdir(parents=True)
    jars.build_jar(bridge, jars.sources(jars.BRIDGE))
    nets = [jars.NETS] if "PetriNets" in _dependencies(home) else []
    jars.build_jar(package / PLUGIN_JAR, jars.sources(jars.VIEWS, jars.PROM, *nets), [bridge, *classpath])


def _dependencies(home: PromHome) -> list[str]:
    """ProM loads packages side by side, and waits only for those that are named."""
    return ["Log", "PetriNets"] if Register(home).jars("PetriNets") else ["Log"]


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
