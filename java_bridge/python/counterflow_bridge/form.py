"""Every setting of a study file as a line of text, with its meaning, so that a form needs no code for any."""

import ast
import inspect
import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from counterflow.errors import InputError
from counterflow.settings import Settings, asking, fitting, reading
from counterflow_bridge.wording import label

_SECTIONS = (asking.AskingKeywords, fitting.FittingKeywords, reading.ReadingKeywords)
_PYTHON_ONLY = ("functions",)
_SEPARATOR = ";"
_EXAMPLES = {
    "limits": '{"Team size" = "2..8", Price = {direction = "down", step = "10"}}',
    "case_limits": '{c17 = {"Team size" = "2..4"}}',
    "roles": '{Age = "fact"}',
    "groups": '{Checks = ["Review", "Audit"]}',
    "ordered": '{Priority = ["low", "high"]}',
    "required": '[["cause", "effect"]]',
    "forbidden": '[["cause", "effect"]]',
    "tiers": '[["Age", "Region"], ["Price"]]',
}
_HELP = {
    "predictor": "A correlational model instead, for comparison: acting on its advice may change nothing.",
    "join": "A file of further case attributes.",
    "cases": "The cases that a saved report holds, in place of all.",
    "roles": "What some features are to the organisation.",
    "limits": "What may be done with a lever.",
}
_CHOICES = {"predictor": ("", "tree", "lwl", "network"), "table": ("false", "true")}


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    help: str
    value: str
    items: Sequence[str]
    choices: Sequence[str]
    file: bool


def fields(settings: Settings, offers: Mapping[str, Sequence[str]]) -> Iterator[Field]:
    """`offers` has the values that the log suggests for some settings."""
    values = settings.model_dump(mode="json", exclude_defaults=True)
    for name, meaning in _meanings().items():
        field = Settings.model_fields[name]
        literals = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        how = f" Put '{_SEPARATOR}' between several." if _is_list(name) else ""
        how += f" As in {_EXAMPLES[name]}" if name in _EXAMPLES else ""
        yield Field(
            name,
            label(name),
            _HELP.get(name, meaning) + how,
            _written(name, values.get(name, field.default)),
            values.get(name, ()) if _is_list(name) else (),
            offers.get(name) or _CHOICES.get(name, literals),
            name == "join" or Path in get_args(field.annotation),
        )


def entered(entries: Mapping[str, str]) -> dict[str, Any]:
    """The settings that were typed. An empty text restores the default."""
    return {name: _read(name, text.strip()) for name, text in entries.items()}


def _read(name: str, text: str) -> object:
    if name not in Settings.model_fields:
        return text  # for the settings to refuse, with the nearest name
    if not text:
        return Settings.model_fields[name].default
    if name in _EXAMPLES or (_is_list(name) and text.startswith('["')):
        try:
            return tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError as error:
            example = _EXAMPLES.get(name, '["a", "b"]')
            raise InputError(f"Cannot read the setting '{label(name)}'. Write it like {example}.") from error
    if _is_list(name):
        return [item.strip() for item in text.split(_SEPARATOR) if item.strip()]
    return text


def _written(name: str, value: Any) -> str:
    if value is None or (isinstance(value, list | tuple | dict) and not value):
        return ""
    if _is_list(name) and _read(name, text := f"{_SEPARATOR} ".join(value)) == value:
        return text
    return value if isinstance(value, str) else _inline(value)


def _inline(value: object) -> str:
    """TOML on one line, whose other values are JSON's."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)} = {_inline(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def _is_list(name: str) -> bool:
    return Settings.model_fields[name].default == () and name not in _EXAMPLES


@cache
def _meanings() -> dict[str, str]:
    """From the docstrings of `Study`'s keywords, which Python keeps only in the source."""
    meanings = {}
    for section in _SECTIONS:
        [definition] = ast.parse(inspect.getsource(section)).body
        for keyword, after in pairwise(ast.iter_child_nodes(definition)):
            if isinstance(keyword, ast.AnnAssign) and isinstance(after, ast.Expr):
                meanings[ast.unparse(keyword.target)] = ast.literal_eval(after.value).replace("`", "")
    return {name: meaning for name, meaning in meanings.items() if name not in _PYTHON_ONLY}
