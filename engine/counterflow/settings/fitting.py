"""The settings that decide the model: what is measured, and what is known of its causes."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from pydantic import Field, model_validator

from counterflow.settings.fields import AnyCase, Frozen, Text, Texts

File = str | PathLike[str]
RoleName = Literal["decision", "person", "timing", "fact", "hindsight", "id"]


class Group(Frozen):
    """The events that meet every given condition. A list is short for `activities`."""

    activities: Texts = ()
    resources: Texts = ()
    attributes: dict[str, Texts] = {}
    hours: Text | None = None  # "9..17", or "22:00..06:00"
    duration: Text | None = None  # a goal, such as "> 80d"

    @model_validator(mode="before")
    @classmethod
    def _from_activities(cls, value: object) -> object:
        return {"activities": value} if isinstance(value, list | tuple | str) else value


class Measuring(Frozen):
    """The fitting settings that the features' values depend on."""

    target: Text | None = None
    groups: dict[str, Group] = {}
    ordered: dict[str, Texts] = {}
    window: Text = "7d"
    calendar: Text | None = None
    holidays: Path | None = None
    net: Path | None = None
    join: Any = None
    functions: dict[str, Callable[..., object]] = {}
    where: Texts = ()
    end_activities: Texts = ()
    cluster: Text | None = None
    model: Path | None = None


class Fitting(Measuring):
    features: Texts = ()
    roles: dict[str, Annotated[RoleName, AnyCase]] = {}
    sensitive: Texts = ()
    equations: Path | None = None
    knowledge: Path | None = None
    graph: Path | None = None
    required: tuple[tuple[Text, Text], ...] = ()
    forbidden: tuple[tuple[Text, Text], ...] = ()
    tiers: tuple[Texts, ...] = ()
    discovery: Annotated[Literal["default", "gfci", "fci", "pc"], AnyCase] = "default"
    predictor: Annotated[Any, AnyCase] = None
    seed: int = Field(default=0, ge=0)


class FittingKeywords(TypedDict, total=False):
    target: str | None
    """The feature to explain, as in "duration()"."""
    features: Sequence[str]
    """The features to learn from, in place of the defaults."""
    roles: Mapping[str, RoleName]
    """What some features are to the organisation, as in {"Age": "fact"}. These overrule the detectors."""
    sensitive: Sequence[str]
    """Features that are never levers. Answers say whether they changed the outcome."""
    groups: Mapping[str, Sequence[str] | Mapping[str, object] | Group]
    """Named groups of events, which are measured like activities."""
    ordered: Mapping[str, Sequence[object]]
    """A feature's values, lowest first."""
    window: str
    """How far workload features look back."""
    calendar: str | None
    """The working hours of `working_time`, as in "Mon-Fri 09:00-17:00"."""
    holidays: File | None
    """A file of the dates that are closed."""
    net: File | None
    """A Petri net in PNML, for conformance and choices."""
    join: object
    """A file or DataFrame of further case attributes."""
    functions: Mapping[str, Callable[..., object]]
    """Features of your own, each a function of a situation."""
    where: Sequence[str]
    """Conditions that the cases must meet, as in "Amount > 5000"."""
    end_activities: Sequence[str]
    """The activities that finish a case."""
    cluster: str | None
    """An id that the cases of one batch share."""
    equations: File | None
    """A file of given equations. The rest is learned."""
    knowledge: File | None
    """Required and forbidden edges, in Tetrad's format."""
    graph: File | None
    """A causal graph, in Tetrad's format."""
    model: File | None
    """A model file to use in place of learning."""
    required: Sequence[tuple[str, str]]
    """Edges that the model must have, as (cause, effect)."""
    forbidden: Sequence[tuple[str, str]]
    """Edges that it must not have."""
    tiers: Sequence[Sequence[str]]
    """Groups of features, earliest first. None causes one of an earlier group."""
    discovery: Literal["default", "gfci", "fci", "pc"]
    """How the graph is found."""
    predictor: object
    """A correlational model instead: "tree", "lwl", "network" or a scikit-learn estimator."""
    seed: int
    """The same seed gives the same answer."""
