"""What `inspect` shows about a feature."""

from dataclasses import dataclass

import numpy as np

from counterflow.features.table import Cell, Column


@dataclass(frozen=True)
class Offer:
    name: str
    kind: str
    perspective: str
    example: str  # a typical value; empty where the feature is listed without being computed
    missing: float | None  # for an attribute, the share of the cases reaching it that lack a value


def offer(column: Column, perspective: str, *, attribute: bool) -> Offer:
    feature = column.feature
    values = column.values[column.observed]
    reached = len(values) + int(np.sum(column.cells == Cell.UNRECORDED))
    if feature.scale.numeric:
        shown = values[values != 0] if values.any() else values
        example = np.quantile(shown, 0.5, method="lower") if len(shown) else np.nan
    else:
        example = np.bincount(values.astype(np.int64)).argmax() if len(values) else np.nan
    missing = float(1 - len(values) / max(reached, 1)) if attribute else None
    return Offer(
        feature.name, feature.scale.kind.value, perspective, feature.scale.format(float(example)), missing
    )
