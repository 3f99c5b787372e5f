"""The command line. Nothing heavy is imported until a command runs, so that `--help` answers at once."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from counterflow.cli.commands import app
from counterflow.cli.flag import make_strict
from counterflow.errors import InputError
from counterflow.files import refusal

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0 for any answer, 2 for bad input and 130 on Ctrl-C."""
    # Importing and reading make millions of objects and no garbage; scanning them costs a tenth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for closed in (name for name in ("stdout", "stderr") if getattr(sys, name) is None):
        setattr(sys, closed, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    make_strict(app)
    try:
        with _stopping_cleanly():
            app(arguments, prog_name="counterflow")
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        thing = f"Cannot use {error.filename}" if error.filename else "The system refused"
        _fail(f"{thing}: {refusal(error, 'Check the path and the free space.')}")


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """A signal unwinds, so that half-written files go and workers end. A second one must not break that off."""
    previous = {stop: signal.getsignal(stop) for stop in _STOPS if signal.getsignal(stop) != signal.SIG_IGN}

    def unwind(number: int, _: object) -> NoReturn:
        for stop in _STOPS:
            signal.signal(stop, signal.SIG_IGN)
        previous.clear()
        sys.exit(128 + number)

    for stop in previous:
        signal.signal(stop, unwind)
    try:
        yield
    finally:
        for stop, handler in previous.items():
            signal.signal(stop, handler)


def _fail(message: str) -> NoReturn:
    from counterflow.cli.terminal import complain

    with suppress(OSError):
        complain(f"Error: {message}")
    sys.exit(2)
