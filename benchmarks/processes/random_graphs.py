"""Random processes, on which to measure how well a graph is discovered."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from counterflow.simulate.run import Draw, Floats, Run
from counterflow.simulate.simulation import Goal, Process

Shape = Callable[[Floats], Floats]

_TARGET = "Result@Close"
_CURVES: tuple[Shape, ...] = (
    lambda x: np.tanh(2 * x),
    lambda x: np.logaddexp(0, 3 * x),
    np.square,  # this and the rest are not monotone
    np.abs,
    lambda x: np.sin(2 * x),
)
_NOISES: tuple[Draw, ...] = (
    lambda rng, n: rng.normal(0, 1, n),
    lambda rng, n: rng.uniform(-1.7, 1.7, n),
    lambda rng, n: rng.laplace(0, 0.7, n),
    lambda rng, n: rng.gumbel(0, 0.8, n),
)


@dataclass(frozen=True)
class _Term:
    parent: str
    weight: float
    shape: Shape


@dataclass(frozen=True, eq=False)
class _Equations:
    terms: dict[str, list[_Term]]  # by feature, causes first
    noises: dict[str, Draw]
    _scales: dict[object, tuple[float, float]] = field(default_factory=dict)

    def __call__(self, run: Run) -> None:
        for name, terms in self.terms.items():
            total = run.draw(self.noises[name])
            for term in terms:
                total += term.weight * self._standard(term, term.shape((run.values[term.parent] - 100) / 10))
            run.set(name, np.round(100 + 10 * self._standard(name, total), 2))
        for activity in dict.fromkeys(name.partition("@")[2] for name in self.terms):
            run.step(activity, run.factor(0.5))

    def _standard(self, key: object, values: Floats) -> Floats:
        """Scaled as in the first run, so that a feature's spread does not betray its place in the order."""
        mean, spread = self._scales.setdefault(key, (values.mean(), values.std()))
        return (values - mean) / spread


def random_process(seed: int, features: int = 20, edges: int = 40, cases: int = 2000) -> Process:
    """Three features to an activity, then the target. A third of the edges are nonlinear."""
    generator = np.random.default_rng([seed, features, edges])
    labels = generator.permutation(features - 1) + 1  # nor do the names betray it
    names = [f"x{label:02}@Step {place // 3 + 1}" for place, label in enumerate(labels)]
    parents = generator.choice(names, generator.integers(3, 7), replace=False).tolist()
    others = generator.choice(list(combinations(names, 2)), edges - len(parents), replace=False).tolist()
    pairs = [*others, *((parent, _TARGET) for parent in parents)]
    terms: dict[str, list[_Term]] = {name: [] for name in (*names, _TARGET)}
    for place, (parent, child) in zip(generator.permutation(edges), pairs, strict=True):
        shape = _CURVES[place % len(_CURVES)] if place < edges / 3 else np.positive
        terms[child].append(_Term(parent, generator.choice([-1, 1]) * generator.uniform(0.4, 1), shape))
    noises = {name: _NOISES[generator.integers(len(_NOISES))] for name in terms}
    return Process(_Equations(terms, noises), _TARGET, Goal.at_most(100), tuple(sorted(names)), cases)
