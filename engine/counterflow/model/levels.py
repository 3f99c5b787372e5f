"""Levels are often people's names and addresses, so a model file spells out only those that its equations use."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from hashlib import blake2s

from counterflow.model.causal_model import CausalModel
from counterflow.model.mechanisms.discrete import Choice, Threshold
from counterflow.model.mechanisms.terms import Regression
from counterflow.values import Kind

_UNNAMED = "unnamed value "


def withheld(model: CausalModel) -> CausalModel:
    """The model with a stand-in for every other level.

    Where an answer can depend on the feature, the stand-in is a digest, by which a log's level is known again.
    """
    linked = {end for edge in model.graph.edges for end in (edge.source, edge.target)}
    linked |= {model.target, *(name for name in model.scales if model.paths(name))}
    in_terms = {
        (factor.feature, int(factor.knot))
        for part in _parts(tuple(model.mechanisms.values()))
        if isinstance(part, Regression)
        for term in part.terms
        for factor in term
        if factor.shape == "level"
    }
    scales, read = dict(model.scales), {name for name, _ in in_terms}
    for name, scale in model.scales.items():
        if scale.kind is not Kind.CATEGORY:
            continue
        own = (part for part in _parts(model.mechanisms[name]) if isinstance(part, Choice | Threshold))
        drawn = {int(code) for part in own for code in part.levels}
        levels = []
        for code, level in enumerate(scale.levels):
            used = (name, code) in in_terms
            if is_unnamed(level) or (name in linked and (used or code in drawn)):
                levels.append(level)
            else:
                levels.append(
                    _digest(name, level) if name in linked or name in read else f"{_UNNAMED}{code + 1}"
                )
        scales[name] = replace(scale, levels=tuple(levels))
    return replace(model, scales=scales)


def recognised(name: str, stored: Sequence[str], seen: Sequence[str]) -> list[str]:
    """The stored levels, with those that a log has spelled out again."""
    spelled = {_digest(name, level): level for level in seen} if any(map(is_unnamed, stored)) else {}
    return [spelled.get(level, level) for level in stored]


def is_unnamed(level: str) -> bool:
    return level.startswith(_UNNAMED)


def _digest(name: str, level: str) -> str:
    return _UNNAMED + blake2s(f"{name}\0{level}".encode(errors="replace"), digest_size=5).hexdigest()


def _parts(value: object) -> Iterator[object]:
    """A mechanism, and all that it is made of."""
    if isinstance(value, tuple):
        for item in value:
            yield from _parts(item)
    elif is_dataclass(value):
        yield value
        for each in fields(value):
            yield from _parts(getattr(value, each.name))
