"""Java's logs as `EventLog`s, read as their XES files would be."""

import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from counterflow.log.assemble import assemble
from counterflow.log.converted import UTC_OFFSET
from counterflow.log.event_log import EventLog
from counterflow.log.frames import read_frame
from counterflow.log.traces import Traces
from counterflow.settings import Reading
from counterflow_bridge import jars
from counterflow_bridge.protocol import Message, damaged, decode

_XLOG = "org.deckfour.xes.model.XLog"
_FLATTENER = "org.counterflow.prom.XLogs"


def read_message(message: Message, reading: Reading) -> EventLog:
    """From the message that loads a log."""
    name, cases, events = message.option("name"), message.table("cases"), message.table("events")
    lengths, offsets = message.numbers("lengths"), message.numbers("utc_offsets")
    whole = np.all(lengths >= 0) and np.all(lengths <= len(events)) and not np.any(lengths % 1)
    if not whole or (len(lengths), lengths.sum(), len(offsets)) != (len(cases), len(events), len(events)):
        raise damaged("its cases and events do not match")
    events = events.assign(**{UTC_OFFSET: offsets.clip(-86_400, 86_400)})
    traces = Traces.of(read_frame(events, name), read_frame(cases, name), lengths.astype(int).tolist())
    return assemble(traces, reading)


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
