"""Replays that keep only the share of an effect that the habit check bears out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.features.timeline import Step
from counterflow.questions.evidence.habits import HiddenCause
from counterflow.replay.predictor import Depth, Twins, Wrapping
from counterflow.values import Floats, Ints, Kind, Scale


@dataclass(frozen=True, eq=False)
class Discounted(Wrapping):
    """A `Predictor`. The decider's own effect is discounted too, as a model mistakes the hidden cause for it."""

    hidden: Sequence[HiddenCause]

    def abduct(self, situations: SituationTable, depth: Depth = Depth.FULL) -> Twins:
        twins = self.inner.abduct(situations, depth)
        scale = situations[situations.target].feature.scale
        for cause in self.hidden:
            column = situations[cause.lever]
            as_it_was = np.where(column.observed, column.values, np.nan)
            twins = _Twins(twins, cause, as_it_was, situations.target, scale)
        return twins


@dataclass(frozen=True, eq=False)
class _Twins:
    inner: Twins
    cause: HiddenCause
    as_it_was: Floats
    target: str
    scale: Scale

    def take(self, situations: Ints) -> Self:
        inner, as_it_was = self.inner.take(situations), self.as_it_was[situations]
        return type(self)(inner, self.cause, as_it_was, self.target, self.scale)

    def timelines(self, changes: Mapping[str, Floats], draws: Ints) -> list[tuple[Step, ...]]:
        return self.inner.timelines(changes, draws)

    def replay(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        drawn = self.inner.replay(changes, wanted)
        if not changes or self.target not in wanted:
            return drawn
        others = {name: values for name, values in changes.items() if name != self.cause.decider}
        held = others | {self.cause.lever: self.as_it_was[None]}
        without, claimed = self.inner.replay(held, [self.target])[self.target], drawn[self.target]
        members = max(claimed.shape[-2], without.shape[-2])
        ranks = ((np.arange(members) + 0.5) / members)[:, None]
        if not self.scale.numeric:
            return drawn | {self.target: np.where(ranks < self.cause.share, claimed, without)}
        errors = np.array([[NormalDist().inv_cdf(rank)] for rank in ranks[:, 0].tolist()])
        shares = np.clip(self.cause.share + self.cause.error * errors, 0, 1)
        kept = without + shares * (claimed - without)
        return drawn | {self.target: np.rint(kept) if self.scale.kind is Kind.COUNT else kept}
