import json

import pandas as pd
import pytest

import counterflow
from counterflow import InputError, Study
from counterflow.simulate.it_company import BACKLOG, IMPLEMENTATION, TEAM, simulate

DAY = 86_400


@pytest.fixture(scope="module")
def company():
    return simulate()


@pytest.fixture(scope="module")
def study(company):
    features = company.features
    return Study(
        company.events, target=company.target, goal=company.goal, features=features, actionable=features
    )


def pairs(study):
    return {(edge.source, edge.target) for edge in study.graph.edges}


def test_one_cases_result_needs_no_indexing(study):
    result = study.explain(81)
    assert (result.status, result.observed, len(result)) == ("reached", 577 * DAY, 1)
    best = result.explanations[0]
    assert best.changes == {"Complexity": {"from": 7, "to": 5}}
    assert best.predicted == pytest.approx(427 * DAY, rel=0.02)
    assert best.probability > 0.9
    assert best.text in str(result)
    assert all(sentence in str(result) for sentence in result[0].sentences)


def test_several_results_iterate_and_do_not_pass_for_one(study):
    results = study.explain(81, ["1", 2])
    assert [result.case for result in results] == ["81", "1", "2"]
    with pytest.raises(AttributeError, match=r"3 results.*\[0\]\.status"):
        _ = results.status
    with pytest.raises(InputError, match="explain_all"):
        study.explain()


def test_a_what_if_is_near_the_simulators_replay(study, company):
    result = study.what_if(81, {TEAM: 25, "Priority": 3})
    assert result.predicted == pytest.approx(company.replay("81", {TEAM: 25, "Priority": 3}), rel=0.02)
    assert result.to_frame()["predicted"].tolist() == [pytest.approx(result.predicted)]


def test_a_levers_value_reads_back_as_no_change(study):
    values = {lever.name: lever.value for lever in study.levers(81)}
    assert values[BACKLOG] == "71 days"
    assert study.what_if(81, values).predicted == pytest.approx(577 * DAY)


def test_a_study_never_changes_and_reuses_its_stages(study):
    with pytest.raises(AttributeError, match="replace"):
        study.goal = "<= 1d"
    model = study.inquiry.fit.model
    lenient = study.replace(goal="<= 600d")
    assert lenient.inquiry.fit.model is model
    assert (lenient.explain(81).status, study.explain(81).status) == ("already_met", "reached")


def test_edited_edges_are_knowledge_and_are_saved(study, company, tmp_path):
    edited = study.remove_edge("Priority", TEAM).add_edge(BACKLOG, IMPLEMENTATION)
    assert (BACKLOG, IMPLEMENTATION) in pairs(edited) - pairs(study)
    assert ("Priority", TEAM) in pairs(study) - pairs(edited)
    edited.save(tmp_path / "study.toml")
    loaded = Study(company.events, study=tmp_path / "study.toml", goal="<= 450d")
    assert loaded.settings == edited.settings.replace(goal="<= 450d")
    assert ("Priority", TEAM) in pairs(edited.orient_edge("Priority", TEAM))


def test_a_cycle_is_refused_at_once(study):
    with pytest.raises(InputError, match="Complexity"):
        study.add_edge("Complexity", "Priority").add_edge("Priority", "Complexity")


def test_the_summary_counts_what_the_results_hold(study):
    results = study.explain_all(n_jobs=1)
    assert [each.case for each in study.missed()] == [each.case for each in results]
    assert len(results) == (study.table[IMPLEMENTATION] > 500 * DAY).sum()
    levers = {lever.name: lever for lever in results.summary.levers()}
    saved = [r for r in results if r.status == "reached" and any(TEAM in e.changes for e in r.explanations)]
    assert levers[TEAM].saved == len(saved) > 0
    assert levers[TEAM].change.startswith("down by")
    assert " is at most " in levers[TEAM].kinds  # a smaller team is not enough for the hardest projects
    assert BACKLOG not in levers
    assert len(repr(results)) < 2000 < len(str(results))


VIEWS = {
    "inspection": lambda study: study.inspect(),
    "table": lambda study: study.table,
    "graph": lambda study: study.graph,
    "model": lambda study: study.model,
    "recommendations": lambda study: study.recommend(),
    "missed": lambda study: study.missed(),
    "explanations": lambda study: study.explain(81, 2),
    "result": lambda study: study.explain(81)[0],
    "met": lambda study: study.replace(goal="<= 600d").explain(81),
    "summary": lambda study: study.explain(81, 2).summary,
    "what-if": lambda study: study.what_if(81, {"Priority": 3}),
    "customer": lambda study: study.explain(81).for_customer(),
}


@pytest.mark.parametrize("make", VIEWS.values(), ids=VIEWS)
def test_every_view_prints_displays_tabulates_and_saves(study, make, tmp_path):
    view = make(study)
    assert json.loads(json.dumps(view.to_dict(), allow_nan=False)) == view.to_dict()
    assert str(577 * DAY) not in str(view) + repr(view) + view._repr_html_()
    view.save(tmp_path / "view.csv")
    assert len((tmp_path / "view.csv").read_text().splitlines()) == len(view.to_frame()) + 1 > 1
    if hasattr(view, "plot"):
        view.save(tmp_path / "view.png")
        assert (tmp_path / "view.png").read_bytes().startswith(b"\x89PNG")


def test_a_running_case_is_told_what_can_still_be_done(company):
    events = company.events
    ahead = (events["case:concept:name"] == "81") & ~events["concept:name"].str.contains(
        "Business|Feasibility"
    )
    study = Study(
        events[~ahead], target="duration()", goal="<= 650d", features=company.features, actionable=TEAM
    )
    result = study.replace(end_activities="Release").explain(81)
    assert (result.observed, result.to_dict()["results"][0]["running"]) == (None, True)
    assert "Left as it is, the case will take" in str(result)
    assert result.explanations[0].text.startswith("If Team size is ")
    assert "It is still running" in result.to_html()


def test_the_package_names_its_version():
    assert counterflow.__version__[0].isdigit()


def test_the_next_question_about_a_step_that_is_typically_skipped_asks_for_half():
    rows = [
        (case, step, pd.Timestamp("2024-01-01") + pd.Timedelta(days=case + day))
        for case in range(30)
        for step, day in (
            [("Order", 0), ("Ship", 1)] if case % 3 else [("Order", 0), ("Fix", 4), ("Ship", 5)]
        )
    ]
    study = Study(
        pd.DataFrame(rows, columns=["case", "activity", "timestamp"]), target="duration()", goal="<= 2d"
    )
    assert "target='total_duration(Fix)', goal='<= 2 days'" in study.explain(0)[0].command
