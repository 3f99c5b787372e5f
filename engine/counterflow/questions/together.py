"""Features that only move together: the alternatives of a choice, a copy and its original, and a tie."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from counterflow.features.table import Cell, Column, Feature, Nature, SituationTable
from counterflow.features.timeline import Step
from counterflow.model.mechanisms.numbers import precision
from counterflow.replay.predictor import Depth, Predictor, Twins
from counterflow.roles.choices import Choice
from counterflow.roles.redundancy import Tie
from counterflow.values import Floats, Ints, Kind, Scale

NONE = "none of them"


def with_choices(table: SituationTable, choices: Iterable[Choice]) -> SituationTable:
    """With a category for each choice, just before its first alternative, that says which way it went."""
    first = {min(each.alternatives, key=list(table.columns).index): each for each in choices}
    columns: dict[str, Column] = {}
    for name, column in table.columns.items():
        if name in first:
            columns[first[name].name] = _choice_column(table, first[name])
        columns[name] = column
    return replace(table, columns=columns)


def way_taken(choice: Choice, values: Mapping[str, Floats]) -> Floats:
    """The index of the alternative that is above 0. None of them comes last, or is missing."""
    taken = np.array(np.broadcast_arrays(*(values[name] for name in choice.alternatives)))
    none = np.where(np.isnan(taken).all(axis=0) | (not choice.optional), np.nan, len(choice.alternatives))
    return np.where((taken > 0).any(axis=0), (taken > 0).argmax(axis=0), none)


def _choice_column(table: SituationTable, choice: Choice) -> Column:
    columns = [table[name] for name in choice.alternatives]
    first = columns[0].feature
    ways = [each.feature.attribute or each.feature.activity or each.feature.name for each in columns]
    scale = Scale(Kind.CATEGORY, (*ways, *[NONE] * choice.optional))
    if first.nature is Nature.OCCURRENCE:
        feature = Feature(choice.name, scale, Nature.SETTING, "the route")
    else:
        feature = Feature(choice.name, scale, Nature.SETTING, "the choice", first.activity, first.gate)
    values = way_taken(choice, {each.feature.name: each.values for each in columns})
    pending = np.any([each.cells == Cell.PENDING for each in columns], axis=0)
    cells = np.where(np.isnan(values), np.where(pending, Cell.PENDING, Cell.SKIPPED), Cell.OBSERVED)
    return Column(feature, values, cells.astype(np.int8), np.fmin.reduce([each.moments for each in columns]))


@dataclass(frozen=True, eq=False)
class Copy:
    """The values of a copy that the log has, and those of its original beside them."""

    name: str
    original: str
    values: Floats
    originals: Floats

    @classmethod
    def of(cls, copy: Column, original: Column) -> Self:
        both = copy.observed & original.observed
        values, first = np.unique(copy.values[both], return_index=True)
        return cls(copy.feature.name, original.feature.name, values, original.values[both][first])

    def moved(self, values: Floats) -> Floats:
        """Beyond the values seen, a copy that is a number goes on in a straight line."""
        slope = (self.originals[-1] - self.originals[0]) / (self.values[-1] - self.values[0])
        beyond = values - np.clip(values, self.values[0], self.values[-1])
        return np.asarray(np.interp(values, self.values, self.originals) + slope * beyond)


@dataclass(frozen=True)
class Solved:
    """A tie whose last feature in the model is a lever. When that is pulled, one that is no lever gives way."""

    tie: Tie
    lever: str
    follower: str
    step: float

    @classmethod
    def of(cls, tie: Tie, lever: str, levers: Collection[str], table: SituationTable) -> Self | None:
        """The finest of those that are set with the lever follows, as it needs the least rounding."""
        others = [table[name] for name in tie.names if name not in levers]
        others = [each for each in others if each.feature.activity == table[lever].feature.activity]
        if not others:
            return None
        finest = max(others, key=lambda each: len(np.unique(each.values)))
        return cls(tie, lever, finest.feature.name, precision(finest.values[finest.observed]))

    def moved(self, changes: Mapping[str, Floats], observed: Mapping[str, Floats]) -> Floats:
        after = {name: changes.get(name, observed[name]) for name in self.tie.names}
        after = {name: np.where(np.isnan(values), observed[name], values) for name, values in after.items()}
        solved = self.tie.solved(self.follower, observed, after | {self.lever: changes[self.lever]})
        return np.round(np.round(solved / self.step) * self.step, 9) if self.step else solved


@dataclass(frozen=True, eq=False)
class Together:
    """A `Predictor` that knows each choice as one feature, and moves along what cannot stay behind."""

    inner: Predictor
    choices: Sequence[Choice] = ()
    copies: Sequence[Copy] = ()
    solved: Sequence[Solved] = ()

    @property
    def exact(self) -> bool:
        return self.inner.exact

    def paths(self, feature: str) -> list[tuple[str, ...]]:
        moved = self._moved.get(feature, (feature,))
        found = (
            tuple(n for n in path if n not in moved) for name in moved for path in self.inner.paths(name)
        )
        return sorted(dict.fromkeys(found), key=len)

    def stable(self, feature: str) -> bool:
        return any(map(self.inner.stable, self._moved.get(feature, (feature,))))

    def abduct(self, situations: SituationTable, depth: Depth = Depth.FULL) -> Twins:
        tied = {name: situations[name].values for each in self.solved for name in each.tie.names}
        return _Twins(self, self.inner.abduct(situations, depth), tied)

    def spelled_out(self, changes: Mapping[str, Floats], tied: Mapping[str, Floats]) -> dict[str, Floats]:
        """The changes as the model's own features. What is given itself wins over what would move along."""
        along: dict[str, Floats] = {}
        for copy in (each for each in self.copies if each.name in changes):
            along[copy.original] = copy.moved(changes[copy.name])
        for tie in (each for each in self.solved if each.lever in changes):
            along[tie.follower] = tie.moved(changes, tied)
        for choice in self.choices:
            if (way := changes.get(choice.name)) is not None:
                along |= {
                    n: np.where(np.isnan(way), np.nan, way == i) for i, n in enumerate(choice.alternatives)
                }
        given = {name: values for name, values in changes.items() if name not in self._choices}
        return along | {n: np.where(np.isnan(v), along[n], v) if n in along else v for n, v in given.items()}

    @cached_property
    def _choices(self) -> dict[str, Choice]:
        return {choice.name: choice for choice in self.choices}

    @cached_property
    def _moved(self) -> dict[str, tuple[str, ...]]:
        moved = {choice.name: choice.alternatives for choice in self.choices}
        moved |= {each.name: (each.name, each.original) for each in self.copies}
        return moved | {each.lever: (each.lever, each.follower) for each in self.solved}


@dataclass(frozen=True, eq=False)
class _Twins:
    together: Together
    inner: Twins
    tied: Mapping[str, Floats]

    def take(self, situations: Ints) -> Self:
        tied = {name: values[situations] for name, values in self.tied.items()}
        return type(self)(self.together, self.inner.take(situations), tied)

    def timelines(self, changes: Mapping[str, Floats], draws: Ints) -> list[tuple[Step, ...]]:
        return self.inner.timelines(self.together.spelled_out(changes, self.tied), draws)

    def replay(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        choices = [choice for choice in self.together.choices if choice.name in wanted]
        needed = {*wanted, *(name for choice in choices for name in choice.alternatives)}
        needed -= {choice.name for choice in choices}
        drawn = self.inner.replay(self.together.spelled_out(changes, self.tied), needed)
        return drawn | {choice.name: way_taken(choice, drawn) for choice in choices}
