"""Reporting and cancelling long work, without threading a callback through every stage."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

Listener = Callable[[str, int, int], None]
"""Takes the stage, the work done and the total (0 if unknown). It cancels by raising `CancelledError`."""

_SECONDS_TO_JUDGE = 1.0  # a stage's first steps say little about its speed
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_latest: ContextVar[tuple[str, int, int]] = ContextVar("latest", default=("Working", 0, 0))
_portion: ContextVar[tuple[int, int]] = ContextVar("portion", default=(0, 0))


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


@contextmanager
def portion(stage: str, done: int, size: int, total: int) -> Iterator[None]:
    """Work on the next `size` units, all at once. It may say what share of them it `got_to`."""
    report(stage, done, total)
    token = _portion.set((done, size))
    try:
        yield
    finally:
        _portion.reset(token)


def got_to(share: float) -> None:
    """Of the portion at hand, if there is one. Progress never goes back."""
    (first, size), (stage, done, total) = _portion.get(), _latest.get()
    report(stage, max(done, first + int(share * size)), total)


class Pace:
    """Puts reports into words, with the time that a stage has left at its speed so far."""

    def __init__(self) -> None:
        self._stages: dict[str, _Run] = {}

    def describe(self, stage: str, done: int, total: int, now: float) -> str:
        """Needs every report, to know when each stage began. `now` is in seconds."""
        run = self._stages.get(stage)
        if run is None or run.total != total or done < run.done:
            run = self._stages[stage] = _Run(total, done, now, done, now)
        elif done > run.done:
            run.done, run.reached = done, now
        if not total:
            return f"{stage}..."
        share = f"{stage}... {min(done / total, 1):.0%}"
        if run.reached - run.began < _SECONDS_TO_JUDGE or done >= total:
            return share
        seconds_each = (run.reached - run.began) / (done - run.first_done)
        return f"{share}, about {_rounded(seconds_each * (total - done))} left"


@dataclass
class _Run:
    total: int
    first_done: int
    began: float
    done: int
    reached: float  # when `done` was first reported


def _rounded(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
