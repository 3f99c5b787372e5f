"""Segments and eras, on logs whose truth is known."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, chi2_contingency

from benchmarks import drivers as benchmark
from counterflow import Study
from counterflow.features.coding import encode
from counterflow.features.table import Column, Feature, Nature
from counterflow.questions.drivers.change_points import least_squares_partitions, rate_changes, wait_changes
from counterflow.questions.drivers.rates import rate_interval, signed_root
from counterflow.questions.drivers.segments import find_segments
from counterflow.values import DAY

START = pd.Timestamp("2023-01-02", tz="UTC")
LATE = {"target": "duration()", "goal": "<= 10d"}


def segments(frame, missed, clusters=None):
    columns = []
    for name in frame:
        values, scale = encode(frame[name])
        columns.append(
            Column(Feature(name, scale, Nature.SETTING, name), values, np.isnan(values) * 1, values)
        )
    found = find_segments(
        columns, np.asarray(missed), np.arange(len(frame)) if clusters is None else clusters
    )
    return [{condition.feature.name for condition in each.segment} for each in found]


def log_of(starts, steps, **attributes):
    """`steps` gives the days after the start, or NaN, and may add a column of resources."""
    frames = []
    for step, (days, *who) in steps.items():
        times = START + pd.to_timedelta(((starts + days) * DAY).round(), unit="s")
        columns = {"case": np.arange(len(starts)), "activity": step, "timestamp": times, "resource": "Office"}
        frames.append(pd.DataFrame(columns | ({"resource": who[0]} if who else {}) | attributes))
    return pd.concat(frames).dropna(subset="timestamp")


def test_the_statistics_are_the_standard_ones():
    g = chi2_contingency([[30, 20], [70, 180]], correction=False, lambda_="log-likelihood").statistic
    assert signed_root(np.array([50, 30, 5.0]), np.array([300, 100, 30.0])) == pytest.approx(np.sqrt(g))
    assert rate_interval(np.arange(40) < 7, np.arange(40)) == pytest.approx(
        binomtest(7, 40).proportion_ci(0.9, "wilson")
    )


def test_planted_segments_and_the_spell_are_found_and_idle_logs_stay_quiet():
    score = benchmark.score(benchmark.by_counterflow, range(2), 3000)
    assert (score["Segments found"], score["Spells within 3%"], score["Idle logs with a report"]) == (1, 1, 0)


def test_two_effects_that_only_add_up_are_no_pair():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((4000, 3)) < 0.4, columns=["a", "b", "idle"])
    assert sorted(map(sorted, segments(frame, rng.random(4000) < 0.1 + 0.3 * frame.a + 0.3 * frame.b))) == [
        ["a"],
        ["b"],
    ]
    assert segments(frame, rng.random(4000) < 0.1 + 0.4 * (frame.a & frame.b)) == [{"a", "b"}]


def test_a_batch_counts_as_one_piece_of_evidence():
    rng = np.random.default_rng(0)
    batch = np.repeat(np.arange(40), 50)
    frame, missed = (
        pd.DataFrame(rng.random((40, 10))[batch] < 0.5).add_prefix("x"),
        (rng.random(40) < 0.4)[batch],
    )
    assert segments(frame, missed)
    assert not segments(frame, missed, batch)


def test_who_does_an_optional_step_does_not_stand_for_the_step():
    rng = np.random.default_rng(0)
    done = rng.random(3000) < 0.2
    frame = pd.DataFrame({"who": np.where(done, rng.choice(["Ann", "Bob"], 3000, p=[0.9, 0.1]), None)})
    assert not segments(frame, rng.random(3000) < 0.1 + 0.6 * done)


def test_a_bad_weekday_and_a_days_shared_luck_are_no_eras():
    rng = np.random.default_rng(0)
    days = rng.uniform(0, 70, 6000)
    assert not rate_changes(days * DAY, rng.random(6000) < np.where(days // 1 % 7 >= 5, 0.9, 0.1))
    days = rng.uniform(0, 300, 20_000)
    assert not rate_changes(days * DAY, rng.random(20_000) < rng.uniform(0.1, 0.6, 300)[days.astype(int)])


def test_a_wait_that_halves_is_dated():
    rng = np.random.default_rng(0)
    days = rng.uniform(0, 400, 2000)
    (found,) = wait_changes(days * DAY, rng.lognormal(0, 0.5, 2000) * np.where(days < 250, 2, 1))
    assert found / DAY == pytest.approx(250, abs=6)


def test_the_quick_cases_at_the_end_of_an_export_are_no_era():
    rng = np.random.default_rng(0)
    starts, took = rng.uniform(0, 150, 4000), rng.exponential(10, 4000)
    ended = starts + took < 150
    assert (
        not Study(log_of(starts[ended], {"Open": [0], "Close": [took[ended]]}), **LATE)
        .drivers()
        .findings.eras
    )


@pytest.fixture(scope="module")
def claims():
    """Heavy claims are late. Red ones are mostly heavy, and a complaint follows half of the misses."""
    rng, size = np.random.default_rng(0), 2000
    heavy = rng.random(size) < 0.3
    took = 3 + 5 * heavy + rng.exponential(2.5, size)
    complaint = np.where((took > 11) & (rng.random(size) < 0.5), took - 0.02, np.nan)
    steps = {"Open": [0], "Check": [took - 0.05], "Close": [took], "Complain": [complaint]}
    colour = np.where(heavy ^ (rng.random(size) < 0.15), "red", "blue")
    log = log_of(rng.uniform(0, 400, size), steps, Load=np.where(heavy, "heavy", "light"), Colour=colour)
    return Study(log, **LATE), heavy, took > 10


def test_a_cause_is_told_from_what_goes_with_it_and_hindsight_is_left_out(claims):
    study, heavy, late = claims
    cause, companion = study.drivers().to_dict()["drivers"]
    assert (cause["feature"], cause["condition"], cause["role"], cause["cause"]) == (
        "Load",
        "== heavy",
        "fact",
        True,
    )
    assert (cause["cases"], cause["misses"]) == (heavy.sum(), (heavy & late).sum())
    assert cause["missed_otherwise"] == pytest.approx(late[~heavy].mean(), abs=1e-4)
    assert (companion["feature"], companion["cause"], companion["goes_with"]) == ("Colour", False, "Load")


def test_a_drivers_conditions_choose_its_cases():
    log = benchmark.simulate(1).events
    study = Study(log, **LATE)
    for driver in study.drivers().to_dict()["drivers"]:
        where = [f"{each['feature']} {each['condition']}" for each in driver["conditions"]]
        assert len(study.replace(where=where).inquiry.fit.source.table(())) == driver["cases"]


def test_a_case_from_a_bad_spell_is_told_so():
    log = benchmark.simulate(0)
    study, in_spell = Study(log.events, **LATE), np.abs(log.days - np.mean(log.spell)) < 10
    inside, outside = (
        study.explain(f"c{np.argmax(log.missed & rows)}") for rows in (in_spell, log.days < 30)
    )
    assert inside[0].to_dict()["era"].items() <= study.drivers().to_dict()["eras"][1].items()
    assert ("bad spell" in str(inside), "bad spell" in str(outside)) == (True, False)


def test_causes_found_on_demand_are_those_of_the_whole_model():
    events = benchmark.simulate(2, 600).events
    lazy, whole = (Study(events, **LATE).inquiry.fit for _ in range(2))
    causes = {name for name in reversed(lazy.names) if lazy.causes([name])}
    assert set() < causes == {name for name in whole.names if whole.model.stable(name)} < {*whole.names}
    assert lazy.graph.edges == whole.graph.edges


def test_the_users_word_on_a_role_holds(claims):
    found = claims[0].replace(roles={"Load": "hindsight"}).drivers()
    assert [driver["feature"] for driver in found.to_dict()["drivers"]] == ["Colour"]


def test_a_wait_for_two_runs_a_week_is_told_as_that():
    rng = np.random.default_rng(0)
    starts, took = rng.uniform(0, 200, 1500), rng.uniform(0, 0.5, 1500)
    runs = np.sort(np.add.outer(7 * np.arange(40), [0.7, 3.7]).ravel())  # Mondays and Thursdays
    paid = runs[np.searchsorted(runs, starts + took)] - starts
    log = log_of(starts, {"Claim": [0], "Approve": [took], "Pay": [paid]})
    found = Study(log, target="duration()", goal="<= 3d").drivers().to_dict()
    pay, approve = found["time"]
    assert pay["seconds"] / DAY == pytest.approx((paid - took)[paid > 3].mean(), rel=1e-3)
    assert pay["share"] + approve["share"] == pytest.approx(1, abs=1e-3)
    assert (pay["days"], approve["days"], pay["causes"]["schedule"] > 0.95) == (
        ["Monday", "Thursday"],
        [],
        True,
    )
    assert "Pay is done on Mondays and Thursdays." in found["text"]
    assert not Study(log, target="duration()", goal=">= 3d").drivers().to_dict()["time"]


def test_the_refunds_channel(data):
    columns = {"case_column": "Order Nr.", "activity_column": "Status"}
    study = Study(
        data / "logs/refund.csv", target="count(Missing documents requested)", goal="== 0", **columns
    )
    first = study.drivers().to_dict()["drivers"][0]
    assert (first["feature"], first["condition"], round(first["missed"], 2)) == (
        "Channel",
        "== Internet",
        0.93,
    )


def test_the_helpdesks_new_rule(data):
    found = Study(data / "logs/helpdesk.xes.gz", target="duration()", goal="<= 40d").drivers().to_dict()
    (change,) = (each for each in found["wait_changes"] if "Closed" in each["feature"])
    assert (change["at"][:7], round(change["after"] / DAY)) == ("2012-09", 15)
    assert change["changes"][0]["feature"] == "org:resource@Closed"


@pytest.mark.parametrize("seed", range(5))
def test_partitions_have_the_least_squared_error_of_all(seed):
    values = np.random.default_rng(seed).normal(size=14)

    def error(edges):
        return sum(np.var(values[low:high]) * (high - low) for low, high in pairwise(edges))

    for changes, found in enumerate(least_squares_partitions(values, 3, 2), 1):
        every = ([0, *inner, 14] for inner in combinations(range(1, 14), changes))
        assert found == min((edges for edges in every if min(np.diff(edges)) >= 2), key=error)
