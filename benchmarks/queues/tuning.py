"""The processes that Counterflow may be tuned on."""

from benchmarks.queues.calendars import DAY, WALL_CLOCK, Calendar
from benchmarks.queues.routes import Case, Process, Team, poisson

_HOLIDAYS = ("01-01", "04-02", "04-05", "05-13", "05-24", "10-04", "12-24", "12-27", "12-28", "12-31")
_OFFICE = Calendar("Mon-Fri 09:00-17:00")
_OFFICE_WITH_HOLIDAYS = Calendar("Mon-Fri 09:00-17:00", closed=_HOLIDAYS)
_MORNINGS = Calendar("Mon-Fri 08:00-12:00", closed=_HOLIDAYS)
_WAKING_HOURS = Calendar("Mon-Sun 07:00-22:00")


def _team(names: str, calendar: Calendar) -> Team:
    return dict.fromkeys(names.split(), calendar)


_CLERKS = _team("Ada Bo", _OFFICE_WITH_HOLIDAYS)
_ASSESSORS = _team("Cy Di", _OFFICE_WITH_HOLIDAYS) | {"Ed": Calendar("Mon-Tue 09:00-17:00", closed=_HOLIDAYS)}
_AUDITORS = _team("Flo", _MORNINGS)
_CALLERS = _team("Gus", Calendar("Mon,Thu 13:00-17:00", closed=_HOLIDAYS))
_PAYMENT_RUNS = Calendar("Mon,Thu 17:30-17:35", closed=_HOLIDAYS)


def claims(case: Case) -> None:
    """Office hours with holidays, a part-timer, and payment on two evenings a week."""
    size = case.fact("Amount", 800, 0.6)
    case.arrive("Submit")
    depth = case.choose("Depth@Register", {"Light": 1, "Full": 1})
    case.work("Register", _CLERKS, 15)
    minutes = {"Light": 40, "Full": 130}[depth] * size**0.3
    case.work("Assess", _ASSESSORS, minutes, assigned={"Cy": 2, "Di": 2, "Ed": 1})
    if case.includes("Audit", min(0.3 * size**0.5, 0.8)):
        case.work("Audit", _AUDITORS, 100)
    if case.includes("Call customer", 0.4):
        case.work("Call customer", _CALLERS, 12)
    case.run("Pay", _PAYMENT_RUNS)


_SALES = _team("Ada Bo", _OFFICE)
_CREDIT = _team("Cy", Calendar("Mon,Wed,Fri 09:00-13:00"))
_PLANT = _team("Di Ed", Calendar("Mon-Fri 06:00-14:00")) | _team("Flo", Calendar("Mon-Fri 14:00-22:00"))
_PACKERS = _team("Gus", Calendar("Mon-Sat 06:00-14:00")) | _team("Hal", Calendar("Mon-Fri 14:00-22:00"))
_CARRIERS = Calendar("Mon-Sat 08:00-18:00")


def orders(case: Case) -> None:
    """Two shifts, a credit check beside the longer making of the goods, and a choice of carriers."""
    size = case.fact("Items", 12, 0.5)
    case.arrive("Order")
    source = case.choose("Source@Confirm", {"Local": 3, "Abroad": 2})
    confirmed = case.work("Confirm", _SALES, 20)
    case.outside("Receive parts", {"Local": 10, "Abroad": 26}[source], _OFFICE)
    branches = [case.work("Assemble", _PLANT, 170 * size**0.5)]
    if case.includes("Check credit", 0.5):
        branches.append(case.work("Check credit", _CREDIT, 35, after=[confirmed]))
    case.work("Pack", _PACKERS, 35, after=branches)
    carrier = case.branch({"Send by courier": 2, "Send by freight": 3})
    case.work(carrier, _PACKERS, 10)
    case.outside("Deliver", {"Send by courier": 8, "Send by freight": 28}[carrier], _CARRIERS, spread=0.25)


_COUNTER = _team("Ada Bo", _OFFICE)
_EXAMINERS = _team("Cy Di", _OFFICE)
_INSPECTORS = _team("Ed", Calendar("Tue,Thu 08:00-16:00"))


def permits(case: Case) -> None:
    """Examiners near full load, whom urgent cases reach sooner; rework; and a term for objections."""
    size = case.fact("Area", 120, 0.4)
    case.arrive("Apply")
    urgent = case.choose("Priority@Intake", {"Normal": 3, "Urgent": 1}) == "Urgent"
    case.work("Intake", _COUNTER, 20)
    case.sitting(
        _EXAMINERS,
        {
            "Look up zoning": 1 * case.includes("Look up zoning", 0.4),
            "Open file": 1,
            "Examine": 146 * size**0.4,
        },
        head_start_hours=200 * urgent,
        disorder_hours=6,
    )
    for _ in case.repeats("Send back", 0.2):
        case.work("Send back", _COUNTER, 10)
        case.outside("Resubmit", 45, _WAKING_HOURS)
        case.work("Examine again", _EXAMINERS, 70, head_start_hours=200 * urgent, disorder_hours=6)
    if case.includes("Visit site", 0.35):
        case.work("Visit site", _INSPECTORS, 75)
    case.work("Publish", _COUNTER, 10)
    case.timer("Close objections", 5)
    case.work("Issue", _COUNTER, 15)


_EARLY, _LATE = Calendar("Mon-Sun 06:00-14:00"), Calendar("Mon-Sun 14:00-22:00")
_NIGHT = Calendar("Mon-Sun 22:00-06:00")
_NURSES = _team("Ada Bo", _EARLY) | _team("Cy Di", _LATE) | _team("Ed", _NIGHT)
_DOCTORS = _team("Flo Gus", _EARLY) | _team("Hal", _LATE) | _team("Ida", _NIGHT)
_DRUG_ROUNDS = _team("Kim", Calendar(*(f"Mon-Sun {hour:02}:00-{hour:02}:30" for hour in range(0, 24, 3))))
_RADIOLOGY = _team("Jo", Calendar("Mon-Sun 07:00-23:00"))


def ward(case: Case) -> None:
    """Three shifts around the clock, tests side by side, and fluids given in one sitting with the drug."""
    case.fact("Age", 60, 0.2)
    case.arrive("Register")
    lab = case.choose("Lab@Triage", {"Bedside": 2, "Central": 3})
    triaged = case.work("Triage", _NURSES, 12)
    tests = [case.outside("Blood result", {"Bedside": 1.6, "Central": 3}[lab])]
    if case.includes("ECG", 0.5):
        tests.append(case.outside("ECG", 0.9, after=[triaged]))
    case.work("See doctor", _DOCTORS, 35, after=tests)
    if case.includes("Scan", 0.3):
        case.work("Scan", _RADIOLOGY, 70)
    case.sitting(_DRUG_ROUNDS, {"Fluids": 0.3 * case.includes("Fluids", 0.7), "Antibiotics": 0.3})
    case.work("Admit", _NURSES, 25)


_BOOKKEEPERS = _team("Ada Bo", _OFFICE_WITH_HOLIDAYS)
_APPROVERS = {
    "Cy": _OFFICE_WITH_HOLIDAYS,
    "Di": _MORNINGS,
    "Ed": Calendar("Thu 09:00-17:00", closed=_HOLIDAYS),
}
_DIRECTORS = _team("Flo", Calendar("Mon,Wed 14:00-17:00", closed=_HOLIDAYS))
_ARCHIVE = _team("Gus", Calendar("Tue 13:00-19:00", closed=_HOLIDAYS))
_WEEKLY_RUN = Calendar("Wed 07:00-07:05", closed=_HOLIDAYS)


def invoices(case: Case) -> None:
    """Dates without times, part-time approvers, queries to the supplier, and one payment run a week."""
    size = case.fact("Amount", 2500, 0.8)
    case.arrive("Receive")
    matching = case.choose("Matching@Enter", {"Two-way": 1, "Three-way": 1})
    case.work("Enter", _BOOKKEEPERS, 35)
    if matching == "Three-way":
        case.outside("Confirm receipt", 22, _OFFICE_WITH_HOLIDAYS)
    for _ in case.repeats("Query supplier", 0.15):
        case.work("Query supplier", _BOOKKEEPERS, 20)
        case.outside("Correct invoice", 20, _OFFICE)
    case.work("Approve", _APPROVERS, 55, assigned={"Cy": 4, "Di": 3, "Ed": 3})
    if case.includes("Countersign", min(0.3 * size**0.4, 0.8)):
        case.work("Countersign", _DIRECTORS, 30)
    if case.includes("Archive copy", 0.5):
        case.work("Archive copy", _ARCHIVE, 8)
    case.run("Pay", _WEEKLY_RUN)


_HELP_DESK = _team("Ada", Calendar("Mon-Fri 07:00-15:00")) | _team("Bo", Calendar("Mon-Fri 11:00-19:00"))
_ENGINEERS = _team("Cy", _OFFICE) | _team("Di", Calendar("Wed-Fri 09:00-17:00"))
_WRITERS = _team("Ed", Calendar("Mon-Fri 19:00-22:30"))
_NIGHTLY_RELEASE = Calendar("Mon-Fri 23:00-23:05")


def tickets(case: Case) -> None:
    """An attribute sets the route, tickets overtake each other, and a fix goes out only at night."""
    size = case.fact("Users", 20, 0.7)
    case.arrive("Open")
    line = case.choose("Line@Classify", {"First": 3, "Second": 2})
    case.work("Classify", _HELP_DESK, 12)
    if case.includes("Ask user", 0.35):
        case.work("Ask user", _HELP_DESK, 8)
        case.outside("User replies", 22, _WAKING_HOURS, spread=0.5)
    if line == "First":
        case.work("Apply workaround", _HELP_DESK, 60 * size**0.2, disorder_hours=2)
    else:
        case.work("Diagnose", _ENGINEERS, 90 * size**0.2, disorder_hours=12)
        case.work("Repair", _ENGINEERS, 80, disorder_hours=12)
    if case.includes("Write note", 0.5):
        case.work("Write note", _WRITERS, 12)
    case.run("Release", _NIGHTLY_RELEASE)
    case.work("Close", _HELP_DESK, 5)


TUNING = {
    "claims": Process(
        claims,
        poisson(_WAKING_HOURS, 0.28),
        ("Depth@Register", "org:resource@Assess", "count(Audit)", "count(Call customer)"),
        {"absorbed by a run": {"count(Call customer)": 0}},
        starts=True,
    ),
    "orders": Process(
        orders,
        poisson(_OFFICE, 0.7),
        ("Source@Confirm", "count(Check credit)", "Send by courier|Send by freight"),
        {"parallel": {"count(Check credit)": 0}},
        starts=True,
    ),
    "permits": Process(
        permits,
        poisson(_OFFICE, 0.65),
        ("Priority@Intake", "count(Look up zoning)", "count(Visit site)"),
        {"sitting": {"count(Look up zoning)": 0}},
    ),
    "ward": Process(
        ward,
        poisson(WALL_CLOCK, 0.9),
        ("Lab@Triage", "count(ECG)", "count(Scan)", "count(Fluids)"),
        {"parallel": {"count(ECG)": 0}, "sitting": {"count(Fluids)": 0}},
    ),
    "invoices": Process(
        invoices,
        poisson(_OFFICE, 0.55),
        ("Matching@Enter", "org:resource@Approve", "count(Countersign)", "count(Archive copy)"),
        {"absorbed by a run": {"count(Archive copy)": 0}},
        grain=DAY,
    ),
    "tickets": Process(
        tickets,
        poisson(_WAKING_HOURS, 0.42),
        ("Line@Classify", "count(Ask user)", "count(Write note)"),
        {"absorbed by the night": {"count(Write note)": 0}},
    ),
}
