"""Traces written as XES, in the forms that OpenXES reads."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from counterflow.present.blocks import printable

Attributes = dict[str, object]  # None is missing
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXTENSIONS = {"Concept": "concept", "Time": "time", "Lifecycle": "lifecycle", "Organizational": "org"}
_HEAD = "\n".join(
    [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<log xes.version="1.0">',
        *(
            f'<extension name="{name}" prefix="{prefix}" uri="http://www.xes-standard.org/{prefix}.xesext"/>'
            for name, prefix in _EXTENSIONS.items()
        ),
        '<global scope="event"><string key="concept:name" value=""/></global>',
        '<classifier name="Activity" keys="concept:name"/>\n',
    ]
)


class Event(NamedTuple):
    time: float  # seconds since 1970, UTC
    utc_offset: int  # seconds
    attributes: Attributes


class Trace(NamedTuple):
    attributes: Attributes
    events: Sequence[Event]


def write_xes(traces: Iterable[Trace], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(_HEAD)
        for trace in traces:
            file.write(
                f"<trace>{_elements(trace.attributes)}\n{''.join(map(_event, trace.events))}</trace>\n"
            )
        file.write("</log>\n")


def _event(event: Event) -> str:
    zone = timezone(timedelta(minutes=event.utc_offset // 60))
    time = (_EPOCH + timedelta(milliseconds=round(event.time * 1000))).astimezone(zone)
    return f"<event>{_elements(event.attributes | {'time:timestamp': time})}</event>\n"


def _elements(attributes: Attributes) -> str:
    return "".join(_element(key, value) for key, value in attributes.items() if value is not None)


def _element(key: str, value: object) -> str:
    match value:
        case bool():
            kind, text = "boolean", f'"{str(value).lower()}"'
        case float():
            kind, text = "float", f'"{value}"'
        case datetime():
            kind, text = "date", f'"{value.isoformat(timespec="milliseconds")}"'
        case _:
            kind, text = "string", _quoted(str(value))
    return f"<{kind} key={_quoted(key)} value={text}/>"


@lru_cache(maxsize=1 << 14)
def _quoted(text: str) -> str:
    return quoteattr(printable(text))
