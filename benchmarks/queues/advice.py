"""Turn the changes in the product's JSON into a case that the simulator can replay."""

import re
from collections.abc import Mapping
from itertools import combinations, product
from typing import Any

from benchmarks.queues.routes import Case, Plan
from benchmarks.queues.simulation import Simulation

Changes = Mapping[str, Mapping[str, Any]]  # {"NAME": {"from": 42, "to": 26}}

_MEASURE = re.compile(r'(\w+)\("?(.*?)"?\)')


class ImpossibleAdviceError(Exception):
    """Nobody in the process could do that: change a fact, skip a fixed step, or give work to a stranger."""


def lever_names(simulation: Simulation) -> list[str]:
    """The process's decisions, as the product spells them."""
    names = []
    for switch in simulation.process.decisions:
        names += [f"count({activity})" for activity in switch.split("|")] if "|" in switch else [switch]
    return names


def is_wait(simulation: Simulation, name: str) -> bool:
    measure = "waiting" if simulation.process.starts else "duration"
    return name.startswith((f"{measure}(", f"total_{measure}("))


def advised_case(simulation: Simulation, number: int, changes: Changes) -> Case:
    plan, counts, waits = {}, {}, {}
    for name, change in changes.items():
        if is_wait(simulation, name):
            waits[name] = change
        elif name.startswith("count("):
            counts[_activity(name)] = change["to"]
        elif name.startswith("org:resource@") or change["to"] in simulation.options.get(name, ()):
            plan[name] = change["to"]
        else:
            raise ImpossibleAdviceError(f"{name} cannot be set to {change['to']}")
    case = _case_with_counts(simulation, number, plan, counts)
    _check_people(case, plan)
    for name, change in waits.items():
        _hurry(simulation, case, name, change)
    return case


def _activity(name: str) -> str:
    match = _MEASURE.fullmatch(name)
    assert match
    return match[2]


def _case_with_counts(simulation: Simulation, number: int, plan: Plan, counts: Mapping[str, int]) -> Case:
    """Force the fewest switches that give those counts, so that a loop or a branch goes as a whole.

    An attribute that sets the route is tried after the switches of the route itself.
    """
    free = [name for name in simulation.options if name not in plan and not name.startswith("org:resource@")]
    free.sort(key=lambda name: "@" in name)
    for size in range(len(counts) + 1):
        for names in combinations(free, size):
            for values in product(*(simulation.options[name] for name in names)):
                case = simulation.case(number, {**plan, **dict(zip(names, values, strict=True))})
                if all(case.counts[activity] == count for activity, count in counts.items()):
                    return case
    raise ImpossibleAdviceError(f"No route has the counts {dict(counts)}")


def _check_people(case: Case, plan: Plan) -> None:
    for task in case.tasks:
        for activity, _ in task.steps:
            person = plan.get(f"org:resource@{activity}")
            if person is not None and person not in (task.team or ()):
                raise ImpossibleAdviceError(f"{person} does not do {activity}")


def _hurry(simulation: Simulation, case: Case, name: str, change: Mapping[str, Any]) -> None:
    """Limit the wait of the activity's last task, or share a total among its tasks as it really was shared.

    The log counts a wait from the case's last event, which may lie on a parallel branch. The part of the real
    wait that it therefore did not show is allowed on top. A step inside a sitting has no wait to shorten.
    """
    activity, grain = _activity(name), simulation.process.grain
    which = slice(None) if name.startswith("total_") else slice(-1, None)
    tasks = [task for task in case.tasks if task.steps[0][0] == activity][which]
    recorded = [done for done in simulation.history[case.number] if done.steps[0][0] == activity][which]
    stamps = [done.start if simulation.process.starts else done.steps[0][2] for done in recorded]
    waits = [
        simulation.logged(stamp) - simulation.logged(done.ready)
        for stamp, done in zip(stamps, recorded, strict=True)
    ]
    allowed = change["to"] + max(sum(waits) - (change["from"] or 0), 0)
    shares = (
        waits[: len(tasks)] if len(waits) >= len(tasks) and any(waits[: len(tasks)]) else [1] * len(tasks)
    )
    time_of_day = stamps[-1] % grain if stamps else grain // 2  # which a log of dates leaves open
    for task, share in zip(tasks, shares, strict=True):
        task.within = simulation.logged(round(allowed * share / sum(shares))) + time_of_day
