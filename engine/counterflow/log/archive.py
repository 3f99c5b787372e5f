"""The logs in a zip file."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile, ZipInfo

from counterflow.errors import InputError
from counterflow.log.stream import check_unpacked

_PAPERS = (".md", ".pdf", ".doc", ".docx", ".html", ".png", ".jpg", ".pnml", ".bpmn")
_PERHAPS_PAPERS = (".txt", ".xml", ".json", "")  # such as a README or a data set's description


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[list[Path], list[str]]]:
    """The logs as temporary files in order of name, and the names of the other members."""
    with TemporaryDirectory() as folder:
        try:
            with ZipFile(path) as archive:
                members = sorted(
                    filter(_is_visible_file, archive.infolist()), key=lambda member: member.filename
                )
                logs = _logs_among(members)
                check_unpacked(path.name, path.stat().st_size, sum(member.file_size for member in logs))
                files = [
                    _extracted(archive, log, Path(folder, str(number))) for number, log in enumerate(logs)
                ]
        except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:  # RuntimeError: a password
            raise InputError(
                f"{path.name} cannot be read as a zip file: {error}. Unpack it first."
            ) from error
        if not files:
            raise InputError(f"{path.name} holds no log. Is it the right file?")
        yield files, [member.filename for member in members if member not in logs]


def _is_visible_file(member: ZipInfo) -> bool:
    name = PurePosixPath(member.filename)
    return not member.is_dir() and "__MACOSX" not in name.parts and not name.name.startswith((".", "~$"))


def _logs_among(members: list[ZipInfo]) -> list[ZipInfo]:
    def other_than(suffixes: tuple[str, ...]) -> list[ZipInfo]:
        names = ((member, PurePosixPath(member.filename.lower())) for member in members)
        return [member for member, name in names if name.suffix not in suffixes and name.stem != "readme"]

    return other_than(_PAPERS + _PERHAPS_PAPERS) or other_than(_PAPERS)


def _extracted(archive: ZipFile, member: ZipInfo, folder: Path) -> Path:
    folder.mkdir()
    return Path(archive.extract(member, folder))
