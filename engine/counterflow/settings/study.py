"""The one settings type behind Python keywords, command-line flags and study files."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import BaseModel, ValidationError

from counterflow.errors import InputError, did_you_mean
from counterflow.files import read_text
from counterflow.settings.asking import Asking, AskingKeywords, Limit
from counterflow.settings.fitting import Fitting, FittingKeywords, Group
from counterflow.settings.reading import Reading, ReadingKeywords

_FILES = ("equations", "knowledge", "graph", "model", "net", "join", "holidays")


class Keywords(FittingKeywords, AskingKeywords, ReadingKeywords, total=False):
    """The settings as `Study` takes them."""


class Settings(Asking, Fitting, Reading):
    def replace(self, **changes: object) -> Self:
        """These settings with `changes`, checked."""
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            raise InputError(" ".join(map(_problem, error.errors()[:3]))) from error

    def agrees(self, other: Self, kind: type[BaseModel]) -> bool:
        """Whether the settings of one kind are the same in both."""
        return all(_same(getattr(self, name), getattr(other, name)) for name in kind.model_fields)

    @property
    def python_objects(self) -> list[str]:
        """The settings that neither a file nor a flag can give."""
        given = {"join": self.join, "predictor": self.predictor, "functions": self.functions or None}
        return [name for name, value in given.items() if not isinstance(value, str | Path | None)]

    def for_sharing(self) -> Self:
        """Without what tells of this machine: files have bare names, and there is no scheduler."""
        named = {key: file for key in _FILES if isinstance(file := getattr(self, key), str | Path)}
        return self.replace(**{key: Path(Path(file).name) for key, file in named.items()}, scheduler=None)

    def to_toml(self, *, resolved: bool = True) -> str:
        """The text of a study file. Files are named in full if `resolved`, so that it runs from any folder."""
        if self.python_objects:
            raise InputError(
                f"A study file cannot hold the Python object given as '{self.python_objects[0]}'."
            )
        stored = self.model_dump(mode="json", exclude_defaults=True)
        return tomli_w.dumps(
            stored | {key: str(Path(stored[key]).resolve()) for key in _FILES if resolved and key in stored}
        )


def parse_study(text: str, folder: Path = Path(), source: str = "The study") -> Settings:
    """The settings in a study file's text. Its file names are relative to `folder`."""
    try:
        stored = tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'{source} is not valid TOML: {error}. Text needs quotes, as in goal = "<= 5d"; '
            "a path with backslashes needs 'single quotes'."
        ) from error
    given = {key.strip().lower().replace("-", "_"): value for key, value in stored.items()}
    if len(given) < len(stored):
        raise InputError(f"{source} gives a setting twice, in different spellings. Keep one.")
    files = {key: folder / given[key] for key in _FILES if isinstance(given.get(key), str)}
    return Settings().replace(**given | files)


def read_study(path: Path) -> Settings:
    return parse_study(read_text(path, "study file"), path.parent, str(path))


def _same(first: object, second: object) -> bool:
    """DataFrames compare cell by cell, so they are the same only if they are one object. Order counts in a dict."""
    if isinstance(first, dict) and isinstance(second, dict):
        return list(first.items()) == list(second.items())
    return first is second or (
        type(first) is type(second) and isinstance(first, str | Path | int | tuple) and first == second
    )


def _problem(error: Mapping[str, Any]) -> str:
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        known = [*Settings.model_fields, *Limit.model_fields, *Group.model_fields]
        return f"There is no setting '{place}'.{did_you_mean(str(error['loc'][-1]), known)}"
    return (
        f"The setting '{place}' cannot be {error['input']!r}: {error['msg'].removeprefix('Value error, ')}."
    )
