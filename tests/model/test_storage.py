import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks import judging
from benchmarks.processes.named import NAMED_LEVERS
from counterflow import Study
from counterflow.errors import InputError
from counterflow.simulate.simulation import Simulation


@pytest.mark.parametrize("process", ["rework", "categorical", "yes_no", "chain"])
def test_a_loaded_model_gives_the_same_answers(process, tmp_path):
    simulation = Simulation(NAMED_LEVERS[process])
    study = Study(simulation.events, **judging.question(simulation))
    study.model.save(tmp_path / "model.json")
    cases = [str(row + 1) for row in simulation.missed(10)]
    loaded = study.replace(model=tmp_path / "model.json")
    assert loaded.explain(*cases).to_dict()["results"] == study.explain(*cases).to_dict()["results"]
    assert loaded.graph.to_dict()["edges"] == study.graph.to_dict()["edges"]


@pytest.fixture
def saved(tmp_path):
    random = np.random.default_rng(0)
    carrier = random.choice(["air", "road", "sea"], 600)
    days = pd.Series(carrier).map({"air": 1, "road": 4, "sea": 20}) + random.uniform(0, 1, 600)
    frame = pd.DataFrame({"carrier": carrier, "y": days})
    Study(frame, table=True, target="y").model.save(tmp_path / "model.json")
    return frame, tmp_path / "model.json"


def test_a_model_serves_another_log_with_other_levels(saved):
    other = pd.DataFrame({"carrier": ["sea", "road", "bike"], "y": [20.5, 4.5, 2.0]})
    outcome = Study(other, table=True, model=saved[1]).what_if(1, {"carrier": "road"}).to_dict()["results"][0]
    assert outcome["predicted"] == pytest.approx(4.5, abs=0.2)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"level"', '"exec"'), "damaged"),
        (lambda text: text.replace('"regression"', '"Popen"'), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 3}), "version 3"),
        (lambda text: text.replace('"rows": 600', '"rows": null'), "damaged"),
        (lambda text: "[]", "not a model file"),
    ],
)
def test_a_bad_file_is_refused(saved, damage, cause):
    frame, path = saved
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=cause):
        Study(frame, table=True, target="y", model=path).what_if(1, {"carrier": "air"})


def test_a_model_for_another_target_is_refused(saved):
    with pytest.raises(InputError, match="explains 'y', not 'carrier'"):
        Study(saved[0], table=True, target="carrier", model=saved[1]).what_if(1, {"y": 1})


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_a_released_format_still_opens_whole(version):
    """1 holds every kind of mechanism, and 2 a timeline. Never write them anew: users have files like them."""
    folder = Path(__file__).parent / f"format_{version}"
    expected = json.loads((folder / "expected.json").read_text())
    study = Study(folder / "log.csv", model=folder / "model.json")
    (outcome,) = study.what_if(expected["case"], expected["changes"]).to_dict()["results"]
    assert outcome["predicted"] == pytest.approx(expected["predicted"])
    assert outcome["interval"] == pytest.approx(expected["interval"])


def test_a_model_explains_a_log_of_one_case(saved):
    study = Study(pd.DataFrame({"carrier": ["sea"], "y": [20.5]}), table=True, model=saved[1], goal="<= 3")
    assert study.explain(1).to_dict()["results"][0]["explanations"][0]["changes"]["carrier"]["to"] == "air"
