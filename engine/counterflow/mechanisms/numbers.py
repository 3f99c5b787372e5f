"""Mechanisms for amounts and durations."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from counterflow.mechanisms.contract import Noise, Seen, Uses, Values
from counterflow.mechanisms.streams import Draws
from counterflow.mechanisms.terms import Regression, unit
from counterflow.question.values import Floats, Scale

Link = Literal["additive", "log", "proportional"]
RANKS = (np.arange(200) + 0.5) / 200
"""Where the quantiles of a noise are kept."""


def precision(values: Floats) -> float:
    """The largest step that all the values are multiples of, or 0 if there is none down to a thousandth."""
    for scale in (1, 10, 100, 1000):
        scaled = values * scale
        whole = np.round(scaled)
        if len(values) and np.abs(whole).max() < 2**53 and np.abs(scaled - whole).max() < 1e-5:
            return float(np.gcd.reduce(whole.astype(np.int64))) / scale
    return 0.0


@dataclass(frozen=True)
class Domain:
    """The values that a number can take: multiples of `step`, and at least `low`."""

    step: float
    low: float

    @classmethod
    def of(cls, values: Floats) -> "Domain":
        step, least = precision(values), values.min(initial=np.inf)
        positive = min(step, least) if step else least / 100
        return cls(step, float(-np.inf if least < 0 or not len(values) else positive))

    def drawn(self, values: Floats, seen: Seen) -> Floats:
        """What was seen, and `values` where nothing was."""
        values = np.round(values / self.step) * self.step if self.step else values
        return np.where(seen.known, seen.values, np.maximum(values, np.maximum(seen.floor, self.low)))

    def noise(self, value: Floats, seen: Seen, draws: Draws, *arrays: Floats) -> Noise:
        """Where within its step a rounded value lay is noise too."""
        jitter = (
            0.998 * (draws.named("rounding").per_member() - 0.5) if self.step else np.zeros_like(seen.floor)
        )
        return Noise(value, (jitter, np.minimum(np.maximum(seen.floor, self.low), value), *arrays))

    def moved(self, noise: Noise, change: Floats) -> Floats:
        jitter, lowest, *_ = noise.arrays
        if self.step:
            change = np.rint(change / self.step + jitter) * self.step
        return np.maximum(noise.value + change, lowest)


@dataclass(frozen=True, eq=False)
class Number:
    """`mean + noise`, `exp(mean + noise) - pad`, or `max(mean, pad) * noise`."""

    mean: Regression
    link: Link
    pad: float
    quantiles: Floats  # of the noise
    domain: Domain

    def uses(self) -> Uses:
        return self.mean.uses()

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        value, mean = seen.values, np.zeros(1)
        if self.link == "proportional" or not seen.known.all():
            mean = self.mean.at(world)
        if not seen.known.all():
            passed = np.interp(self.residual(self.link, self.pad, seen.floor, mean), self.quantiles, RANKS, 0)
            residual = np.interp(passed + (1 - passed) * draws.uniform(), RANKS, self.quantiles)
            value = self.domain.drawn(self._value(residual, mean), seen)
        kept = [mean + np.zeros_like(seen.floor)] if self.link == "proportional" else []
        return self.domain.noise(value, seen, draws, *kept)

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        change = self.mean.shift(world, changed)
        if self.link == "log":
            change = (noise.value + self.pad) * np.expm1(np.minimum(change, 12))
        elif self.link == "proportional":
            mean = noise.arrays[2]
            change = noise.value * (np.maximum(mean + change, self.pad) / np.maximum(mean, self.pad) - 1)
        return self.domain.moved(noise, change)

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        per, rung = unit(scales[name]), self.mean.rung
        if self.link == "log":
            pad = f" - {self.pad / per:.4g}" if self.pad else ""
            form = "log-linear" if rung == "linear" else f"log link, {rung}"
            return form, f"{name} = exp({self.mean.text(scales, offset=-np.log(per))} + noise){pad}"
        if self.link == "proportional":
            return f"{rung}, proportional noise", f"{name} = ({self.mean.text(scales, per)}) * noise"
        return rung, f"{name} = {self.mean.text(scales, per)} + noise"

    @staticmethod
    def residual(link: Link, pad: float, value: Floats, mean: Floats) -> Floats:
        if link == "log":
            return np.log(np.maximum(value + pad, 1e-300)) - mean
        return value / np.maximum(mean, pad) if link == "proportional" else value - mean

    def _value(self, residual: Floats, mean: Floats) -> Floats:
        if self.link == "log":
            return np.exp(np.minimum(mean + residual, 60)) - self.pad
        return np.maximum(mean, self.pad) * residual if self.link == "proportional" else mean + residual
