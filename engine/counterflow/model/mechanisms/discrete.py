"""Mechanisms for yes/no, ordered and unordered values and for counts. Their noise is kept too."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from counterflow.model.mechanisms.contract import Noise, Seen, Uses, Values, combined
from counterflow.model.mechanisms.responses import logistic
from counterflow.model.mechanisms.streams import Draws
from counterflow.model.mechanisms.terms import Regression
from counterflow.values import Bools, Floats, Scale

_HAIR = 1e-9


@dataclass(frozen=True, eq=False)
class Threshold:
    """One noise against falling hurdles, so that a higher score never gives a lower level."""

    score: Regression
    offsets: Floats  # the log-odds of passing each level, less the score
    levels: Floats
    reach: tuple[float, float, float]  # the usual scores, and the share of a move beyond them that counts

    def uses(self) -> Uses:
        return self.score.uses()

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        level = np.minimum(np.searchsorted(self.levels, seen.values), len(self.offsets))
        cuts = np.concatenate([[-np.inf], -self.offsets, [np.inf]])
        low, high = np.where(seen.known, cuts[level], -np.inf), np.where(seen.known, cuts[level + 1], np.inf)
        score = self.score.at(world) + np.zeros_like(seen.floor)
        latent = _latent(score, low, high, draws)
        drawn = self._level(latent)
        value = seen.values if seen.known.all() else np.where(seen.known, seen.values, drawn)
        return Noise(value, (latent, drawn, score))

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        latent, before, score = noise.arrays
        shift, (low, high, believed) = self.score.shift(world, changed), self.reach
        if believed < 1:
            usual = np.clip(shift, np.minimum(low - score, 0), np.maximum(high - score, 0))
            shift = usual + believed * (shift - usual)
        return _unless_same(self._level(latent + shift), before, noise)

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        first, *others = map(scales[name].format, self.levels)
        if len(others) == 1:
            odds = self.score.text(scales, offset=self.offsets[0])
            return "threshold", f"{name} = {others[0]} if {odds} + noise > 0, else {first}"
        cuts = ", ".join(f"{level} above {-cut:.3g}" for level, cut in zip(others, self.offsets, strict=True))
        return "ordered thresholds", f"{name} = by {self.score.text(scales)} + noise: {first}, then {cuts}"

    def _level(self, latent: Floats) -> Floats:
        if len(self.offsets) == 1:
            return np.asarray(
                self.levels[0] + (latent > -self.offsets[0]) * (self.levels[1] - self.levels[0])
            )
        return self.levels[np.searchsorted(-self.offsets, latent)]


@dataclass(frozen=True, eq=False)
class Repeats:
    """A count as a run of decisions, each with its own noise: whether to go beyond `least`, and then again."""

    least: float
    first: Regression
    again: Regression
    offsets: Floats  # of each decision in turn

    def uses(self) -> Uses:
        return combined(self.first.uses(), self.again.uses())

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        first, again = self.first.at(world), self.again.at(world)
        extra, latents = np.maximum(seen.values - self.least, 0), list[Floats]()
        for turn, offset in enumerate(self.offsets):
            low, high = np.where(extra > turn, 0, -np.inf), np.where(extra == turn, 0, np.inf)
            latent = _latent((again if turn else first) + offset, low, high, draws.named(turn))
            latent = np.where(seen.floor - self.least > turn, np.inf, latent)
            latents.append(np.minimum(latent, latents[-1]) if turn > 1 else latent)
        drawn = self._count(latents, np.zeros(1), np.zeros(1))
        value = (
            seen.values if seen.known.all() else np.where(seen.known, seen.values, np.fmax(drawn, seen.floor))
        )
        return Noise(value, (drawn, *latents))

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        before, *latents = noise.arrays
        count = self._count(latents, self.first.shift(world, changed), self.again.shift(world, changed))
        return _unless_same(count, before, noise)

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        text = f"{name} = {self.least:g}, and one more if {self.first.text(scales, offset=self.offsets[0])} + noise > 0"
        return (
            "repeats",
            f"{text}, and again while {self.again.text(scales, offset=self.offsets[1])} + noise > 0",
        )

    def _count(self, latents: list[Floats], first: Floats, again: Floats) -> Floats:
        further = sum((latent > -again).view(np.int8) for latent in latents[1:])
        return np.asarray(self.least + (latents[0] > -first) * (1.0 + further))


@dataclass(frozen=True, eq=False)
class Choice:
    """Gumbel-max, as a race: each level arrives after an exponential time, and a likelier one runs faster.

    The last score stands for all the `rare` levels, if there are any.
    """

    scores: tuple[Regression, ...]
    levels: Floats
    rare: Floats  # evenly spaced quantiles of the other levels' codes

    def uses(self) -> Uses:
        return combined(*(score.uses() for score in self.scores))

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        odds = [score.at(world) + np.zeros_like(seen.floor) for score in self.scores]
        rates = [logistic(each) for each in odds]
        won: list[Bools] = [seen.values == level for level in self.levels]
        other = seen.known & ~np.isin(seen.values, self.levels)
        winning = np.where(seen.known, -np.log(draws.named("winner").uniform()) / sum(rates), 0)
        times = [
            winning + np.where(wins, 0, -np.log(draws.named(i).uniform()) / rate)
            for i, (wins, rate) in enumerate(zip([*won, other], rates, strict=False))
        ]
        pool = self.rare if len(self.rare) else self.levels
        rare = np.where(other, seen.values, pool[(draws.named("rare").per_member() * len(pool)).astype(int)])
        drawn = self._winner(times, rare)
        value = seen.values if seen.known.all() else np.where(seen.known, seen.values, drawn)
        return Noise(value, (drawn, rare, *odds, *times))

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        before, rare, *arrays = noise.arrays
        odds, times = arrays[: len(self.scores)], arrays[len(self.scores) :]
        for i, score in enumerate(self.scores):
            if (shift := score.shift(world, changed)).any():
                times[i] = times[i] * (logistic(odds[i]) / logistic(odds[i] + shift))
        return _unless_same(self._winner(times, rare), before, noise)

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        labels = [*map(scales[name].format, self.levels), "any other"]
        odds = "; ".join(f"{label}: {s.text(scales)}" for label, s in zip(labels, self.scores, strict=False))
        return "choice", f"{name} = drawn with the log-odds {odds}"

    def _winner(self, times: list[Floats], rare: Floats) -> Floats:
        best, winner = np.full(1, np.inf), rare
        for time, level in zip(times, [*self.levels, rare], strict=False):
            winner = np.where(time < best, level, winner)
            best = np.minimum(best, time)
        return winner


def _latent(score: Floats, low: Floats, high: Floats, draws: Draws) -> Floats:
    """The score plus logistic noise, given that the sum lay between `low` and `high`."""
    under, over = logistic(low - score), logistic(high - score)
    rank = under + (over - under) * draws.uniform()
    return np.clip(score + np.log(rank / (1 - rank)), low + _HAIR, high - _HAIR)


def _unless_same(after: Floats, before: Floats, noise: Noise) -> Floats:
    """An observed value that the mechanism has no level for stays as it was until something moves it."""
    return after if np.all(before == noise.value) else np.where(after == before, noise.value, after)
