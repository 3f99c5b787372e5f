"""Mechanisms for amounts and durations."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterflow.model.mechanisms.contract import Noise, Seen, Uses, Values
from counterflow.model.mechanisms.streams import Draws
from counterflow.model.mechanisms.terms import Regression, unit
from counterflow.values import Floats, Scale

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


@dataclass(frozen=True)
class Link:
    """The scale on which a number is a sum: its own, or with `log` that of `log(number + pad)`.

    Without `log`, `pad` is the least mean that the spread is taken to follow, or 0 where it follows none.
    """

    log: bool
    pad: float

    @property
    def power(self) -> float:
        """Of the mean, that the number's spread grows with if the noise is even on this scale."""
        return float(self.log)

    @property
    def scalable(self) -> bool:
        return self.log or self.pad > 0

    def apply(self, values: Floats) -> Floats:
        return np.log(np.maximum(values + self.pad, 1e-300)) if self.log else values

    def undo(self, linked: Floats) -> Floats:
        return np.exp(np.minimum(linked, 60)) - self.pad if self.log else linked

    def level(self, mean: Floats) -> Floats:
        """The log of the number's typical size."""
        return mean if self.log else np.log(np.maximum(mean, self.pad))

    def spread(self, mean: Floats, slope: float) -> Floats:
        return np.exp(np.clip(slope * self.level(mean), -200, 200)) if slope else np.ones(1)


@dataclass(frozen=True, eq=False)
class Number:
    """On the link's scale, a mean plus noise whose spread follows the mean with a `slope`.

    Noise that is purely added or multiplied is kept whole. `mixed` noise, as of a count or a sum of steps, is
    partly drawn anew when the mean moves, since the log cannot show which share of it goes along.
    """

    mean: Regression
    link: Link
    slope: float
    mixed: float
    misfit: float  # the doubt from curves not found and from uneven noise, in spreads of the noise
    quantiles: Floats  # of the noise
    domain: Domain
    plausible: tuple[float, float] = (-np.inf, np.inf)  # no change moves a value out of this range
    effect: Regression | None = None  # on the log of the value itself, where the link's pad dilutes it

    def uses(self) -> Uses:
        return self.mean.uses()

    def abduct(self, world: Values, seen: Seen, draws: Draws) -> Noise:
        value = seen.values
        if seen.known.all() and self._plain:
            return self.domain.noise(value, seen, draws)
        mean = self.mean.at(world) + np.zeros_like(seen.floor)
        spread = self.link.spread(mean, self.slope)
        if not seen.known.all():
            ranks = draws.uniform()
            if np.isfinite(seen.floor).any():
                passed = np.interp((self.link.apply(seen.floor) - mean) / spread, self.quantiles, RANKS, 0)
                passed = np.where(np.isfinite(seen.floor), passed, 0)
                ranks = passed + (1 - passed) * ranks
            drawn = self._quantile(ranks)
            value = self.domain.drawn(self.link.undo(mean + spread * drawn), seen)
        if self._plain:
            return self.domain.noise(value, seen, draws)
        rank = draws.named("anew").per_member()
        anew = 0.58 * np.log(rank / (1 - rank)) * spread * self._deviation
        return self.domain.noise(value, seen, draws, mean, self.link.apply(value) - mean, anew)

    def predict(self, world: Values, changed: Values, noise: Noise) -> Floats:
        change = (self.effect or self.mean).shift(world, changed)
        if not self._plain and change.any():
            change = self._with_noise(change, *noise.arrays[2:])
        if self.link.log:
            change = self._scaled(noise.value, change)
        low, high = self.plausible
        change = np.clip(change, np.minimum(low - noise.value, 0), np.maximum(high - noise.value, 0))
        return self.domain.moved(noise, change)

    def describe(self, name: str, scales: Mapping[str, Scale]) -> tuple[str, str]:
        per, rung, power = unit(scales[name]), self.mean.rung, self.link.power + self.slope
        spread = f", spread to the power {power:.1f} of the mean" if self.slope else ""
        if self.link.log:
            pad = f" - {self.link.pad / per:.4g}" if self.link.pad else ""
            form = "log-linear" if rung == "linear" else f"log link, {rung}"
            return form + spread, f"{name} = exp({self.mean.text(scales, offset=-np.log(per))} + noise){pad}"
        if power == 1:
            return f"{rung}, proportional noise", f"{name} = ({self.mean.text(scales, per)}) * noise"
        return rung + spread, f"{name} = {self.mean.text(scales, per)} + noise"

    @property
    def _plain(self) -> bool:
        return not (self.slope or self.mixed or self.misfit)

    @cached_property
    def _deviation(self) -> float:
        return float(self.quantiles[2:-2].std()) + 1e-300

    def _quantile(self, ranks: Floats) -> Floats:
        """`RANKS` are evenly spaced, so they need no search."""
        places = np.clip(np.nan_to_num(ranks) * len(RANKS) - 0.5, 0, len(RANKS) - 1)
        below = places.astype(np.int64)
        steps = np.diff(self.quantiles, append=self.quantiles[-1])
        return np.asarray(self.quantiles.take(below) + (places - below) * steps.take(below))

    def _scaled(self, value: Floats, change: Floats) -> Floats:
        """What a change on the log scale adds to the value. One that was next to nothing can still rise."""
        padded = (change > 0) | (self.effect is None)
        return np.asarray((value + self.link.pad * padded) * np.expm1(np.minimum(change, 12)))

    def _with_noise(self, change: Floats, mean: Floats, residual: Floats, anew: Floats) -> Floats:
        """The change of the mean, and with it that of the noise."""
        total, doubt = change, np.zeros(1)
        if self.misfit:
            typical = self.link.spread(mean, self.slope) * self._deviation
            doubt = self.misfit**2 * np.square(np.minimum(np.abs(change), typical) / typical)
        if self.slope or self.mixed:
            rise = self.link.level(mean + change) - self.link.level(mean)
            widening = np.exp(np.clip(self.slope * rise, -3, 3))
            total = change + residual * (widening - 1)
            doubt = (doubt - np.expm1(-self.mixed * np.abs(rise))) * np.square(widening)
        return total + anew * np.sqrt(doubt)
