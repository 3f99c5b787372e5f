"""The command line. Nothing heavy is imported until a command runs, so that `--help` answers at once."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence

from counterflow.cli.commands import app
from counterflow.errors import InputError


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0 for any answer, 2 for bad input and 130 on Ctrl-C."""
    # Importing and reading make millions of objects and no garbage; scanning them costs a tenth of a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # Unwinding, where the default would kill outright, lets half-written files remove themselves.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(arguments, prog_name="counterflow")
    except InputError as error:
        from counterflow.cli.terminal import complain

        complain(f"Error: {error}")
        sys.exit(2)
    finally:
        signal.signal(signal.SIGTERM, previous)
