"""The second paper's three ways to rank features by what they tell of the target."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from counterflow import progress
from counterflow.errors import InputError
from counterflow.features.table import Column, SituationTable
from counterflow.goal import Goal
from counterflow.model.mechanisms.encoding import Encoding
from counterflow.model.mechanisms.sample import FEWEST_ROWS, Sample
from counterflow.model.selection import TRIMMED
from counterflow.questions.inquiry import Inquiry
from counterflow.values import Floats, Ints, Kind

Method = Literal["sfvpr", "sfsrf", "sfsbc"]

_STAGE = "Ranking features"
_BINS = 10
_MOST_PAIRS = 5
_FOREST_ROWS = 5_000
_FALSE_ALARMS = 0.01  # the chance of recommending anything where no feature matters
_LEAST_SHARE = 0.005  # of the target's entropy or variance


@dataclass(frozen=True)
class Pair:
    value: str
    score: float


@dataclass(frozen=True)
class Recommendation:
    feature: str
    score: float
    recommended: bool
    pairs: tuple[Pair, ...] = ()  # SFVPR's most telling values, best first


def recommend_features(inquiry: Inquiry, method: Method) -> tuple[Recommendation, ...]:
    """Of all the usable features, not only those that trimming kept."""
    fit = inquiry.fit
    trimmed = [name for name, reason in fit.left_out.items() if reason == TRIMMED]
    return recommend(
        fit.source.table([*fit.shown, *trimmed]), method, inquiry.goal_if_any, inquiry.settings.seed
    )


def recommend(
    table: SituationTable, method: Method, goal: Goal | None, seed: int
) -> tuple[Recommendation, ...]:
    """Every feature but the target, best first. Only SFVPR looks at the goal."""
    if len(np.unique(table[table.target].values[table.finished & table[table.target].observed])) < 2:
        raise InputError(
            f"'{table.target}' never varies, so no feature tells anything of it. Choose another target."
        )
    sample = Sample(table, seed).table
    target = sample[sample.target]
    features = [column for column in sample.columns.values() if column is not target]
    if not features:
        return ()
    cases = len(set(sample.cases)) / len(sample)
    if method == "sfvpr":
        labels = _labels(target, goal)
        found = [_by_pairs(column, labels, cases, len(features)) for column in features]
    elif method == "sfsbc":
        found = [_by_correlation(column, target, cases, len(features)) for column in features]
    else:
        found = _by_forest(features, target, seed)
    return tuple(sorted(found, key=lambda one: -one.score))


def _labels(target: Column, goal: Goal | None) -> Ints:
    """Desirable or not; without a goal, the target's classes or its sides of the median."""
    if goal:
        met = goal.met(target.values)
        if met.all() or not met.any():
            raise InputError(
                f"{'Every' if met.all() else 'No'} situation meets the goal ({goal.words}), so no feature tells "
                "good from bad. Change the goal, or leave it out."
            )
        return met.astype(np.int64)
    if target.feature.scale.kind is Kind.CATEGORY:
        levels = _encoded(target)
        return np.asarray(np.arange(1, len(levels) + 1) @ levels, np.int64)
    above = target.values > np.median(target.values)
    return (above if above.any() else target.values == target.values.max()).astype(np.int64)


def _by_pairs(column: Column, labels: Ints, cases: float, rivals: int) -> Recommendation:
    """SFVPR: the information gain, in bits, of "has this value" against the rest."""
    progress.report(_STAGE)
    bins, edges = _binned(column)
    values, places = np.unique(bins, return_inverse=True)
    totals = np.bincount(labels)
    counts = np.bincount(places * len(totals) + labels, minlength=len(values) * len(totals)).reshape(
        -1, len(totals)
    )
    gains = np.maximum(_bits(totals) - _bits(counts) - _bits(totals - counts), 0) / len(labels)
    chance = _by_chance(int(np.count_nonzero(totals)) - 1, rivals * len(values)) / (2 * np.log(2) * cases)
    threshold = max(chance, _LEAST_SHARE * float(_bits(totals))) / len(labels)
    best = np.argsort(-gains, kind="stable")[: np.clip(np.sum(gains > threshold), 1, _MOST_PAIRS)]
    pairs = tuple(Pair(_bin_name(column, values[index], edges), float(gains[index])) for index in best)
    return Recommendation(column.feature.name, pairs[0].score, bool(pairs[0].score > threshold), pairs)


def _binned(column: Column) -> tuple[Floats, Floats | None]:
    """Each row's value, or its bin and the cuts between bins. Outliers do not stretch the bins."""
    values = np.where(column.observed, column.values, np.nan)
    if not column.feature.scale.numeric or len(np.unique(values[column.observed])) <= _BINS:
        return values, None
    low, high = np.nanquantile(values, [0.01, 0.99])
    cuts = np.unique(np.linspace(low, high, _BINS + 1)[1:-1])
    return np.where(column.observed, np.searchsorted(cuts, values), np.nan), cuts


def _bin_name(column: Column, value: float, cuts: Floats | None) -> str:
    words = column.feature.scale.format
    if cuts is None or np.isnan(value):
        return words(value)
    if value == 0:
        return f"at most {words(cuts[0])}"
    low = words(cuts[int(value) - 1])
    return f"over {low}" if value == len(cuts) else f"{low} to {words(cuts[int(value)])}"


def _bits(counts: Ints) -> Floats:
    """The entropy of the labels with these counts, times their number."""
    total = np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return np.asarray(-(counts * np.log2(np.maximum(counts, 1) / total)).sum(axis=-1))


def _by_correlation(column: Column, target: Column, cases: float, rivals: int) -> Recommendation:
    """SFSBC: Pearson's correlation; for categories the canonical one, less what chance gives their levels."""
    progress.report(_STAGE)
    rows = column.observed
    first, second = (_span(_encoded(each.take(rows))) for each in (column, target))
    if rows.sum() < FEWEST_ROWS or not (freedom := len(first) * len(second)):
        return Recommendation(column.feature.name, 0.0, False)
    shared, size = min(float(np.linalg.norm(first @ second.T, 2)) ** 2, 1.0), rows.sum() * cases
    # A feature tells nothing of the rows that lack it.
    explained = float(max(shared - (freedom - 1) / size, 0) * rows.mean())
    recommended = shared > _by_chance(freedom, rivals) / size and explained > _LEAST_SHARE
    return Recommendation(column.feature.name, explained**0.5, bool(recommended))


def _span(rows: Floats) -> Floats:
    """An orthonormal basis of the centred rows."""
    if not rows.size:
        return rows[:0]
    shifted = rows - rows[:, :1]  # a constant becomes exactly 0
    _, sizes, basis = np.linalg.svd(shifted - shifted.mean(axis=1, keepdims=True), full_matrices=False)
    return np.asarray(basis[sizes > 1e-9 * sizes[0]])


def _by_forest(features: list[Column], target: Column, seed: int) -> list[Recommendation]:
    """SFSRF. A forest favours features with many values, so each must beat a shuffled copy of itself."""
    from sklearn.ensemble import RandomForestRegressor

    rows = np.arange(min(len(target.values), _FOREST_ROWS))
    blocks = [_encoded(column.take(rows)) for column in features]
    inputs, rng = np.concatenate(blocks), np.random.default_rng(seed)
    outputs = _encoded(target.take(rows))
    if not len(inputs):
        return [Recommendation(column.feature.name, 0.0, False) for column in features]
    inputs = np.concatenate([inputs, inputs[:, rng.permutation(rows)]]).T
    forest = RandomForestRegressor(
        min_samples_leaf=5,
        max_features=1 / 3,
        max_samples=0.5,
        warm_start=True,
        random_state=rng.integers(2**31),
    )
    for trees in range(10, 101, 10):
        progress.report(_STAGE, trees - 10, 100)
        forest.set_params(n_estimators=trees).fit(inputs, outputs[0] if len(outputs) == 1 else outputs.T)
    owners = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    real, shuffled = (
        np.bincount(owners, half, len(blocks)) for half in np.split(forest.feature_importances_, 2)
    )
    scores = np.maximum(real - shuffled, 0)
    return [
        Recommendation(column.feature.name, float(score), bool(score > max(shuffled.max() / 2, _LEAST_SHARE)))
        for column, score in zip(features, scores, strict=True)
    ]


def _encoded(column: Column) -> Floats:
    return Encoding.of(column)(np.where(column.observed, column.values, np.nan))


def _by_chance(freedom: int, tries: int) -> float:
    """The chi-square that the best of so many tries would hardly reach."""
    from scipy.special import chdtri

    return float(chdtri(freedom, _FALSE_ALARMS / tries))
