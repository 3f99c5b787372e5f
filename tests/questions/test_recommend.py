from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.goal import Goal
from counterflow.questions.recommend import Pair, recommend

METHODS = pytest.mark.parametrize("method", ["sfvpr", "sfsrf", "sfsbc"])


def test_sfvprs_information_gain_by_hand(tabulate):
    columns = {"who": ["Ann"] * 20 + ["Bob", "Cy"] * 30, "y": [9] * 40 + [1] * 40}
    [found] = recommend(tabulate(columns), "sfvpr", Goal("low", high=5), 0)
    entropy_of_the_rest = -(1 / 3) * np.log2(1 / 3) - (2 / 3) * np.log2(2 / 3)
    assert found.pairs == (Pair("Ann", pytest.approx(1 - 0.75 * entropy_of_the_rest)),)
    assert found.recommended


def test_sfvpr_finds_a_value_in_the_middle_that_correlation_misses(tabulate):
    x = np.arange(-500, 501) / 9.8
    table = tabulate({"x": np.append(x[:-1], 1e6), "y": (x > 0) & (x <= 10)})
    [found] = recommend(table, "sfvpr", None, 0)
    assert (found.pairs[0].value, found.recommended) == ("0 to 10", True)
    assert not recommend(table, "sfsbc", None, 0)[0].recommended


def test_sfsbc_is_pearsons_correlation(tabulate, data):
    frame = pd.read_csv(data / "it_company/table.csv")
    frame.loc[::3, "initiate_priority"] = np.nan
    found = recommend(tabulate(frame, "maintain_man_day"), "sfsbc", None, 0)
    expected = frame.corr()["maintain_man_day"].drop("maintain_man_day").abs()
    expected["initiate_priority"] *= frame["initiate_priority"].notna().mean() ** 0.5
    assert {one.feature: one.score for one in found} == pytest.approx(expected.to_dict())


@METHODS
@pytest.mark.parametrize("kind", ["number", "flag", "category"])
def test_causes_of_every_kind_beat_awkward_bystanders(tabulate, method, kind):
    rng, size = np.random.default_rng(0), 800
    amount, urgent, team = rng.normal(size=size), rng.random(size) < 0.5, rng.choice(["a", "b", "c"], size)
    y = amount + 1.5 * urgent + 1.5 * (team == "b") + rng.normal(0, 0.3, size)
    columns = {
        "amount": np.where(rng.random(size) < 0.4, np.nan, amount),
        "urgent": urgent,
        "team": team,
        "noise": rng.normal(size=size),
        "constant": np.full(size, 0.1),
        "empty": np.full(size, np.nan),
        "id": [f"c{row}" for row in range(size)],
        "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.uniform(0, 99, size), "D"),
        "y": {"number": y, "flag": y > 1, "category": pd.cut(y, [-9, 0.5, 2, 9], labels=list("qpr"))}[kind],
    }
    found = recommend(tabulate(columns), method, None, 0)
    assert {one.feature for one in found[:3]} == {"amount", "urgent", "team"}
    assert [one.recommended for one in found] == [True] * 3 + [False] * 5


@METHODS
def test_running_cases_and_the_order_of_rows_change_nothing(tabulate, method):
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    table = replace(tabulate({"x": x, "y": x + y}), finished=np.arange(200) < 150)
    assert recommend(table, method, None, 0) == recommend(table.take(np.arange(150)[::-1]), method, None, 0)


def test_nothing_to_tell_apart_is_refused(tabulate):
    with pytest.raises(InputError, match="never varies"):
        recommend(tabulate({"x": [1, 2], "y": [3, 3]}), "sfsrf", None, 0)
    with pytest.raises(InputError, match="No situation meets the goal"):
        recommend(tabulate({"x": [1, 2], "y": [3, 4]}), "sfvpr", Goal("at most 1", high=1), 0)
