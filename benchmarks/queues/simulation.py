"""A process with its noise drawn: the log that it wrote, and what any change would truly have done."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.queues.calendars import HOUR, ORIGIN
from benchmarks.queues.floor import Done, Floor
from benchmarks.queues.routes import Case, Plan, Process

_MET_SHARE = 0.75  # the slowest quarter misses the goal


class Simulation:
    """Cases are numbered from 0, and named so in the log. Durations are in seconds, as the log shows them."""

    def __init__(self, process: Process, seed: int = 0) -> None:
        self.process = process
        self.seed = seed
        self.arrivals = process.arrivals(Random(seed), process.cases)
        self.cases = [self.case(number, {}) for number in range(process.cases)]
        floor = Floor(process)
        endings = [
            floor.admit(case, arrival) for case, arrival in zip(self.cases, self.arrivals, strict=True)
        ]
        floor.env.run()
        self.history: list[list[Done]] = [list(ending.value.values()) for ending in endings]
        self.durations = np.array([self.duration(tasks) for tasks in self.history])
        unit = max(process.grain, HOUR)
        self.limit = unit * round(np.quantile(self.durations, _MET_SHARE) / unit)
        self.goal = f"<= {self.limit // HOUR}h"
        self.options = {name: options for case in self.cases for name, options in case.options.items()}
        self._ends = np.array([max(task.end for task in tasks) for tasks in self.history])
        self._fixable: dict[int, bool] = {}

    def case(self, number: int, plan: Plan) -> Case:
        case = Case(self.seed, number, plan)
        self.process.route(case)
        return case

    def logged(self, moment: int) -> int:
        return moment - moment % self.process.grain

    def duration(self, tasks: Sequence[Done]) -> int:
        return self.logged(max(task.end for task in tasks)) - self.logged(tasks[0].start)

    def missed(self) -> list[int]:
        """The cases that miss the goal, in a random order, so that the first few are a fair sample."""
        numbers = np.flatnonzero(self.durations > self.limit).tolist()
        Random(self.seed).shuffle(numbers)
        return numbers

    def replay(self, case: Case, patience: int | None = None) -> list[Done] | None:
        """Play the case again among all the others. None if it has not ended within `patience` seconds.

        Nothing differs before it arrives, so the simulation restarts there, and it stops when the case ends.
        """
        number, arrival = case.number, self.arrivals[case.number]
        floor = Floor(self.process, arrival, self.history)
        for other in np.flatnonzero(self._ends[:number] >= arrival):
            floor.admit(self.cases[other], self.arrivals[other])
        ending = floor.admit(case, arrival)
        later = range(number + 1, len(self.cases))
        floor.env.process(floor.admit_on_arrival((self.cases[each], self.arrivals[each]) for each in later))
        floor.env.run(ending if patience is None else ending | floor.env.timeout(patience + 1))
        return list(ending.value.values()) if ending.triggered and ending.value else None

    def fixable(self, number: int) -> bool:
        """Whether any setting of the process's decisions would have met the goal."""
        if number not in self._fixable:
            replays = (self.replay(case, self.limit + self.process.grain) for case in self._variants(number))
            self._fixable[number] = any(tasks and self.duration(tasks) <= self.limit for tasks in replays)
        return self._fixable[number]

    def _variants(self, number: int) -> list[Case]:
        """The case under each plan that makes a difference to it, those of least delay and work first."""
        names = self.process.decisions
        plans = product(*(self.options[name] for name in names))
        cases = (self.case(number, dict(zip(names, values, strict=True))) for values in plans)
        distinct = {tuple(case.switches.items()): case for case in cases}
        return sorted(distinct.values(), key=_effort)

    @cached_property
    def events(self) -> pd.DataFrame:
        events = pd.DataFrame([event for case in self.cases for event in self._events_of(case)])
        events = events.sort_values("time:timestamp", kind="stable", ignore_index=True)
        for column in ("start_timestamp", "time:timestamp"):
            events[column] = pd.Timestamp(ORIGIN) + pd.to_timedelta(self.logged(events[column]), unit="s")
        return events if self.process.starts else events.drop(columns="start_timestamp")

    def _events_of(self, case: Case) -> list[dict[str, Any]]:
        shared = {"case:concept:name": str(case.number)} | {f"case:{k}": v for k, v in case.facts.items()}
        attributes = [(*name.split("@"), value) for name, value in case.switches.items() if "@" in name]
        return [
            shared
            | {"concept:name": activity, "start_timestamp": start, "time:timestamp": end}
            | {attribute: value for attribute, at, value in attributes if at == activity}
            | {"org:resource": task.person}
            for task in self.history[case.number]
            for activity, start, end in task.steps
        ]


def _effort(case: Case) -> int:
    return sum(task.delay + sum(work for _, work in task.steps) for task in case.tasks)
