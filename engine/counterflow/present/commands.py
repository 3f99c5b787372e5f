"""Commands that the output suggests, ready to paste."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from counterflow.settings import Reading, Settings
from counterflow.values import format_duration

_CARRIED = (*Reading.model_fields, "join", "net", "cluster")
_REPEATED = {
    "end_activities": "--end-activity",
    "where": "--where",
    "fixed": "--fixed",
    "sensitive": "--sensitive",
}


def explain_command(path: Path | None, settings: Settings, target: str, goal: str, case: str | None) -> str:
    """A new question on the same log: a shell command, or Python for a log that is not a file."""
    if path is None:
        call = "explain_all()" if case is None else f"explain({case!r})"
        return f"counterflow.Study(log, target={target!r}, goal={goal!r}{', table=True' * settings.table}).{call}"
    log = f"./{path}" if str(path).startswith("-") else str(path)
    cases = ["--all"] if case is None else ["--case", case]
    question = ["--target", target, "--goal", goal, *cases]
    return shlex.join(["counterflow", "explain", log, *_flags(settings), *question])


def duration_goal(seconds: float) -> str:
    return f"<= {format_duration(seconds).replace(',', '')}"


def _flags(settings: Settings) -> Iterator[str]:
    """The settings that hold whatever the question: what the log is, and what must not be changed."""
    if settings.table:
        yield "--table"
    for name in _CARRIED:
        if isinstance(value := getattr(settings, name), str | Path):
            yield from (f"--{name.replace('_', '-')}", str(value))
    for name, group in settings.groups.items():
        for activity in group.activities if group.model_fields_set == {"activities"} else ():
            yield from ("--group", f"{name}={activity}")
    for name, flag in _REPEATED.items():
        for value in getattr(settings, name):
            yield from (flag, value)
