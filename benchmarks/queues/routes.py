"""What one case has to go through, before any of it is laid out in time.

A process is a function of a `Case`. All noise is keyed by the case and the step, so a replay with other
decisions meets the same luck.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from benchmarks.queues.calendars import DAY, HOUR, MINUTE, WALL_CLOCK, Calendar

Team = Mapping[str, Calendar]  # each person's hours
Plan = Mapping[str, Any]  # the switches that are forced
Arrivals = Callable[[Random, int], list[int]]

_MOST_REPEATS = 3


@dataclass(frozen=True)
class Process:
    route: Callable[["Case"], None]
    arrivals: Arrivals
    decisions: tuple[str, ...]  # the switches that its owner would name
    futile: Mapping[str, Mapping[str, Any]]  # what-ifs that gain little or nothing, by the reason
    starts: bool = False  # whether the log has them
    grain: int = 1  # the log's times are rounded down to this
    cases: int = 2000


@dataclass(eq=False)
class Task:
    """One wait, and then one step or a sitting of several."""

    steps: list[tuple[str, int]]  # the activity and its seconds of work
    after: tuple[int, ...]  # the positions of the tasks that it waits for
    team: Team | None = None  # without one, nobody queues
    person: str | None = None
    head_start: int = 0  # it queues as if it had been ready so much earlier
    calendar: Calendar = WALL_CLOCK  # of a task without a team, as is the delay
    delay: int = 0
    timer: bool = False
    within: int | None = None  # the longest that it may wait, in seconds of the wall clock


@dataclass
class Case:
    """Steps follow each other, unless `after` names the tasks that one waits for.

    A switch is whatever a plan can force: an attribute, a person, or the way that the route goes.
    """

    seed: int
    number: int
    plan: Plan = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    switches: dict[str, Any] = field(default_factory=dict)
    options: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    def luck(self, key: str) -> Random:
        return Random(f"{self.seed}/{self.number}/{key}")

    def fact(self, name: str, median: float, spread: float) -> float:
        """Record a log-normal case attribute, and return its ratio to the median."""
        self.facts[name] = max(round(median * self.luck(name).lognormvariate(0, spread)), 1)
        return self.facts[name] / median

    def choose(self, name: str, weights: Mapping[Any, float]) -> Any:
        """Set a switch. One named `Attribute@Activity` is written to the log."""
        [drawn] = self.luck(name).choices(list(weights), list(weights.values()))
        self.options[name] = tuple(weights)
        self.switches[name] = self.plan.get(name, drawn)
        return self.switches[name]

    def branch(self, weights: Mapping[str, float]) -> str:
        """Choose among activities. The switch is named `A|B`."""
        return self.choose("|".join(weights), weights)

    def includes(self, activity: str, chance: float) -> bool:
        return bool(self.choose(f"count({activity})", {0: 1 - chance, 1: chance}))

    def repeats(self, activity: str, chance: float) -> range:
        """The rounds of a loop that is entered, each time, with that chance."""
        weights = {rounds: chance**rounds * (1 - chance) for rounds in range(_MOST_REPEATS)}
        return range(self.choose(f"count({activity})", weights | {_MOST_REPEATS: chance**_MOST_REPEATS}))

    def arrive(self, activity: str) -> int:
        return self._add(Task([(activity, 0)], ()))

    def work(
        self,
        activity: str,
        team: Team,
        minutes: float,
        *,
        assigned: Mapping[str, float] | None = None,
        head_start_hours: float = 0,
        disorder_hours: float = 0,
        after: Sequence[int] = (),
    ) -> int:
        """Queue for the first of the team who is free, or for the person drawn from `assigned`.

        With `disorder_hours`, cases that became ready about so far apart overtake each other.
        """
        resource = f"org:resource@{activity}"
        person = self.choose(resource, assigned) if assigned else self.plan.get(resource)
        head_start = head_start_hours + disorder_hours * self.luck("place in the queues").gauss()
        steps = [(activity, self._seconds(activity, minutes * MINUTE))]
        return self._add(Task(steps, self._after(after), team, person, round(head_start * HOUR)))

    def sitting(self, team: Team, minutes: Mapping[str, float], **queueing: Any) -> int:
        """Steps that one person does in a row, after one wait. Those of no minutes are left out."""
        first, *rest = (activity for activity in minutes if minutes[activity])
        position = self.work(first, team, minutes[first], **queueing)
        task = self.tasks[position]
        for activity in rest:
            task.steps.append((activity, self._seconds(activity, minutes[activity] * MINUTE)))
            task.person = self.plan.get(f"org:resource@{activity}", task.person)
            self.counts[activity] += 1
        return position

    def outside(
        self,
        activity: str,
        hours: float,
        calendar: Calendar = WALL_CLOCK,
        *,
        spread: float = 0.35,
        after: Sequence[int] = (),
    ) -> int:
        """Wait for a customer or a supplier, who takes about so many hours of their own calendar."""
        delay = self._seconds(activity, hours * HOUR, spread)
        return self._add(Task([(activity, 0)], self._after(after), calendar=calendar, delay=delay))

    def run(self, activity: str, calendar: Calendar, after: Sequence[int] = ()) -> int:
        """Wait for the next run, which takes all that are ready."""
        return self._add(Task([(activity, 1)], self._after(after), calendar=calendar))

    def timer(self, activity: str, days: float, after: Sequence[int] = ()) -> int:
        return self._add(Task([(activity, 0)], self._after(after), delay=round(days * DAY), timer=True))

    def _after(self, positions: Sequence[int]) -> tuple[int, ...]:
        return tuple(positions) or (len(self.tasks) - 1,)

    def _seconds(self, activity: str, median: float, spread: float = 0.3) -> int:
        luck = self.luck(f"{activity}/{self.counts[activity]}")
        return max(round(median * luck.lognormvariate(0, spread)), 1)

    def _add(self, task: Task) -> int:
        self.tasks.append(task)
        self.counts[task.steps[0][0]] += 1
        return len(self.tasks) - 1


def poisson(calendar: Calendar, per_hour: float) -> Arrivals:
    """Arrivals at a steady rate while the calendar is open."""

    def arrivals(random: Random, cases: int) -> list[int]:
        moments = [0]
        for _ in range(cases):
            moments.append(calendar.end_of(moments[-1], 1 + round(random.expovariate(per_hour / HOUR))))
        return moments[1:]

    return arrivals
