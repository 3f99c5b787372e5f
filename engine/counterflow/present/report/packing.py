"""The data in a page: small enough to send, and safe whatever text a log holds."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from counterflow.present.view import Json
from counterflow.questions.results import Answer
from counterflow.questions.shortlist import Standing
from counterflow.values import Bools

CHUNK = 100  # cases that are unpacked together, in a few milliseconds
_MOST_PLAIN = 2_000_000  # characters; a small report can then be searched in an editor too
_MOST_BYTES = 13_000_000  # which leaves room for the rest of a page of 15 MB
_MOST_UNLISTED = 250_000  # at 5.3 bytes each
_dumps = partial(
    json.dumps, separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=np.generic.item
)
_STANDINGS = {
    Standing.MET: "met the goal, so there is nothing to explain.",
    Standing.MISSED: "missed the goal, but is not among the cases that this file keeps.",
    Standing.RUNNING: "is still running, and is not among the cases that this file keeps.",
    Standing.UNJUDGED: "is in the log, but has no outcome to hold against the goal, or the study leaves it out.",
}


def as_script(data: object) -> Markup:
    """JSON in which no text can close its script element."""
    return htmlsafe_json_dumps(data, _dumps)


def chunks(records: Iterable[Json], rows: Sequence[object]) -> tuple[list[list[Json] | str], int]:
    """The records that fit with their table rows, and how many. The first chunks are plain, and the rest deflated."""
    packed: list[list[Json] | str] = []
    size = count = 0
    remaining = iter(records)
    while chunk := list(islice(remaining, CHUNK)):
        text = as_script(chunk).encode(errors="replace")
        size += len(as_script(rows[count : count + CHUNK]).encode(errors="replace"))
        plain = size + len(text) <= _MOST_PLAIN
        stored = text if plain else b64encode(zlib.compress(text))
        if packed and size + len(stored) > _MOST_BYTES:
            break
        packed.append(chunk if plain else stored.decode())
        size, count = size + len(stored), count + len(chunk)
    return packed, count


def bits(mask: Bools) -> str:
    return b64encode(np.packbits(mask, bitorder="little").tobytes()).decode()


def unlisted(standings: Mapping[str, Standing], listed: Sequence[Answer]) -> Json:
    """The other cases as checksums of their ids: search can say how one stands, and the file lists none of them."""
    known = {answer.situation.case for answer in listed}
    if not standings or len(standings) - len(known) > _MOST_UNLISTED:
        return {"unlisted": [], "unknown": "is not among the cases of this report."}
    sums: dict[Standing, list[int]] = {standing: [] for standing in Standing}
    for case, standing in standings.items():
        if case not in known:
            sums[standing].append(zlib.crc32(case.strip().lower().encode(errors="replace")))
    packed = {key: b64encode(np.sort(np.array(each, "<u4")).tobytes()).decode() for key, each in sums.items()}
    return {
        "unlisted": [[_STANDINGS[key], packed[key]] for key in Standing],
        "unknown": "is no case of this log.",
    }
