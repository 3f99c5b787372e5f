"""A sample of the truth benchmark. benchmarks/truth.py runs the whole."""

from functools import cache

import pandas as pd

from benchmarks import judging
from benchmarks.processes.named import NAMED_LEVERS, SMALL_LOGS
from benchmarks.processes.traps import TRAPS
from counterflow import Study
from counterflow.simulate.simulation import Simulation

SAMPLE = ("confounded", "bystanders", "multiplicative", "categorical", "yes_no", "branch", "sweet_spot")


@cache
def verdicts(name):
    simulation = Simulation((NAMED_LEVERS | SMALL_LOGS | TRAPS)[name], seed=7)
    study = Study(simulation.events, **judging.question(simulation))
    answers = study.explain(*(str(row + 1) for row in simulation.missed(60)))
    return judging.judge(simulation, answers.to_dict()["results"])


def figures(*names):
    return judging.figures(pd.concat(map(verdicts, names)))


def test_the_top_explanation_fixes_most_fixable_cases():
    fixed = pd.Series({name: figures(name)["fixed"] for name in SAMPLE})
    assert fixed.min() >= 0.8, fixed
    assert fixed.mean() >= 0.92, fixed


def test_explanations_keep_their_promises():
    pooled = figures(*SAMPLE)
    assert pooled["reached true"] >= 0.88
    assert pooled["calibration error"] <= 0.06
    assert pooled["non-cause"] <= 0.02
    assert pooled["over least"] <= 1.25


def test_a_small_log_does_not_overstate():
    pooled = figures(*SMALL_LOGS)
    assert pooled["true"] >= pooled["stated"] - 0.1


def test_a_target_and_a_goal_give_sensible_advice():
    pooled = figures(*TRAPS)
    assert pooled["silly"] == 0
    assert pooled["fixed"] >= 0.85
