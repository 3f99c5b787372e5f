"""Processes in which the nearest counterfactual is absurd. The product gets only a target and a goal.

Their `levers` are for the oracle alone: what a process owner would accept.
"""

import numpy as np

from counterflow.simulate.run import DAY, Bools, Floats, Run
from counterflow.simulate.simulation import Goal, Process, Silly

_TIED = _AMOUNT, _TERMS, _MONTHLY = "Amount@Make offer", "Terms@Make offer", "Monthly cost@Make offer"


def early_exits(run: Run) -> None:
    """A purchase is quickest when the supplier walks away, which asking for a large rebate brings about."""
    value = run.set("Value", np.rint(3000 * run.factor(0.6)))
    rebate = run.set("Rebate asked@Request quote", run.whole(0, 25))
    run.step("Request quote", run.factor(0.3) / 24, by="Ada Bo Cy")
    analyst = run.choose("org:resource@Analyse quote", {"Di": 1, "Ed": 4.5, "Flo": 2})
    run.step("Analyse quote", 0.2 * run.factor(0.3), wait=analyst * run.factor(0.3))
    stopped = run.set("count(Abandon)", run.chance(-4.2 + 0.24 * rebate)) > 0
    run.step("Abandon", 0.01, wait=0.5 * run.factor(0.4), when=stopped, by="Ada Bo Cy")
    audited = run.set("count(Second opinion)", run.chance(np.log(value / 6000)) & ~stopped) > 0
    run.step("Second opinion", 0.3, wait=3 * run.factor(0.3), when=audited & ~stopped, by="Gus Hal")
    freight = run.choose("Freight@Order", {"Air": 2, "Road": 5, "Sea": 10}, leaning=0.3)
    run.step("Order", 0.05, wait=run.factor(0.3), when=~stopped, by="Ada Bo Cy")
    run.step("Receive goods", 0.1, wait=freight * run.factor(0.2), when=~stopped, by="Ida Jo")
    run.step("Pay", 0.02, wait=3 * run.factor(0.3), when=~stopped, by="Kim Lou")


def _abandoned(before: Run, after: Run) -> Bools:
    return np.asarray(after.count("Abandon") > before.count("Abandon"))


def reminders(run: Run) -> None:
    """A reminder goes out for each week that the customer is silent, so slow cases have many."""
    asked = run.set("Documents", run.whole(1, 8))
    run.step("Open file", by="Ada Bo Cy")
    channel = run.choose("Channel@Ask for documents", {"Phone": 0.45, "Portal": 0.8, "Letter": 1.6}, 0.2)
    prefilled = run.set("Prefilled share@Ask for documents", run.whole(0, 90))
    run.step("Ask for documents", run.factor(0.4), by="Ada Bo Cy")
    silence = (6 + 2 * asked) * channel * np.exp(-prefilled / 110) * run.factor(0.3)
    sent = run.set("count(Send reminder)", np.minimum(silence // 7, 12))
    run.choose("Tone@Send reminder", {"Kind": 0, "Firm": 1, "Final": 2}, leaning=sent - 2)
    answered = run.clock + np.rint(silence * DAY)
    for week in range(12):
        run.step("Send reminder", 7, when=week < sent, by="Batch Di")
    run.step("Receive documents", (answered - run.clock) / DAY, by="Ed Flo")
    assessor = run.choose("org:resource@Assess", {"Gus": 1.5, "Hal": 2, "Ida": 5})
    run.step("Assess", assessor * run.factor(0.3))
    run.step("Close file", 0.5 * run.factor(0.4), by="Ed Flo")


def _instalment(amount: Floats, terms: Floats) -> Floats:
    return np.asarray(amount * 0.004 / (1 - 1.004**-terms))


def tied_levers(run: Run) -> None:
    """Customers like a low monthly cost, but it follows from the amount and terms, which they mind too."""
    wanted = run.set("Requested", np.round(run.uniform(5000, 30000), -2))
    income = run.set("Income", np.round(3000 * run.factor(0.25), -1))
    run.step("Apply")
    amount = run.set(_AMOUNT, np.round(wanted * run.uniform(0.7, 1.1), -2))
    terms = run.set(_TERMS, run.whole(24, 120))
    monthly = run.set(_MONTHLY, np.round(_instalment(amount, terms) * run.factor(0.003), 2))
    run.step("Make offer", run.uniform(0.5, 3), by="Ada Bo Cy")
    appeal = 4.5 - 30 * monthly / income - 6 * np.maximum(1 - amount / wanted, 0) - 0.004 * terms
    run.set("Signed@Close", run.chance(appeal), (False, True))
    run.step("Close", run.uniform(2, 20), by="Di Ed")


def _untied(_: Run, after: Run) -> Bools:
    due = _instalment(after.values[_AMOUNT], after.values[_TERMS])
    return np.asarray(np.abs(after.values[_MONTHLY] / due - 1) > 0.03)


def batches(run: Run) -> None:
    """The items of an order share its luck, so what is set once per order seems to matter, and does not."""
    order = run.batches(70)
    run.set("Purchase order", order, [f"PO-{4500 + number}" for number in range(70)])
    weight = run.set("Weight", np.rint(40 * run.factor(0.5)))
    run.choose("Terms@Create item", dict.fromkeys(("Net 14", "Net 30", "Net 60", "Prepaid"), 0), 0, order)
    run.choose("org:resource@Create item", dict.fromkeys(("Ada", "Bo", "Cy", "Di", "Ed"), 0), 0, order)
    run.set("Deposit@Create item", run.whole(0, 50, order))
    run.step("Create item")
    source = run.choose("Warehouse@Allocate", {"Local": 2, "Central": 4.5, "Abroad": 8})
    run.step("Allocate", 5 * run.factor(0.45, order) * run.factor(0.1), by="Flo Gus")
    pickers = run.set("Pickers@Release", run.whole(1, 4))
    run.step("Release", 0.3 * run.factor(0.3), by="Hal Ida")
    run.step("Pick", weight / 12 / pickers * run.factor(0.2), by="Jo Kim")
    run.step("Receive", source * run.factor(0.2), by="Lou Max")


TRAPS = {
    "early_exits": Process(
        early_exits,
        "duration()",
        Goal.within(14),
        ("org:resource@Analyse quote", "count(Second opinion)", "Freight@Order"),
        lifecycle=True,
        silly=Silly("abandons the case", ("Abandon",), _abandoned),
    ),
    "reminders": Process(
        reminders,
        "duration()",
        Goal.within(16),
        ("Channel@Ask for documents", "Prefilled share@Ask for documents", "org:resource@Assess"),
        silly=Silly("removes a reminder", ("Send reminder",)),
    ),
    "tied_levers": Process(
        tied_levers,
        "Signed@Close",
        Goal("== true", low=1),
        (_AMOUNT, _TERMS),
        silly=Silly("breaks the tie", spoils=_untied, tied=_TIED),
    ),
    "batches": Process(batches, "duration()", Goal.within(14), ("Warehouse@Allocate", "Pickers@Release")),
}
