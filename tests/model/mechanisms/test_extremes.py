import numpy as np
import pandas as pd
import pytest

from counterflow import Study


def what_if(frame, changes, case=1, **settings):
    return Study(frame, table=True, target="y", **settings).what_if(case, changes).to_dict()["results"][0]


def test_a_near_exact_equation_goes_on_beyond_the_data():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 1000)
    frame = pd.DataFrame({"x": x, "y": 3 * x + random.normal(0, 0.02, 1000)})
    assert what_if(frame, {"x": 30})["predicted"] == pytest.approx(90, abs=0.3)


def test_a_steep_curve_through_noise_does_not():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 1000)
    frame = pd.DataFrame({"x": x, "y": np.exp(0.3 * x + random.normal(0, 0.8, 1000))})
    assert what_if(frame, {"x": 60})["interval"][1] < 5 * frame["y"].max()  # the curve says 60 million


def test_a_noisy_line_is_doubted_far_beyond_the_data_and_not_within_it():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 400)
    frame = pd.DataFrame({"x": x, "y": x + random.normal(0, 4, 400)})
    case = int(x.argmin())
    within, beyond = (
        what_if(frame, {"x": value}, case + 1, goal=f">= {frame['y'][case] + 0.7 * value}")
        for value in (9, 40)
    )
    assert within["probability"] > 0.95
    assert beyond["probability"] < 0.3


def test_an_effect_keeps_its_size_where_many_values_are_next_to_nothing():
    random = np.random.default_rng(0)
    halved = random.random(6000) < 0.5
    wait = np.exp(random.normal(2, 0.8, 6000)) * np.where(random.random(6000) < 0.45, 1e-4, 1)
    frame = pd.DataFrame({"halved": halved, "y": wait * np.where(halved, 0.5, 1)})
    longest = frame[~halved]["y"].idxmax()
    assert what_if(frame, {"halved": True}, longest + 1)["predicted"] == pytest.approx(
        wait[longest] / 2, rel=0.2
    )


def test_an_effect_on_how_many_values_are_next_to_nothing_does_not_blow_up_the_long_ones():
    random = np.random.default_rng(0)
    steady = random.random(6000) < 0.5
    rare_but_long = np.exp(random.normal(2.3, 0.5, 6000)) * np.where(random.random(6000) < 0.9, 1e-4, 1)
    frame = pd.DataFrame(
        {"steady": steady, "y": np.where(steady, np.exp(random.normal(0, 0.5, 6000)), rare_but_long)}
    )
    longest = frame["y"].idxmax()  # both kinds have the same mean
    assert what_if(frame, {"steady": True}, longest + 1)["predicted"] < 1.5 * frame["y"].max()
    middling = (frame["y"] - 10).abs().idxmin()
    assert what_if(frame, {"steady": True}, middling + 1)["predicted"] < 15
