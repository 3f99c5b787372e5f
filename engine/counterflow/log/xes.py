"""XES, streamed: only the traces of the last block read are ever held as a tree."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from counterflow.errors import InputError
from counterflow.log.frames import as_text
from counterflow.log.sheet import (
    Arrow,
    Cells,
    Sheet,
    Text,
    check_size,
    distinct_names,
    encoded,
    indices,
    listing,
)
from counterflow.log.stream import Stream
from counterflow.log.traces import Traces
from counterflow.values import Ints

MAX_TRACE_BYTES = 64 << 20
_BLOCK_BYTES = 64 << 10  # small enough for its tree to stay in the processor's cache
_BATCH_VALUES = 200_000
_SINGLE = ("concept:name", "time:timestamp")
_MOST_REPEATS = 100
_ALWAYS_ALLOWED_CELLS = 50_000_000
_MOST_CELLS_PER_VALUE = 100

Element = Any


def read_xes(path: Path) -> Traces:
    """`<global>` declarations are ignored: their values are placeholders, not defaults."""
    events, cases = _Attributes(path.name), _Attributes(path.name)
    lengths: list[int] = []
    classifiers: dict[str, str] = {}
    for trace in _traces(path, classifiers):
        event_tag = trace.tag.removesuffix("trace") + "event"
        own = list(trace.iterchildren(event_tag))
        events.add(own)
        cases.add([_not_among(trace, own)])
        lengths.append(len(own))
    return Traces.of(replace(events.sheet(), classifiers=classifiers), cases.sheet(), lengths)


def _not_among(trace: Element, events: list[Element]) -> list[Element]:
    """The trace's attributes. They mostly come first, and then its events need no second look."""
    count = len(trace) - len(events)
    if not events or trace[count] is events[0]:
        return list(trace[:count])
    return [child for child in trace if child.tag != events[0].tag]


def _traces(path: Path, classifiers: dict[str, str]) -> Iterator[Element]:
    """Fills in the classifiers of events on the way."""
    for element in _top_level(path):
        tag = element.tag.rpartition("}")[2]
        if tag == "trace":
            yield element
        elif tag == "classifier" and element.get("scope") != "trace" and (keys := element.get("keys")):
            classifiers.setdefault(element.get("name") or keys, keys)
        elif tag == "event" or next(element.iter("{*}trace", "{*}event"), None) is not None:
            raise InputError(
                f"{path.name} has an event or trace out of place, at line {element.sourceline}. "
                "Every <event> belongs in a <trace>, and every <trace> directly in the <log>."
            )


def _top_level(path: Path) -> Iterator[Element]:
    """The finished children of `<log>`. libxml2 refuses nesting deeper than 256 and values over 10 MB."""
    parser = etree.XMLPullParser(
        events=("start",),
        tag="{*}log",
        resolve_entities=False,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    log, unfinished = None, 0
    with Stream(path) as stream:
        while block := stream.read(_BLOCK_BYTES):
            try:
                parser.feed(block)
            except etree.XMLSyntaxError as error:
                raise _invalid(path.name, error) from error
            for _, element in parser.read_events():
                log = _checked_root(element, path.name)
            unfinished += len(block)
            if log is not None and len(log) > 1:
                yield from log[:-1]
                del log[:-1]
                unfinished = 0
            if unfinished > MAX_TRACE_BYTES:
                raise InputError(
                    f"{path.name} is not XES, or has a trace over the limit of {MAX_TRACE_BYTES >> 20} MB. "
                    "Export it as CSV."
                )
    if log is None:
        raise InputError(f"{path.name} is not XES: it has no <log> element. Is it the right file?")
    try:
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path.name} is cut off: {error.msg}. Copy or export it again.") from error
    yield from log


def _invalid(name: str, error: Any) -> InputError:
    if "XML_PARSE_HUGE" in error.msg:
        return InputError(
            f"{name} is over the limit of 256 nested levels or 10 MB in one value, at line {error.lineno}. "
            "Export it without that attribute."
        )
    return InputError(f"{name} is not valid XML: {' '.join(error.msg.split())}. Mend it or export it again.")


def _checked_root(log: Element, name: str) -> Element:
    if log.getparent() is not None:
        raise InputError(
            f"{name} has a <log> inside another element, at line {log.sourceline}. Make it the root."
        )
    if log.getroottree().docinfo.doctype:
        raise InputError(
            f"{name} has a DOCTYPE, which XES does not use and which is not safe to read. Remove it."
        )
    return log


class _Attributes:
    """Collects the attributes of events, or of traces, into dictionary-coded columns."""

    def __init__(self, name: str) -> None:
        self._seen: set[str] = set()
        self._flags: set[str] = set()  # the keys first declared as booleans
        self._name = name
        self._chunks: dict[str, list[Arrow]] = {}
        self._rows = 0
        self._filled = 0
        self._nested: set[str] = set()
        self._repeated: set[str] = set()
        self._keys: list[str] = []  # this and the next two hold one batch
        self._values: list[str | None] = []
        self._counts: list[int] = []

    def add(self, owners: list[Element]) -> None:
        attributes = list(chain.from_iterable(owners))
        keys = [attribute.get(b"key") for attribute in attributes]
        if not all(keys):
            stray = next(attribute for attribute in attributes if not attribute.get("key"))
            raise InputError(
                f"In {self._name}, the <{stray.tag.rpartition('}')[2]}> near line {stray.sourceline} "
                "is out of place or has no key. Mend it or export the log again."
            )
        if any(map(len, attributes)):
            self._nested.update(attribute.get("key") for attribute in attributes if len(attribute))
        if not self._seen.issuperset(keys):
            self._seen.update(keys)
            self._flags.update(each.get("key") for each in attributes if each.tag.endswith("boolean"))
        self._keys += keys
        self._values += [attribute.get(b"value") for attribute in attributes]
        self._counts += map(len, owners)
        if len(self._keys) + len(self._counts) > _BATCH_VALUES:
            self._flush()

    def sheet(self) -> Sheet:
        self._flush()
        notes = [
            f"In {self._name}, {what}: {listing(sorted(keys))}."
            for keys, what in (
                (self._nested, "lists and attributes nested in these were left out"),
                (
                    self._repeated,
                    "these occur twice in one event or trace, and the second value is under NAME (2)",
                ),
            )
            if keys
        ]
        keys = list(self._chunks)
        columns: dict[str, Cells] = {
            name: self._column(key) for name, key in zip(distinct_names(keys), keys, strict=True)
        }
        for key in self._nested:
            if key in columns and not len(as_text(columns[key]).values):
                del columns[key]
        return Sheet(self._name, columns, self._rows, str, typed=True, notes=notes)

    def _column(self, key: str) -> Text:
        chunks = self._chunks.pop(key)
        if key in self._flags:
            chunks = [
                pa.DictionaryArray.from_arrays(chunk.indices, _as_words(chunk.dictionary)) for chunk in chunks
            ]
        return Text.of(chunks)

    def _refuse_sparse(self, cells: int) -> None:
        """Every key becomes a whole column, so a small file with ever new keys could fill the memory."""
        if cells > max(_ALWAYS_ALLOWED_CELLS, _MOST_CELLS_PER_VALUE * self._filled):
            raise InputError(
                f"{self._name} has {len(self._seen):,} attributes, most of them on hardly any event, and is over the "
                f"limit of {_MOST_CELLS_PER_VALUE} cells for each value. Export it without the rare attributes."
            )

    def _flush(self) -> None:
        keys, values, rows = encoded(self._keys), pa.array(self._values, pa.string()), len(self._counts)
        key_codes = indices(keys)
        owner = np.repeat(np.arange(rows), self._counts)
        found = {key: code for code, key in enumerate(keys.dictionary.to_pylist())}
        check_size(self._name, self._rows + rows, len(self._chunks | found))
        self._filled += len(key_codes)
        self._refuse_sparse((self._rows + rows) * len(self._chunks | found))
        absent = set(self._chunks)
        for key, code in found.items():
            own = np.flatnonzero(key_codes == code)
            for column, source in self._sources(key, own, owner[own], values):
                absent.discard(column)
                if column not in self._chunks:
                    self._chunks[column] = [_empty(self._rows)]
                self._chunks[column].append(
                    pc.dictionary_encode(values.take(pa.array(source, mask=source < 0)))
                )
        for column in absent:
            self._chunks[column].append(_empty(rows))
        self._rows += rows
        self._keys, self._values, self._counts = [], [], []

    def _sources(self, key: str, own: Ints, owner: Ints, values: Arrow) -> Iterator[tuple[str, Ints]]:
        """Where each row's value is, or -1. A second value of one key gets a column of its own."""
        for repeat in range(_MOST_REPEATS):
            source = np.full(len(self._counts), -1)
            owners, firsts = np.unique(owner, return_index=True)
            source[owners] = own[firsts]
            yield key + " " * repeat, source  # `distinct_names` numbers it
            if len(owners) == len(own):
                return
            differs = np.asarray(pc.not_equal(values.take(own), values.take(source[owner])).fill_null(False))
            own, owner = own[differs], owner[differs]
            if not len(own):
                return
            if key in _SINGLE:
                break
            self._repeated.add(key)
        raise InputError(
            f"In {self._name}, one event or trace has several values of '{key}', such as "
            f"'{values[int(own[0])]}'. Keep one."
        )


def _empty(rows: int) -> Arrow:
    return pc.dictionary_encode(pa.nulls(rows, pa.string()))


def _as_words(flags: Arrow) -> Arrow:
    return pc.replace_substring_regex(pc.replace_substring_regex(flags, "^1$", "true"), "^0$", "false")
