"""Commands that the output suggests, ready to paste."""

import math
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from counterflow.questions.drivers.conditions import UNITS
from counterflow.questions.results import Change
from counterflow.settings import Reading, Settings
from counterflow.values import Kind, format_duration

STUDY_FILE = "study.toml"
_PLAIN_ON_WINDOWS = re.compile(r"--[a-z-]+|[\w.\\/][\w.:\\/-]*")
# What cmd.exe or PowerShell acts on even in double quotes, the only quotes that both know.
_LIVE_ON_WINDOWS = re.compile(r'["`\u201c-\u201e\r\n]|\$[\w({$?^:]|%\w\w[^%]*%')
_CARRIED = (*Reading.model_fields, "join", "net", "cluster", "calendar", "holidays")
_OF_THE_MODEL = (
    *("target", "goal", "window", "as_of"),
    *("equations", "knowledge", "graph", "model", "discovery", "predictor", "seed"),
)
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
    cases = ["--all"] if case is None else ["--case", case]
    question = ["--target", target, "--goal", goal, *cases, *(["--sample", str(sample)] if sample else [])]
    return shell_command(["counterflow", "explain", *_logs(paths), *_flags(settings), *question])


def what_if_opening(paths: Sequence[Path], settings: Settings) -> str:
    """The start of a what-if on the same model. Settings that no flag gives come from the study file."""
    if not paths:
        return "study.what_if("
    flags = (
        ["--study", STUDY_FILE]
        if needs_study_file(settings)
        else [*_flags(settings), *_model_flags(settings)]
    )
    return shell_command(["counterflow", "what-if", *_logs(paths), *flags]) + " "


def what_if_ending(paths: Sequence[Path], case: str, situation: int | None, changes: Sequence[Change]) -> str:
    values = {each.feature.name: _exactly(each) for each in changes if not math.isnan(each.after)}
    if not paths:
        return f"{case!r}, {values!r}{f', situation={situation}' if situation else ''})"
    words = ["--case", case, *(["--situation", str(situation)] if situation else [])]
    return shell_command(words + [word for pair in values.items() for word in ("--set", "=".join(pair))])


def needs_study_file(settings: Settings) -> bool:
    plain_groups = all(group.model_fields_set == {"activities"} for group in settings.groups.values())
    plain_limits = all(limit.model_fields_set <= {"low", "high"} for limit in settings.limits.values())
    return bool(settings.tiers or settings.ordered or not (plain_groups and plain_limits))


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


def _logs(paths: Sequence[Path]) -> list[str]:
    return [f"./{path}" if str(path).startswith("-") else str(path) for path in paths]


def _exactly(change: Change) -> str:
    scale = change.feature.scale
    if scale.kind is not Kind.DURATION:
        return str(scale.plain(change.after)) if scale.numeric else scale.format(change.after)
    unit = next((unit for unit, seconds in UNITS.items() if change.after % seconds == 0), "s")
    return f"{np.format_float_positional(change.after / UNITS[unit], 6, trim='-')}{unit}"


def _model_flags(settings: Settings) -> Iterator[str]:
    """The question, and whatever else decides its model."""
    for name in _OF_THE_MODEL:
        if (value := getattr(settings, name)) != Settings.model_fields[name].default:
            yield from (f"--{name.replace('_', '-')}", str(value))
    for flag, names in (("--feature", settings.features), ("--actionable", settings.actionable)):
        for name in names:
            yield from (flag, name)
    for flag, edges in (("--require", settings.required), ("--forbid", settings.forbidden)):
        for edge in edges:
            yield from (flag, " -> ".join(edge))
    for name, limit in settings.limits.items():
        yield from ("--range", f"{name}={limit.low or ''}..{limit.high or ''}")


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
