"""Reporting and cancelling long work, without threading a callback through every stage."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]
"""Takes the stage, the work done and the total (0 if unknown). It cancels by raising `CancelledError`."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_latest: ContextVar[tuple[str, int, int]] = ContextVar("latest", default=("Working", 0, 0))


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's progress to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, done: int = 0, total: int = 0) -> None:
    """Long loops call this often, as it is also where they can be cancelled."""
    _latest.set((stage, done, total))
    pulse()


def pulse() -> None:
    """Repeat the latest report, from work within one of its steps that must not hold up a cancel."""
    if listener := _listener.get():
        listener(*_latest.get())
