from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from counterflow import Study
from counterflow.features.catalogue import Catalogue
from counterflow.features.table import Cell, Nature
from counterflow.log.read import read_log
from counterflow.roles.leaks import audit
from counterflow.settings import Settings

SIZES = pytest.mark.parametrize("size", [200, 2000, 20_000])


def decision(rng, size):
    """An approval with strong causes, and what the books say of it afterwards."""
    score, complete = rng.normal(600, 50, size).round(), rng.random(size) < 0.8
    y = (score > 590) & complete
    mostly = y & (rng.random(size) < 0.7)
    causes = {
        "score": score,
        "grade": (score - 591) // 40,
        "complete": complete,
        "id": [f"c{row}" for row in range(size)],
        "empty": np.full(size, np.nan),
        "constant": np.ones(size),
        "patchy": np.where(rng.random(size) < 0.4, np.nan, score),
    }
    leaks = {
        "word": np.where(y, "granted", "refused"),
        "code": np.where(y, 10, 90),
        "slipped": y ^ (np.arange(size) % 200 == 0),
        "status": np.where(y, "paid", rng.choice(["withdrawn", "declined"], size)),
        "payout": np.where(mostly, rng.lognormal(8, 1, size), 0),
        "minus one": np.where(mostly, rng.integers(0, 9, size), -1),
        "contract": np.where(mostly, rng.normal(size=size), np.nan),
        "reason": np.where(y | (rng.random(size) < 0.5), "none", rng.choice(["income", "age"], size)),
    }
    return y, causes, leaks


def duration(rng, size):
    """A duration in hours with strong causes, and the same again in other forms."""
    heavy, work = rng.random(size) < 0.3, rng.lognormal(5, 0.6, size)
    y = work + rng.normal(0, 6, size)
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.uniform(0, 300, size), "D")
    late = y > np.median(y)
    causes = {"work": work, "start": start, "big": work > 150, "heavy": heavy, "constant": np.zeros(size)}
    leaks = {
        "minutes": y * 60,
        "days": y // 24,
        "slack": (400 - y).round(1),
        "late": late,
        "band": pd.cut(y, [-np.inf, 100, 200, np.inf], labels=["fast", "usual", "slow"]),
        "end": start + pd.to_timedelta(y, "h"),
        "fine": np.where(late, rng.integers(50, 500, size), 0),
        "excuse": np.where(late & (rng.random(size) < 0.9), rng.choice(["ill", "busy"], size), None),
    }
    return y, causes, leaks


def heaps(rng, size):
    """Causes so strong that each of their values has a stretch of the target to itself."""
    level, rework = rng.integers(1, 6, size), rng.random(size) < 0.3
    y = 1000 * rework + 100 * level + rng.uniform(0, 50, size)
    causes = {"rework": rework, "extra": rework * rng.integers(1, 9, size), "both": 10 * rework + level}
    return y, causes, {"copy": y}


def discount(rng, size):
    given = np.where(rng.random(size) < 0.3, rng.uniform(1, 30, size), 0)
    y = rng.logistic(size=size) < 0.8 * given - 1.5
    return y, {"discount": given}, {"won": y}


@SIZES
@pytest.mark.parametrize("process", [decision, duration, heaps, discount])
def test_leaks_are_found_and_strong_causes_are_not(tabulate, process, size):
    y, causes, leaks = process(np.random.default_rng(size), size)
    assert set(audit(tabulate({"y": y, **causes, **leaks}))) == set(leaks)


@pytest.mark.parametrize("size", [60, 200, 1000])
def test_the_it_company_has_no_leak(data, tabulate, size):
    assert audit(tabulate(pd.read_csv(data / "it_company/table.csv")[:size], "maintain_man_day")) == {}


def audit_log(path, target):
    catalogue = Catalogue(read_log(path), Settings(target=target))
    return audit(catalogue.table(catalogue.default_names()))


def test_bpi_2017s_credit_score(data):
    assert audit_log(data / "logs/bpic2017_sample.csv.gz", "Selected@O_Create Offer") == {
        "CreditScore@O_Create Offer": "it seems filled in afterwards: it is '0' in 100% of the rows where "
        "'Selected@O_Create Offer' is false, but filled in 69% of those where it is true"
    }


def test_the_receipt_logs_end_date(data):
    features = Study(data / "logs/receipt.csv.gz", target="duration()").levers().features
    roles = {each["name"]: each["role"] for each in features}
    assert (roles["enddate"], roles["deadline"]) == ("hindsight", "fact")


def test_the_calendar_restates_a_duration(tabulate):
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.uniform(0, 300, 500), "D")
    end = start + pd.to_timedelta(rng.uniform(1, 40, 500), "D")
    days = (end.floor("D") - start.floor("D")).days
    table = tabulate({"y": end - start, "opened": start.floor("D"), "closed": end.floor("D"), "days": days})
    times = (end - pd.Timestamp(0)).total_seconds().to_numpy()
    assert set(audit(replace(table, times=times))) == {"closed", "days"}


def test_branches_counts_parts_and_running_cases_are_no_evidence(tabulate):
    y, _, leaks = decision(np.random.default_rng(0), 500)
    table = tabulate({"y": y, "x": leaks["contract"]})
    column = table["x"]
    assert audit(table)
    for innocent in (
        replace(column, cells=np.where(column.observed, Cell.OBSERVED, Cell.SKIPPED)),
        replace(column, feature=replace(column.feature, part=True)),
        replace(column, feature=replace(column.feature, nature=Nature.OCCURRENCE)),
    ):
        assert not audit(replace(table, columns=table.columns | {"x": innocent}))
    assert not audit(replace(table, finished=y))
    assert not audit(replace(table, finished=np.zeros(500, dtype=bool)))


def test_a_duration_rounded_to_a_few_whole_weeks_is_a_leak(tabulate):
    rng = np.random.default_rng(0)
    days = rng.integers(1, 40, 500)
    weeks = np.where(days % 7 == 0, days // 7 + rng.integers(0, 2, 500), days // 7 + 1)
    assert "weeks" in audit(tabulate({"weeks": weeks, "y": days}))
