import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

from counterflow.errors import InputError
from counterflow.features.table import Cell
from counterflow.questions.correlational import Correlational

KINDS = ["tree", "lwl", "network"]


def process(size, seed=0):
    rng = np.random.default_rng(seed)
    x, team = rng.uniform(1, 10, size), rng.choice(["a", "b", "c"], size)
    patchy = np.where(rng.random(size) < 0.4, np.nan, rng.normal(size=size))
    return {
        "x": x,
        "team": team,
        "patchy": patchy,
        "y": 10 * x + 20 * (team == "b") + x * rng.normal(size=size),
    }


def draws(model, table, changes=None):
    return model.abduct(table).replay(changes or {}, [table.target])[table.target][:, :, 0]


def test_a_change_does_not_propagate(tabulate, data):
    table = tabulate(pd.read_csv(data / "it_company/table.csv"), "maintain_man_day")
    twins = Correlational(table, LinearRegression(), 0).abduct(table).take(np.array([80]))
    changes = {"initiate_hardness": np.array([[np.nan], [8.0]])}
    drawn = twins.replay(changes, ["maintain_man_day", "initiate_num_people"])
    # With the team growing along, as it truly would, the second is 652.
    assert np.median(drawn["maintain_man_day"], axis=1).ravel() == pytest.approx([575, 625], abs=2)
    assert drawn["initiate_num_people"].ravel().tolist() == [42]


@pytest.mark.parametrize("kind", [*KINDS, ExtraTreesRegressor(10)])
def test_intervals_cover_new_cases_and_widen_with_the_noise(tabulate, kind):
    model, new = Correlational(tabulate(process(900)), kind, 0), tabulate(process(600, seed=1))
    low, high = np.quantile(draws(model, new)[0], [0.05, 0.95], axis=0)
    actual, x = new["y"].values, new["x"].values
    assert 0.85 < np.mean((low <= actual) & (actual <= high)) < 0.96
    assert (high - low)[x < 3].mean() < (high - low)[x > 8].mean() < 45


@pytest.mark.parametrize("kind", [*KINDS, LogisticRegression(), RidgeClassifier()])
@pytest.mark.parametrize("cuts", [[60], [40, 80]])
def test_classes_are_predicted(tabulate, kind, cuts):
    columns = process(500)
    table = tabulate(columns | {"y": np.array(list("qpr"))[np.digitize(columns["y"], cuts)]})
    drawn = draws(Correlational(table, kind, 0), table.take(np.array([0])), {"x": np.array([[1.0], [10.0]])})
    lowest, highest = (table["y"].feature.scale.levels.index(level) for level in ("q", "qpr"[len(cuts)]))
    assert np.mean(drawn[0] == lowest) > 0.6
    assert np.mean(drawn[1] == highest) > 0.6


def test_a_learner_that_only_memorises_claims_no_certainty(tabulate):
    table = tabulate(process(600) | {"y": np.random.default_rng(5).random(600) < 0.3})
    chances = draws(Correlational(table, DecisionTreeClassifier(), 0), table)[0].mean(axis=0)
    assert np.abs(chances - 0.3).max() < 0.12


@pytest.mark.parametrize("kind", KINDS)
def test_answers_are_the_same_again_alone_and_on_a_worker(tabulate, kind):
    table = tabulate(process(60))
    again = pickle.loads(pickle.dumps(Correlational(table, kind, 3)))  # noqa: S301
    together = draws(Correlational(table, kind, 3), table)
    np.testing.assert_allclose(draws(again, table.take(np.array([7])))[..., 0], together[..., 7])


def test_what_a_running_case_has_not_reached_is_typical(tabulate):
    table = tabulate(process(101))
    pending = replace(table["x"], values=np.full(101, np.nan), cells=np.full(101, Cell.PENDING))
    twins = Correlational(table, "tree", 0).abduct(replace(table, columns=table.columns | {"x": pending}))
    assert np.all(twins.replay({}, ["x"])["x"] == np.median(table["x"].values))


@pytest.mark.parametrize(
    ("kind", "size", "message"),
    [
        ("forest", 50, "Choose tree, lwl, network"),
        (LinearRegression, 50, "an instance"),
        (LogisticRegression(), 50, "Give a regressor"),
        ("tree", 5, "needs 12 finished"),
    ],
)
def test_refusals(tabulate, kind, size, message):
    with pytest.raises(InputError, match=message):
        Correlational(tabulate(process(size)), kind, 0)
