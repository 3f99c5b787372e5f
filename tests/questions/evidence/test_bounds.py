import numpy as np
import pytest

from counterflow.questions.evidence.bounds import Share, exceeds, least_saved, most_saved, wilson_interval


def test_wilsons_interval_is_the_published_one():
    assert wilson_interval(81 / 263, 263, 1.96) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe, 1998


def test_a_difference_has_newcombes_margin():
    first, second = Share(56 / 70, 70, 70), Share(48 / 80, 80, 80)  # his interval begins at 0.0524
    assert exceeds(first, second, 1.96, by=0.052)
    assert not exceeds(first, second, 1.96, by=0.053)


def test_endless_cases_give_tian_and_pearls_bounds():
    had, lacked, missed = (Share(share, 10**12, 10**12) for share in (0.42, 0.12, 0.88))
    assert least_saved(had, lacked) == pytest.approx(0.30 / 0.88, abs=1e-4)
    assert most_saved(had, missed) == pytest.approx(0.42 / 0.88, abs=1e-4)


@pytest.mark.parametrize("cases", [5, 30, 300])
def test_sampling_error_seldom_caps_a_true_chance(cases):
    random = np.random.default_rng(cases)
    had, missed = random.binomial(cases, [[0.3], [0.6]], (2, 2000)) / cases
    caps = [
        most_saved(Share(a, cases, cases), Share(b, cases, cases)) for a, b in zip(had, missed, strict=True)
    ]
    assert np.mean(np.array(caps) < 0.5) < 0.015
