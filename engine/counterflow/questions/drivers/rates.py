"""Comparing miss rates: the likelihood-ratio (G) test, and Wilson's interval."""

from statistics import NormalDist

import numpy as np

from counterflow.questions.evidence.bounds import wilson_interval
from counterflow.values import Bools, Floats, Ints

Z_90 = NormalDist().inv_cdf(0.95)  # every interval of the product holds the central 90%
_TINY = 1e-12


def deviance(cases: Floats, misses: Floats, expected: Floats) -> Floats:
    """The binomial deviance of each count from its expectation."""
    hits, expected_hits = cases - misses, cases - expected
    of_misses = misses * np.log(np.maximum(misses, _TINY) / np.maximum(expected, _TINY))
    of_hits = hits * np.log(np.maximum(hits, _TINY) / np.maximum(expected_hits, _TINY))
    return np.asarray(2 * np.maximum(of_misses + of_hits, 0))


def signed_root(inside: Floats, whole: Floats) -> Floats:
    """The root of G, which is standard normal by chance, and positive where `inside` misses more than the rest.

    Both hold cases, misses and expected misses along their first axis. The expectations are first scaled to
    the misses of the whole, so only their differences from row to row count.
    """
    (cases, misses, expected), (all_cases, all_misses, all_expected) = inside, whole
    scaled_down = expected * all_misses / np.maximum(all_expected, _TINY)
    scaled_up = cases - (cases - expected) * (all_cases - all_misses) / np.maximum(
        all_cases - all_expected, _TINY
    )
    expected = np.where(all_misses < all_expected, scaled_down, scaled_up)
    rest = deviance(all_cases - cases, all_misses - misses, all_misses - expected)
    return np.asarray(np.sign(misses - expected) * np.sqrt(deviance(cases, misses, expected) + rest))


def stratum_rates(missed: Bools, strata: Ints) -> Floats:
    """For each row, the miss rate of its stratum."""
    return np.asarray(np.bincount(strata, missed)[strata] / np.bincount(strata)[strata])


def design_effect(residuals: Floats, clusters: Ints) -> float:
    """By how much rows that share a cluster inflate the variance of a sum (Kish, 1965); at least 1."""
    clustered = np.square(np.bincount(clusters, residuals)).sum()
    return max(float(clustered / max(np.square(residuals).sum(), _TINY)), 1.0)


def critical_z(level: float, tests: float) -> float:
    """One-sided, with Bonferroni's correction."""
    return -NormalDist().inv_cdf(level / max(tests, 1))


def rate_interval(missed: Bools, clusters: Ints) -> tuple[float, float]:
    rate = float(missed.mean())
    return wilson_interval(rate, len(missed) / design_effect(missed.astype(float) - rate, clusters), Z_90)
