import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.simulate import it_company
from counterflow.simulate.it_company import BACKLOG, TEAM
from counterflow.values import DAY

PAPER = [({"priority": 3}, 592), ({"hardness": 8}, 652), ({"num_people": 25, "priority": 3}, 492)]
IN_THE_LOG = {"priority": "Priority", "hardness": "Complexity", "num_people": TEAM}


def predicted(study, case, changes):
    return study.what_if(case, changes).to_dict()["results"][0]["predicted"]


def edges(study):
    return {(edge["from"], edge["to"]) for edge in study.graph.to_dict()["edges"]}


def test_a_table_without_time_gives_the_papers_what_ifs(data):
    study = Study(data / "it_company/table.csv", table=True, target="maintain_man_day")
    for changes, days in PAPER:
        named = {f"initiate_{name}": value for name, value in changes.items()}
        assert predicted(study, 81, named) == pytest.approx(days, rel=0.02)


@pytest.mark.parametrize("named", [True, False])
def test_a_log_gives_the_papers_what_ifs(named):
    company = it_company.simulate()
    study = Study(company.events, target=company.target, features=company.features if named else ())
    for changes, days in PAPER:
        renamed = {IN_THE_LOG[name]: value for name, value in changes.items()}
        assert predicted(study, 81, renamed) == pytest.approx(days * DAY, rel=0.02)
    assert predicted(study, 81, {BACKLOG: "5d"}) == 577 * DAY


def test_given_nonlinear_equations_equal_the_simulators_replay(tmp_path):
    company, random = it_company.simulate(200, nonlinear=True), np.random.default_rng(0)
    (tmp_path / "equations.txt").write_text(company.equations)
    study = Study(company.events, target=company.target, equations=tmp_path / "equations.txt")
    for case in map(str, range(1, 60)):
        values = {
            "Complexity": random.integers(1, 11),
            "Priority": random.integers(1, 4),
            TEAM: random.integers(2, 45),
        }
        changes = {name: int(value) for name, value in values.items() if random.random() < 0.6} or {
            "Priority": 1
        }
        assert predicted(study, case, changes) == company.replay(case, changes)


@pytest.mark.parametrize("nonlinear", [False, True])
@pytest.mark.parametrize("noise_level", [1, 2, 3, 4])
def test_the_durations_causes_are_found_and_the_backlog_is_not(nonlinear, noise_level):
    company = it_company.simulate(seed=5, nonlinear=nonlinear, noise_level=noise_level)
    study = Study(company.events, target=company.target, features=company.features)
    assert {cause for cause, effect in edges(study) if effect == company.target} == {"Complexity", TEAM}


@pytest.mark.parametrize("named", [True, False])
def test_awkward_columns_invent_no_edge(named):
    random, rows = np.random.default_rng(3), 6000
    z, other = random.normal(size=(2, rows))
    x = z + random.uniform(-1, 1, rows)
    awkward = {
        "constant": 1.0,
        "empty": np.nan,
        "duplicate": x,
        "collinear": 2 * other + 1,
        "mostly zero": np.where(random.random(rows) < 0.97, 0, random.lognormal(size=rows)),
        "row": np.arange(rows),
        "id": [f"id{i}" for i in range(rows)],
        "thousands": [f"v{i}" for i in random.integers(2500, size=rows)],
        "gappy": np.where(random.random(rows) < 0.4, np.nan, random.normal(size=rows)),
    }
    gappy = np.where(random.random(rows) < 0.4, np.nan, middle := other + random.uniform(-1, 1, rows))
    frame = pd.DataFrame({"z": z, "x": x, "other": other, "middle": gappy, **awkward})
    frame["y"] = x + middle + random.normal(size=rows)
    study = Study(frame, table=True, target="y", features=list(frame) if named else ())
    true = {("z", "x"), ("x", "y"), ("other", "middle"), ("middle", "y")}
    assert edges(study) == true | {("x", "duplicate"), ("other", "collinear")}


def test_the_order_of_the_file_does_not_matter():
    company = it_company.simulate(300)
    cases = company.events["case:concept:name"]
    backwards = company.events.iloc[np.argsort(-cases.astype(int).to_numpy(), kind="stable")]
    first, second = (
        Study(events, target=company.target, goal=company.goal).explain(81).to_dict()["results"]
        for events in (company.events, backwards)
    )
    assert first == second


def test_checks_say_what_is_wrong_in_plain_words(tmp_path):
    random = np.random.default_rng(4)
    a, b, noise = random.uniform(1, 5, (3, 2000))
    frame = pd.DataFrame({"a": a, "b": b, "y": a**2 + 3 * b + noise})
    (tmp_path / "wrong.txt").write_text("a = noise\nb = noise\ny = 2 * a + noise")
    study = Study(frame, table=True, target="y")
    wrong = str(study.replace(equations=tmp_path / "wrong.txt").model)
    assert "depend on its parent 'a'" in " ".join(wrong.split())
    assert "independent of 'b'" in " ".join(wrong.split())
    assert not study.model.summary.checks
    assert "only 60" in Study(frame[:60], table=True, target="y").model.summary.checks[0]


def test_held_out_fit_and_the_effect_over_the_log():
    random = np.random.default_rng(5)
    a, noise = random.normal(size=(2, 4000))
    summary = Study(pd.DataFrame({"a": a, "y": 2 * a + noise}), table=True, target="y").model.summary
    assert summary.mechanisms[-1].fit == pytest.approx(0.8, abs=0.03)
    (effect,) = summary.effects
    assert effect.mean_after - effect.mean_before == pytest.approx(
        2 * (effect.after - effect.before), rel=0.05
    )
