"""The clock times that OpenXES drops on import, recovered from the file that the log came from.

ProM remembers the folder of its last import, but not the file. A log is recognised by its timestamps.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from counterflow import progress
from counterflow.errors import InputError
from counterflow.log.event_log import EventLog
from counterflow.log.read import read_log
from counterflow.values import Floats, Ints

_HEAD_BYTES = 1 << 20  # of a file's traces, in which one of the log's timestamps must occur for it to be read
_MOST_HEADER_PARTS = 32  # of that size; statistics before the first trace can fill megabytes
_ZONED_TIME = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d)")
_MOST_FILES = 200  # the latest of a folder
_SAME_LOG = 0.5  # the least share of the log's cases that begin at one of the file's timestamps
_MILLISECOND = 1_000  # OpenXES keeps no finer times


def written_offsets(times: Ints, firsts: Ints, folder: Path) -> tuple[str, Floats] | None:
    """The file's name and the offsets from UTC that it wrote, for times in microseconds.

    `firsts` has the time at which each case begins.
    """
    milliseconds = times // _MILLISECOND
    for file in _candidates(folder, milliseconds):
        progress.report(f"Reading the local hours in {file.name}")
        with suppress(InputError):
            log = read_log(file)
            if np.isin(firsts // _MILLISECOND, log.first // _MILLISECOND).mean() >= _SAME_LOG:
                return file.name, _nearest_offsets(log, times)
    return None


def _candidates(folder: Path, milliseconds: Ints) -> Iterator[Path]:
    with suppress(OSError):
        files = [file for file in folder.iterdir() if file.name.lower().endswith((".xes", ".xes.gz"))]
        for file in sorted(files, key=lambda file: -file.lstat().st_mtime)[:_MOST_FILES]:
            if np.isin(_first_times(file), milliseconds).any():
                yield file


def _first_times(file: Path) -> Ints:
    """In milliseconds. Times without a zone are left out: OpenXES keeps their clock as it is."""
    head, opener = b"", gzip.open if file.suffix.lower() == ".gz" else open
    with suppress(OSError, EOFError, zlib.error), opener(file, "rb") as stream:
        parts = (stream.read(_HEAD_BYTES) for _ in range(_MOST_HEADER_PARTS))
        head = next((part for part in parts if b"<trace" in part), b"") + stream.read(_HEAD_BYTES)
    texts = [found.decode() for found in _ZONED_TIME.findall(head)]
    return pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce").dropna().as_unit("ms").asi8


def _nearest_offsets(log: EventLog, times: Ints) -> Floats:
    """That of the first instance to end at or after each time, which for an end is its own."""
    order = np.argsort(log.end, kind="stable")
    following = np.searchsorted(log.end[order], times).clip(max=len(order) - 1)
    return np.asarray(log.utc_offset[order[following]], float)
