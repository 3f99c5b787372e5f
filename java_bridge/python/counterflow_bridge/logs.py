"""Java's logs as `EventLog`s, read as their XES files would be."""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from counterflow.log.assemble import assemble
from counterflow.log.converted import UTC_OFFSET
from counterflow.log.event_log import EventLog
from counterflow.log.frames import read_frame
from counterflow.log.traces import Traces
from counterflow.settings import Reading
from counterflow.values import Floats, Ints
from counterflow_bridge import jars
from counterflow_bridge.local_hours import written_offsets
from counterflow_bridge.protocol import Message, damaged, decode

_XLOG = "org.deckfour.xes.model.XLog"
_TIMESTAMP = "time:timestamp"
_FLATTENER = "org.counterflow.prom.XLogs"


def read_message(message: Message, reading: Reading) -> EventLog:
    """From the message that loads a log."""
    name, cases, events = message.option("name"), message.table("cases"), message.table("events")
    lengths, offsets = message.numbers("lengths"), message.numbers("utc_offsets")
    whole = np.all(lengths >= 0) and np.all(lengths <= len(events)) and not np.any(lengths % 1)
    if not whole or (len(lengths), lengths.sum(), len(offsets)) != (len(cases), len(events), len(events)):
        raise damaged("its cases and events do not match")
    notes = []
    if "origin" in message.options and not reading.timezone:
        offsets, note = _local_hours(message, lengths.astype(int), offsets)
        notes.append(note)
    events = events.assign(**{UTC_OFFSET: offsets.clip(-86_400, 86_400)})
    sheet = replace(read_frame(events, name), classifiers=classifiers(message), notes=notes)
    return assemble(Traces.of(sheet, read_frame(cases, name), lengths.astype(int).tolist()), reading)


def classifiers(message: Message) -> dict[str, str]:
    """Each one's keys, as XES lists them."""
    listed: dict[str, str] = {}
    for row in message.tables.get("classifiers", pd.DataFrame()).to_dict("records"):
        name = str(row.get("name"))
        listed[name] = f"{listed.get(name, '')} '{row.get('key')}'".lstrip()
    return listed


def _local_hours(message: Message, lengths: Ints, of_the_jvm: Floats) -> tuple[Floats, str]:
    """Each event's offset from UTC, and a note on where it comes from."""
    stamps, folder = message.table("events").get(_TIMESTAMP), Path(message.option("origin"))
    if stamps is not None and stamps.dtype.kind == "M":
        times = stamps.to_numpy("M8[us]").view(np.int64)
        firsts = np.minimum.reduceat(times, (np.cumsum(lengths) - lengths)[lengths > 0])
        if found := written_offsets(times, firsts, folder):
            return found[1], f"Hours and weekdays are local, as {found[0]} has them."
    return of_the_jvm, (
        f"ProM keeps no time zones, so hours and weekdays are this computer's ({message.option('zone')}). "
        "If the process runs elsewhere, give --timezone."
    )


def read_xlog(source: Any, reading: Reading) -> EventLog | None:
    """From an `XLog` under JPype; None for anything else. The engine finds this by an entry point."""
    jpype = sys.modules.get("jpype")
    if not jpype or not isinstance(source, jpype.JObject) or not (xlog := _xlog_class(source)):
        return None
    return read_message(decode(bytes(_flattener(xlog).flatten(source).toBytes())), reading)


def _xlog_class(source: Any) -> Any:
    """Asked of the object's own loader, as ProM's packages are not on the class path that JPype knows."""
    import jpype

    java_class = source.getClass()
    try:
        xlog = java_class.forName(_XLOG, False, java_class.getClassLoader())
    except jpype.JException:
        return None
    return xlog if xlog.isInstance(source) else None


@cache
def _flattener(xlog: Any) -> Any:
    """The plugin's flattening, compiled against the OpenXES that is running."""
    import jpype

    file, url = jpype.JClass("java.io.File"), jpype.JClass("java.net.URL")
    openxes = Path(str(file(xlog.getProtectionDomain().getCodeSource().getLocation().toURI())))
    jar = Path(_scratch().name, f"{xlog.hashCode()}.jar")
    jars.build_jar(jar, jars.sources(jars.BRIDGE, jars.FLATTENING), [openxes])
    loader = jpype.JClass("java.net.URLClassLoader")(
        url[:]([file(str(jar)).toURI().toURL()]), xlog.getClassLoader()
    )
    return jpype.JClass(_FLATTENER, loader=loader)


@cache
def _scratch() -> TemporaryDirectory[str]:
    """A folder that lasts until Python exits."""
    return TemporaryDirectory(ignore_cleanup_errors=True)
