import numpy as np
import pytest

from benchmarks import judging, oracle
from benchmarks.processes.named import NAMED_LEVERS
from benchmarks.processes.traps import TRAPS
from counterflow.simulate.it_company import BACKLOG, TEAM, simulate
from counterflow.simulate.simulation import Simulation


def moves(values):
    return {name: {"to": to} for name, to in values.items()}


def result(case, *changes, effects=None):
    explanations = [
        {"changes": moves(each), "effects": moves(effects or {}), "probability": 0.9} for each in changes
    ]
    return {"case": str(case), "status": "reached" if changes else "not_found", "explanations": explanations}


def test_the_oracle_agrees_with_the_closed_form():
    simulation = Simulation(NAMED_LEVERS["confounded"])
    rows = simulation.missed(200)
    engineers, hours = (
        simulation.observed.values[name][rows] for name in ("Engineers@Assign", simulation.target)
    )
    needed = np.ceil((hours - 64) / 3 - 1e-9)
    possible = engineers + needed <= 14
    assert 0.5 < possible.mean() < 0.9
    assert oracle.fixable(simulation, rows).tolist() == possible.tolist()
    most = np.full((possible.sum(), 1), 14.0)
    least = oracle.least_distance(simulation, rows[possible], ["Engineers@Assign"], most)
    np.testing.assert_allclose(least, needed[possible] / 13)


def test_the_papers_case_is_scored_as_by_its_equations():
    company = simulate()
    advice = result(81, {TEAM: 10}, {TEAM: 26}, {TEAM: 27}, {BACKLOG: 864_000})
    verdicts = judging.judge(company, [advice, result(company.missed(1)[0] + 1)])
    assert verdicts["true"].tolist() == [True, True, False, False, False]
    figures = judging.figures(verdicts)
    assert (figures["cases"], figures["fixable"], figures["fixed"]) == (2, 1, 0.5)
    assert (figures["reached true"], figures["non-cause"], figures["silly"]) == (0.5, 0.25, 0)
    assert figures["calibration error"] == pytest.approx(0.4)
    assert figures["over least"] == pytest.approx((42 - 10) / (42 - 26))


def test_advice_outside_the_observed_range_does_not_count():
    verdicts = judging.judge(simulate(), [result(81, {TEAM: 1})])
    assert (verdicts["silly"].item(), verdicts["true"].item()) == (True, False)


def test_abandoning_a_case_meets_the_goal_but_fixes_nothing():
    simulation = Simulation(TRAPS["early_exits"])
    greedy = {"Rebate asked@Request quote": 25}
    case = next(row + 1 for row in simulation.missed() if simulation.replay(row + 1, greedy) < 7 * 86_400)
    verdicts = judging.judge(simulation, [result(case, greedy, {"count(Abandon)": 1}, {"count(Pay)": 0})])
    assert verdicts["silly"].all()
    assert not verdicts["true"].any()


def test_removing_a_reminder_is_silly():
    simulation = Simulation(TRAPS["reminders"])
    advice = result(simulation.missed(1)[0] + 1, {"count(Send reminder)": 0}, {"org:resource@Assess": "Gus"})
    assert judging.judge(simulation, [advice])["silly"].tolist() == [True, False]


def test_a_tie_is_kept_only_if_the_advice_moves_the_tied_features_together():
    simulation = Simulation(TRAPS["tied_levers"])
    terms, monthly = "Terms@Make offer", "Monthly cost@Make offer"
    row = next(row for row in simulation.missed() if simulation.observed.values[terms][row] < 60)
    follows = simulation.run(np.array([row]), {terms: np.array([110.0])}).values[monthly].item()
    results = [
        result(row + 1, {terms: 110}, {monthly: follows}, {terms: 110, monthly: follows}),
        result(row + 1, {terms: 110}, effects={monthly: follows}),
    ]
    assert judging.judge(simulation, results)["silly"].tolist() == [True, True, False, False]
