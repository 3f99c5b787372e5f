"""Everything that explaining a batch of situations needs, small enough to send to a worker."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from counterflow.features.table import Nature, SituationTable
from counterflow.goal import Goal
from counterflow.questions.evidence.comparison import Comparison
from counterflow.questions.evidence.habits import HiddenCause
from counterflow.questions.evidence.overlap import Overlap
from counterflow.questions.levers import Lever
from counterflow.questions.precedent import Precedents
from counterflow.questions.waits import Leeways
from counterflow.replay.predictor import Predictor
from counterflow.roles.choices import Choice
from counterflow.roles.redundancy import Tie
from counterflow.settings import Limit
from counterflow.values import Bools, Floats, Ints

_FEW_LEVERS = 4


@dataclass(frozen=True, eq=False)
class Question:
    predictor: Predictor
    goal: Goal | None
    precedents: Precedents
    comparison: Comparison | None = None  # None where a model file is applied to too few cases
    overlap: Overlap | None = None  # None there too, and for given equations, which hold for any case
    confounded: Collection[str] = ()  # features whose edges may stand for a hidden cause
    hidden: Sequence[HiddenCause] = ()  # that the habit check has shown
    levers: Sequence[Lever] = ()  # those with a stable path to the target
    refused: Mapping[str, str] = field(default_factory=dict)  # levers that the user named in vain, and why
    unnamed: Collection[str] = ()  # levers that the user did not name, which keep to what like cases had
    assumed: Collection[str] = ()  # decisions that may be findings
    going_on: Collection[str] = ()  # unnamed counts of work that is taken up again until it is done
    sensitive: Sequence[Lever] = ()
    causes: Sequence[str] = ()  # of the target, in causal order
    facts: Mapping[str, str] = field(
        default_factory=dict
    )  # attributes among them that are no levers, and why
    doubts: Mapping[str, str] = field(default_factory=dict)  # what to say wherever such a feature is changed
    known_levels: Mapping[str, int] = field(default_factory=dict)  # a model file knows no level from there on
    markers: Sequence[str] = ()  # counts that tell the endings apart
    choices: Sequence[Choice] = ()
    ties: Sequence[Tie] = ()
    followers: Mapping[str, Sequence[str]] = field(default_factory=dict)  # listed with the levers they follow
    bounds: Mapping[str, tuple[Lever, Limit]] = field(default_factory=dict)  # the user's, on tied features
    leeways: Leeways | None = None  # of the waits that the user has given no range
    laid_out: bool = False  # each draw of the target is a timeline, which is dear
    says_why: bool = True
    confidence: float = 0.9
    most_changes: int | None = None
    k: int = 8
    seed: int = 0

    @property
    def surest(self) -> float:
        """A learned model's draws cannot show more, nor can few cases."""
        return 1.0 if self.predictor.exact else min(0.995, 1 - 2 / (len(self.precedents.table) + 2))

    @property
    def gain(self) -> float:
        """The chance that a further change must add. Levers that nobody asked for must add more."""
        return 0.05 if self.unnamed else 0.02

    @property
    def frugal(self) -> bool:
        """Of many levers that nobody named, only those that help alone are combined, at their best values."""
        return len(self.unnamed) > _FEW_LEVERS

    @property
    def glances(self) -> bool:
        """Whether plans are many and dear, and a few draws show how near the goal each comes."""
        return self.frugal and self.laid_out and self.goal is not None and not self.goal.values

    @cached_property
    def wants_it_sooner(self) -> bool:
        """Whether the target is a time that no longer wait can bring nearer to the goal."""
        target = self.precedents.table[self.precedents.table.target].feature
        wants_more = self.goal is not None and target.scale.numeric and self.goal.high == np.inf
        return target.nature is Nature.TIME and not wants_more

    @cached_property
    def guarded(self) -> list[str]:
        """The features that `kept` looks at."""
        return [*self.markers, *(name for tie in self.ties for name in tie.names)]

    def kept(self, drawn: Mapping[str, Floats], table: SituationTable, situations: Ints) -> Bools | None:
        """The draws in which the case ends as it did and ties hold, or None for all: only those can succeed."""
        checks = [tie.holds(drawn) for tie in self.ties]
        for name in self.markers:
            same = (drawn[name] > 0) == (table[name].values[situations] > 0)
            checks.append(same | (table.endings[situations] < 0))
        for name, (lever, limit) in self.bounds.items():
            value, before = drawn[name], table[name].values[situations]
            outside = (value < lever.grid.min(initial=np.inf)) | (value > lever.grid.max(initial=-np.inf))
            outside = outside | ((value - before) * lever.direction < 0)
            if (limit.values or limit.step) and len(lever.grid):
                outside = outside | (lever.snap(value) != value)
            checks.append(~outside | (value == before))
        failing = [check for check in checks if not check.all()]
        return np.logical_and.reduce(np.broadcast_arrays(*failing)) if failing else None
