"""How well the model foresees which later cases meet the goal, from their attributes, people and route."""

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.model.causal_model import CausalModel
from counterflow.questions.check.results import Band, Predictions, Standing
from counterflow.questions.evidence.bounds import AGREEING, wilson_interval
from counterflow.questions.trial import ranked
from counterflow.replay.imagining import unrecorded
from counterflow.replay.replayer import Replayer
from counterflow.values import Bools, Floats

_BANDS = 5  # of equal width
_FEWEST = 10  # cases in a band that is shown
_ERRORS_90 = 1.645
_CLOSE, _FAR = (
    0.1,
    0.2,
)  # the calibration error, beyond its sampling error, of chances that held and that failed


def predictions(model: CausalModel, later: SituationTable, goal: Goal, earlier_share: float) -> Predictions:
    """The stretches of a time target are hidden along with it, since they would give it away."""
    hidden = [later.target, *(name for name, column in later.columns.items() if column.feature.part)]
    drawn = Replayer(model).abduct(unrecorded(later, hidden)).replay({}, [later.target])[later.target][0]
    observed = later[later.target].values
    stated, met = goal.met(drawn).mean(axis=(0, 1)), goal.met(observed)
    band = np.minimum((stated * _BANDS).astype(np.int64), _BANDS - 1)
    independence = len(np.unique(later.clusters)) / len(later)
    bands = [_band(stated[band == i], met[band == i], independence) for i in np.unique(band)]
    sizes = [each.cases for each in bands]
    error = np.average([abs(each.stated - each.met) for each in bands], weights=sizes)
    certain_error = np.average(
        [max(each.interval[0] - each.stated, each.stated - each.interval[1], 0) for each in bands],
        weights=sizes,
    )
    gains = np.square(met - earlier_share) - np.square(met - stated)
    margin = AGREEING * gains.std() / np.sqrt(independence * len(gains))
    if certain_error > _FAR or gains.mean() < -margin - 0.1 * np.square(met - earlier_share).mean():
        standing = Standing.FAILED
    elif error > _CLOSE:
        standing = Standing.PARTLY if certain_error > _CLOSE / 2 else Standing.UNCLEAR
    else:
        standing = Standing.HELD
    low, high = ranked(drawn, [0.05, 0.95])
    numeric = later[later.target].feature.scale.numeric
    return Predictions(
        standing,
        len(later),
        float(stated.mean()),
        float(met.mean()),
        float(error),
        float(gains.sum() / max(np.square(met - earlier_share).sum(), 1e-9)),
        float(np.mean((observed >= low) & (observed <= high))) if numeric else None,
        tuple(each for each in bands if each.cases >= _FEWEST),
    )


def _band(stated: Floats, met: Bools, independence: float) -> Band:
    share = float(met.mean())
    return Band(
        len(met), float(stated.mean()), share, wilson_interval(share, independence * len(met), _ERRORS_90)
    )
