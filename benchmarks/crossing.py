"""Time an XLog's way into the engine: as columns over each transport, and through an XES file.

Usage: crossing.py [EVENTS]. It takes OpenXES from the ProM in PROM_HOME, and prints seconds as JSON.
Each figure is the best of three, from the XLog in Java's memory to the engine's `EventLog`.
"""

import json
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import jpype

from counterflow.log.read import read_log
from counterflow_bridge import jars, jvm, package
from counterflow_bridge.prom_home import find_home

EVENTS_PER_CASE = 10


def write_xes(path, events):
    with path.open("w") as file:
        file.write("<log>")
        for case in range(events // EVENTS_PER_CASE):
            file.write(
                f'<trace><string key="concept:name" value="{case}"/><int key="size" value="{case % 97}"/>'
            )
            for step in range(EVENTS_PER_CASE):
                stamp = time.strftime(
                    "%Y-%m-%dT%H:%M:%S.000+00:00", time.gmtime(16e8 + 61 * case + 999 * step)
                )
                file.write(
                    f'<event><string key="concept:name" value="Step {step}"/>'
                    f'<date key="time:timestamp" value="{stamp}"/>'
                    '<string key="lifecycle:transition" value="complete"/>'
                    f'<string key="org:resource" value="Clerk {case * step % 50}"/>'
                    f'<float key="cost" value="{case * step % 1000 / 4}"/></event>'
                )
            file.write("</trace>\n")
        file.write("</log>")


def best(work):
    def once():
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return round(min(once() for _ in range(3)), 3)


def measure(folder, events):
    prom = package.compile_classpath(find_home(Path(os.environ["PROM_HOME"])))
    jar, xes = folder / "bridge.jar", folder / "log.xes"
    jars.build_jar(jar, jars.sources(jars.BRIDGE, jars.FLATTENING), prom)
    jvm.start([jar, *prom], "-Xmx6g")
    java, engines = jpype.JClass, jpype.JClass("org.counterflow.Engine")
    write_xes(xes, events)
    log = java("org.deckfour.xes.in.XesXmlParser")().parse(java("java.io.File")(str(xes)))[0]

    def through_xes():
        with java("java.io.BufferedOutputStream")(java("java.io.FileOutputStream")(str(xes))) as file:
            java("org.deckfour.xes.out.XesXmlSerializer")().serialize(log, file)
        read_log(xes)

    def across(engine):
        with engine:
            return best(lambda: engine.load(java("org.counterflow.prom.XLogs").flatten(log)).withSettings(""))

    crossings = {"JPype": across(engines.start()), "worker": across(engines.worker(sys.executable))}
    return {"events": events, **crossings, "XES": best(through_xes)}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(json.dumps(measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)))
