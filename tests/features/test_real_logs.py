import numpy as np
import pandas as pd
import pytest

from counterflow.features.table import Nature
from counterflow.log.read import read_log
from counterflow.roles.assess import assess
from counterflow.values import DAY


def default_table(source):
    return source.table(source.default_names())


def assert_same(one, other):
    one, other = (table.take(np.lexsort((table.situations, table.cases))) for table in (one, other))
    assert list(one.columns) == list(other.columns)
    for part in ("cases", "finished", "clusters", "endings", "times"):
        np.testing.assert_array_equal(getattr(one, part), getattr(other, part))
    for name, column in one.columns.items():
        assert column.feature == other[name].feature
        for part in ("values", "cells", "moments"):
            np.testing.assert_array_equal(getattr(column, part), getattr(other[name], part), err_msg=name)


def test_receipts_xes_and_csv_give_the_same_table(real, catalogue):
    assert_same(*(default_table(catalogue(real(name))) for name in ("receipt.xes.gz", "receipt.csv.gz")))


def test_the_order_of_cases_changes_nothing(data, real, catalogue):
    frame = pd.read_csv(data / "logs" / "bpic2017_sample.csv.gz")
    turned = read_log(frame.sort_values("case:concept:name", kind="stable"))
    assert_same(*(default_table(catalogue(log)) for log in (turned, real("bpic2017_sample.csv.gz"))))


def test_receipts_late_permits_and_their_officer(real, catalogue):
    table = default_table(catalogue(real("receipt.xes.gz"), "between(deadline, enddate)"))
    assert np.sum(table[table.target].values > 0) == 377
    assert table["responsible"].feature.nature is Nature.OWNER
    assert table["channel"].feature.nature is Nature.CIRCUMSTANCE


def test_purchases_that_stop_unpaid_have_ended(real, catalogue):
    table = default_table(catalogue(real("purchasing.csv")))
    assert table.finished.all()
    assert list(np.bincount(table.endings)) == [413, 131, 64]
    counts = [column for column in table.columns.values() if column.feature.nature is Nature.OCCURRENCE]
    needed = [c.feature for c in counts if c.values[table.endings == 0].all() and not c.values.all()]
    assert len(needed) == 14
    assert all(feature.ending for feature in needed)
    assert not table["count(Amend Request for Quotation Requester)"].feature.ending
    assert not catalogue(real("purchasing.csv")).process.timers.triggered


def test_the_slowest_purchases_waited_for_the_quotation(real, catalogue):
    source = catalogue(real("purchasing.csv"))
    durations = source.table([])["duration()"].values
    slow = np.flatnonzero(durations > 60 * DAY)
    largest = [spent[0] for spent in source.time_spent(slow)]
    assert len(slow) == 92
    assert {one.feature.name for one in largest} == {"total_waiting(Analyze Request for Quotation)"}
    assert sum(one.seconds for one in largest) / durations[slow].sum() == pytest.approx(0.76, abs=0.005)


def test_invoices_that_one_person_released_and_authorised(real, measured):
    name = "same_resource(Release Supplier's Invoice, Authorize Supplier's Invoice payment)"
    assert measured(real("purchasing.csv"), name, name).count(True) == 242


def test_what_the_customer_and_the_clock_did_to_loans(real, catalogue):
    log = real("bpic2017_sample.csv.gz")
    source = catalogue(log)
    roles = assess(default_table(source), source.process, ())
    hindsight = {
        name for name, found in roles.items() if found.role == "hindsight" and "A_Cancelled" not in name
    }
    assert hindsight == {f"{name}@O_Create Offer" for name in ("Selected", "Accepted", "CreditScore")}
    assert source.process.timers.triggered == {"A_Cancelled"}
    table = default_table(catalogue(log, "outcome(A_Pending, A_Cancelled)"))
    assert {"A_Pending", "A_Cancelled", "A_Denied", "O_Accepted"}.isdisjoint(
        c.feature.activity for c in table.columns.values()
    )
    assert set(table.endings) == {-1}


def test_items_of_one_purchase_order_are_a_batch(real, catalogue):
    source = catalogue(real("bpic2019_sample.xes.gz"))
    sizes = np.bincount(source.table([]).clusters)
    assert sizes[sizes > 1].sum() == 1135
    assert assess(default_table(source), source.process, ())["Purchasing Document"].role == "id"


def test_the_undecided_applications_of_2012_are_running(real, catalogue):
    decisions = ["count(A_ACTIVATED)", "count(A_CANCELLED)", "count(A_DECLINED)"]
    table = catalogue(real("bpic2012.xes.gz")).table(decisions)
    decided = np.array([table[name].values for name in decisions])
    assert list(table.finished) == list(decided.any(axis=0))
    assert (
        len(set(zip(table.endings[table.finished], decided.argmax(axis=0)[table.finished], strict=True))) == 3
    )
