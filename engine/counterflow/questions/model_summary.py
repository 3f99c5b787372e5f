"""What `learn` tells about a model, as plain values."""

from dataclasses import dataclass

from counterflow.features.table import Feature


@dataclass(frozen=True)
class MechanismSummary:
    feature: Feature
    equation: str  # readable; durations in days
    form: str  # "linear", "log-linear", "given", ...
    fit: float | None  # held-out share of variation explained; None without parents


@dataclass(frozen=True)
class Effect:
    """The target's mean over the whole log with `feature` set to `before`, and to `after`, in every case.

    For a target that is not a number, the means are the share of cases with the value `level`.
    """

    feature: Feature
    before: float
    after: float
    mean_before: float
    mean_after: float
    interval: tuple[float, float]  # the central 90% of their difference
    level: float | None = None


@dataclass(frozen=True)
class ModelSummary:
    rows: int
    members: int
    mechanisms: tuple[MechanismSummary, ...]
    effects: tuple[Effect, ...]
    checks: tuple[str, ...]  # findings in plain words; none means that all passed
