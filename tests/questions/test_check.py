import numpy as np
import pytest

from counterflow import Study
from counterflow.errors import InputError


def checked(log_of, later_effect, count=2000):
    random = np.random.default_rng(0)
    fast, size = random.random(count) < 0.4, random.uniform(0, 4, count).round(1)
    effect = np.where(np.arange(count) < 0.7 * count, 4, later_effect)
    log = log_of(
        9 + size - effect * fast + random.normal(0, 1, count),
        {"Lane": np.where(fast, "fast", "slow")},
        Size=size,
    )
    return Study(log, target="Cost@Close", goal="<= 10", sample=60).check()


def test_advice_that_goes_on_working_holds(log_of):
    view = checked(log_of, later_effect=4)
    found = view.to_dict()
    assert (found["verdict"], found["predictions"]["verdict"]) == ("held", "held")
    assert found["split"] == {"date": "2021-02-12", "earlier": 1400, "later": 600}
    assert found["predictions"]["error"] < 0.05
    assert found["predictions"]["covered"] == pytest.approx(0.9, abs=0.04)
    assert view.to_frame()[["advice", "verdict"]].values.tolist() == [["Lane: fast", "held"]]
    assert "<svg" in view.to_html()


def test_advice_that_stopped_working_fails(log_of):
    found = checked(log_of, later_effect=0).to_dict()
    assert (found["verdict"], found["predictions"]["verdict"]) == ("failed", "failed")
    (advice,) = found["advice"]
    assert advice["stated"] > 0.8  # so nothing of the later cases reached the model or its evidence
    assert advice["with"]["met"] == pytest.approx(advice["without"]["met"], abs=0.1)


def test_advice_that_works_less_holds_in_part(log_of):
    assert checked(log_of, later_effect=1).to_dict()["advice"][0]["verdict"] == "partly"


def test_a_short_log_is_refused(log_of):
    with pytest.raises(InputError, match="at least 30 finished cases"):
        checked(log_of, later_effect=4, count=60)


def test_a_log_whose_cases_were_picked_by_when_they_closed_is_checked(data):
    study = Study(data / "logs" / "bpic2013_incidents.xes.gz", target="duration()", goal="<= 10d", sample=5)
    split = study.check().to_dict()["split"]
    assert split["earlier"] + split["later"] == 7554
