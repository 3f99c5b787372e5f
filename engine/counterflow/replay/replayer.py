"""The causal model as the `Predictor` that questions are put to."""

from dataclasses import dataclass

from counterflow.features.table import SituationTable
from counterflow.model.causal_model import CausalModel
from counterflow.replay import predictor
from counterflow.replay.twins import Twins

_DRAWS, _ROUGH_DRAWS = 192, 48


@dataclass(frozen=True, eq=False)
class Replayer:
    model: CausalModel

    @property
    def exact(self) -> bool:
        return self.model.exact

    def paths(self, feature: str) -> list[tuple[str, ...]]:
        return self.model.paths(feature)

    def stable(self, feature: str) -> bool:
        return self.model.stable(feature)

    def abduct(self, situations: SituationTable, rough: bool = False) -> predictor.Twins:
        return Twins.of(self.model.wiring, situations, self.model.seed, _ROUGH_DRAWS if rough else _DRAWS)
