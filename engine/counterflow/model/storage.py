"""The model file: versioned JSON. The names of the stored classes and their fields are part of the format."""

import json
import math
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import Column, SituationTable
from counterflow.files import read_text, write_text
from counterflow.model.causal_model import CausalModel
from counterflow.model.discovery.graph import Edge
from counterflow.model.mechanisms.composite import Gated, Mixture, Summed, Total
from counterflow.model.mechanisms.contract import Seen
from counterflow.model.mechanisms.discrete import Choice, Repeats, Threshold
from counterflow.model.mechanisms.given import Given
from counterflow.model.mechanisms.numbers import Domain, Link, Number
from counterflow.model.mechanisms.streams import Draws
from counterflow.model.mechanisms.terms import Factor, Regression
from counterflow.values import Kind, Scale

FORMAT, VERSION = "counterflow-model", 1
_MECHANISMS = (Number, Threshold, Repeats, Choice, Gated, Total, Summed, Mixture, Given)
_CLASSES = {
    kind.__name__: kind for kind in (CausalModel, Scale, Edge, Regression, Domain, Link, *_MECHANISMS)
}


def save(model: CausalModel, path: Path) -> None:
    write_text(
        path, json.dumps({"format": FORMAT, "version": VERSION, "model": _encoded(model)}, allow_nan=False)
    )


def load(path: Path) -> CausalModel:
    text = read_text(path, "model file")
    remedy = "Make one with `counterflow learn LOG ... -o MODEL`."
    try:
        document = json.loads(text)
        version = document["version"] if document["format"] == FORMAT else None
        if version == VERSION:
            model: CausalModel = _decoded(document["model"])
            _try_out(model)
            return model
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not a model file, or it is damaged. {remedy}") from error
    if isinstance(version, int):
        raise InputError(
            f"{path} has format version {version}; this release reads {VERSION}. Upgrade Counterflow."
        )
    raise InputError(f"{path} is not a model file. {remedy}")


def aligned(table: SituationTable, model: CausalModel) -> SituationTable:
    """The table with its levels numbered as in the model, which may come from another log."""
    columns = {name: _aligned(column, model.scales.get(name)) for name, column in table.columns.items()}
    return replace(table, columns=columns)


def _aligned(column: Column, stored: Scale | None) -> Column:
    feature = column.feature
    if stored is None or stored == feature.scale:
        return column
    if column.observed.any() and (bool(stored.levels), stored.numeric) != (
        bool(feature.scale.levels),
        feature.scale.numeric,
    ):
        raise InputError(
            f"'{feature.name}' is of the kind {feature.scale.kind} here, but {stored.kind} in the model. "
            "Learn the model again from this log."
        )
    place = {level: i for i, level in enumerate(dict.fromkeys((*stored.levels, *feature.scale.levels)))}
    codes = np.array([*(place[level] for level in feature.scale.levels), np.nan])
    values = (
        codes[np.nan_to_num(column.values, nan=-1).astype(int)] if feature.scale.levels else column.values
    )
    return replace(column, feature=replace(feature, scale=Scale(stored.kind, tuple(place))), values=values)


def _try_out(model: CausalModel) -> None:
    """Use every part once, so that a damaged file fails now and not in the middle of an answer."""
    world = dict.fromkeys(model.scales, np.ones((1, 1, 1)))
    draws = Draws(model.seed, np.zeros(1, dtype=np.uint64), 1, model.members)
    for name in (model.target, *model.scales):
        mechanism = model.mechanisms[name]
        mechanism.predict(world, world, mechanism.abduct(world, Seen.nothing(1), draws))
    if set(model.wiring.schedule) != set(model.scales):
        raise ValueError("a cycle")


def _encoded(value: Any) -> Any:
    if is_dataclass(value):
        return {"type": type(value).__name__} | {
            f.name: _encoded(getattr(value, f.name)) for f in fields(value)
        }
    if isinstance(value, np.ndarray):
        return {"type": value.dtype.name, "shape": value.shape, "values": _encoded(value.ravel().tolist())}
    if isinstance(value, Factor):
        return {"type": "Factor", **value._asdict()}
    if isinstance(value, dict):
        return {"type": "dict", "items": {name: _encoded(item) for name, item in value.items()}}
    if isinstance(value, tuple | list):
        return [_encoded(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "value": str(value)}
    return value


def _decoded(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decoded, value))
    if not isinstance(value, dict):
        return value
    kind = value.pop("type")
    if kind == "dict":
        return {name: _decoded(item) for name, item in value["items"].items()}
    given = {name: _decoded(item) for name, item in value.items()}
    if kind in ("float64", "int64"):
        return np.array(given["values"], dtype=kind).reshape(given["shape"])
    if kind == "float":
        return float(given["value"])
    if kind == "Scale":
        given["kind"] = Kind(given["kind"])
    return Factor(**given) if kind == "Factor" else _CLASSES[kind](**given)
