"""Asking never changes the model, `replace` equals a fresh study, and whatever is refused keeps its reason."""

import inspect
from typing import get_type_hints

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterflow import InputError, Study
from counterflow.model import storage
from counterflow.questions import fit
from counterflow.settings import Asking, Fitting, Keywords, Reading, Settings
from tests.logs import claims, played

LOG = played(claims, 150)
FEATURES = ["Amount@Open", "Checks@Sort", "org:resource@Assess", "count(Ask)", "total_duration(Assess)"]
BASE = {"target": "duration()", "goal": "<= 4d"}
some_features = st.lists(st.sampled_from(FEATURES), unique=True, max_size=3)
questions = st.fixed_dictionaries(
    {},
    optional={
        "goal": st.sampled_from(["<= 3d", ">= 5d", "2..4d"]),
        "actionable": some_features,
        "fixed": st.just(["Desk@Sort"]),
        "as_of": st.sampled_from(["Open", "Sort", "Assess"]),
        "limits": st.sampled_from([{"Amount@Open": "100..500"}, {"Checks@Sort": {"direction": "up"}}]),
        "case_limits": st.just({"3": {"Amount@Open": "200..300"}}),
        "confidence": st.sampled_from([0.5, 0.95]),
        "max_changes": st.integers(1, 2),
    },
)


@pytest.fixture(scope="module")
def study():
    return Study(LOG, **BASE)


def stored(study, folder):
    storage.save(study.inquiry.fit.saved, folder / "model.json")
    return (folder / "model.json").read_text()


@settings(max_examples=6)
@given(question=questions)
def test_asking_never_changes_the_model(study, tmp_path_factory, question):
    folder, fresh = tmp_path_factory.mktemp("models"), Study(LOG, **BASE | question)
    fresh.explain(3)
    fresh.what_if(3, {"Checks@Sort": 2})
    assert stored(fresh, folder) == stored(study, folder)
    assert study.replace(**question).inquiry.fit is study.inquiry.fit


def other_values(folder):
    """Another value for each setting."""
    files = {
        "equations.txt": "`Checks@Sort` = noise",
        "knowledge.txt": "/knowledge\nforbiddirect\ncount(Ask) total_duration(Pay)\n",
        "graph.txt": "Graph Nodes:\ncount(Ask);duration()\n\nGraph Edges:\n1. count(Ask) --> duration()\n",
        "holidays.csv": "date\n2024-01-03\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    Study(LOG[LOG["case"] > "5"], **BASE).model.save(folder / "model.json")
    return {name.partition(".")[0]: folder / name for name in (*files, "model.json")} | {
        "table": True,
        "case_column": "Desk",
        "activity_column": ["activity", "Desk"],
        "timestamp_column": "timestamp",
        "start_column": "timestamp",
        "classifier": "activity",
        "object_type": "order",
        "timezone": "Asia/Tokyo",
        "date_format": "%Y",
        "encoding": "cp1252",
        "target": "total_duration(Assess)",
        "groups": {"Front": ["Open", "Sort"]},
        "ordered": {"Desk": ["S", "N"]},
        "window": "1d",
        "calendar": "Mon-Fri 09:00-17:00",
        "net": folder / "absent.pnml",
        "join": pd.DataFrame({"case": LOG["case"].unique(), "Region": ["a", "b"] * 75}),
        "functions": {"steps": lambda situation: len(situation.events)},
        "where": ["Amount@Open > 300"],
        "end_activities": ["Ask"],
        "cluster": "Checks",
        "features": FEATURES[:3],
        "roles": {"Amount@Open": "decision", "count(Ask)": "hindsight"},
        "sensitive": ["Desk@Sort"],
        "required": [("Checks@Sort", "count(Ask)")],
        "forbidden": [("Amount@Open", "total_duration(Assess)")],
        "tiers": [["Desk@Sort"], ["Checks@Sort"]],
        "discovery": "pc",
        "predictor": "tree",
        "seed": 1,
        "goal": "<= 3d",
        "actionable": ["Amount@Open"],
        "fixed": ["count(Ask)"],
        "as_of": "Assess",
        "limits": {"Amount@Open": "100..500"},
        "case_limits": {"3": {"org:resource@Assess": {"values": ["Clerk C"]}}},
        "max_changes": 1,
        "confidence": 0.5,
        "distance": "mad",
        "k": 1,
        "cases": ["4"],
        "situation": 2,
        "sample": 5,
        "n_jobs": 2,
        "scheduler": None,
    }


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    return other_values(tmp_path_factory.mktemp("files"))


def outcome(study):
    try:
        return study.explain(*study.settings.cases or range(8)).to_dict(), study.levers().to_dict()
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("name", Settings.model_fields)
def test_replace_equals_a_fresh_study(study, others, name):
    outcome(study)  # so that there are results to keep wrongly
    change = {name: others[name]}
    assert outcome(study.replace(**change)) == outcome(Study(LOG, **BASE | change))


def test_each_setting_is_of_one_kind_and_is_a_typed_keyword():
    kinds = [name for kind in (Reading, Fitting, Asking) for name in kind.model_fields]
    assert sorted(kinds) == sorted(Settings.model_fields) == sorted(get_type_hints(Keywords))
    assert inspect.signature(Study).parameters["confidence"].default == 0.9


@settings(max_examples=15)
@given(question=questions)
def test_whatever_is_refused_keeps_its_reason(study, question):
    asked = study.replace(**question)
    features = {each["name"]: each for each in asked.levers().features}
    assert all(each["reason"] for each in features.values())
    for name, each in features.items():
        if each["role"] in ("decision", "person", "timing") and not each["lever"]:
            assert "no lever, as" in each["reason"], name
    for name in (*asked.settings.actionable, *asked.settings.limited):
        assert features[name]["lever"] or any(f"'{name}' is no lever here" in note for note in asked.notes)
    for result in asked.explain(range(6)).to_dict()["results"]:
        if result.get("obstacle") == "no_room":
            assert result["refused"] and next(iter(result["refused"].values())) in result["reason"]


def test_as_of_says_that_it_drops_a_named_lever(study):
    asked = study.replace(actionable=["org:resource@Assess"], as_of="Sort")
    assert "only after Sort" in asked.explain(asked.missed()[0].case).reason
    assert any("'org:resource@Assess' is no lever here" in note for note in asked.notes)


def test_a_limit_on_what_is_no_lever_is_said_to_be_idle(study):
    asked = study.replace(actionable=["count(Ask)"], limits={"Amount@Open": "100..200"})
    assert any("'Amount@Open'" in note and "limit has no effect" in note for note in asked.notes)


def test_a_lever_whose_step_was_skipped_gives_that_reason():
    def course(rng):
        depth = int(rng.integers(1, 9)) * (rng.random() < 0.6)
        yield from [("Start", 0), *[("Audit", 1, {"Depth": depth})] * (depth > 0)]
        yield "End", 1, {"Errors": 20 - 2 * depth + rng.normal()}

    log = played(course)
    case = min({*log["case"]} - {*log.dropna(subset="Depth")["case"]})
    result = Study(log, target="Errors@End", goal="<= 10", actionable=["Depth@Audit"]).explain(case)
    assert result[0].to_dict()["refused"] == {"Depth@Audit": "its step was skipped in this case"}


@pytest.fixture
def fits(monkeypatch):
    learned, learn = [], fit.Learner
    monkeypatch.setattr(fit, "Learner", lambda *arguments: learned.append(1) or learn(*arguments))
    return learned


def test_a_feature_that_was_left_out_joins_once_with_its_reason(fits):
    study = Study(LOG, **BASE, features=["count(Ask)"])
    results = [study.what_if(case, {"Amount@Open": 100}) for case in range(3)]
    named = study.replace(actionable=["Amount@Open"])
    assert named.what_if(0, {"Amount@Open": 100}).predicted == results[0].predicted < results[0].observed
    assert len(fits) == 1
    assert any(
        "Added 'Amount@Open'" in note and "not among the features" in note for note in results[0].notes
    )
    assert "Amount@Open" not in study.graph.nodes


def test_a_what_if_on_a_wait_is_the_same_whether_or_not_it_is_actionable(study):
    case, wait = str(LOG.loc[LOG["resource"] == "Clerk B", "case"].iloc[0]), "total_duration(Assess)"
    plain, named = (
        each.what_if(case, {wait: "1d"})
        for each in (study.replace(goal="<= 5d"), study.replace(goal="<= 5d", actionable=[wait]))
    )
    assert plain.probability == named.probability > 0.9


def test_a_what_if_on_a_leak_promises_nothing(data, fits):
    offer = "@O_Create Offer"
    study = Study(data / "logs/bpic2017_sample.csv.gz", target=f"Selected{offer}", goal="== true")
    for case in [each.case for each in study.missed()][:3]:
        results = study.what_if(case, {f"CreditScore{offer}": 900})
        assert results[0].probability < 0.05 and "filled in afterwards" in results[0].text
        assert not any(note.startswith("Left out 'CreditScore") for note in results.notes)
    assert len(fits) == 1
