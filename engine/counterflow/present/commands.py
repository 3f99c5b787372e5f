"""Commands that the output suggests, ready to paste."""

import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from counterflow.settings import Reading, Settings
from counterflow.values import format_duration

_PLAIN_ON_WINDOWS = re.compile(r"--[a-z-]+|[\w.\\/][\w.:\\/-]*")
# What cmd.exe or PowerShell acts on even in double quotes, the only quotes that both know.
_LIVE_ON_WINDOWS = re.compile(r'["`\u201c-\u201e\r\n]|\$[\w({$?^:]|%\w\w[^%]*%')
_CARRIED = (*Reading.model_fields, "join", "net", "cluster", "calendar", "holidays")
_REPEATED = {
    "end_activities": "--end-activity",
    "where": "--where",
    "fixed": "--fixed",
    "sensitive": "--sensitive",
}


def explain_command(
    paths: Sequence[Path], settings: Settings, target: str, goal: str, case: str | None
) -> str:
    """A new question on the same log: a shell command, or Python for a log that is not a file."""
    sample = settings.sample if case is None else None
    if not paths:
        call = "explain_all()" if case is None else f"explain({case!r})"
        more = ", table=True" * settings.table + f", sample={sample}" * bool(sample)
        return f"counterflow.Study(log, target={target!r}, goal={goal!r}{more}).{call}"
    logs = [f"./{path}" if str(path).startswith("-") else str(path) for path in paths]
    cases = ["--all"] if case is None else ["--case", case]
    question = ["--target", target, "--goal", goal, *cases, *(["--sample", str(sample)] if sample else [])]
    return shell_command(["counterflow", "explain", *logs, *_flags(settings), *question])


def shell_command(words: Sequence[str]) -> str:
    """For this system's shell; on Windows, for cmd.exe and PowerShell alike."""
    return " ".join(map(_windows_word, words)) if sys.platform == "win32" else shlex.join(words)


def _windows_word(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if _LIVE_ON_WINDOWS.search(word):
        return '"<type this value, quoted for your shell>"'
    closing_backslashes = len(word) - len(word.rstrip("\\"))  # they would escape the quote
    return '"' + word + "\\" * closing_backslashes + '"'


def duration_goal(seconds: float) -> str:
    return f"<= {format_duration(seconds).replace(',', '')}"


def _flags(settings: Settings) -> Iterator[str]:
    """The settings that hold whatever the question: what the log is, and what must not be changed."""
    if settings.table:
        yield "--table"
    for name in _CARRIED:
        given = getattr(settings, name)
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(value, str | Path):
                yield from (f"--{name.replace('_', '-')}", str(value))
    for name, group in settings.groups.items():
        for activity in group.activities if group.model_fields_set == {"activities"} else ():
            yield from ("--group", f"{name}={activity}")
    for name, role in settings.roles.items():
        yield from ("--role", f"{name}={role}")
    for name, flag in _REPEATED.items():
        for value in getattr(settings, name):
            yield from (flag, value)
