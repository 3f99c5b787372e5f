"""Subgroup discovery: the segments of one or two conditions that miss the goal more than chance allows.

Segments are chosen one by one, each for what it adds to those before it, and those that the later ones make
redundant are dropped again. False discoveries are held down by layered critical values, and by asking each
condition of a pair to be productive (Webb, "Discovering significant patterns", 2007).
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from counterflow import progress
from counterflow.features.table import Column, Feature
from counterflow.questions.drivers.conditions import FEWEST_CASES, Condition, Conditions, binned
from counterflow.questions.drivers.rates import critical_z, design_effect, signed_root, stratum_rates
from counterflow.values import Bools, Floats, Ints, Kind

LEVEL = 0.03  # the chance of a false single condition, and again of a false pair
MOST_SEGMENTS = 6
_MOST_COMPANIONS = 3
_MOST_NAMED_LEVELS = 5
_SEARCHED_ROWS = 8_000  # of the misses, and of the others: ample to find what matters in any larger log
_BEAM, _BEAM_PER_FEATURE = 24, 2
_MOST_CONFIRMED = 20
_SECOND_CONDITION_GAIN = 1.15  # in z, for a pair to be worth its length
_LEAST_ODDS_RATIO = 1.5  # in a large log, far smaller differences are significant and of no use
_MOST_CASES = 0.9  # a segment that is nearly the whole log sets nothing apart
_LEAST_EXCESS = 0.01  # as a share of all misses
_MOST_USES = 2  # of one feature, before no further pair may have it
_SAME_CASES = 0.95  # as a Jaccard index
_ALIKE = 2.0  # the z under which two levels share a segment

Segment = tuple[Condition, ...]


@dataclass(frozen=True)
class Finding:
    segment: Segment
    strength: float  # its z, given the eras
    adds: bool  # it stands out even given the other segments and the eras
    goes_with: Segment = ()  # if not, the one that accounts for it best; none where the eras do

    @property
    def goes_with_era(self) -> bool:
        return not (self.adds or self.goes_with)


def find_segments(
    columns: Sequence[Column],
    missed: Bools,
    clusters: Ints,
    eras: Ints | None = None,
    too_late: Mapping[str, Bools] | None = None,
    most: int = MOST_SEGMENTS,
) -> list[Finding]:
    """Strongest first, and then those that only go with one.

    `eras` numbers each row's period, and `too_late` is as in `Conditions`.
    """
    rows = case_control_sample(missed, clusters)
    search = _Search(
        {column.feature.name: column.take(rows) for column in columns},
        missed[rows],
        clusters[rows],
        np.zeros(len(rows), dtype=np.int64) if eras is None else eras[rows],
        {name: late[rows] for name, late in (too_late or {}).items()},
        np.bincount(missed, minlength=2)[missed[rows] * 1] / np.bincount(missed[rows] * 1)[missed[rows] * 1],
    )
    if not len(search.conditions) or missed.all() or not missed.any():
        return []
    chosen = search.choose(most)
    findings = [Finding(segment, search.strength(segment), adds=True) for segment in chosen]
    return [*sorted(findings, key=lambda finding: -finding.strength), *search.companions(chosen)]


def members(segment: Segment, columns: Mapping[str, Column]) -> Bools:
    return np.asarray(np.all([each.holds(columns[each.feature.name]) for each in segment], axis=0))


def accounted_for_by(
    segment: Segment, columns: Mapping[str, Column], missed: Bools, rivals: Iterable[Column]
) -> list[Feature]:
    """The rivals that take away half of the segment's z or more, the one that leaves least first."""
    inside = members(segment, columns)

    def z(strata: Ints) -> float:
        counts = np.array([np.ones(len(missed)), missed, stratum_rates(missed, strata)])
        return float(signed_root(counts[:, inside].sum(axis=1), counts.sum(axis=1)))

    left = {rival.feature: z(np.where(rival.observed, binned(rival)[0] + 1, 0)) for rival in rivals}
    half = z(np.zeros(len(missed), dtype=np.int64)) / 2
    return [rival for rival in sorted(left, key=left.__getitem__) if left[rival] < half]


def case_control_sample(missed: Bools, clusters: Ints) -> Ints:
    """Rows of either outcome, which leaves odds ratios as they are. The order of the file does not change it."""
    order = np.argsort(clusters, kind="stable")
    shuffled = order[np.random.default_rng(0).permutation(len(order))]
    return np.concatenate([shuffled[missed[shuffled] == side][:_SEARCHED_ROWS] for side in (True, False)])


class _Search:
    def __init__(
        self,
        columns: dict[str, Column],
        missed: Bools,
        clusters: Ints,
        eras: Ints,
        too_late: dict[str, Bools],
        weights: Floats,
    ) -> None:
        self.weights = weights  # how many rows of the log each stands for
        self.columns, self.missed, self.clusters, self.eras = columns, missed, clusters, eras
        self.conditions = Conditions(list(columns.values()), too_late)
        self.rows = np.arange(len(missed))
        self.overall = np.full(len(missed), missed.sum() / max(len(missed), 1))
        of_feature = {name: critical_z(LEVEL, tests) for name, tests in self.conditions.tests.items()}
        self.critical = np.array([of_feature[name] for name in self.conditions.names])

    def choose(self, most: int) -> list[Segment]:
        chosen: list[Segment] = []
        tried: list[Segment] = []
        while len(chosen) < most and len(tried) < 2 * most:
            progress.report("Looking for drivers", len(chosen), most)
            if not (best := self._next(chosen, tried)):
                break
            tried.append(best)
            chosen.append(best)
            for segment in sorted(chosen[:-1], key=len, reverse=True):
                others = [other for other in chosen if other != segment]
                if self._z(self._inside(segment), self._peers(segment), self._expected(others)) < _ALIKE:
                    chosen = others
        return chosen

    def companions(self, chosen: list[Segment]) -> list[Finding]:
        """Single conditions on further features that stand out, but only by going with a segment or an era."""
        scores = self.conditions.scan(self.rows, self.missed, self.overall)
        used = {_subject(condition) for segment in chosen for condition in segment}
        given = {(): self._expected([])} | {segment: self._expected([segment]) for segment in chosen}
        given_all, found = self._expected(chosen), list[Finding]()
        for index in self.conditions.leading(scores, _MOST_CONFIRMED, per_feature=1):
            segment = (self.conditions.all[index],)
            inside, peers = self._inside(segment), self._peers(segment)
            if _subject(segment[0]) in used or scores[index] < self.critical[index]:
                continue
            listed = map(self._inside, [*chosen, *(finding.segment for finding in found)])
            repeats = any((inside & other).sum() >= _SAME_CASES * (inside | other).sum() for other in listed)
            if repeats or not self._confirmed(segment, self.overall):
                continue
            left = {other: self._z(inside, peers, expected) for other, expected in given.items()}
            if self._z(inside, peers, given_all) < min(self.critical[index], scores[index] / 2):
                by_eras = left[()] < scores[index] / 2
                goes_with = () if by_eras else min(left, key=left.__getitem__)
                found.append(Finding(segment, self.strength(segment), False, goes_with))
                used.add(_subject(segment[0]))
        return found[:_MOST_COMPANIONS]

    def strength(self, segment: Segment) -> float:
        return self._z(self._inside(segment), self._peers(segment), self._expected([]))

    def _next(self, chosen: list[Segment], tried: list[Segment]) -> Segment:
        expected = self._expected(chosen)
        scores = self.conditions.scan(self.rows, self.missed, expected)
        ranked = self._pairs(scores, expected)
        for index in self.conditions.leading(scores, _MOST_CONFIRMED, per_feature=_BEAM_PER_FEATURE):
            if scores[index] >= self.critical[index]:
                ranked[(self.conditions.all[index],)] = float(scores[index])
        fresh = [segment for segment in ranked if _is_fresh(segment, chosen, tried)]
        for segment in sorted(fresh, key=lambda segment: -ranked[segment])[:_MOST_CONFIRMED]:
            if self._confirmed(segment, expected):
                return self._with_levels_alike(segment, expected)
        return ()

    def _pairs(self, scores: Floats, expected: Floats) -> dict[Segment, float]:
        """Beam search: the best partner of each leading condition, then the best partner of that partner."""
        partners: dict[int, int | None] = {}

        def partner(index: int) -> int | None:
            if index not in partners:
                rows = np.flatnonzero(self._inside((self.conditions.all[index],)))
                within = self.conditions.scan(rows, self.missed, expected)
                within[self.conditions.negated] = 0
                if self.conditions.all[index].sign == "==":
                    within[self.conditions.names == self.conditions.names[index]] = 0
                # Half the critical value is enough to go on, as the first cut may still be off.
                best = int((within - self.critical).argmax())
                partners[index] = best if within[best] > self.critical[best] / 2 else None
            return partners[index]

        pairs: dict[Segment, float] = {}
        for first in self.conditions.leading(scores * ~self.conditions.negated, _BEAM, _BEAM_PER_FEATURE):
            if (second := partner(first)) is None:
                continue
            for other in {first, partner(second)}:
                if other is None:
                    continue
                indices = sorted((other, second), key=lambda index: (-scores[index], index))
                pair = tuple(self.conditions.all[index] for index in indices)
                z = self._z(self._inside(pair), self._peers(pair), expected)
                if z >= max(self._critical(pair), _SECOND_CONDITION_GAIN * scores[indices[0]]):
                    pairs[pair] = z / _SECOND_CONDITION_GAIN
        return pairs

    def _confirmed(self, segment: Segment, expected: Floats) -> bool:
        """With clusters counted, against its peers and against what is left of each of its conditions."""
        inside, peers = self._inside(segment), self._peers(segment)
        if inside.sum() < FEWEST_CASES or self._z(inside, peers, expected) < self._critical(segment):
            return False
        cases, rates = self.weights[inside].sum(), [self._rate(rows) for rows in (inside, ~inside)]
        too_slight = cases * (rates[0] - rates[1]) < _LEAST_EXCESS * self.weights[self.missed].sum()
        if too_slight or cases > _MOST_CASES * self.weights.sum():
            return False
        parents = [self._inside((condition,)) & peers for condition in segment] if len(segment) > 1 else []
        for parent, added in zip(parents, reversed(segment), strict=False):
            if self._z(inside, parent, expected) < self._critical((added,)):
                return False
        rivals = [~inside, *(among & ~inside for among in (peers, *parents))]
        return all(
            _odds(self.missed[inside]) >= _LEAST_ODDS_RATIO * _odds(self.missed[rows]) for rows in rivals
        )

    def _with_levels_alike(self, segment: Segment, expected: Floats) -> Segment:
        """Other levels of the feature join it, if each stands out by itself and misses about as often."""
        condition = segment[0]
        if len(segment) > 1 or condition.sign != "==" or condition.feature.scale.kind is Kind.FLAG:
            return segment
        if any("," in level for level in condition.feature.scale.levels):
            return segment  # `--where` could not read the list
        while len(condition.values) < _MOST_NAMED_LEVELS:
            inside = self._inside((condition,))
            scores = self.conditions.scan(np.flatnonzero(~inside), self.missed, expected)
            own = (self.conditions.names == condition.feature.name) & (scores >= self.critical)
            levels = [
                self.conditions.all[i] for i in np.flatnonzero(own)[np.argsort(-scores[own], kind="stable")]
            ]
            alike = (
                level
                for level in levels
                if level.sign == "=="
                and abs(self._z(inside, inside | self._inside((level,)), expected)) < _ALIKE
                and self._confirmed((level,), expected)
            )
            if not (level := next(alike, None)):
                break
            condition = replace(condition, values=(*condition.values, *level.values))
        return (condition,)

    def _critical(self, segment: Segment) -> float:
        tests = [self.conditions.tests[condition.feature.name] for condition in segment]
        return critical_z(LEVEL, math.prod(tests) / len(segment))

    def _z(self, inside: Bools, among: Bools, expected: Floats) -> float:
        counts = [[rows.sum(), self.missed[rows].sum(), expected[rows].sum()] for rows in (inside, among)]
        if not 0 < counts[0][0] < counts[1][0]:
            return 0.0
        side = inside[among]
        residuals = (side - side.mean()) * (self.missed[among] - stratum_rates(self.missed[among], side * 1))
        inflation = design_effect(residuals, self.clusters[among])
        return float(signed_root(*np.array(counts, dtype=float)) / np.sqrt(inflation))

    def _rate(self, rows: Bools) -> float:
        return float(np.average(self.missed[rows], weights=self.weights[rows]))

    def _inside(self, segment: Segment) -> Bools:
        return members(segment, self.columns)

    def _peers(self, segment: Segment) -> Bools:
        """The rows that have its features. Against the rest, who did a step would stand for the step itself."""
        return np.asarray(np.all([self.columns[each.feature.name].observed for each in segment], axis=0))

    def _expected(self, segments: Iterable[Segment]) -> Floats:
        """Each row's miss rate, going by its era and by which of the segments it is in."""
        strata = self.eras
        for segment in segments:
            strata = 2 * strata + self._inside(segment)
        return stratum_rates(self.missed, strata)


def _is_fresh(segment: Segment, chosen: Sequence[Segment], tried: Sequence[Segment]) -> bool:
    """Not one that was tried with other cuts, as a steady trend would be reported step by step; nor one more
    corner of a feature that has had its say."""

    def shape(conditions: Segment) -> set[tuple[object, ...]]:
        return {(c.feature.name, c.sign, c.values[0] if c.sign == "==" else None) for c in conditions}

    for condition in segment:
        signs = [other.sign for each in chosen for other in each if other.feature == condition.feature]
        if "!=" in signs or (len(segment) > 1 and len(signs) >= _MOST_USES):
            return False
    return shape(segment) not in map(shape, tried)


def _subject(condition: Condition) -> str:
    """An attribute is one subject, at whichever step."""
    return condition.feature.attribute or condition.feature.name


def _odds(missed: Bools) -> float:
    """With Haldane's correction, which keeps them finite."""
    return float((missed.sum() + 0.5) / ((~missed).sum() + 0.5))
