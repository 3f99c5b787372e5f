import numpy as np
import pytest

from benchmarks import judging
from benchmarks.processes.loans import ESTIMATE, PRIORITY, RATE, RUNNING_COST, STANDARD, LoanSimulation


@pytest.fixture(scope="module")
def simulation():
    return LoanSimulation(seed=1)


def test_a_lost_loan_costs_its_running_total(simulation):
    last = simulation.events.groupby("case:concept:name").last()
    lost = last[last["concept:name"] != "Accepted"]
    assert set(lost["concept:name"]) == {"Cancelled by bank", "Refused by customer"}
    np.testing.assert_allclose(lost["case:Profit"].astype(float), -lost[RUNNING_COST], atol=0.51)


def test_the_estimate_is_measured_again_at_each_contact(simulation):
    estimates = simulation.events.dropna(subset=ESTIMATE).groupby("case:concept:name")[ESTIMATE]
    assert set(estimates.size()) == {3}
    assert (estimates.nunique() > 1).mean() > 0.95


def test_only_a_whole_change_of_procedure_comes_true(simulation):
    swap = {STANDARD: 0, PRIORITY: 1}
    cases = (str(row + 1) for row in simulation.missed())
    case = next(case for case in cases if simulation.replay(case, swap) >= 500)
    advice = [swap, {STANDARD: 0}, {f"{RUNNING_COST}@Make offer": 0}, {RATE: 99}]
    explanations = [{"changes": {name: {"to": to} for name, to in each.items()}} for each in advice]
    verdicts = judging.judge(simulation, [{"case": case, "status": "reached", "explanations": explanations}])
    assert verdicts["true"].tolist() == [True, False, False, False]
    assert verdicts["fixable"].all()
