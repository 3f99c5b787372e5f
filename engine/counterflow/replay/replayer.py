"""The causal model as the `Predictor` that questions are put to."""

from dataclasses import dataclass

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.model.causal_model import CausalModel
from counterflow.replay import predictor
from counterflow.replay.predictor import Depth
from counterflow.replay.timed_twins import TimedTwins
from counterflow.replay.timeline import Timeline
from counterflow.replay.twins import Twins

_DRAWS, _ROUGH_DRAWS = 192, 48


@dataclass(frozen=True, eq=False)
class Replayer:
    model: CausalModel
    timeline: Timeline | None = None  # of a time target

    @property
    def exact(self) -> bool:
        return self.model.exact

    def paths(self, feature: str) -> list[tuple[str, ...]]:
        return self.model.paths(feature)

    def stable(self, feature: str) -> bool:
        return self.model.stable(feature)

    def abduct(self, situations: SituationTable, depth: Depth = Depth.FULL) -> predictor.Twins:
        wiring, seed = self.model.wiring, self.model.seed
        if self.timeline and not np.isnan(situations.starts).all():  # an imagined case has no trace
            return TimedTwins.of(self.timeline, wiring, situations, seed, depth)
        return Twins.of(wiring, situations, seed, _DRAWS if depth is Depth.FULL else _ROUGH_DRAWS)
