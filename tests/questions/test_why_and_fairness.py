import numpy as np
import pandas as pd
import pytest

from counterflow import Study


def test_skewed_causes_leave_no_common_remainder_and_do_not_dwarf_the_gap():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(1, 1, (1000, 4)).round(2), columns=list("abcd"))
    frame["y"] = frame.sum(axis=1) + random.normal(0, 0.1, 1000)
    for result in Study(frame, table=True, target="y", goal="<= 20").explain_all().to_dict()["results"][:100]:
        why = result["why"]
        gap, causes = result["observed"] - why["typical"], list(why["causes"].values())
        assert sum(causes) + why["unexplained"] == pytest.approx(gap, abs=1e-3)
        assert abs(why["unexplained"]) < 0.5  # the four medians add up to 5 less than the median sum
        assert max(causes) < 1.5 * (gap + 0.5)


@pytest.mark.parametrize(("few", "effect", "words"), [(6, 30, "cannot tell"), (400, 0, "did not change")])
def test_a_small_group_is_not_cleared(few, effect, words):
    random = np.random.default_rng(0)
    group, x = np.where(np.arange(1000) < few, "few", "many"), random.uniform(0, 10, 1000)
    frame = pd.DataFrame(
        {"group": group, "x": x, "y": x + effect * (group == "few") + random.normal(0, 1, 1000)}
    )
    result = (
        Study(frame, table=True, target="y", goal="<= -1", sensitive=["group"])
        .explain(1)
        .to_dict()["results"][0]
    )
    assert words in result["text"]
    assert result["sensitive"][0]["known"] == (few == 400)
