"""What every mechanism must do. Each case is data that leads the ladder to one of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from counterflow.features.table import Cell, Nature
from counterflow.model.mechanisms.composite import Gated, Mixture, Summed, Total
from counterflow.model.mechanisms.contract import Seen
from counterflow.model.mechanisms.discrete import Choice, Repeats, Threshold
from counterflow.model.mechanisms.equations import parse_equations
from counterflow.model.mechanisms.given import Given
from counterflow.model.mechanisms.ladder import draft, mixed
from counterflow.model.mechanisms.long_waits import Scaled
from counterflow.model.mechanisms.numbers import Number
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.mechanisms.streams import Draws, situation_keys
from counterflow.model.mechanisms.terms import Factor, Regression
from counterflow.values import Kind, Scale

ROWS, MEMBERS = 1500, 8
random = np.random.default_rng(0)
X = random.uniform(1, 5, ROWS)
COUNT = random.integers(0, 3, ROWS).astype(float)
NORMAL, LOGISTIC = random.normal(size=ROWS), random.logistic(size=ROWS)
RACE = random.gumbel(size=(3, ROWS))
TURNS = random.logistic(size=(8, ROWS))


def whole(values):
    return (values >= 0) & (values == np.rint(values))


def among(*codes):
    return lambda values: np.isin(values, codes)


# name: the mechanism, y as a function of x, what else to say of y's feature, and y's domain
CASES = {
    "linear": (Number, lambda x: 3 * x - 20 + NORMAL, {}, np.isfinite),
    "log": (Number, lambda x: np.exp(x - 3 + 0.3 * NORMAL), {}, lambda values: values > 0),
    "curved": (Number, lambda x: 5 * (x - 2) ** 2 - 9 + NORMAL, {}, np.isfinite),
    "stepped": (Number, lambda x: 8.0 * (x > 3.3) + NORMAL, {}, np.isfinite),
    "whole": (Number, lambda x: np.maximum(np.rint(6 * x - 5 + 2 * NORMAL), 0), {}, whole),
    "yes/no": (Threshold, lambda x: x - 3 + LOGISTIC > 0, {}, among(0, 1)),
    "ordered": (
        Threshold,
        lambda x: np.digitize(x + LOGISTIC, [2, 4]),
        {"scale": Scale(Kind.ORDERED, ("a", "b", "c"))},
        among(0, 1, 2),
    ),
    "unordered": (
        Choice,
        lambda x: (RACE + np.outer([-1, 0, 1], x - 3)).argmax(0),
        {"scale": Scale(Kind.CATEGORY, ("a", "b", "c"))},
        among(0, 1, 2),
    ),
    "count": (
        Repeats,
        lambda x: np.cumprod(0.6 * x - 2.5 + TURNS > 0, 0).sum(0),
        {"scale": Scale(Kind.COUNT)},
        whole,
    ),
    "skipped": (
        Gated,
        lambda x: np.where(COUNT > 0, 3 * x + NORMAL, np.nan),
        {"gate": "count"},
        lambda values: np.isnan(values) == (COUNT == 0),
    ),
    "total": (
        Total,
        lambda x: COUNT * x * np.exp(0.2 * NORMAL),
        {"gate": "count", "total": True},
        lambda values: (values > 0) == (COUNT > 0),
    ),
    "scaled": (Scaled, lambda x: np.exp(x - 3 + 0.3 * NORMAL), {}, lambda values: values > 0),
    "sum": (Summed, lambda x: x + np.exp(0.3 * NORMAL), {}, lambda values: values > 0),
    "mixture": (Mixture, lambda x: 3 * x + NORMAL, {}, np.isfinite),
    "given": (Given, lambda x: x**2 + NORMAL, {}, np.isfinite),
}


@pytest.fixture(scope="module", params=CASES)
def fitted(request, tabulate):
    kind, truth, traits, domain = CASES[request.param]
    table = tabulate(pd.DataFrame({"x": X, "count": COUNT, "y": truth(X)}))
    y, x, count = table["y"], table["x"], table["count"]
    cells = np.where(np.isnan(y.values), Cell.SKIPPED, Cell.OBSERVED).astype(np.int8)
    columns = {
        "x": replace(x, feature=replace(x.feature, part=kind is Summed)),
        "count": replace(count, feature=replace(count.feature, nature=Nature.OCCURRENCE)),
        "y": replace(y, feature=replace(y.feature, **traits), cells=cells),
    }
    table = replace(table, columns=columns, target="y" if kind is Summed else "count")
    sample, members = Sample(table, 0, MEMBERS), np.arange(MEMBERS)
    if kind is Given:
        mechanism = Given.of(parse_equations("y = x^2 + noise", str, "text")["y"], table)
    elif kind is Scaled:
        factor = Regression(((Factor("x", "line", 3.0),),), np.ones((1, MEMBERS)), np.zeros(MEMBERS))
        mechanism = Scaled(draft(sample, "y", []).build(members), ("x",), factor)
    elif kind is Mixture:
        mechanism = mixed([draft(sample, "y", ["x"]).build] * 2, members % 2, members)
    else:
        mechanism = draft(sample, "y", ["x", "count"]).build(members)
    inner = mechanism.variants[0] if isinstance(mechanism, Mixture) and kind is not Mixture else mechanism
    assert isinstance(inner, kind)
    world = {name: column.values[None, None] for name, column in columns.items()}
    draws = Draws(0, situation_keys(table), 4, MEMBERS)
    seen = Seen(world["y"], Seen.nothing(ROWS).floor)
    return mechanism, world, seen, draws, truth, domain


def test_no_change_returns_the_observed_case_exactly(fitted):
    mechanism, world, seen, draws, *_ = fitted
    noise = mechanism.abduct(world, seen, draws)
    for changed in ({}, {"x": world["x"].copy(), "count": world["count"].copy()}):
        predicted = mechanism.predict(world, changed, noise)
        np.testing.assert_array_equal(*np.broadcast_arrays(predicted, seen.values))


@pytest.mark.parametrize("x", [0.001, 1.0, 5.0, 50.0])
def test_values_stay_in_their_domain(fitted, x):
    mechanism, world, seen, draws, _, domain = fitted
    for known in (seen, Seen.nothing(ROWS)):
        noise = mechanism.abduct(world, known, draws)
        assert domain(noise.value).all()
        assert domain(mechanism.predict(world, {"x": np.full((1, 1, ROWS), x)}, noise)).all()


def test_a_counterfactual_keeps_the_cases_own_luck(fitted):
    mechanism, world, seen, draws, truth, _ = fitted
    moved = np.minimum(X + 1, 5)

    def error(known):
        predicted = mechanism.predict(world, {"x": moved[None, None]}, mechanism.abduct(world, known, draws))
        return np.nanmean(np.abs(predicted - truth(moved)))

    assert error(seen) < 0.8 * error(Seen.nothing(ROWS))


def test_an_unobserved_value_is_drawn_as_the_data_has_it(fitted):
    mechanism, world, seen, draws, *_ = fitted
    drawn = mechanism.abduct(world, Seen.nothing(ROWS), draws).value
    assert np.nanmean(drawn) == pytest.approx(np.nanmean(seen.values), abs=0.05 * np.nanstd(seen.values))
    assert np.nanstd(drawn) == pytest.approx(np.nanstd(seen.values), rel=0.1)


def test_a_situation_has_the_same_draws_alone_and_in_a_batch(fitted):
    mechanism, world, seen, draws, *_ = fitted
    one = np.array([7])
    alone = {name: values[..., one] for name, values in world.items()}
    noise = mechanism.abduct(
        alone, Seen(alone["y"], seen.floor[..., one]), replace(draws, keys=draws.keys[one])
    )
    together = mechanism.predict(world, {"x": world["x"] / 2}, mechanism.abduct(world, seen, draws))
    np.testing.assert_allclose(
        *np.broadcast_arrays(mechanism.predict(alone, {"x": alone["x"] / 2}, noise), together[..., one])
    )


def test_it_names_its_parent_and_says_its_equation(fitted):
    mechanism, *_ = fitted
    assert mechanism.uses()["x"].all()
    scales = dict.fromkeys(("x", "count"), Scale(Kind.NUMBER)) | {"y": Scale(Kind.NUMBER)}
    assert "x" in mechanism.describe("y", scales)[1].removeprefix("y = ")
