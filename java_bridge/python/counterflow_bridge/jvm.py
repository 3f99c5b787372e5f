"""The engine as Java's host: Python starts the JVM with JPype and answers in the same process."""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from threading import Event, current_thread, main_thread
from typing import Any

import jpype

from counterflow.errors import InputError
from counterflow_bridge.dispatcher import Dispatcher
from counterflow_bridge.jars import jdk_tool
from counterflow_bridge.session import Session, end_children


def start(classpath: Sequence[str | Path], *options: str) -> None:
    """Start a JVM in which `Engine.start()` uses this process. `classpath` must hold the bridge's jar."""
    os.environ.setdefault("JAVA_HOME", str(jdk_tool("java").resolve().parents[1]))
    try:
        jpype.startJVM(*options, classpath=list(map(str, classpath)), ignoreUnrecognized=True)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"JPype cannot start the Java in {os.environ['JAVA_HOME']}: {error}. Set JAVA_HOME to another; "
            "Java 8 needs `pip install jpype1==1.5.2`."
        ) from error
    if current_thread() is not main_thread():
        # Java takes the thread that started it for its main one, and at exit would wait for it for ever.
        threads = jpype.JClass("java.lang.Thread")
        threads.detach()
        threads.attachAsDaemon()
    _find("org.counterflow.JPypeTransport").register(_open_session)
    ending = jpype.JClass("java.lang.Thread")(jpype.JProxy("java.lang.Runnable", {"run": end_children}))
    jpype.JClass("org.jpype.JPypeContext").getInstance().addShutdownHook(ending)


def _open_session(replies: Any) -> Any:
    session = Session(Dispatcher().answer, lambda data: replies.accept(jpype.JArray(jpype.JByte)(data)))
    return jpype.JProxy("java.util.function.Consumer", {"accept": lambda data: session.receive(bytes(data))})


def _find(name: str) -> Any:
    try:
        return jpype.JClass(name)
    except TypeError as error:
        raise InputError(f"Java cannot find the class {name}. Check the name and the class path.") from error


def run_main(name: str, arguments: Sequence[str]) -> int:
    """Run a Java program as `java` would, until its last thread ends, and return the exit code."""
    codes = []

    def run() -> None:
        codes.append(_call_main(name, arguments))
        _await_threads()
        jpype.shutdownGuiEnvironment()

    jpype.setupGuiEnvironment(run)  # macOS keeps the first thread for its windows
    return max(codes, default=1)


def _call_main(name: str, arguments: Sequence[str]) -> int:
    try:
        _find(name).main(list(arguments))
    except jpype.JException as error:
        print(error.stacktrace(), file=sys.stderr)
        return 1
    return 0


def _await_threads() -> None:
    threads = jpype.JClass("java.lang.Thread")
    try:
        while any(not t.isDaemon() and t != threads.currentThread() for t in threads.getAllStackTraces()):
            time.sleep(0.5)
    except jpype.JVMNotRunning:
        Event().wait()  # `System.exit` is under way, and ends this process with its own code
