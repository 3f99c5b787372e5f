import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.errors import InputError

PRIVATE = ["Employee", "CustomerName", "Sent to", "Desk", "Vendor no"]


@pytest.fixture(scope="module")
def study():
    """Every column bears on the days."""
    random = np.random.default_rng(0)
    ways = {
        "Employee": ["Ann", "Bob"],
        "CustomerName": ["Acme", "Globex"],
        "Sent to": ["a@example.org", "b@example.org"],
        "Desk": ["Cy", "Di"],
        "Vendor no": [7001, 7002],
        "Customer type": ["plus", "basic"],
        "Shipping": ["express", "standard"],
    }
    slow = {name: random.integers(2, size=300) for name in ways}
    for values in slow.values():
        values[0] = 1
    table = pd.DataFrame({name: np.take(ways[name], values) for name, values in slow.items()})
    table["days"] = 5 * sum(slow.values()) + random.normal(0, 0.1, 300)
    return Study(table, table=True, target="days", goal="<= 32", roles={"Desk": "person"}, cases=["1"])


def test_a_letter_holds_only_named_levers_and_names_nobody(study):
    letter = study.replace(actionable=[*PRIVATE, "Shipping"]).explain().for_customer().to_dict()
    assert [sentence.partition(",")[0] for sentence in letter["sentences"]] == [
        "Had Shipping been express instead of standard"
    ]
    assert "Customer type been plus" in str(
        study.replace(actionable=["Customer type"]).explain().for_customer()
    )


@pytest.mark.parametrize(("actionable", "cause"), [([], "there are none"), (PRIVATE, "names a person")])
def test_a_letter_with_nothing_to_tell_is_refused(study, actionable, cause):
    with pytest.raises(InputError, match=f"{cause}.*--actionable"):
        study.replace(actionable=actionable).explain().for_customer()
