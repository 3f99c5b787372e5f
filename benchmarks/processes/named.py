"""Processes whose levers the analyst names. Each holds one difficulty that real ones have."""

from dataclasses import replace

import numpy as np

from counterflow.simulate.run import Run
from counterflow.simulate.simulation import Goal, Process


def confounded(run: Run) -> None:
    """Severe incidents get more engineers, so engineers seem to slow the repair. Updates do nothing."""
    severity = run.set("Severity", run.whole(1, 10))
    run.step("Report incident", by="Ada Bo Cy")
    engineers = run.set("Engineers@Assign", np.clip(np.rint(1 + severity + run.normal(1.5)), 1, 14))
    run.set("Updates per day@Assign", np.rint(2 * severity + run.uniform(0, 6)))
    run.step("Assign", run.uniform(0.5, 2) / 24, by="Di Ed")
    hours = run.set("Hours down@Resolve", np.round(40 + 7 * severity - 3 * engineers + run.normal(3), 1))
    run.step("Resolve", hours / 24, by="Flo Gus Hal")


def bystanders(run: Run) -> None:
    """The reserve and the photos follow the inspection closely, but only the inspection cuts the payout."""
    claimed = run.set("Claimed", np.rint(run.uniform(2000, 9000)))
    run.step("Register claim", by="Ada Bo Cy")
    minutes = run.set("Minutes@Inspect", np.rint(claimed / 300 + run.uniform(10, 110)))
    run.set("Photos@Inspect", np.maximum(np.rint(minutes / 3 + run.normal(1.5)), 0))
    run.step("Inspect", run.uniform(1, 5), by="Di Ed Flo")
    run.set("Reserve@Book reserve", np.rint(claimed - 22 * minutes + 1500 + run.normal(120)))
    run.step("Book reserve", run.uniform(0.1, 1), by="Gus Hal")
    run.set("Payout@Settle", np.round(1800 + 0.6 * claimed - 20 * minutes + run.normal(250), 2))
    run.step("Settle", run.uniform(2, 9), by="Gus Hal")


def chain(run: Run) -> None:
    """The budget buys testers, who raise coverage, which cuts a count of defects. Meetings do nothing."""
    size = run.set("Modules", run.whole(5, 30))
    budget = run.set("Budget@Plan", np.rint(2 * size + run.uniform(10, 90)))
    run.step("Plan", by="Ada Bo")
    testers = run.set("Testers@Staff", np.maximum(np.rint(budget / 10 + run.normal(1.2)), 1))
    run.set("Meetings@Staff", np.rint(budget / 8 + run.uniform(0, 5)))
    run.step("Staff", run.uniform(2, 10), by="Cy Di")
    coverage = np.clip(np.rint(35 + 4 * testers - 0.7 * size + run.normal(5)), 5, 99)
    coverage = run.set("Coverage@Write tests", coverage)
    run.step("Write tests", run.uniform(10, 30), by="Ed Flo Gus")
    expected = 12 * size**0.5 * np.exp(-0.035 * coverage)
    gaps = [run.draw(lambda rng, n: rng.exponential(size=n)) for _ in range(60)]
    run.set("Defects@Release", (np.cumsum(gaps, axis=0) < expected).sum(axis=0))  # a Poisson count
    run.step("Release", run.uniform(5, 15), by="Hal Ida")


def multiplicative(run: Run) -> None:
    """Times are log-normal, and each lever scales one of them. The quoted price does nothing."""
    units = run.set("Units", np.rint(200 * run.factor(0.5)))
    run.step("Receive order", run.factor(0.3) / 24, by="Ada Bo")
    machines = run.set("Machines@Schedule", np.clip(np.rint(units**0.5 / 4 * run.factor(0.4)), 1, 10))
    urgency = run.set("Urgency@Schedule", run.whole(1, 5))
    run.set("Price@Schedule", np.round(units * (8 + urgency) * run.factor(0.1), 2))
    run.step("Schedule", run.factor(0.3) / 12, wait=0.3 * run.factor(0.5), by="Cy Di")
    queue = 7 * np.exp(-0.35 * urgency) * run.factor(0.4)
    run.step("Produce", 0.08 * units / machines**0.8 * run.factor(0.3), wait=queue, by="Ed Flo Gus")
    run.step("Ship", 0.2 * run.factor(0.3), wait=0.7 * run.factor(0.4), by="Hal Ida")


def heavy_tails(run: Run) -> None:
    """A few projects overrun wildly, either way. Reports follow the survey and do nothing."""
    area = run.set("Area", np.rint(50 + 60 * run.draw(lambda rng, n: rng.pareto(3, n))))
    run.step("Open project", by="Ada Bo")
    survey = run.set("Survey days@Survey", np.rint(np.log(area) + run.uniform(-3, 12)))
    run.set("Reports@Survey", np.rint(survey / 2 + run.uniform(0, 3)))
    run.step("Survey", run.uniform(15, 25), by="Cy Di Ed")
    fixed = run.set("Fixed price share@Contract", np.rint(run.uniform(0, 100)))
    run.step("Contract", run.uniform(5, 20), by="Flo Gus")
    luck = run.draw(lambda rng, n: rng.standard_t(2, n))
    run.set("Overrun@Hand over", np.round(30 + 0.12 * area - 1.5 * survey - 0.15 * fixed + 3 * luck, 1))
    run.step("Hand over", run.uniform(60, 200), by="Hal Ida")


def categorical(run: Run) -> None:
    """The best carrier depends on the region, and packers differ. The box does nothing."""
    region = run.choose("Region", {"Town": 0, "Country": 1, "Islands": 2})
    run.step("Place order")
    packer = run.choose("org:resource@Pack", {"Ada": 1.0, "Bo": 2.6, "Cy": 1.3, "Di": 0.6, "Ed": 1.8})
    run.choose("Box@Pack", {"Paper": 0, "Card": 1, "Wood": 2}, leaning=region - 1)
    run.step("Pack", packer * run.factor(0.25))
    carrier = run.choose("Carrier@Dispatch", {"Bike": 0, "Post": 1, "Van": 2, "Air": 3}, (region - 1) / 2)
    run.step("Dispatch", run.uniform(0.1, 0.4), by="Flo Gus")
    days = np.array([[1.0, 3.5, 2.0, 4.0], [6.0, 4.0, 2.0, 3.5], [9.0, 5.0, 7.0, 2.5]])
    run.step("Deliver", days[region.astype(int), carrier.astype(int)] * run.factor(0.2))


def yes_no(run: Run) -> None:
    """Whether a quote is accepted is a matter of chance. Keen customers get less off, and more brochures."""
    interest = run.set("Visits", run.whole(0, 12))
    run.step("Request quote")
    discount = run.set("Discount@Send quote", np.clip(np.rint(18 - interest + run.normal(5)), 0, 30))
    warranty = run.set("Warranty years@Send quote", run.whole(1, 5))
    run.set("Brochures@Send quote", np.rint(interest / 2 + run.uniform(0, 3)))
    run.step("Send quote", run.uniform(0.5, 4), by="Ada Bo Cy")
    accepted = run.chance(-5 + 0.35 * interest + 0.18 * discount + 0.35 * warranty)
    run.set("Accepted@Record answer", accepted, (False, True))
    run.step("Record answer", run.uniform(1, 14), by="Di Ed")


def branch(run: Run) -> None:
    """Checking more documents avoids a long investigation, at a small cost in time. Notes do nothing."""
    risk = run.set("Risk", np.rint(run.uniform(0, 100)))
    run.step("Apply")
    checked = run.set("Documents checked@Intake", np.clip(np.rint(3 + risk / 25 + run.normal(2.5)), 0, 14))
    run.set("Notes@Intake", np.rint(checked + run.uniform(0, 4)))
    run.step("Intake", run.factor(0.3) / 8, wait=run.uniform(0.2, 1.5), by="Ada Bo Cy")
    run.step("Verify", 0.1 + 0.05 * checked * run.factor(0.2), wait=run.factor(0.3), by="Di Ed")
    doubted = run.set("count(Investigate)", run.chance(0.5 + 0.05 * risk - 0.7 * checked)) > 0
    run.step("Investigate", 3 * run.factor(0.3), wait=9 * run.factor(0.3), when=doubted, by="Flo Gus")
    run.step("Decide", 0.1 * run.factor(0.3), wait=2 * run.factor(0.3), by="Hal Ida")


def rework(run: Run) -> None:
    """Each review may send the draft back; a briefing and a senior author make that rare. Tags do nothing."""
    pages = run.set("Pages", run.whole(5, 60))
    briefing = run.set("Briefing hours@Brief", np.round(pages / 30 + run.uniform(0, 6), 1))
    run.set("Tags@Brief", np.rint(pages / 10 + run.uniform(0, 3)))
    skill = run.choose("Author level@Brief", {"Junior": 0, "Medior": 0.7, "Senior": 1.5}, (pages - 40) / 50)
    run.step("Brief", by="Ada Bo")
    run.step("Draft", (1 + pages / 20) * run.factor(0.2), by="Cy Di Ed")
    run.step("Review", run.factor(0.3), by="Flo Gus")
    faults = [run.chance(1.3 + 0.03 * pages - 0.5 * briefing - skill) for _ in range(8)]
    rounds = run.set("count(Rework)", np.cumprod(faults, axis=0).sum(axis=0))
    for done in range(8):
        run.step("Rework", 3 * run.factor(0.3), when=done < rounds, by="Cy Di Ed")
        run.step("Review", run.factor(0.3), when=done < rounds)
    run.step("Publish", 0.5 * run.factor(0.3), by="Hal Ida")


def sweet_spot(run: Run) -> None:
    """The yield peaks at a middling heat, which moves with the moisture, and a middling speed."""
    moisture = run.set("Moisture", np.round(run.uniform(5, 15), 1))
    run.step("Receive batch", by="Ada Bo")
    heat = run.set("Heat@Set oven", np.rint(run.uniform(150, 230) + moisture))
    run.set("Fan@Set oven", np.rint(heat / 4 + run.normal(3)))
    run.step("Set oven", run.uniform(0.02, 0.1), by="Cy Di")
    speed = run.set("Belt speed@Bake", np.round(run.uniform(1, 5), 1))
    run.step("Bake", run.uniform(0.1, 0.2), by="Ed Flo")
    peaks = 30 * np.exp(-(((heat - 170 - 3 * moisture) / 28) ** 2)) - 2.5 * (speed - 2.8) ** 2
    run.set("Yield@Weigh", np.round(60 + peaks + run.normal(2), 1))
    run.step("Weigh", run.uniform(0.05, 0.1), by="Gus Hal")


_STATIONS = ("Cut", "Bend", "Weld", "Grind", "Coat", "Cure")
_DIALS = tuple(f"{dial}@{at}" for at in _STATIONS for dial in ("Feed", "Force", "Heat", "Flow", "Dwell"))
_WEIGHTS = {1: 0.30, 4: -0.22, 7: 0.12, 12: -0.35, 13: 0.08, 18: 0.18, 22: -0.10, 28: 0.25}


def thirty_levers(run: Run) -> None:
    """Eight of thirty dials matter. Operators set each by the hardness and by the dial before it."""
    hardness = run.set("Hardness", np.round(50 + run.normal(10), 1))
    run.step("Release order")
    dial, roughness = hardness, 0.5 * hardness + run.normal(2.5)
    for number, name in enumerate(_DIALS):
        follows = 0.6 * (dial - 50) if number % 5 else 0.5 * (hardness - 50)
        dial = run.set(name, np.clip(np.rint(50 + follows + run.normal(11)), 0, 100))
        roughness = roughness + _WEIGHTS.get(number, 0) * dial
    for station in _STATIONS:
        run.step(station, 0.2 * run.factor(0.4))
    run.set("Roughness@Measure", np.round(roughness, 1))
    run.step("Measure", 0.1 * run.factor(0.4))


def hidden_confounder(run: Run) -> None:
    """Goodwill, which nobody records, brings both calls and high scores. Only the refund raises the score."""
    goodwill = run.normal()
    delay = run.set("Days late", run.whole(1, 20))
    run.step("Complain")
    run.set("Calls@Contact", np.maximum(np.rint(4 + 1.5 * goodwill + run.normal()), 0))
    run.step("Contact", run.uniform(0.2, 3), by="Ada Bo Cy")
    refund = run.set("Refund@Compensate", np.rint(delay + run.uniform(0, 60) + 4 * goodwill).clip(0))
    run.step("Compensate", run.uniform(0.5, 4), by="Di Ed")
    run.set("Score@Survey", np.rint(50 - delay + 0.4 * refund + 7 * goodwill + run.normal(3)))
    run.step("Survey", run.uniform(5, 10))


NAMED_LEVERS = {
    "confounded": Process(
        confounded,
        "Hours down@Resolve",
        Goal.at_most(64),
        ("Engineers@Assign", "Updates per day@Assign"),
        exact=True,
    ),
    "bystanders": Process(
        bystanders,
        "Payout@Settle",
        Goal.at_most(3900),
        ("Minutes@Inspect", "Photos@Inspect", "Reserve@Book reserve"),
        exact=True,
    ),
    "chain": Process(
        chain,
        "Defects@Release",
        Goal.at_most(8),
        ("Budget@Plan", "Testers@Staff", "Meetings@Staff", "Coverage@Write tests"),
    ),
    "multiplicative": Process(
        multiplicative,
        "duration()",
        Goal.within(12),
        ("Machines@Schedule", "Urgency@Schedule", "Price@Schedule"),
        lifecycle=True,
        exact=True,
    ),
    "heavy_tails": Process(
        heavy_tails,
        "Overrun@Hand over",
        Goal.at_most(22),
        ("Survey days@Survey", "Reports@Survey", "Fixed price share@Contract"),
        exact=True,
    ),
    "categorical": Process(
        categorical,
        "duration()",
        Goal.within(5),
        ("org:resource@Pack", "Box@Pack", "Carrier@Dispatch"),
        exact=True,
    ),
    "yes_no": Process(
        yes_no,
        "Accepted@Record answer",
        Goal("== true", low=1),
        ("Discount@Send quote", "Warranty years@Send quote", "Brochures@Send quote"),
    ),
    "branch": Process(
        branch, "duration()", Goal.within(8), ("Documents checked@Intake", "Notes@Intake"), lifecycle=True
    ),
    "rework": Process(
        rework, "duration()", Goal.within(9), ("Briefing hours@Brief", "Tags@Brief", "Author level@Brief")
    ),
    "sweet_spot": Process(
        sweet_spot,
        "Yield@Weigh",
        Goal.at_least(75),
        ("Heat@Set oven", "Fan@Set oven", "Belt speed@Bake"),
        exact=True,
    ),
    "thirty_levers": Process(thirty_levers, "Roughness@Measure", Goal.at_most(40), _DIALS, exact=True),
}
SMALL_LOGS = {
    f"{name}_200": replace(NAMED_LEVERS[name], cases=200) for name in ("bystanders", "yes_no", "rework")
}
HIDDEN_CAUSE = {
    "hidden_confounder": Process(
        hidden_confounder, "Score@Survey", Goal.at_least(53), ("Calls@Contact", "Refund@Compensate")
    )
}
