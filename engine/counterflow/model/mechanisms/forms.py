"""Fitting each form of mechanism, and scoring it by its likelihood so that forms compare."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from counterflow.features.table import Nature
from counterflow.model.mechanisms.contract import Mechanism
from counterflow.model.mechanisms.design import Design, parents
from counterflow.model.mechanisms.dilution import undiluted
from counterflow.model.mechanisms.discrete import Choice, Repeats, Threshold
from counterflow.model.mechanisms.fitting import SEARCHED, Pilot, pilot
from counterflow.model.mechanisms.numbers import RANKS, Domain, Link, Number
from counterflow.model.mechanisms.responses import Continuous, Hurdles, log_density, log_frequency, logistic
from counterflow.model.mechanisms.streams import generator
from counterflow.model.mechanisms.terms import Regression, Term
from counterflow.values import Bools, Floats, Ints

NEXT_TO_NOTHING = 0.05  # of the mean
_MOST_REPEATS = 12
_FEWEST_EXCEPTIONS = 5


@dataclass(frozen=True, eq=False)
class Draft:
    """A mechanism fitted to the data as it is, which `build` fits again for the given members."""

    parents: frozenset[str]
    blocks: Floats  # the log-likelihood of each
    price: float
    pilots: Sequence[Pilot]
    build: Callable[[Ints], Mechanism]

    @property
    def score(self) -> float:
        return float(self.blocks.sum()) - self.price

    @property
    def unfinished(self) -> bool:
        return any(each.unfinished for each in self.pilots)

    def contenders(self) -> list[str]:
        """The parents, then the features that came close."""
        return parents(term for each in self.pilots for term in each.contenders)


@dataclass(frozen=True, eq=False)
class Forms:
    """The forms of the feature `name`, which has `values` on the design's rows."""

    design: Design
    values: Floats
    name: str
    rounds: int
    start: Sequence[Term] = ()

    def explained_by(self, names: Collection[str]) -> float:
        """The share of the variance that a plain sum of those features explains."""
        columns = [np.nan_to_num(self.design.sample.table[name].values[self.design.mask]) for name in names]
        lines = np.array([np.ones(len(self.values)), *columns])
        slopes = np.linalg.lstsq(lines @ lines.T, lines @ self.values)[0]
        return float(1 - (self.values - slopes @ lines).var() / self.values.var())

    def head(self) -> "Forms":
        """On the rows that terms are searched on."""
        if self.design.rough or len(self.values) < 1.3 * SEARCHED:
            return self
        return replace(self, design=self.design.head(SEARCHED), values=self.values[:SEARCHED])

    def narrowed(self, names: Collection[str]) -> "Forms":
        return replace(self, design=self.design.narrowed(names))

    @property
    def skewed(self) -> bool:
        """Whether the values are more symmetric on a log scale."""
        return _skew(np.log(self.values + self._pad)) < _skew(self.values)

    def constant(self) -> Draft:
        value = float(self.values[0]) if len(self.values) else np.nan

        def build(members: Ints) -> Number:
            mean = Regression((), np.zeros((0, len(members))), np.full(len(members), value))
            return Number(mean, Link(False, 0.0), 0.0, 0.0, 0.0, np.zeros(len(RANKS)), Domain(0.0, -np.inf))

        return self._draft([], np.zeros(len(self.values)), build)

    def additive(self) -> Draft:
        floor = max(float(np.quantile(self.values, 0.02)) / 2, self._pad) if self.values.min() >= 0 else 0.0
        return self._number(Link(False, floor))

    def log(self) -> Draft:
        return self._number(Link(True, self._pad))

    def threshold(self) -> Draft:
        levels, level = np.unique(self.values, return_inverse=True)
        passed = level > np.arange(len(levels) - 1)[:, None]
        found = self._pilot(self._deciding(passed[0]), Hurdles(passed, np.ones_like(passed)))
        offsets = np.minimum.accumulate(found.fit.offsets)
        failures, successes = found.fit.fitted[~passed[0]], found.fit.fitted[passed[-1]]
        reach = float(np.quantile(failures, 0.2)), float(np.quantile(successes, 0.8)), found.believed
        edges = np.concatenate([[np.inf], offsets, [-np.inf]])
        chance = logistic(found.fit.fitted + edges[level]) - logistic(found.fit.fitted + edges[level + 1])
        return self._draft(
            [found],
            np.log(np.maximum(chance, 1e-12) / self._width),
            lambda members: Threshold(found.resampled(members), offsets, levels, reach),
            len(offsets) - 1,
        )

    def repeats(self) -> Draft:
        least = float(self.values.min())
        turns = np.arange(min(int(self.values.max() - least), _MOST_REPEATS))[:, None]
        passed, tried = self.values - least > turns, self.values - least >= turns
        more, rows = passed[0], self.design.mask.copy()
        rows[rows] = more
        once, again = Hurdles(passed[:1], tried[:1]), Hurdles(passed[1:, more], tried[1:, more])
        first = self._pilot(self._deciding(more), once)
        further = self._pilot(
            Design(self.design.sample, rows, self.design.candidates, (), self.design.rough), again
        )
        likelihood = once.log_likelihood(first.fit)
        likelihood[more] += again.log_likelihood(further.fit)
        offsets = np.concatenate([first.fit.offsets, further.fit.offsets])
        return self._draft(
            [first, further],
            likelihood - np.log(self._width),
            lambda members: Repeats(least, first.resampled(members), further.resampled(members), offsets),
        )

    def choice(self, most_levels: int) -> Draft:
        codes, counts = np.unique(self.values, return_counts=True)
        levels = codes[np.argsort(-counts, kind="stable")[: most_levels + (len(codes) == most_levels + 1)]]
        others = ~np.isin(self.values, levels)
        rare = np.quantile(self.values[others], RANKS[::4], method="lower") if others.any() else np.zeros(0)
        sides = np.array([*(self.values == level for level in levels), *([others] if len(rare) else [])])
        everyone = np.ones((1, len(self.values)), dtype=bool)
        pilots = [self._pilot(self.design, Hurdles(side[None], everyone)) for side in sides]
        rates = np.array([logistic(found.fit.fitted + found.fit.offsets) for found in pilots])

        def build(members: Ints) -> Choice:
            scores = [(found.resampled(members), found.fit.offsets) for found in pilots]
            return Choice(tuple(replace(s, intercepts=s.intercepts + o) for s, o in scores), levels, rare)

        return self._draft(pilots, np.log((rates * sides).sum(0) / rates.sum(0)), build)

    def _pilot(self, design: Design, hurdles: Hurdles) -> Pilot:
        """A handful of exceptions would find a cause in anything."""
        if min(hurdles.passed.sum(), (hurdles.tried & ~hurdles.passed).sum()) < _FEWEST_EXCEPTIONS:
            design = design.narrowed(())
        return pilot(design, hurdles, self.rounds, self.start if design.candidates else ())

    def _deciding(self, happened: Bools) -> Design:
        """For a step that decides the ending: without the steps that only cases of one ending ever reach.

        They show that a case got far, and would seem to bring its ending about.
        """
        table = self.design.sample.table
        if not (table[self.name].feature.ending and table[self.name].feature.nature is Nature.OCCURRENCE):
            return self.design

        def survivor(name: str) -> bool:
            step = table.columns.get(table[name].feature.gate or name)
            if step is None or step.feature.nature is not Nature.OCCURRENCE or step.feature.ending:
                return False
            reached = happened[step.values[self.design.mask] > 0]
            return not 0.01 * len(reached) < reached.sum() < 0.99 * len(reached)

        return self.design.narrowed([name for name in self.design.candidates if not survivor(name)])

    def _number(self, link: Link) -> Draft:
        found = pilot(self.design, Continuous(link.apply(self.values), link), self.rounds, self.start)
        fit, spread = found.fit, link.spread(found.fit.fitted, found.fit.slope)

        def build(members: Ints) -> Number:
            quantiles = np.quantile((link.apply(self.values) - fit.fitted) / spread, RANKS, method="hazen")
            mean, misfit = found.resampled(members), float(np.hypot(found.misfit, 0.8 * found.unevenness))
            plausible, effect = found.extremes.plausible(self.values), None
            if link.log and link.pad > self._width and mean.terms:  # the pad of a count is only its rounding
                searched = found.search.design
                effect = undiluted(mean, searched, self.values[: searched.rows], link.pad)
            return Number(
                mean, link, fit.slope, fit.mixed, misfit, quantiles, self._domain, plausible, effect
            )

        linked = link.apply(self._spread)
        likelihood = log_density((linked - fit.fitted) / spread) - np.log(spread) - link.power * linked
        step = self._domain.step
        if step and not (link.log or fit.slope) and np.ptp(residuals := self.values - fit.fitted) < 30 * step:
            likelihood = max(likelihood, log_frequency(residuals / step) - np.log(step), key=np.sum)
        # A few wild values would otherwise decide the form for all the others.
        low, high = np.quantile(self.values, [0.03, 0.97])
        wild = (np.abs(self.values - (low + high) / 2) > 2.5 * (high - low)) & (high > low)
        likelihood = np.where(wild, 0.0, likelihood)
        return self._draft([found], likelihood, build, link.power + 2 * bool(fit.slope))

    def _draft(
        self, pilots: list[Pilot], likelihood: Floats, build: Callable[[Ints], Mechanism], extra: float = 0
    ) -> Draft:
        blocks = np.bincount(self.design.blocks, likelihood, self.design.sample.weights.shape[1])
        names = frozenset(name for found in pilots for name in found.parents)
        return Draft(names, blocks.astype(np.float64), sum(p.price for p in pilots) + extra, pilots, build)

    @cached_property
    def _domain(self) -> Domain:
        return Domain.of(self.values)

    @cached_property
    def _width(self) -> float:
        return max(self._domain.step, 1e-5 * float(self.values.std()))

    @cached_property
    def _spread(self) -> Floats:
        """The values, spread over their rounding step so that they have a density."""
        jitter = generator(self.design.sample.seed, "spread", self.name).uniform(-0.5, 0.5, len(self.values))
        spread = self.values + self._width * jitter
        return np.maximum(spread, self.values / 2) if self.values.min() > 0 else spread

    @cached_property
    def _pad(self) -> float:
        """Added before a log, where some values are next to nothing: seconds must not weigh as much as weeks."""
        mean = float(self.values.mean())
        if self.values.min() > 0 and np.quantile(self.values, 0.1) >= 0.005 * mean:
            return 0.0
        return max(NEXT_TO_NOTHING * mean, self._width)


def _skew(values: Floats) -> float:
    centred = values - values.mean()
    squares = np.square(centred)
    return float(abs(squares @ centred / len(values)) / (squares.mean() ** 1.5 + 1e-300))
