"""Trying plans on a batch of situations: what each lever may become there, and what comes of it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from typing import Self

import numpy as np

from counterflow.features.table import Cell, Nature, SituationTable
from counterflow.progress import pulse
from counterflow.questions.evidence.overlap import UNKNOWN
from counterflow.questions.levers import Lever
from counterflow.questions.question import Question
from counterflow.questions.waits import Leeway
from counterflow.replay.predictor import Depth, Twins
from counterflow.values import Bools, Floats, Ints, Kind

_CHUNK = 8192
_FINER = 4
_LOWEST_COUNTS = 2  # as to skip a step altogether may end the case otherwise

Scorer = Callable[[Floats], tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Plans:
    """Candidates in the papers' sense, a column each: a value for some levers in one situation."""

    situation: Ints
    values: Floats  # (levers, plans); NaN where the lever is left alone
    chance: Floats
    progress: Floats  # the share of the way to the goal, which guides the search while the chance is 0

    def __len__(self) -> int:
        return len(self.situation)

    def __getitem__(self, plans: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, field.name)[..., plans] for field in fields(self)))

    @classmethod
    def joined(cls, many: Sequence[Self]) -> Self:
        return cls(
            *(np.concatenate([getattr(p, field.name) for p in many], axis=-1) for field in fields(cls))
        )

    @property
    def used(self) -> Bools:
        return ~np.isnan(self.values)

    @property
    def merit(self) -> Floats:
        return merit(self.chance, self.progress)


def merit(chance: Floats, progress: Floats) -> Floats:
    return chance + 0.05 * progress


class Trial:
    def __init__(
        self, question: Question, levers: Sequence[Lever], table: SituationTable, twins: Twins
    ) -> None:
        self.question, self.levers, self.table, self.twins = question, levers, table, twins
        self.closer: Trial | None = None
        self._shallow: Callable[[Depth], Twins] = cache(partial(question.predictor.abduct, table))

    def rough(self) -> "Trial":
        """With fewer draws, and a little more confidence asked to make up for it."""
        confidence = max(min(self.question.confidence + 0.03, 0.94), self.question.confidence)
        return self._at(Depth.ROUGH, replace(self.question, confidence=confidence))

    def at_a_glance(self) -> "Trial":
        """With too few draws to tell a chance, which is left to this one."""
        glance = self._at(Depth.GLANCE, self.question)
        glance.closer = self
        return glance

    def part(self, question: Question, levers: Ints, situations: Ints) -> "Trial":
        """For another question on some of its levers and situations, which may become what they may here."""
        chosen = [self.levers[index] for index in levers.tolist()]
        part = Trial(question, chosen, self.table.take(situations), self.twins.take(situations))
        offers = (self._open[index] for index in levers.tolist())
        part._open = [None if each is None else each[:, situations] for each in offers]
        part._shallow = lambda depth: self._shallow(depth).take(situations)
        return part

    def _at(self, depth: Depth, question: Question) -> "Trial":
        other = Trial(question, self.levers, self.table, self._shallow(depth))
        other.current, other._open, other._ruled_out = self.current, self._open, self._ruled_out
        other._leeways, other.gap, other._shallow = self._leeways, self.gap, self._shallow
        return other

    def scored(self, situations: Ints, values: Floats) -> Plans:
        chance, progress = self.scorer(situations)(values[:, None])
        return Plans(situations, values, chance[0], progress[0])

    @cached_property
    def current(self) -> Floats:
        """The levers' values, as (levers, situations). One that is still to come has its expected value."""
        drawn = self.twins.replay({}, [lever.name for lever in self.levers])
        middles = [middle(drawn[lever.name][0], lever.ordered) for lever in self.levers]
        return np.array(middles).reshape(len(self.levers), len(self.table))

    @cached_property
    def nothing(self) -> Plans:
        """Doing nothing, in each situation."""
        return self.scored(np.arange(len(self.table)), np.full((len(self.levers), len(self.table)), np.nan))

    def permits(self, index: int, values: Floats, situations: Ints) -> Bools:
        """Whether the lever at `index` may take each of `values`, a column per situation."""
        allowed = self.within_limits(index, values, situations)
        offered = np.ones(1, dtype=bool)
        if (opened := self._open[index]) is not None:
            points = _points(self.levers[index])
            if self.levers[index].ordered:
                nearest = np.searchsorted((points[1:] + points[:-1]) / 2, np.nan_to_num(values))
            else:
                nearest = (values[..., None] == points).argmax(-1)
            offered = opened[nearest, situations]
        if leeway := self._leeways.get(self.levers[index].name):
            longer = values > self.current[index, situations]
            shorter = leeway.take(situations).allows(values)
            offered = np.where(longer, self._may_lengthen(self.levers[index]), shorter)
        return np.asarray(allowed & offered)

    def _may_lengthen(self, wait: Lever) -> bool:
        """That slow cases end better is rarely their slowness, so only the user makes that a lever."""
        is_asked_for = wait.feature.part or wait.name not in self.question.unnamed
        return is_asked_for and not self.question.wants_it_sooner

    def candidates(self, index: int) -> Floats:
        """The values to try first, a column per situation, with NaN for those that it may not take."""
        lever, everyone = self.levers[index], np.arange(len(self.table))
        values = lever.grid[:, None] + np.zeros(len(everyone))
        if leeway := self._leeways.get(lever.name):
            shortest = leeway.shortest(lever.step or 1.0)[None]
            values = shortest if self.only_shrinks[index] else np.vstack([shortest, values])
        allowed = self.permits(index, values, everyone)
        if self.monotone[index] and not lever.feature.wait:  # the counts between are left to the refinement
            allowed &= (allowed.cumsum(0) <= _LOWEST_COUNTS) | (values > self.current[index])
        return np.where(allowed, values, np.nan)

    def snapped(self, index: int, values: Floats, situations: Ints) -> Floats:
        """The nearest values that the lever may take; NaN where there is none."""
        lever = self.levers[index]
        leeway = self._leeways.get(lever.name)
        near = leeway.take(situations).at_most(values, lever.step or 1.0) if leeway else lever.snap(values)
        return np.where(self.permits(index, near, situations), near, np.nan)

    @cached_property
    def waits(self) -> Bools:
        """Which levers are waits."""
        return np.array([lever.feature.wait for lever in self.levers], dtype=bool)

    @cached_property
    def only_shrinks(self) -> Bools:
        """The waits of which the shortest is the best."""
        has_leeway = np.array([lever.name in self._leeways for lever in self.levers], dtype=bool)
        return np.asarray(has_leeway & self.question.wants_it_sooner)

    @cached_property
    def monotone(self) -> Bools:
        """Those, and where a glance must do, the counts: fewer rounds are taken to be quicker."""
        counts = np.array([lever.feature.nature is Nature.OCCURRENCE for lever in self.levers], dtype=bool)
        return np.asarray(
            self.only_shrinks | (counts & self.question.glances & self.question.wants_it_sooner)
        )

    def within_limits(self, index: int, values: Floats, situations: Ints) -> Bools:
        """The same, whether or not cases like these have had the values."""
        lever, current = self.levers[index], self.current[index, situations]
        column = self.table[lever.name]
        pending = column.cells[situations] == Cell.PENDING
        movable = np.where(self.table.finished[situations], column.observed[situations], pending)
        differs = np.abs(values - current) > 1e-9
        allowed = (
            movable & (differs | (pending & ~np.isnan(values))) & ~((values - current) * lever.direction < 0)
        )
        allowed &= ~(pending & (values < column.values[situations]))
        allowed &= ~((values > lever.gap[0]) & (values < lever.gap[1]))
        return np.asarray(allowed)

    def lacks_overlap(self, values: Floats, situations: Ints) -> Bools:
        """Of values as `distance` takes them: whether a plan has an alternative that like cases never get."""
        lacks = np.zeros(values.shape[1:], dtype=bool)
        for index, ruled_out in self._ruled_out.items():
            chosen = values[index][..., None] == self.levers[index].grid
            lacks |= (chosen & ruled_out[:, situations].T).any(-1) & (
                values[index] != self.current[index, situations]
            )
        return lacks

    def distance(self, values: Floats, situations: Ints) -> Floats:
        """Of values with the levers on the first axis and the situations on the last."""
        each = (lever.distance(values[i], self.current[i, situations]) for i, lever in enumerate(self.levers))
        return np.round(sum(each, np.zeros(values.shape[1:])), 12)

    def size(self, used: Bools) -> Ints:
        """How many changes are listed: a lever takes along the features that are tied to it."""
        names = [lever.name for lever in self.levers]
        dragged = (used[np.isin(names, leaders)].any(0) for leaders in self.question.followers.values())
        return np.asarray(sum(dragged, used.sum(0)))

    def changes(self, values: Floats) -> dict[str, Floats]:
        used = np.logical_not(np.isnan(values).all(axis=(1, 2))).tolist()
        return {lever.name: values[i] for i, lever in enumerate(self.levers) if used[i]}

    def scorer(self, situations: Ints) -> Scorer:
        """A function from values, as (levers, candidates, situations), to their chance and progress."""
        twins, wanted = self.twins.take(situations), [self.table.target, *self.question.guarded]

        def score(values: Floats) -> tuple[Floats, Floats]:
            chance, progress = np.empty((2, *values.shape[1:]))
            stride = max(1, _CHUNK // max(len(situations), 1))
            for part in (slice(first, first + stride) for first in range(0, values.shape[1], stride)):
                pulse()
                drawn = twins.replay(self.changes(values[:, part]), wanted)
                chance[part], progress[part] = self.judged(drawn, values[:, part], situations)
            return chance, progress

        return score

    def judged(self, drawn: Mapping[str, Floats], values: Floats, situations: Ints) -> tuple[Floats, Floats]:
        """The chance and progress of candidates, from their replay."""
        chance, progress = self._judge(drawn, situations)
        chance = np.minimum(chance, self.question.surest) + np.zeros(values.shape[1:])
        for lever, own in zip(self.levers, values, strict=True):
            chance = np.minimum(chance, lever.surest(own))
        if (unseen := self.lacks_overlap(values, situations)).any():
            chance = np.where(unseen, np.minimum(chance, UNKNOWN), chance)
        return np.round(chance * self._familiarity(values, situations), 6), progress

    def _familiarity(self, values: Floats, situations: Ints) -> Floats:
        """A level that the model does not know does worse than all its k known ones with a chance of 1 in k + 1."""
        forced, factor = self.changes(values), np.ones(1)
        for name, known in self.question.known_levels.items():
            unknown = (self.table[name].values[situations] >= known) | (
                forced.get(name, np.zeros(1)) >= known
            )
            factor = factor * np.where(unknown, known / (known + 1), 1.0)
        return factor

    def _judge(self, drawn: Mapping[str, Floats], situations: Ints) -> tuple[Floats, Floats]:
        goal, target = self.question.goal, drawn[self.table.target]
        if goal is None:
            return np.zeros(1), np.zeros(1)
        if (kept := self.question.kept(drawn, self.table, situations)) is not None:
            target = np.where(kept, target, np.nan)
        chance = goal.met(target).mean(axis=(1, 2))
        if goal.values:
            return chance, chance
        left = np.fmin(goal.shortfall(target) / self.gap[situations], 2.0)
        return chance, np.round(1 - left.mean(axis=(1, 2)), 9)

    @cached_property
    def gap(self) -> Floats:
        """How far each situation is from the goal, at most."""
        assert self.question.goal
        target = self.twins.replay({}, [self.table.target])[self.table.target]
        gap = np.nan_to_num(self.question.goal.shortfall(target)).max(axis=(0, 1, 2))
        return np.where(gap > 0, gap, 1.0)

    @cached_property
    def _leeways(self) -> dict[str, Leeway]:
        return self.question.leeways.about(self.table).of if self.question.leeways else {}

    @cached_property
    def _open(self) -> list[Bools | None]:
        """For the levers that the user did not name: which of their `_points` are on offer in each situation."""
        unnamed = {*self.question.unnamed} - self._leeways.keys()
        return [
            self._on_offer(each) if each.name in unnamed and len(each.grid) else None for each in self.levers
        ]

    def _on_offer(self, lever: Lever) -> Bools:
        overlap, table, points = self.question.overlap, self.table, _points(lever)
        offered = np.ones((len(points), len(table)), dtype=bool)
        if lever.feature.nature is Nature.OCCURRENCE:
            offered &= _repeatable(lever, table)
        return offered & overlap.on_offer(lever.name, points, table) if overlap else offered

    @cached_property
    def _ruled_out(self) -> dict[int, Bools]:
        """For the other levers, by index: the alternatives that cases like these never get."""
        if (overlap := self.question.overlap) is None:
            return {}
        lacking = {
            index: overlap.ruled_out(lever.name, lever.grid, self.table)
            for index, lever in enumerate(self.levers)
            if lever.name not in self.question.unnamed and overlap.record.is_choice(lever.name)
        }
        return {index: each for index, each in lacking.items() if each.any()}


def _points(lever: Lever) -> Floats:
    """The grid and, where the lever has values between those, some of them."""
    grid = lever.grid
    if not lever.step:
        return grid
    between = np.interp(np.arange(0, len(grid) - 1, 1 / _FINER), np.arange(len(grid)), grid)
    return np.union1d(grid, lever.snap(between))


def _repeatable(lever: Lever, table: SituationTable) -> Bools:
    """Going round once more may change an outcome, but it saves no time. A deciding step stays done, or not."""
    grid, done = _points(lever)[:, None], table[lever.name].values
    timed = table[table.target].feature.scale.kind is Kind.DURATION
    modest = ~(grid > (np.maximum(done, 1) if timed else done + 1))
    return np.asarray(modest & (grid > 0) & (done > 0) if lever.feature.ending else modest)


def ranked(draws: Floats, shares: Sequence[float]) -> Floats:
    """Quantiles of (repeats, members, situations) that are among the draws, however often those repeat."""
    ordered = np.sort(draws.reshape(-1, draws.shape[-1]), axis=0)
    return ordered[[math.ceil(share * len(ordered) - 1e-9) - 1 for share in shares]]


def middle(draws: Floats, ordered: bool) -> Floats:
    """The median of (repeats, members, situations), or of a category the likeliest level."""
    if ordered:
        return np.asarray(ranked(draws, [0.5])[0])
    flat = np.sort(np.nan_to_num(draws.reshape(-1, draws.shape[-1]), nan=-1), axis=0)
    place = np.arange(len(flat))[:, None]
    run = place - np.maximum.accumulate(np.where(flat != np.roll(flat, 1, axis=0), place, 0), axis=0)
    level = flat[run.argmax(0), np.arange(flat.shape[1])]
    return np.where(level < 0, np.nan, level)
