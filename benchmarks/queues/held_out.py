"""Processes that nothing is tuned on. They are run only to report, and are built unlike the tuning ones."""

import math
from random import Random

from benchmarks.queues.calendars import DAY, Calendar
from benchmarks.queues.routes import Case, Process, poisson

_SUMMER_BREAK = tuple(f"08-{day:02}" for day in range(2, 10))
_SHOP = Calendar("Tue-Fri 08:00-12:00", "Tue-Fri 13:30-18:00", "Sat 08:00-13:00", closed=_SUMMER_BREAK)
_FRONT = {"Ada": _SHOP}
_MECHANICS = {"Bo": _SHOP, "Cy": _SHOP, "Di": Calendar("Thu-Fri 13:30-18:00", closed=_SUMMER_BREAK)}
_PAINTERS = {"Ed": Calendar("Wed,Fri 08:00-16:00", closed=_SUMMER_BREAK)}
_APPRAISERS = {"Flo": Calendar("Tue-Sat 10:00-11:30", closed=_SUMMER_BREAK)}
_WHOLESALER = Calendar("Mon-Fri 07:00-16:00")


def repairs(case: Case) -> None:
    """A case returns to the same mechanics, three branches run side by side, and the load is seasonal."""
    damage = case.fact("Damage", 900, 0.5)
    case.arrive("Drop off")
    parts = case.choose("Parts@Inspect", {"In stock": 2, "Pattern": 2, "Original": 2})
    inspected = case.work("Inspect", _MECHANICS, 35)
    branches = [case.outside("Get parts", {"In stock": 3, "Pattern": 11, "Original": 24}[parts], _WHOLESALER)]
    branches.append(case.work("Strip down", _MECHANICS, 50 * damage**0.5, after=[inspected]))
    if case.includes("Photograph", 0.45):
        branches.append(case.work("Photograph", _APPRAISERS, 12, after=[inspected]))
    case.work("Fit parts", _MECHANICS, 85 * damage**0.5, after=branches)
    finish = case.branch({"Polish": 3, "Respray": 2})
    case.work(finish, *{"Polish": (_FRONT, 40), "Respray": (_PAINTERS, 80)}[finish])
    for _ in case.repeats("Adjust", 0.15):
        case.work("Adjust", _MECHANICS, 45)
    case.sitting(_FRONT, {"Wash": 5 * case.includes("Wash", 0.5), "Hand over": 10})


def _seasonal(random: Random, cases: int) -> list[int]:
    """A Poisson process thinned by a wave of a quarter of a year."""
    candidates = poisson(_SHOP, 0.62)(random, 2 * cases)
    kept = [at for at in candidates if random.random() < 0.8 + 0.2 * math.sin(2 * math.pi * at / (91 * DAY))]
    return kept[:cases]


_FOUNDATION = Calendar("Mon-Thu 08:30-16:30", "Fri 08:30-12:30", closed=("01-01", "05-05", "12-25", "12-26"))
_SECRETARIAT = dict.fromkeys(("Ada", "Bo"), _FOUNDATION)
_REFEREES = {
    "Cy": Calendar("Mon-Fri 10:00-15:00"),
    "Di": Calendar("Mon-Fri 10:00-15:00", closed=[f"07-{day:02}" for day in range(5, 20)]),
    "Ed": Calendar("Mon-Fri 09:00-17:00", every=2),
}
_REGISTRY = Calendar("Mon-Fri 09:00-12:00")
_BOARD = Calendar("Tue 18:00-18:05", every=2)


def grants(case: Case) -> None:
    """Dates only. A timer runs beside the review, a referee works alternate weeks, and so does the board."""
    size = case.fact("Budget", 40_000, 0.6)
    case.arrive("Submit")
    screened = case.work("Screen", _SECRETARIAT, 40)
    branches = [case.timer("End of notice", 4)]
    if case.includes("Check register", 0.5):
        branches.append(case.outside("Check register", 4, _REGISTRY, after=[screened]))
    referees = {"Cy": 1, "Di": 1, "Ed": 1}
    case.work("Review", _REFEREES, 130 * size**0.3, assigned=referees, disorder_hours=48, after=[screened])
    if case.includes("Ask expert", 0.3):
        case.work("Ask expert", _SECRETARIAT, 15)
        case.outside("Expert reports", 170, spread=0.3)
    case.work("Write summary", _SECRETARIAT, 45, after=[*branches, len(case.tasks) - 1])
    if case.branch({"Board decides": 3, "Director decides": 2}) == "Board decides":
        case.run("Board decides", _BOARD)
    else:
        case.outside("Director decides", 12, _FOUNDATION)
    case.work("Notify", _SECRETARIAT, 15)


_LAB = Calendar("Sun,Mon-Thu 07:30-15:30")
_BENCH = dict.fromkeys(("Ada", "Bo"), _LAB) | {"Cy": Calendar("Sun,Mon-Wed 15:00-20:00")}
_PATHOLOGISTS = {"Di": Calendar("Sun,Mon-Thu 12:00-16:00"), "Ed": Calendar("Mon,Wed 08:00-13:00")}
_ANALYSER = Calendar("Sun,Mon-Thu 10:00-10:05", "Sun,Mon-Thu 16:00-16:05")
_VANS = Calendar("Sun,Mon-Thu 08:00-08:30", "Sun,Mon-Thu 13:00-13:30")


def samples(case: Case) -> None:
    """A week from Sunday to Thursday, arrivals by the vanload, a run inside a loop, and a closing sitting."""
    case.fact("Volume", 8, 0.3)
    case.arrive("Receive")
    method = case.choose("Method@Prepare", {"Direct": 3, "Culture": 2})
    spins = case.choose("Spins@Prepare", {1: 1, 2: 1, 3: 1})
    case.work("Prepare", _BENCH, 25 + 15 * spins)
    if method == "Culture":
        case.timer("Incubated", 1.5)
    case.run("Analyse", _ANALYSER)
    for _ in case.repeats("Dilute", 0.2):
        case.work("Dilute", _BENCH, 30)
        case.run("Analyse", _ANALYSER)
    case.work("Interpret", _PATHOLOGISTS, 24, assigned={"Di": 7, "Ed": 3})
    case.sitting(_BENCH, {"Phone ward": 1 * case.includes("Phone ward", 0.4), "Report": 1, "File": 0.5})


HELD_OUT = {
    "repairs": Process(
        repairs,
        _seasonal,
        ("Parts@Inspect", "count(Photograph)", "Polish|Respray", "count(Wash)"),
        {"parallel": {"count(Photograph)": 0}, "sitting": {"count(Wash)": 0}},
        starts=True,
    ),
    "grants": Process(
        grants,
        poisson(_FOUNDATION, 0.55),
        (
            "count(Check register)",
            "org:resource@Review",
            "count(Ask expert)",
            "Board decides|Director decides",
        ),
        {"parallel": {"count(Check register)": 0}},
        grain=DAY,
    ),
    "samples": Process(
        samples,
        poisson(_VANS, 9),
        ("Method@Prepare", "Spins@Prepare", "org:resource@Interpret", "count(Phone ward)"),
        {"sitting": {"count(Phone ward)": 0}, "absorbed by a run": {"Spins@Prepare": 1}},
    ),
}
