"""Reading the user's small text files, and writing files whole or not at all."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from counterflow.errors import InputError

MAX_TEXT_BYTES = 64 << 20


def read_text(path: Path, what: str) -> str:
    """The text of a UTF-8 file. `what` names it in errors, such as "study file"."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"The {what} {path} is over {MAX_TEXT_BYTES >> 20} MB. Is it the right file?")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {refusal(error, 'Check the path.')}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"The {what} {path} is not UTF-8 text. Save it with that encoding.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` only on success."""
    final = path.resolve()
    scratch = final.with_name(f".counterflow-{uuid4().hex[:8]}{final.suffix}")
    try:
        yield scratch
        if final.exists():
            shutil.copymode(final, scratch)
        scratch.replace(final)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {refusal(error, 'Check the folder and its free space.')}"
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def refusal(error: OSError, remedy: str) -> str:
    """The system's reason and a way out. On Windows, Excel locks the files that it has open."""
    if isinstance(error, PermissionError):
        remedy = (
            "If it is open in Excel or another program, close it there. Otherwise check your permissions."
        )
    elif error.errno == errno.ENAMETOOLONG:
        remedy = "Choose a shorter name."
    return f"{error.strerror or error}. {remedy}"


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
