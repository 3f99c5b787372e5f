"""What a new user meets: `inspect`, `drivers`, and an `explain --all` that fits a screen."""

import sys

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table(tmp_path):
    def write(rows):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame({"x": rng.integers(0, 10, rows)})
        frame.assign(y=10 * frame.x + np.arange(rows) / rows).to_csv(tmp_path / "t.csv", index=False)
        return ["t.csv", "--table", "--target", "y"]

    return write


def test_a_pipe_gets_the_summary_and_then_every_case(run, table):
    asked = ["explain", *table(100), "--goal", "<= 50", "--all"]
    text, results = run(*asked).out, run(*asked, "--json").json["results"]
    assert text.lstrip().startswith("Summary")
    assert text.count("\nCase ") == len(results) > 20


def test_a_terminal_gets_the_summary_and_the_worst_few(run, table, monkeypatch):
    asked = ["explain", *table(100), "--goal", "<= 50", "--all"]
    worst = max(run(*asked, "--json").json["results"], key=lambda result: result["observed"])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    text = run(*asked).out
    assert text.index("Summary") < text.index("Case ") == text.index(f"Case {worst['case']}:")
    assert text.count("Case ") == 3


def test_inspect_proposes_a_sample_only_for_a_large_log(run, table):
    assert "--sample" not in run("inspect", *table(500)[:2], "--json").json["command"]
    assert "--sample 400" in run("inspect", *table(5000)[:2], "--json").json["command"]


def test_drivers_writes_its_rows(run, table):
    found = run("drivers", *table(200), "--goal", "< 70", "--json", "-o", "d.csv").json
    assert [(each["feature"], each["condition"], each["missed"]) for each in found["drivers"]] == [
        ("x", "> 6", 1)
    ]
    assert pd.read_csv("d.csv").cases.tolist() == [found["counts"]["missed"]]


@pytest.mark.parametrize("typed", ["Costs@Send the offer to the customer", "Cost@Send offer", "cots"])
def test_a_slip_on_either_side_of_the_at_sign_finds_the_feature(run, tmp_path, typed):
    step = "Send the offer to the customer"
    rows = [f"{case},Open,2024-01-13,,\n{case},{step},2024-01-14,{case},Post\n" for case in (1, 2)]
    (tmp_path / "log.csv").write_text("case,activity,timestamp,Cost,Way\n" + "".join(rows))
    assert f"Did you mean 'Cost@{step}'?" in run("table", "log.csv", "--target", typed, code=2).err
