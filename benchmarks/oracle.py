"""What someone who knows the equations and each case's noise could do with the levers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.simulate.run import Bools, Floats, Ints
from counterflow.simulate.simulation import Simulation

_TRIES = 6000  # lever values per case
_SWEEP = 41
_JUMPS = 200


@dataclass(frozen=True)
class Lever:
    name: str
    low: float
    high: float
    decimals: int  # -2 where every value is a multiple of 100
    ordered: bool

    def at(self, shares: Floats) -> Floats:
        """The values at those shares of the observed range. NaN, for "leave it", stays NaN."""
        return np.round(self.low + np.clip(shares, 0, 1) * (self.high - self.low), self.decimals)

    def distance(self, before: Floats, after: Floats) -> Floats:
        moved = np.nan_to_num(np.abs(after - before))
        return np.asarray(moved / (self.high - self.low) if self.ordered else np.sign(moved))


def lever(simulation: Simulation, name: str) -> Lever:
    values = simulation.observed.recorded(name)
    values = values[~np.isnan(values)]
    decimals = next((d for d in range(-2, 6) if np.allclose(np.round(values, d), values, rtol=0)), 6)
    return Lever(name, values.min(), values.max(), decimals, name not in simulation.observed.levels)


def fixable(simulation: Simulation, rows: Ints) -> Bools:
    """Whether any in-range change of the levers would have met the goal, without being silly."""
    levers = [lever(simulation, name) for name in simulation.actionable]
    generator = np.random.default_rng(0)
    shape = (len(rows), _TRIES // len(levers), len(levers))
    tries = np.where(generator.random(shape) < 0.2, np.nan, generator.uniform(-0.2, 1.2, shape))
    best, short = _best(tries, _shortfalls(simulation, rows, levers, tries))
    for index in [*range(len(levers))] * 2:
        open_ = short > 0
        tries = np.repeat(best[open_, None], _SWEEP + 1, axis=1)
        tries[:, 1:, index] = np.linspace(0, 1, _SWEEP)
        best[open_], short[open_] = _best(tries, _shortfalls(simulation, rows[open_], levers, tries))
    return np.equal(short, 0)


def least_distance(simulation: Simulation, rows: Ints, names: Sequence[str], working: Floats) -> Floats:
    """The distance of the least change of `names` that works, searched around values that are known to."""
    levers = [lever(simulation, name) for name in names]
    lows, highs = np.array([(lever.low, lever.high) for lever in levers]).T
    observed = np.column_stack([simulation.observed.values[name][rows] for name in names])
    start, best = ((values - lows) / (highs - lows) for values in (observed, working))
    generator = np.random.default_rng(0)
    for spread in 0.5 ** np.arange(1, 10):
        jumps = generator.normal(0, spread, (len(rows), _JUMPS, len(levers)))
        tries = np.where(generator.random(jumps.shape) < 0.15, start[:, None], best[:, None] + jumps)
        tries[:, 0] = best
        far = sum(lever.distance(observed[:, [i]], lever.at(tries[..., i])) for i, lever in enumerate(levers))
        best, least = _best(tries, np.where(_shortfalls(simulation, rows, levers, tries) == 0, far, np.inf))
    return least


def _shortfalls(simulation: Simulation, rows: Ints, levers: Sequence[Lever], tries: Floats) -> Floats:
    """`tries` holds shares of the ranges, by case, try and lever."""
    repeated = np.repeat(rows, tries.shape[1])
    run = simulation.run(
        repeated, {each.name: each.at(tries[..., i].ravel()) for i, each in enumerate(levers)}
    )
    return np.where(simulation.spoilt(run), np.inf, simulation.shortfall(run)).reshape(tries.shape[:2])


def _best(tries: Floats, costs: Floats) -> tuple[Floats, Floats]:
    return tries[np.arange(len(tries)), costs.argmin(axis=1)], costs.min(axis=1)
