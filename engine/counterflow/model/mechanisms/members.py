"""A mechanism in the first few members of its ensemble, which is much less to replay."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from counterflow.model.mechanisms.composite import Mixture
from counterflow.model.mechanisms.contract import Mechanism
from counterflow.model.mechanisms.terms import Regression


def in_first(mechanism: Mechanism, members: int) -> Mechanism:
    narrowed: Mechanism = _narrowed(mechanism, members)
    return narrowed


def _narrowed(part: Any, members: int) -> Any:
    if isinstance(part, Regression):
        return part.in_first(members)
    if isinstance(part, Mixture):
        used, chosen, sizes = np.unique(part.chosen[:members], return_inverse=True, return_counts=True)
        variants = tuple(_narrowed(part.variants[i], size) for i, size in zip(used, sizes, strict=True))
        return variants[0] if len(variants) == 1 else Mixture(variants, chosen)
    if isinstance(part, tuple):
        return tuple(_narrowed(each, members) for each in part)
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{f.name: _narrowed(getattr(part, f.name), members) for f in fields(part)})
    return part
