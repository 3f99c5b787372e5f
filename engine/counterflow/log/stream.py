"""A file's bytes, unpacked if it is gzipped, within limits."""

import gzip
import io
import zlib
from pathlib import Path
from typing import Any

from counterflow import progress
from counterflow.errors import InputError

MAX_BYTES = 64 << 30
MAX_PACKING = 500  # real logs unpack to at most about a hundred times their size
_ALWAYS_ALLOWED = 32 << 20


def check_unpacked(name: str, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_BYTES >> 30} GB. Export fewer cases.")
    if unpacked_bytes > max(_ALWAYS_ALLOWED, MAX_PACKING * packed_bytes):
        raise InputError(
            f"{name} unpacks to over {MAX_PACKING} times its size, which is the limit. "
            "If it is a real log, unpack it first."
        )


class Stream(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._name = path.name
        self.size = path.stat().st_size
        check_unpacked(self._name, self.size, self.size)
        self._file = path.open("rb")
        self._bytes = (
            gzip.GzipFile(fileobj=self._file) if self._file.peek(2)[:2] == b"\x1f\x8b" else self._file
        )
        self._given = 0

    @property
    def done(self) -> int:
        """How much of `size` has been read."""
        return self._file.tell()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._bytes.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(
                f"{self._name} is cut off or damaged: {error}. Copy or export it again."
            ) from error
        self._given += count
        check_unpacked(self._name, self.done, self._given)
        progress.report("Reading", self.done, self.size)
        return count

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()
