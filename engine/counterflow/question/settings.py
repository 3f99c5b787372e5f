"""The one settings type behind Python keywords, command-line flags and study files."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from counterflow.errors import InputError, did_you_mean
from counterflow.files import read_text


def _text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return value if value is None or isinstance(value, list | dict) else str(value)


def _several(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_several)]
AnyCase = BeforeValidator(_lower)
_FILES = ("equations", "knowledge", "graph", "model", "net", "join")


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Limit(_Frozen):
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


class Group(_Frozen):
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


class Reading(_Frozen):
    """How to read a file whose header does not say."""

    case_column: str | None = None
    activity_column: str | None = None
    timestamp_column: str | None = None
    start_column: str | None = None
    date_format: str | None = None
    encoding: str | None = None


class Settings(Reading):
    table: bool = False

    target: Text | None = None
    features: Texts = ()
    groups: dict[str, Group] = {}
    ordered: dict[str, Texts] = {}  # a feature's levels, lowest first
    window: Text = "7d"
    net: Path | None = None
    join: Any = None  # a file or DataFrame of case attributes
    functions: dict[str, Callable[..., object]] = {}
    where: Texts = ()
    end_activities: Texts = ()
    cluster: Text | None = None

    equations: Path | None = None
    knowledge: Path | None = None
    graph: Path | None = None
    model: Path | None = None
    required: tuple[tuple[Text, Text], ...] = ()
    forbidden: tuple[tuple[Text, Text], ...] = ()
    tiers: tuple[Texts, ...] = ()
    discovery: Annotated[Literal["default", "gfci", "fci", "pc"], AnyCase] = "default"
    predictor: Annotated[Any, AnyCase] = None  # "tree", "lwl", "network" or a scikit-learn estimator
    seed: int = Field(default=0, ge=0)

    goal: Text | None = None
    actionable: Texts = ()
    fixed: Texts = ()
    sensitive: Texts = ()
    as_of: Text | None = None
    limits: dict[str, Limit] = {}
    case_limits: dict[Text, dict[str, Limit]] = {}
    max_changes: int | None = Field(default=None, ge=1)
    confidence: float = Field(default=0.9, gt=0, le=1)
    distance: Annotated[Literal["range", "mad"], AnyCase] = "range"
    k: int = Field(default=8, ge=1)
    cases: Texts = ()
    situation: int | None = Field(default=None, ge=1)

    n_jobs: int = 1
    scheduler: str | None = None

    @property
    def limited(self) -> tuple[str, ...]:
        """The features that have a limit, in the study or in a case."""
        return tuple(
            dict.fromkeys(name for some in (self.limits, *self.case_limits.values()) for name in some)
        )

    def replace(self, **changes: object) -> Self:
        """These settings with `changes`, checked."""
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            raise InputError(" ".join(map(_problem, error.errors()[:3]))) from error

    def to_toml(self) -> str:
        """The text of a study file. Files are named in full, so that it runs from any folder."""
        live = [
            name for name in ("join", "predictor") if not isinstance(getattr(self, name), str | Path | None)
        ]
        if live or self.functions:
            raise InputError(
                f"A study file cannot hold the Python object given as '{(*live, 'functions')[0]}'."
            )
        stored = self.model_dump(mode="json", exclude_defaults=True)
        return tomli_w.dumps(
            stored | {key: str(Path(stored[key]).resolve()) for key in _FILES if key in stored}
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


def _problem(error: Mapping[str, Any]) -> str:
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        known = [*Settings.model_fields, *Limit.model_fields, *Group.model_fields]
        return f"There is no setting '{place}'.{did_you_mean(str(error['loc'][-1]), known)}"
    return (
        f"The setting '{place}' cannot be {error['input']!r}: {error['msg'].removeprefix('Value error, ')}."
    )
