import numpy as np
import pytest

from counterflow.model.mechanisms.ladder import draft
from counterflow.model.mechanisms.sample import Sample

ROWS = 2000


@pytest.fixture
def learned(tabulate):
    def learned(truth):
        random = np.random.default_rng(1)
        a, b, idle = random.uniform(1, 5, (3, ROWS))
        table = tabulate({"a": a, "b": b, "idle": idle, "y": truth(a, b, random.normal(size=ROWS))})
        mechanism = draft(Sample(table, 0, 16), "y", ["a", "b", "idle"]).build(np.arange(16))
        form, equation = mechanism.describe("y", {name: c.feature.scale for name, c in table.columns.items()})
        return form, equation, {name for name, members in mechanism.uses().items() if members.mean() >= 0.5}

    return learned


@pytest.mark.parametrize(
    ("truth", "form"),
    [
        (lambda a, b, e: 2 * a - 3 * b + e, "linear"),
        (lambda a, b, e: np.exp(0.5 * a - 0.4 * b + 0.3 * e), "log-linear"),
        (lambda a, b, e: (1 + 4 * a + b) * np.exp(0.2 * e), "linear, proportional noise"),
        (lambda a, b, e: 3 * (a - 3) ** 2 - 2 * b + e, "curved"),
        (lambda a, b, e: 2 * (a - 3) * (b - 3) + b + e, "with interactions"),
    ],
)
def test_the_simplest_form_that_fits_is_chosen(learned, truth, form):
    found, _, parents = learned(truth)
    assert (found, parents) == (form, {"a", "b"})


def test_a_business_rule_is_found_at_its_threshold(learned):
    _, equation, parents = learned(lambda a, b, e: 10.0 * (a > 3.71) + e - 20)
    assert parents == {"a"}
    assert "[a > 3.7" in equation


def test_wild_outliers_hide_no_cause(learned):
    assert learned(lambda a, b, e: 0.5 * a + e / np.roll(e, 1))[2] == {"a"}
