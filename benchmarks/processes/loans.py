"""A bank's loans, in which the procedure and the interest rate were randomised, and profit is the target.

Beside those two decisions the log holds what only looks like one: an estimate that is measured again at each
contact, and a running cost. The remedy for a lost loan is another ending.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.simulate.run import DAY, Bools, Floats, Run
from counterflow.simulate.simulation import Goal, Process, Silly, Simulation

ESTIMATE, RUNNING_COST = "Quality estimate", "Cost so far"
RATE = "Interest rate@Make offer"
PROCEDURES = STANDARD, PRIORITY = "count(Start standard)", "count(Start priority)"

_CONTACT = "Contact customer"
_ESTIMATE_ERRORS = (1.2, 0.6, 0.3)  # at the first, second and third contact
_COSTS = {
    "Apply": 10,
    _CONTACT: 30,
    "Start standard": 10,
    "Check documents": 60,
    "Ask head office": 90,
    "Start priority": 300,
    "Express check": 350,
    "Make offer": 40,
    "Accepted": 50,
    "Cancelled by bank": 10,
    "Refused by customer": 10,
}


def loans(run: Run) -> None:
    """Good customers have other offers, and nobody likes to wait. The bank wants its risk covered."""
    amount = run.set("Amount", np.round(30_000 * run.factor(0.35), -2))
    quality = run.uniform(1, 10)
    effort = run.set("effort()", run.factor(0.1))  # a name with brackets stays out of the log
    estimates = [
        run.set(f"estimate({contact})", np.round(quality + run.normal(error), 1))
        for contact, error in enumerate(_ESTIMATE_ERRORS)
    ]
    run.step("Apply")
    run.step(_CONTACT, run.factor(0.3), by="Ada Bo Cy")
    priority = run.set(PRIORITY, run.chance(0)) > 0
    standard = run.set(STANDARD, ~priority) > 0
    run.step("Start standard", 0.5 * run.factor(0.3), when=standard, by="Di Ed")
    run.step("Check documents", 4 * run.factor(0.2), when=standard, by="Di Ed")
    run.step("Ask head office", 7 * run.factor(0.2), when=standard, by="Flo Gus")
    run.step("Start priority", 0.2 * run.factor(0.3), when=priority, by="Di Ed")
    run.step("Express check", run.factor(0.3), when=priority, by="Hal Ida")
    run.step(_CONTACT, run.factor(0.3))
    rate = run.set(RATE, run.whole(10, 24) / 2)
    run.step("Make offer", 0.5 * run.factor(0.3), by="Ada Bo Cy")
    run.step(_CONTACT, run.factor(0.3))

    cancelled = rate < _break_even_rate(estimates[-1]) + 0.5
    tolerated = 14 - 0.45 * quality - 0.33 * run.clock / DAY
    accepted = ~cancelled & run.chance(4 * (tolerated - rate))
    run.step("Cancelled by bank", run.factor(0.3), when=cancelled)
    run.step("Refused by customer", run.factor(0.3), when=~cancelled & ~accepted)
    run.step("Accepted", run.factor(0.3), when=accepted)
    cost = effort * sum(price * run.count(activity) for activity, price in _COSTS.items())
    interest = 3 * amount * (rate - _break_even_rate(quality)) / 100
    run.set("Profit", np.rint(accepted * interest - cost))


def _break_even_rate(quality: Floats) -> Floats:
    return 9 - 0.65 * quality


def _not_one_procedure(_: Run, after: Run) -> Bools:
    return np.asarray(after.values[STANDARD] + after.values[PRIORITY] != 1)


LOANS = Process(
    loans,
    "Profit",
    Goal.at_least(500),
    (*PROCEDURES, RATE),
    silly=Silly("takes both procedures or neither", ("Amount",), _not_one_procedure, PROCEDURES),
)


class LoanSimulation(Simulation):
    def __init__(self, seed: int = 0) -> None:
        super().__init__(LOANS, seed)

    @cached_property
    def events(self) -> pd.DataFrame:
        """With the attributes that differ between the events of one activity."""
        events, values = super().events, self.observed.values
        rows = events["case:concept:name"].astype(int).to_numpy() - 1
        is_contact = events["concept:name"] == _CONTACT
        contacts_before = (is_contact.groupby(rows).cumsum() - 1).clip(lower=0)
        estimates = np.array([values[f"estimate({contact})"] for contact in range(len(_ESTIMATE_ERRORS))])
        events[ESTIMATE] = np.where(is_contact, estimates[contacts_before, rows], np.nan)
        costs = events["concept:name"].map(_COSTS) * values["effort()"][rows]
        events[RUNNING_COST] = costs.groupby(rows).cumsum().round(2)
        return events
