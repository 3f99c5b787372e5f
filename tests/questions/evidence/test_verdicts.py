import numpy as np
import pandas as pd
import pytest

from counterflow import Study

LANE = "Lane@Decide"


def asked(log, **settings):
    return Study(log, target="Cost@Close", goal="<= 10", **settings)


def tops(study, most=40, among=lambda number: True):
    missed = [each.case for each in study.missed() if among(int(each.case[1:]))]
    return study.explain(missed[:: len(missed) // most + 1]).to_dict()["results"]


@pytest.fixture(scope="module")
def claims(log_of):
    """Large claims cost more and get the fast lane more often, so in all it looks no better than the slow one."""
    random = np.random.default_rng(0)
    size = random.uniform(0, 10, 2400).round(1)
    fast = random.random(2400) < 0.1 + 0.08 * size
    cost = 6 + size - 3 * fast + random.normal(0, 0.7, 2400)
    frame = pd.DataFrame({"size": size, "fast": fast, "met": cost.round(2) <= 10}).rename(index="c{}".format)
    return log_of(cost, {"Lane": np.where(fast, "fast", "slow")}, Size=size), frame


def test_the_cases_compared_were_alike_before_the_change(claims):
    log, frame = claims
    case = frame[~frame["fast"] & ~frame["met"] & frame["size"].between(5.3, 5.7)].index[0]
    evidence = asked(log).explain(case).explanations[0].evidence
    assert evidence["verdict"] == "agrees"
    assert evidence["with"]["met"] > 0.8 > 0.2 > evidence["without"]["met"]
    examples = frame.loc[evidence["examples"]]
    assert len(examples) == 3
    assert (examples["fast"] & examples["met"] & examples["size"].between(4.5, 6.5)).all()


def test_evidence_is_the_same_alone_and_in_a_batch(claims):
    study = asked(claims[0])
    together = [each for each in tops(study) if each["explanations"]]
    for result in together[:3]:
        assert study.explain(result["case"]).to_dict()["results"][0] == result


def test_a_harmful_change_agrees_too_and_one_without_a_goal_has_only_counts(claims):
    log, frame = claims
    case = frame[frame["fast"] & frame["met"] & frame["size"].between(5.3, 5.7)].index[0]
    harmful, aimless = (
        study.what_if(case, {LANE: "slow"}).to_dict()["results"][0]["evidence"]
        for study in (asked(log), Study(log, target="Cost@Close"))
    )
    assert (harmful["verdict"], aimless["verdict"]) == ("agrees", "none")
    assert aimless["with"] == {"cases": harmful["with"]["cases"], "met": None}


def wrong_equation(tmp_path, slope):
    random = np.random.default_rng(0)
    x = random.integers(0, 2, 2000)
    frame = pd.DataFrame({"x": x, "y": (random.random(2000) < 0.3 + slope * x).astype(int)})
    (tmp_path / "equations.txt").write_text("y = x + noise")
    study = Study(frame, table=True, target="y", goal=">= 1", equations=tmp_path / "equations.txt")
    return study, int(np.flatnonzero((frame["x"] == 0) & (frame["y"] == 0))[0]) + 1


def test_a_plan_that_the_log_contradicts_is_not_listed_and_says_so(tmp_path):
    study, case = wrong_equation(tmp_path, -0.15)
    result = study.explain(case).to_dict()["results"][0]
    assert (result["status"], result["obstacle"]) == ("not_found", "contradicted")
    assert "which contradicts this" in result["reason"]
    assert study.what_if(case, {"x": 1}).to_dict()["results"][0]["evidence"]["verdict"] == "contradicts"


def test_a_chance_keeps_within_the_upper_bound(tmp_path):
    study, case = wrong_equation(tmp_path, 0.15)
    result = study.explain(case)
    assert result.status == "best_effort"
    assert 0.45 / 0.7 - 0.03 < result.explanations[0].probability < 0.45 / 0.7 + 0.15


def test_a_model_file_on_one_case_has_no_evidence_and_keeps_its_chance(claims, tmp_path):
    log, frame = claims
    case, study = frame[~frame["fast"] & ~frame["met"] & (frame["size"] < 5.7)].index[0], asked(log)
    study.model.save(tmp_path / "model.json")
    alone = asked(log[log["case:concept:name"] == case], model=tmp_path / "model.json").explain(case)
    assert (alone.status, alone.explanations[0].evidence["verdict"]) == ("reached", "none")


def advised(results, name):
    return {
        each["changes"][name]["to"] for r in results for each in r["explanations"] if name in each["changes"]
    }


def test_no_default_advice_is_of_another_era_or_another_product(log_of):
    random = np.random.default_rng(0)
    product, late = random.choice(["bolt", "nut"], 1500), np.arange(1500) >= 750
    lane = random.choice(["slow", "usual", "new", "nuts only"], 1500)
    lane = np.where(((lane == "new") & ~late) | ((lane == "nuts only") & (product == "bolt")), "slow", lane)
    cost = pd.Series(lane).map({"slow": 13, "usual": 9.5, "new": 5, "nuts only": 6}) + random.normal(
        0, 1, 1500
    )
    study = asked(log_of(cost.to_numpy(), {"Lane": lane}, Product=product))
    assert advised(tops(study, among=lambda i: i < 740 and product[i] == "bolt"), LANE) == {"usual"}
    assert "new" in advised(tops(study, among=lambda i: i > 760 and product[i] == "bolt"), LANE)
    assert "nuts only" in advised(tops(study, among=lambda i: i < 740 and product[i] == "nut"), LANE)


def test_where_a_rule_leaves_no_overlap_the_answer_is_not_sure(log_of):
    random = np.random.default_rng(0)
    amount = random.uniform(0, 100, 1500).round()
    slow = (amount > 60) | (random.random(1500) < 0.5)
    log = log_of(
        7 + 5 * slow + random.normal(0, 0.5, 1500), {"Lane": np.where(slow, "slow", "fast")}, Amount=amount
    )
    study = asked(log, actionable=[LANE])
    large, small = (
        tops(study, among=among) for among in (lambda i: amount[i] > 61, lambda i: amount[i] < 55)
    )
    assert {each["status"] for each in small} == {"reached"}
    assert {each["status"] for each in large} == {"best_effort"}
    assert "never had that" in large[0]["explanations"][0]["text"]
    assert not advised(tops(asked(log), among=lambda i: amount[i] > 61), LANE)


def lanes(log_of, seed, effect, hidden):
    """Eight deciders give the fast lane to their easiest cases: from a tenth of them to eight tenths."""
    random = np.random.default_rng(seed)
    ease, decider = random.random(3000), random.integers(0, 8, 3000)
    fast = ease + random.normal(0, 0.05, 3000) > 0.9 - decider / 10
    cost = 11 + hidden * (0.5 - ease) - effect * fast + random.normal(0, 0.5, 3000)
    return log_of(
        cost, {"Lane": np.where(fast, "fast", "slow"), "org:resource": [f"R{i}" for i in decider]}
    ), fast


@pytest.mark.parametrize("seed", [0, 1])
def test_a_lane_that_only_easy_cases_get_is_no_advice(log_of, seed):
    results = tops(asked(lanes(log_of, seed, effect=0, hidden=10)[0]))
    assert "reached" not in {each["status"] for each in results}
    assert "differ in their habits" in results[0]["reason"]


@pytest.mark.parametrize("hidden", [0, 6])
def test_a_lane_that_works_stays_sure_and_has_its_true_size(log_of, hidden):
    log, fast = lanes(log_of, 0, effect=7, hidden=hidden)
    results = tops(asked(log, actionable=[LANE]), among=lambda i: not fast[i])
    assert {each["status"] for each in results} == {"reached"}
    savings = [each["observed"] - each["explanations"][0]["predicted"] for each in results]
    assert np.mean(savings) == pytest.approx(7, rel=0.1)


def test_a_known_hidden_cause_is_not_advised(data):
    study = Study(
        data / "cases/hidden_cause.csv",
        table=True,
        target="y",
        goal="<= 1",
        actionable=["x"],
        discovery="fci",
        knowledge=data / "cases/hidden_cause_tiers.txt",
    )
    assert "hidden cause" in study.explain(378).reason
    tried = study.what_if(378, {"x": -2}).to_dict()["results"][0]
    assert tried["predicted"] == tried["observed"]


def test_a_change_that_helps_some_and_harms_others_is_not_contradicted():
    random = np.random.default_rng(0)
    price, taste = random.integers(0, 2, 3000), random.uniform(-1, 1, 3000).round(2)
    gain = np.where(price == 1, taste - 0.3, -taste) + random.normal(0, 0.02, 3000)
    frame = pd.DataFrame({"taste": taste, "price": price, "y": gain})
    study = Study(frame, table=True, target="y", goal=">= 0", actionable=["price"])
    saved = np.flatnonzero((price == 0) & (taste > 0.4))[:20] + 1
    results = study.explain(saved.tolist()).to_dict()["results"]
    assert all(each["explanations"] for each in results)
    assert (
        results[0]["explanations"][0]["evidence"]["with"]["met"]
        < results[0]["explanations"][0]["evidence"]["without"]["met"]
    )
