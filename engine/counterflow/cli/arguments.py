"""From what was typed to a study. Names can hold `=`, commas and brackets, so nothing is split blindly."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from counterflow.errors import InputError
from counterflow.settings import Settings
from counterflow.study import Study

_ARROW = re.compile(r"\s+--?>\s+")
_TIGHT_ARROW = re.compile(r"\s*--?>\s*")


def study_of(log: Path | list[Path], flags: Mapping[str, Any]) -> Study:
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    study = Study(log, study=given.pop("study", None))
    if "limits" in given:
        given["limits"] = _limits(study.settings, given["limits"])
    if "roles" in given:
        roles = dict(_pair(text, "--role NAME=ROLE", last=True) for text in given["roles"])
        given["roles"] = study.settings.roles | roles
    if "groups" in given:
        given["groups"] = study.settings.groups | _groups(given["groups"])
    if "ordered" in given:
        pairs = (_pair(text, "--ordered NAME=A,B,C") for text in given["ordered"])
        orders = {name: [level.strip() for level in levels.split(",")] for name, levels in pairs}
        given["ordered"] = study.settings.ordered | orders
    for name in {"required", "forbidden"} & given.keys():
        given[name] = list(map(_edge, given[name]))
    return study.replace(**given)


def changes_of(study: Study, texts: Sequence[str]) -> dict[str, str]:
    changes: dict[str, str] = {}
    for name, value in (_assignment(study, text) for text in texts):
        if changes.setdefault(name, value) != value:
            raise InputError(f"'{name}' is set to both {changes[name]} and {value}. Keep one.")
    return changes


def check_outputs(outputs: Iterable[object], inputs: Iterable[object] = ()) -> None:
    """Refuse before the work, and never write over an input or another output."""
    taken = [each.resolve() for each in inputs if isinstance(each, Path)]
    for path in (each for each in outputs if isinstance(each, Path)):
        if path.resolve() in taken:
            raise InputError(
                f"Writing {path} would overwrite a file that this command uses. Choose another name."
            )
        if path.is_dir() or not path.resolve().parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise InputError(f"Cannot write {path}: {cause}. Check the path.")
        taken.append(path.resolve())


def _pair(text: str, form: str, *, last: bool = False) -> tuple[str, str]:
    name, _, value = text.rpartition("=") if last else text.partition("=")
    if not name.strip() or not value.strip():
        raise InputError(f"Cannot read '{text}'. Write it as {form}.")
    return name.strip(), value.strip()


def _assignment(study: Study, text: str) -> tuple[str, str]:
    """Split at the last `=` that has a feature's name before it."""
    name, value = _pair(text, "--set NAME=VALUE")
    for sign in reversed(list(re.finditer("=", text))[1:]):
        try:
            return study.resolve(text[: sign.start()].strip()), text[sign.end() :].strip()
        except InputError:
            continue
    return study.resolve(name), value


def _limits(settings: Settings, texts: Sequence[str]) -> dict[str, object]:
    """A range takes the place of the study file's, whose step, direction and cost for that lever stay."""
    ranges = dict(_pair(text, "--range NAME=LOW..HIGH", last=True) for text in texts)
    limits: dict[str, object] = dict(settings.limits)
    for name, ends in settings.replace(limits=ranges).limits.items():
        limits[name] = dict(settings.limits.get(name, ends)) | {"low": ends.low, "high": ends.high}
    return limits


def _groups(texts: Sequence[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, activity in (_pair(text, "--group NAME=ACTIVITY") for text in texts):
        groups.setdefault(name, []).append(activity)
    return groups


def _edge(text: str) -> list[str]:
    ends = (_ARROW if _ARROW.search(text) else _TIGHT_ARROW).split(text.strip())
    if len(ends) != 2 or not all(ends):
        raise InputError(f"Cannot read the edge '{text}'. Write it as 'CAUSE -> EFFECT', in quotes.")
    return ends
