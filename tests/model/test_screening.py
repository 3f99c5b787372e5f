"""Edges and values that the data would suggest, although acting on them would do nothing."""

import numpy as np
import pandas as pd

from counterflow import Study
from counterflow.simulate.it_company import BACKLOG, TEAM, simulate
from tests.logs import played


def edges(study):
    return {(edge.source, edge.target) for edge in study.graph.edges}


def test_stretches_that_are_long_together_do_not_cause_each_other():
    def course(rng):
        busy = rng.lognormal(0, 0.7)
        return [("Ask", 0), ("Check", busy * rng.uniform(1, 1.2)), ("Pay", busy * rng.uniform(1, 1.2))]

    assert ("total_duration(Check)", "total_duration(Pay)") not in edges(
        Study(played(course), target="duration()")
    )


def test_who_did_an_earlier_step_does_not_decide_who_does_a_later_one():
    def course(rng):
        own = rng.choice(["Ann", "Bob"])
        later = own if rng.random() < 0.8 else "Cy"
        yield "Ask", 0, {"resource": own}
        yield "Pay", rng.uniform(1, 2) + 2 * (later == "Bob"), {"resource": later}

    assert ("org:resource@Ask", "org:resource@Pay") not in edges(Study(played(course), target="duration()"))


def test_a_step_that_only_one_ending_reaches_does_not_bring_that_ending_about():
    def course(rng):
        granted = rng.random() < 0.5
        steps = [
            "Ask",
            *["Ask for a copy"] * (granted and rng.random() < 0.5),
            "Grant" if granted else "Deny",
        ]
        return [(name, rng.uniform(1, 2)) for name in steps]

    found = edges(Study(played(course), target="count(Grant)"))
    assert ("count(Ask for a copy)", "count(Grant)") not in found


def test_an_amount_that_is_often_0_takes_no_token_value():
    rng = np.random.default_rng(0)
    gift = rng.uniform(50, 100, 600).round(1) * (rng.random(600) < 0.5)
    frame = pd.DataFrame({"gift": gift, "y": 10 * (gift > 0) + rng.normal(0, 0.3, 600)})
    result = Study(frame, table=True, target="y", goal=">= 5").explain(int(np.argmax(gift == 0)) + 1)
    assert result.explanations[0].changes["gift"]["to"] >= 50


def test_a_feature_that_only_mends_another_ones_curve_is_no_cause():
    company = simulate(seed=9, nonlinear=True)
    model = Study(company.events, target=company.target, features=company.features).inquiry.fit.model
    assert BACKLOG not in {*model.wiring.uses[TEAM], *model.wiring.uses[company.target]}
