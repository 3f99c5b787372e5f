import io
import shlex
from pathlib import Path

import pandas as pd
import pytest

from counterflow.cli.flags import CASES, STUDY
from counterflow.settings import Settings

TEAM, TARGET = "Team size@Team charter", "total_duration(Development, Test)"


def test_the_demo_explains_the_papers_case(run):
    shown = run("demo", "--report", "demo.html")
    assert "577 days" in shown.out
    assert "Had Complexity been 5 instead of 7" in shown.out
    assert "\x1b" not in shown.out + shown.err
    assert "577 days" in Path("demo.html").read_text()
    assert run("demo", "--json", "--seed", 1).json["results"][0]["observed"] == 577 * 86_400


def test_every_setting_has_a_flag_unless_it_needs_a_file_or_python():
    flags = {flag.setting for flag in (*STUDY, *CASES)}
    assert flags ^ Settings.model_fields.keys() == {"study", "functions", "tiers", "case_limits"}


@pytest.mark.parametrize(
    "command", ["demo", "inspect", "convert", "table", "recommend", "learn", "explain", "what-if"]
)
def test_help_has_examples(run, command):
    assert f"counterflow {command}" in run(command, "--help").out.partition("Examples:")[2]


def test_inspect_counts_as_the_file_does(run, data):
    document = run("inspect", data / "logs" / "receipt.xes.gz", "--json").json
    assert (document["cases"], document["events"], len(document["activities"])) == (1434, 8577, 27)
    [enddate] = [feature for feature in document["features"] if feature["name"] == "enddate"]
    assert (enddate["kind"], enddate["missing"]) == ("date", pytest.approx(105 / 1434))


def test_inspect_ends_with_a_command_that_makes_a_report(run, company):
    odd = pd.read_csv(company[0]).head(700).rename(columns={"concept:name": "it's $WHAT"})
    odd.to_csv("-my log.csv", index=False)
    last = run("inspect", "./-my log.csv", "--activity-column", "it's $WHAT").out.splitlines()[-1]
    assert "Summary" in run(*shlex.split(last)[1:]).out
    assert "<svg" in Path("report.html").read_text()


def test_a_converted_log_gives_the_same_table(run, company):
    run("convert", company[0], "-o", "log.parquet")
    assert run("table", "log.parquet", *company[1:]).out == run("table", *company).out


def test_the_table_is_csv_in_a_pipe_and_in_a_file(run, company):
    piped = run("table", *company).out
    run("table", *company, "-o", "table.csv")
    assert Path("table.csv").read_text() == piped
    table = pd.read_csv(io.StringIO(piped), index_col="case")
    assert table.loc[81].to_dict() == {
        "situation": 1,
        "Complexity": 7,
        "Priority": 2,
        "duration(Product backlog)": 71 * 86_400,
        TEAM: 42,
        TARGET: 577 * 86_400,
    }


def test_an_output_never_replaces_the_log(run, company):
    before = company[0].read_bytes()
    assert "would overwrite" in run("table", *company, "-o", company[0], code=2).err
    assert company[0].read_bytes() == before


@pytest.mark.parametrize("method", ["sfvpr", "SFSRF", "sfsbc"])
def test_recommend_lists_the_best_first(run, company, method):
    features = run("recommend", *company, "--method", method, "--json").json["features"]
    assert [each["score"] for each in features] == sorted((each["score"] for each in features), reverse=True)
    assert features[-1]["name"] == "Priority"


def test_a_learned_model_is_shown_saved_and_reused(run, company):
    outputs = ["-o", "model.json", "--save-graph", "graph.txt", "--report", "model.html"]
    edges = run("learn", *company[:3], *company[5:], *outputs, "--json").json["edges"]
    causes = {edge["from"] for edge in edges if edge["to"] == TARGET and edge["mark"] == "-->"}
    assert causes == {"Complexity", TEAM}
    assert Path("graph.txt").read_text().startswith("Graph Nodes:")
    assert "All checks passed" in Path("model.html").read_text()
    asked = ["what-if", *company, "--case", 81, "--set", "Priority=3"]
    assert run(*asked, "--model", "model.json").out == run(*asked).out


def test_edges_and_groups_come_from_flags(run, company):
    group = ["--group", "Build=Development", "--group", "Build=Test", "--target", "total_duration(Build)"]
    log, _, _, *question = company  # less its target
    edges = run("learn", log, *question, *group, "--forbid", f"Priority -> {TEAM}", "--json").json["edges"]
    pairs = {(edge["from"], edge["to"]) for edge in edges}
    assert ("Complexity", "total_duration(Build)") in pairs
    assert ("Priority", TEAM) not in pairs


def test_a_report_is_not_written_under_another_formats_name(run, company):
    assert ".html" in run("learn", *company, "--report", "model.pdf", code=2).err
    assert not Path("model.pdf").exists()
