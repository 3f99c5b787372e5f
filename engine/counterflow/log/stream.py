"""A file's bytes, unpacked if it is gzipped, within limits."""

import gzip
import io
import zlib
from pathlib import Path
from typing import Any

from counterflow.errors import InputError

MAX_BYTES = 64 << 30
MAX_PACKING = 500  # real logs unpack to at most about a hundred times their size
_ALWAYS_ALLOWED = 32 << 20


class Stream(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._name = path.name
        self._file = path.open("rb")
        self._bytes = (
            gzip.GzipFile(fileobj=self._file) if self._file.peek(2)[:2] == b"\x1f\x8b" else self._file
        )
        self._given = 0
        self.size = path.stat().st_size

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
        if max(self._given, self.size) > MAX_BYTES:
            raise InputError(f"{self._name} is over the limit of {MAX_BYTES >> 30} GB. Export fewer cases.")
        if self._given > max(_ALWAYS_ALLOWED, MAX_PACKING * self.done):
            raise InputError(
                f"{self._name} unpacks to over {MAX_PACKING} times its size, which is the limit. "
                "If it is a real log, unpack it first."
            )
        return count

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()
