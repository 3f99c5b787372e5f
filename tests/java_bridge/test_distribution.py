import numpy as np
import pandas as pd
import pytest

import counterflow
from counterflow.errors import InputError
from counterflow_bridge.distribution import MOST_BINS, Bin, distribution


def table(values):
    frame = pd.DataFrame({"x": range(len(values)), "y": values})
    return counterflow.Study(frame, table=True, target="y").inquiry.base.selection.table(())


def test_an_outlier_does_not_flatten_the_rest():
    headline, bins = distribution(table([*range(1, 100), 10_000]), "<= 25")
    assert headline.startswith("75 of 100 cases (75%) would miss the goal: at most 25. Half are at most 50,")
    assert bins[:2] == [Bin("up to 20", 20, 0), Bin("20 to 40", 20, 15)]
    assert bins[-1].count == 1


def test_rare_categories_share_a_bin():
    _, bins = distribution(table(["ok"] * 40 + [f"fault {n % 20}" for n in range(60)]), "== ok")
    assert (bins[0], bins[-1]) == (Bin("ok", 40, 0), Bin("10 others", 30, 30))


@pytest.mark.parametrize("seed", range(8))
def test_every_case_is_in_one_bin(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, seed / 2, 200) * (rng.random(200) < 0.1 + seed / 8) - seed % 2
    _, bins = distribution(table(values), "<= 0.5")
    assert len(bins) <= MOST_BINS
    assert (sum(bin.count for bin in bins), sum(bin.missed for bin in bins)) == (200, (values > 0.5).sum())


@pytest.mark.parametrize(
    ("goal", "refused"), [("<= 7", True), ("2..7", True), ("2..7h", False), ("> 0", False)]
)
def test_a_duration_needs_its_unit(goal, refused):
    durations = counterflow.Study(
        pd.DataFrame({"case": 1, "activity": ["a", "b"], "timestamp": ["2024-01-01", "2024-01-02"]}),
        target="duration()",
    ).inquiry.base.selection.table(())
    if refused:
        with pytest.raises(InputError, match="7d is days"):
            distribution(durations, goal)
    else:
        assert "would miss" in distribution(durations, goal)[0]
