"""What a measure is, and the one decorator that defines one."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from counterflow.features.situations import Measured, Situations, whole_cases
from counterflow.features.table import Nature
from counterflow.values import Kind

Compute = Callable[..., Measured]


class Takes(StrEnum):
    """A measure's arguments, as errors and `inspect` show them."""

    NOTHING = ""
    STEP = "ACTIVITY"
    PAIR = "ACTIVITY, ACTIVITY"
    STEPS = "ACTIVITY, ..."
    POINTS = "ACTIVITY or DATE, ACTIVITY or DATE"
    DEADLINE = "DURATION or DATE"
    PLACE = "PLACE"
    ATTRIBUTE = "NAME@ACTIVITY"
    NAME = "ATTRIBUTE"
    LIMIT = "ACTIVITY, ACTIVITY, DURATION"
    FEATURES = "FEATURE, FEATURE"


@dataclass(frozen=True)
class Measure:
    """`compute` takes the situations and the arguments. `cut` takes the process and the arguments."""

    word: str
    takes: Takes
    perspective: str
    kind: Kind
    nature: Nature
    label: str  # a template: {0} and {1} are the arguments, {all} lists them
    cut: Callable[..., Situations] = lambda process, *_: whole_cases(process)  # its situations as a target
    total: bool = False  # it sums over the instances of its steps
    elapsed: bool = False  # it holds all the time that passes, whatever the activity
    of_occurrence: bool = False  # it says whether or how often its steps happen, so they are no causes of it
    needs_starts: bool = False
    needs_resources: bool = False
    needs_calendar: bool = False
    costly: bool = False  # `inspect` lists it without computing it

    def __call__(self, compute: Compute) -> Compute:
        MEASURES[self.word, self.takes] = (self, compute)
        return compute


MEASURES: dict[tuple[str, Takes], tuple[Measure, Compute]] = {}


@dataclass(frozen=True)
class Term:
    """A feature name, resolved against a log."""

    name: str
    measure: Measure
    compute: Compute
    arguments: tuple[str, ...]
    steps: tuple[str, ...]  # the arguments that are activities or groups
    operands: tuple["Term", ...] = ()  # the arguments that are features

    def over(self, situations: Situations) -> Measured:
        return self.compute(situations, *self.arguments)

    @property
    def is_attribute(self) -> bool:
        return self.measure.perspective in ("case", "data") and not self.measure.word

    @property
    def step(self) -> str | None:
        """The one activity or group that it is measured at."""
        return self.steps[0] if len(self.steps) == 1 else None
