"""One pass of many cases through a process's equations.

A process is a function of a `Run`. It draws noise, sets features and takes steps, on whole arrays and in the
same order whatever the values are, so the n-th draw is the same noise in the log and in every replay.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Changes = Mapping[str, Floats]  # NaN leaves the feature of that row to its equation
Draw = Callable[[np.random.Generator, int], ArrayLike]

DAY = 86_400


@dataclass
class Noise:
    cases: int
    seed: int
    _streams: dict[int, Floats] = field(default_factory=dict)

    def stream(self, number: int, draw: Draw) -> Floats:
        if number not in self._streams:
            generator = np.random.default_rng([self.seed, number])
            self._streams[number] = np.asarray(draw(generator, self.cases), dtype=float)
        return self._streams[number]


@dataclass(frozen=True, eq=False)
class Step:
    activity: str
    happens: Bools
    start: Floats  # seconds since the case arrived
    end: Floats


class Run:
    """`rows` are the cases to play, and may repeat. A category's value is the index of its level."""

    def __init__(self, noise: Noise, rows: Ints, changes: Changes) -> None:
        self.rows = rows
        self.arrivals = rows  # cases with the same number arrive together
        self.clock: Floats = np.zeros(len(rows))
        self.values: dict[str, Floats] = {}
        self.unforced: dict[str, Floats] = {}  # what each equation gave
        self.levels: dict[str, Sequence[object]] = {}
        self.steps: list[Step] = []
        self._noise = noise
        self._changes = changes
        self._draws = 0

    def draw(self, draw: Draw, shared_by: Ints | None = None) -> Floats:
        self._draws += 1
        return self._noise.stream(self._draws, draw)[self.rows if shared_by is None else shared_by]

    def uniform(self, low: float = 0, high: float = 1, shared_by: Ints | None = None) -> Floats:
        return self.draw(lambda rng, n: rng.uniform(low, high, n), shared_by)

    def whole(self, low: int, high: int, shared_by: Ints | None = None) -> Floats:
        return self.draw(lambda rng, n: rng.integers(low, high + 1, n), shared_by)

    def normal(self, spread: float = 1, shared_by: Ints | None = None) -> Floats:
        return self.draw(lambda rng, n: rng.normal(0, spread, n), shared_by)

    def factor(self, spread: float, shared_by: Ints | None = None) -> Floats:
        """Log-normal noise around 1."""
        return self.draw(lambda rng, n: rng.lognormal(0, spread, n), shared_by)

    def chance(self, log_odds: ArrayLike) -> Bools:
        return self.draw(lambda rng, n: rng.logistic(size=n)) < np.asarray(log_odds)

    def batches(self, count: int) -> Ints:
        """Each case's batch. Their sizes are very unequal, and a batch arrives at once."""
        numbers = self.draw(lambda rng, n: np.sort(rng.choice(count, n, p=rng.dirichlet(np.ones(count)))))
        self.arrivals = numbers.astype(np.int64)
        return self.arrivals

    def set(self, name: str, value: ArrayLike, levels: Sequence[object] = ()) -> Floats:
        """Give a feature its value, unless it is forced. `name` is as the product spells it."""
        unforced = np.broadcast_to(np.asarray(value, dtype=float), self.rows.shape)
        forced = self._changes.get(name)
        self.unforced[name] = unforced
        self.values[name] = unforced if forced is None else np.where(np.isnan(forced), unforced, forced)
        if levels:
            self.levels[name] = levels
        return self.values[name]

    def choose(
        self, name: str, levels: Mapping[str, float], leaning: ArrayLike = 0, shared_by: Ints | None = None
    ) -> Floats:
        """Set a category, and return the number that `levels` gives it. `leaning` favours later levels."""
        scores = [self.draw(lambda rng, n: rng.gumbel(size=n), shared_by) for _ in levels]
        pull = np.arange(len(levels))[:, None] * np.asarray(leaning)
        chosen = self.set(name, np.argmax(scores + pull, axis=0), tuple(levels))
        return np.asarray(np.take(list(levels.values()), chosen.astype(int)), dtype=np.float64)

    def step(
        self, activity: str, days: ArrayLike = 0, wait: ArrayLike = 0, when: ArrayLike = True, by: str = ""
    ) -> None:
        """Wait, then work. `by` names people, between spaces, of whom it makes no difference who does it."""
        resource = f"org:resource@{activity}"
        if by and resource not in self.values:
            self.set(resource, self.whole(0, by.count(" ")), by.split())
        happens = np.broadcast_to(np.asarray(when, dtype=bool), self.rows.shape)
        start = self.clock + np.rint(np.multiply(wait, DAY))
        end = start + np.rint(np.multiply(days, DAY))
        self.steps.append(Step(activity, happens, start, end))
        self.clock = np.where(happens, end, self.clock)

    def count(self, activity: str) -> Floats:
        return np.asarray(
            sum(step.happens for step in self.steps if step.activity == activity), dtype=np.float64
        )

    def recorded(self, name: str) -> Floats:
        """A feature as the log has it: NaN where its activity did not happen."""
        _, at, activity = name.partition("@")
        return np.where(self.count(activity) > 0, self.values[name], np.nan) if at else self.values[name]
