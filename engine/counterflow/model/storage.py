"""The model file: versioned JSON, in which each part carries a tag from `_TAGS` and its fields by name."""

import json
import math
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import Feature
from counterflow.files import read_text, write_text
from counterflow.model.causal_model import CausalModel
from counterflow.model.discovery.graph import Edge
from counterflow.model.levels import withheld
from counterflow.model.mechanisms.composite import Gated, LaidOut, Mixture, Summed, Total
from counterflow.model.mechanisms.contract import Seen
from counterflow.model.mechanisms.discrete import Choice, Repeats, Threshold
from counterflow.model.mechanisms.given import Given
from counterflow.model.mechanisms.long_waits import Scaled
from counterflow.model.mechanisms.numbers import Domain, Link, Number
from counterflow.model.mechanisms.streams import Draws
from counterflow.model.mechanisms.terms import Factor, Regression
from counterflow.model.migration import from_format_1
from counterflow.model.saved import SavedModel
from counterflow.profile.clocks import Clock
from counterflow.profile.endings import Endings
from counterflow.profile.order import Order
from counterflow.profile.paces import Pace, Queue
from counterflow.profile.process_profile import ProcessProfile
from counterflow.profile.rhythm import Rhythm
from counterflow.profile.running import Stop
from counterflow.profile.timers import Timers
from counterflow.roles import choices
from counterflow.roles.assessment import Assessment
from counterflow.values import Scale

FORMAT, VERSION = "counterflow-model", 2
_TAGS: dict[str, type] = {
    "saved model": SavedModel,
    "ensemble": CausalModel,
    "feature": Feature,
    "scale": Scale,
    "edge": Edge,
    "role": Assessment,
    "alternatives": choices.Choice,
    "profile": ProcessProfile,
    "stop": Stop,
    "endings": Endings,
    "timers": Timers,
    "rhythm": Rhythm,
    "order": Order,
    "clock": Clock,
    "pace": Pace,
    "queue": Queue,
    "number": Number,
    "threshold": Threshold,
    "repeats": Repeats,
    "choice": Choice,
    "gated": Gated,
    "total": Total,
    "scaled": Scaled,
    "summed": Summed,
    "laid out": LaidOut,
    "mixture": Mixture,
    "given": Given,
    "regression": Regression,
    "factor": Factor,
    "domain": Domain,
    "link": Link,
}
_TAG_OF = {kind: tag for tag, kind in _TAGS.items()}
_ARRAYS = ("float64", "float32", "int64", "int32", "int8", "bool")
_PLAIN: dict[object, type | tuple[type, ...]] = {int: int, str: str, bool: bool, float: (int, float)}


def save(saved: SavedModel, path: Path) -> None:
    model = withheld(saved.model)
    features = {name: replace(each, scale=Scale(each.scale.kind)) for name, each in saved.features.items()}
    content = _encoded(replace(saved, model=model, features=features))
    write_text(path, json.dumps({"format": FORMAT, "version": VERSION, "model": content}, allow_nan=False))


def load(path: Path) -> SavedModel:
    text = read_text(path, "model file")
    remedy = "Make one with `counterflow learn LOG ... -o MODEL`."
    try:
        document = json.loads(text)
        version = document["version"] if document["format"] == FORMAT else None
        if version in (1, VERSION):
            saved: SavedModel = _decoded(
                from_format_1(document["model"]) if version == 1 else document["model"]
            )
            _try_out(saved.model)
            return saved
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{path} is not a model file, or it is damaged. {remedy}") from error
    if isinstance(version, int):
        raise InputError(
            f"{path} has format version {version}; this release reads up to {VERSION}. Upgrade Counterflow."
        )
    raise InputError(f"{path} is not a model file. {remedy}")


def _try_out(model: CausalModel) -> None:
    """Use every part once, so that a damaged file fails now and not in the middle of an answer."""
    world = dict.fromkeys(model.scales, np.ones((1, 1, 1)))
    draws = Draws(model.seed, np.zeros(1, dtype=np.uint64), 1, model.members)
    for name in (model.target, *model.scales):
        mechanism = model.mechanisms[name]
        mechanism.predict(world, world, mechanism.abduct(world, Seen.nothing(1), draws))
    if set(model.wiring.schedule) != set(model.scales) or model.rows < 1:
        raise ValueError("a cycle, or no rows")


def _encoded(value: Any) -> Any:
    if is_dataclass(value):
        return {"type": _TAG_OF[type(value)]} | {
            f.name: _encoded(getattr(value, f.name)) for f in fields(value)
        }
    if isinstance(value, np.ndarray):
        return {"type": value.dtype.name, "shape": value.shape, "values": _encoded(value.ravel().tolist())}
    if isinstance(value, Factor):
        return {"type": _TAG_OF[Factor], **value._asdict()}
    if isinstance(value, dict):
        return {"type": "dict", "items": {name: _encoded(item) for name, item in value.items()}}
    if isinstance(value, frozenset):
        return {"type": "set", "items": sorted(value)}
    if isinstance(value, tuple | list):
        return [_encoded(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "value": str(value)}
    return value.item() if isinstance(value, np.generic) else value


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decoded, value))
    if not isinstance(value, dict):
        return value
    tag = value.pop("type")
    if tag == "dict":
        return {name: _decoded(item) for name, item in value["items"].items()}
    given = {name: _decoded(item) for name, item in value.items()}
    if tag in _ARRAYS:
        return np.array(given["values"], dtype=tag).reshape(given["shape"])
    if tag == "set":
        return frozenset(given["items"])
    if tag == "float":
        return float(given["value"])
    hints = _hints(_TAGS[tag])
    return _TAGS[tag](**{name: _checked(item, hints[name]) for name, item in given.items()})


def _checked(value: Any, hint: Any) -> Any:
    if isinstance(hint, type) and issubclass(hint, Enum):
        return hint(value)
    if not isinstance(value, _PLAIN.get(hint, hint if hint in _TAG_OF else object)):
        raise TypeError(f"{value!r} is no {hint}")
    if value is None and "None" not in str(hint):
        raise TypeError(f"a {hint} is missing")
    return value


_hints = cache(get_type_hints)
