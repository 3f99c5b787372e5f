"""A process with its noise drawn: the log that it wrote, and what any change would truly have done."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from counterflow.simulate.events import event_log
from counterflow.simulate.run import DAY, Bools, Changes, Floats, Ints, Noise, Run


@dataclass(frozen=True)
class Goal:
    text: str  # as the product takes it
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def within(cls, days: float) -> Self:
        return cls(f"<= {days}d", high=days * DAY)

    @classmethod
    def at_most(cls, value: float) -> Self:
        return cls(f"<= {value}", high=value)

    @classmethod
    def at_least(cls, value: float) -> Self:
        return cls(f">= {value}", low=value)

    def shortfall(self, values: Floats) -> Floats:
        return np.maximum(np.maximum(self.low - values, values - self.high), 0)


@dataclass(frozen=True)
class Silly:
    """Advice that may meet the goal, but that nobody would take."""

    fault: str
    touching: tuple[str, ...] = ()  # activities of which nothing may be changed
    spoils: Callable[[Run, Run], Bools] | None = None  # of the case as it was and as advised
    tied: tuple[str, ...] = ()  # set in one act, so those that the advice does not move stay as they were


@dataclass(frozen=True)
class Process:
    play: Callable[[Run], None]
    target: str
    goal: Goal
    levers: tuple[str, ...]
    cases: int = 3000
    lifecycle: bool = False
    exact: bool = False  # an observed case fixes all of the noise that bears on its target
    silly: Silly | None = None


class Simulation:
    """Cases are named "1", "2", and so on. Durations are in seconds."""

    def __init__(self, process: Process, seed: int = 0) -> None:
        self.process = process
        self.target = process.target
        self.goal = process.goal.text
        self.actionable = process.levers
        self._noise = Noise(process.cases, seed)
        self.observed = self.run(np.arange(process.cases), {})
        self.features = tuple(name for name in self.observed.values if name != self.target)

    @cached_property
    def events(self) -> pd.DataFrame:
        return event_log(self.observed, self._noise.seed, self.process.lifecycle)

    def run(self, rows: Ints, changes: Changes) -> Run:
        run = Run(self._noise, rows, changes)
        self.process.play(run)
        if self.target == "duration()":
            run.set(self.target, run.clock)
        return run

    def shortfall(self, run: Run) -> Floats:
        return self.process.goal.shortfall(run.values[self.target])

    def spoilt(self, run: Run) -> Bools:
        silly = self.process.silly
        if silly and silly.spoils:
            return silly.spoils(self.run(run.rows, {}), run)
        return np.zeros(len(run.rows), dtype=bool)

    def missed(self, most: int | None = None) -> Ints:
        """The rows of the first cases that miss the goal."""
        return np.flatnonzero(self.shortfall(self.observed) > 0)[:most]

    def code(self, name: str, value: Any) -> float:
        """The number that stands for a value of the product's JSON."""
        levels = self.observed.levels.get(name)
        return float(levels.index(value) if levels else value)

    def replay(self, case: str, changes: Mapping[str, object]) -> Any:
        """The target that `case` would have had."""
        forced = {name: np.array([self.code(name, value)]) for name, value in changes.items()}
        if unknown := forced.keys() - set(self.features):
            raise KeyError(f"The process does not set {sorted(unknown)}.")
        value = self.run(np.array([int(case) - 1]), forced).values[self.target].item()
        levels = self.observed.levels.get(self.target)
        return levels[int(value)] if levels else value

    @cached_property
    def edges(self) -> tuple[tuple[str, str], ...]:
        """The true graph, by experiment: vary one feature, hold the others, see whose equation responds."""
        edges: list[tuple[str, str]] = []
        for cause in self.features:
            run = self.run(self.observed.rows, self.observed.values | self._shuffled(cause))
            edges += [
                (cause, name) for name, was in self.observed.values.items() if any(run.unforced[name] != was)
            ]
        return tuple(edges)

    @cached_property
    def non_causes(self) -> frozenset[str]:
        """The features that move no case's target."""
        was = self.observed.values[self.target]
        return frozenset(
            name
            for name in self.features
            if np.array_equal(self.run(self.observed.rows, self._shuffled(name)).values[self.target], was)
        )

    def _shuffled(self, name: str) -> dict[str, Floats]:
        return {name: np.random.default_rng(0).permutation(self.observed.values[name])}
