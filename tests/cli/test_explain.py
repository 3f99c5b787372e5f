import json
import shlex
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

GOAL = ("--goal", "<= 500")
PEOPLE, PRIORITY, HARDNESS = "initiate_num_people", "initiate_priority", "initiate_hardness"


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


@pytest.mark.parametrize(
    ("changes", "days"),
    [
        ([f"{PRIORITY}=3"], 592),
        ([f"{HARDNESS}=8"], 652),
        ([f"{PEOPLE}=25", f"{PRIORITY} = 3"], 492),
        (["initiate_man_day=20"], 577),
    ],
)
def test_the_papers_what_ifs_are_exact(run, paper, changes, days):
    [result] = run("what-if", *paper, "--case", 81, *sets(*changes), "--json").json["results"]
    assert (result["case"], result["observed"], result["predicted"]) == ("81", 577, days)
    assert result["interval"] == [days, days]


def test_the_papers_explanations(run, paper):
    [result] = run("explain", *paper, *GOAL, "--case", 81, "--json").json["results"]
    changes = [explanation["changes"] for explanation in result["explanations"]]
    assert (result["status"], result["situation"]) == ("reached", 1)
    assert changes[:2] == [{HARDNESS: {"from": 7, "to": 5}}, {PEOPLE: {"from": 42, "to": 26}}]
    assert not any("initiate_man_day" in each or {PEOPLE, PRIORITY} <= each.keys() for each in changes)
    first = result["explanations"][0]
    assert first["effects"][PEOPLE] == {"from": 42, "to": 32}
    assert (first["predicted"], first["interval"], first["probability"]) == (427, [427, 427], 1)
    assert {"distance", "supported", "text"} <= first.keys()


def test_a_slow_permit_is_answered_and_its_follow_up_command_runs(run, data):
    question = [data / "logs" / "receipt.xes.gz", "--target", "duration()", "--goal", "<= 5d"]
    levers = ["--feature", "channel", "--actionable", "responsible"]
    said = run("explain", *question, *levers, "--sensitive", "channel", "--case", "case-10011").out
    assert "case-10011: The case took 44.1 days. The goal is at most 5 days.\nWhere the time went" in said
    command = shlex.split(said.splitlines()[-1])
    [result] = run(*command[1:], *levers, "--json").json["results"]
    assert result["case"] == "case-10011"
    assert result["status"] != "already_met"
    assert [each["name"] for each in result["sensitive"]] == ["channel"]


def test_an_unselected_offer_is_answered(run, data):
    log = data / "logs" / "bpic2017_sample.csv.gz"
    names = [f"{name}@O_Create Offer" for name in ("NumberOfTerms", "MonthlyCost", "FirstWithdrawalAmount")]
    study = ["--target", "Selected@O_Create Offer", "--goal", "== true", "--feature", "RequestedAmount"]
    study += [word for name in names for word in ("--actionable", name)]
    results = run("explain", log, *study, "--case", "Application_1227679621", "--json").json["results"]
    assert [result["observed"] for result in results] == [False] * max(len(results), 1)
    for result in results:
        assert result["explanations"] or result["reason"]
        assert all(each["changes"].keys() <= {*names} for each in result["explanations"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*GOAL, "--case", "8l"], "no case '8l'"),
        ([*GOAL, "--case", 81, "--actionable", "initiate_hardnes"], "Did you mean 'initiate_hardness'"),
        (["--goal", "== soon", "--case", 81], "takes a number"),
        (["--case", 81], "Give a goal"),
        (GOAL, "--case ID, or --all"),
        ([*GOAL, "--case", 81, "--all"], "cannot go together"),
        ([*GOAL, "--case", 81, "--range", PEOPLE], "NAME=LOW..HIGH"),
        ([*GOAL, "--case", 81, "--confidence", 90], "confidence"),
        ([*GOAL, "--case", 81, "--forbid", PEOPLE], "CAUSE -> EFFECT"),
        ([*GOAL, "--all", "-o", "out.doc"], ".xlsx"),
        ([*GOAL, "--all", "-o", "nowhere/out.csv"], "no folder nowhere"),
        ([*GOAL, "--all", "-o", "out.html", "--report", "out.html"], "would overwrite"),
        ([*GOAL, "--all", "--customer", "letter.html"], "one case"),
    ],
)
def test_bad_input_exits_2_with_the_remedy_and_no_result(run, paper, arguments, message):
    stopped = run("explain", *paper, *arguments, "--json", code=2)
    assert message in stopped.err
    assert not stopped.out
    assert not list(Path().iterdir())


def test_a_missing_log_is_named(run):
    assert "absent.csv" in run("explain", "absent.csv", "--target", "x", *GOAL, "--all", code=2).err


def test_an_impossible_goal_is_an_answer_and_may_begin_with_a_minus(run, paper):
    [result] = run("explain", *paper, "--goal", "-9..-1", "--case", 81, "--json").json["results"]
    assert (result["status"], result["explanations"]) == ("not_found", [])
    assert "do not go far enough" in result["reason"]


def test_the_same_seed_gives_the_same_answer(run, company):
    asked = ["explain", *company, "--all", "--json", "--seed"]
    first, second, other = (run(*asked, seed).out for seed in (3, 3, 4))
    assert (first == second, first == other) == (True, False)


def test_flags_win_over_the_study_file_but_keep_its_step(run, paper):
    Path("study.toml").write_text(
        f'goal = "<= 100"\ncases = [81]\nactionable = ["{PEOPLE}"]\n'
        f"[limits.{PEOPLE}]\nlow = 40\nhigh = 60\nstep = 10\n"
    )
    flags = ["--study", "study.toml", *GOAL, "--range", f"{PEOPLE}=2..60", "--json"]
    [result] = run("explain", *paper, *flags).json["results"]
    assert result["explanations"][0]["changes"] == {PEOPLE: {"from": 42, "to": 22}}


def test_names_and_values_may_hold_equals_signs_commas_and_a_minus(run):
    name, amounts = "a=b, [c]", range(-20, 20)
    kinds = ["x=1", "x=2"] * 20
    totals = [2 * amount + 100 * (kind == "x=2") for amount, kind in zip(amounts, kinds, strict=True)]
    pd.DataFrame({name: amounts, "kind": kinds, "y": totals}).to_csv("t.csv", index=False)
    asked = ["t.csv", "--table", "--target", "y", "--case", 1, "--range", f"{name}=-20..0", "--json"]
    [result] = run("what-if", *asked, *sets(f"{name}=-5", "kind=x=2")).json["results"]
    assert result["changes"] == {name: {"from": -20, "to": -5}, "kind": {"from": "x=1", "to": "x=2"}}
    assert result["predicted"] == pytest.approx(90, abs=1)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_streamed_tables_hold_every_batch(run, paper, data, suffix):
    late = (pd.read_csv(data / "it_company" / "table.csv")["maintain_man_day"] > 500).sum()
    results = run("explain", *paper, *GOAL, "--all", "-k", 2, "--json", "-o", f"out{suffix}").json["results"]
    read = {
        ".csv": pd.read_csv,
        ".xlsx": partial(pd.read_excel, engine="openpyxl"),
        ".parquet": pd.read_parquet,
    }[suffix]
    table = read(f"out{suffix}")
    assert table["case"].nunique() == len(results) == late > 256
    assert table["predicted"].tolist() == [each["predicted"] for it in results for each in it["explanations"]]


def test_streamed_json_is_the_document_that_python_gives(run, paper):
    from counterflow import Study

    printed = run("explain", *paper, *GOAL, "--all", "--json", "-o", "out.json").json
    study = Study(paper[0], table=True, target=paper[3], equations=paper[5], goal=GOAL[1])
    assert printed == json.loads(Path("out.json").read_text()) == study.explain_all().to_dict()


def test_two_jobs_print_what_one_does(run, paper):
    alone, shared = (run("explain", *paper, *GOAL, "--all", "--jobs", jobs).out for jobs in (1, 2))
    assert (alone == shared, "Summary" in alone) == (True, True)


def test_no_case_missing_the_goal_is_an_empty_answer(run, paper):
    asked = ["--goal", "<= 9999", "--all", "--json", "-o", "out.csv", "--report", "out.html"]
    assert run("explain", *paper, *asked).json["results"] == []
    assert Path("out.csv").read_text().startswith("case,situation,observed,status")
    assert "0 of 1,000 cases missed" in Path("out.html").read_text()


def test_a_correlational_answer_says_so(run, paper):
    asked = [*paper[:4], *GOAL, "--case", 81, "--predictor", "tree", "--json", "--report", "out.html"]
    document = run("explain", *asked).json
    assert document["correlational"]
    assert "correlational" in document["results"][0]["explanations"][0]["text"]
    assert "This report is correlational" in Path("out.html").read_text()


def test_the_customer_gets_a_page_of_their_own(run, company):
    run("explain", *company, "--case", 81, "--customer", "letter.html")
    page = Path("letter.html").read_text()
    assert "Had Complexity been 5 instead of 7" in page
    assert not any(word in page for word in ("Chance", "typical", "backlog", "<svg"))
