"""The settings of a question. None of them changes the model."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from pydantic import Field, model_validator

from counterflow.settings.fields import AnyCase, Frozen, Text, Texts


class Limit(Frozen):
    """What may be done with one lever. `"10..20"` and `(10, 20)` are short for `low` and `high`."""

    low: Text | None = None
    high: Text | None = None
    values: Texts = ()
    step: Text | None = None
    direction: Annotated[Literal["up", "down"] | None, AnyCase] = None
    cost: float = Field(default=1.0, gt=0, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _from_range(cls, value: object) -> object:
        if isinstance(value, str):
            value = [end.strip() or None for end in value.split("..")]
        if not isinstance(value, list | tuple):
            return value
        if len(value) != 2:
            raise ValueError("a range is written LOW..HIGH")
        return {"low": value[0], "high": value[1]}


class Asking(Frozen):
    goal: Text | None = None
    actionable: Texts = ()
    fixed: Texts = ()
    as_of: Text | None = None
    limits: dict[str, Limit] = {}
    case_limits: dict[Text, dict[str, Limit]] = {}
    max_changes: int | None = Field(default=None, ge=1)
    confidence: float = Field(default=0.9, gt=0, le=1)
    distance: Annotated[Literal["range", "mad"], AnyCase] = "range"
    k: int = Field(default=8, ge=1)
    cases: Texts = ()
    situation: int | None = Field(default=None, ge=1)

    sample: int | None = Field(default=None, ge=1)
    n_jobs: int = 1
    scheduler: str | None = None

    @property
    def limited(self) -> tuple[str, ...]:
        """The features that have a limit, in the study or in a case."""
        return tuple(
            dict.fromkeys(name for some in (self.limits, *self.case_limits.values()) for name in some)
        )


Limits = Mapping[str, str | tuple[object, object] | Mapping[str, object] | Limit]


class AskingKeywords(TypedDict, total=False):
    goal: str | None
    """What is good: "<= 5d", "== true", "in a,b" or "10..20"."""
    actionable: Sequence[str]
    """The features that explanations may change, in place of the default levers."""
    fixed: Sequence[str]
    """Features to take off the default levers."""
    as_of: str | None
    """Keep to the levers that could be set by this activity."""
    limits: Limits
    """What may be done with a lever: a range such as "10..20", or the keys of a `Limit`."""
    case_limits: Mapping[str, Limits]
    """The same for single cases."""
    max_changes: int | None
    """The most changes in one explanation."""
    confidence: float
    """The chance of meeting the goal to ask for."""
    distance: Literal["range", "mad"]
    """How the size of a change is measured."""
    k: int
    """The most explanations for a case."""
    cases: Sequence[str | int]
    """The cases that `explain()` answers for."""
    situation: int | None
    """Which situation, in a case that has several."""
    sample: int | None
    """Explain only so many of the cases that miss the goal, and scale the summary."""
    n_jobs: int
    """Processes to explain with; -1 is one per core."""
    scheduler: str | None
    """A Dask scheduler to explain on."""
