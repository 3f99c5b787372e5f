"""A saved model on a later log, or on one new case."""

import json
from pathlib import Path

import pytest

from counterflow import InputError, Study
from tests.logs import claims, played

LOG = played(claims)
GOAL = "<= 4d"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.json"
    Study(LOG, target="duration()").model.save(path)
    return path


def slow_case(asked):
    """The events of a case of the slow clerk that misses the goal, with or without a query."""
    for _, events in LOG.groupby("case"):
        if (events["resource"] == "Clerk B").any() and (events["activity"] == "Ask").any() == asked:
            return events.dropna(axis="columns", how="all")
    raise AssertionError


def test_one_new_case_has_finished_and_an_absent_activity_counts_0(model):
    events = slow_case(asked=False)
    study = Study(events, model=model, goal=GOAL)
    assert study.table["count(Ask)"].tolist() == [0]
    result = study.explain(events["case"].iloc[0])
    assert result.status == "reached"
    assert ["org:resource@Assess"] in [list(each.changes) for each in result.explanations]


def test_one_new_case_that_stops_midway_is_running(model):
    events = slow_case(asked=False)
    (result,) = (
        Study(events[:-1], model=model, goal=GOAL).explain(events["case"].iloc[0]).to_dict()["results"]
    )
    assert result["running"]


def test_one_new_case_has_the_roles_of_the_learned_log(model):
    def roles(study):
        return {each["name"]: each["role"] for each in study.levers().features}

    assert (
        roles(Study(slow_case(asked=True), model=model)).items()
        <= roles(Study(LOG, target="duration()")).items()
    )


def test_an_unknown_level_is_said_and_lowers_the_chance(model):
    events, change = slow_case(asked=True), {"org:resource@Assess": "Clerk A", "count(Ask)": 0}
    known, new = (
        Study(log, model=model, goal=GOAL).what_if(events["case"].iloc[0], change)
        for log in (events, events.replace("Clerk B", "Clerk Z"))
    )
    assert "does not know Clerk Z" in new.text and "not know" not in known.text
    assert any("Clerk Z" in note for note in new.notes)
    assert 0 < new.probability < known.probability - 0.2


def test_a_log_of_another_process_is_refused(model):
    other = played(lambda rng: [("Mix", 0), ("Bake", rng.exponential(1))], 20)
    with pytest.raises(InputError, match="none of the model's activities"):
        Study(other, model=model, goal=GOAL).explain(0)


def test_the_edges_of_a_loaded_model_cannot_be_edited(model):
    with pytest.raises(InputError, match="edges cannot change"):
        Study(LOG, model=model).remove_edge("Amount@Open", "total_duration(Assess)")


def test_the_file_names_no_level_that_its_equations_do_not_use(tmp_path):
    def course(rng):
        for activity, days, *attributes in claims(rng):
            customer = {"Customer": f"c{rng.integers(12)}@example.org"} if activity == "Open" else {}
            yield activity, days, dict(*attributes) | customer

    study = Study(played(course), target="duration()", goal=GOAL)
    study.model.save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text()
    assert "Customer@Open" in text and "Clerk B" in text and "example.org" not in text
    answers = [
        each.explain(range(20)).to_dict()["results"]
        for each in (study, study.replace(model=tmp_path / "model.json"))
    ]
    assert answers[0] == answers[1]


def test_the_file_holds_no_class_names(model):
    def tags(value):
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        own = {value["type"]} if isinstance(value, dict) and "type" in value else set()
        return own.union(*map(tags, items))

    assert all(tag.islower() for tag in tags(json.loads(model.read_text())))


def test_a_file_of_format_1_is_saved_again_as_format_2(tmp_path):
    folder = Path(__file__).parent / "format_1"
    expected = json.loads((folder / "expected.json").read_text())
    Study(folder / "log.csv", model=folder / "model.json").model.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text())["version"] == 2
    again = Study(folder / "log.csv", model=tmp_path / "again.json")
    assert again.what_if(expected["case"], expected["changes"]).predicted == pytest.approx(
        expected["predicted"]
    )
