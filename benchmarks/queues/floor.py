"""Lay the cases' tasks out in time, on SimPy, as they compete for people."""

from bisect import insort
from collections import defaultdict
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import simpy

from benchmarks.queues.calendars import Calendar
from benchmarks.queues.routes import Case, Process, Task, Team

# Everything happens on whole seconds, and work is handed out just after them. So no result depends on the
# order in which SimPy takes simultaneous events, and a restarted simulation goes on exactly as the first did.
_HAND_OUT, _JUMP_QUEUE = 0.5, 0.75

Steps = Generator[simpy.Event, Any, Any]


class Done(NamedTuple):
    """A task as it went."""

    ready: int
    person: str | None
    steps: tuple[tuple[str, int, int], ...]  # the activity, its start and its end

    @property
    def start(self) -> int:
        return self.steps[0][1]

    @property
    def end(self) -> int:
        return self.steps[-1][2]


@dataclass(order=True)
class _Job:
    place: tuple[int, int, int]  # in the queue: when it counts as ready, its case and its position there
    task: Task = field(compare=False)
    due: int | None = field(compare=False)
    taken: simpy.Event = field(compare=False)  # gives the person and the start


class Floor:
    """A simulation that starts at `since`. What `history` says had started before then stays as it was."""

    def __init__(self, process: Process, since: int = 0, history: Sequence[Sequence[Done]] = ()) -> None:
        self.env = simpy.Environment(since)
        self._process = process
        self._since = since
        self._history = history
        self._queues: dict[int, list[_Job]] = defaultdict(list)  # by the team's identity
        self._free: dict[str, int] = defaultdict(int)
        self._hand_outs: set[tuple[int, int]] = set()

    def admit(self, case: Case, arrival: int) -> simpy.Event:
        """Start a case. The event fires when it ends, and gives each task's `Done`."""
        tasks: list[simpy.Event] = []
        for position, task in enumerate(case.tasks):
            past = self._history[case.number][position] if arrival < self._since else None
            if past and past.start < self._since:
                tasks.append(self._resume(past))
            else:
                before = [tasks[each] for each in task.after]
                tasks.append(self.env.process(self._do(task, (case.number, position), arrival, before)))
        return self.env.all_of(tasks)

    def admit_on_arrival(self, cases: Iterable[tuple[Case, int]]) -> Steps:
        for case, arrival in cases:
            yield self._until(arrival)
            self.admit(case, arrival)

    def _until(self, moment: float, value: Any = None) -> simpy.Event:
        return self.env.timeout(max(moment - self.env.now, 0), value)

    def _resume(self, past: Done) -> simpy.Event:
        if past.person:
            self._free[past.person] = max(self._free[past.person], past.end)
        return self._until(past.end, past)

    def _do(self, task: Task, key: tuple[int, int], arrival: int, before: Sequence[simpy.Event]) -> Steps:
        ready = arrival
        for earlier in before:
            ready = max(ready, (yield earlier).end)
        if not before:
            yield self._until(arrival)
        due = self._due(task, ready)
        if task.team:
            job = _Job((ready - task.head_start, *key), task, due, self.env.event())
            self._enqueue(job, task.team, ready)
            person, start = yield job.taken
            calendar = task.team[person]
        else:
            person, calendar = None, task.calendar
            start = calendar.next_open(calendar.end_of(ready, task.delay))
            if due is not None and not task.timer:
                start = min(start, self._last_chance(task, calendar, ready, due))
        steps = []
        for activity, work in task.steps:
            steps.append((activity, start, start := calendar.end_of(start, work)))
        yield self._until(start)
        return Done(ready, person, tuple(steps))

    def _enqueue(self, job: _Job, team: Team, ready: int) -> None:
        insort(self._queues[id(team)], job)
        self._plan_hand_out(team, int(self.env.now))
        if job.due is not None:
            self.env.process(self._jump_queue(job, team, ready, job.due))

    def _plan_hand_out(self, team: Team, moment: int) -> None:
        if (id(team), moment) not in self._hand_outs:
            self._hand_outs.add((id(team), moment))
            self._until(moment + _HAND_OUT).callbacks.append(lambda _: self._hand_out(team, moment))

    def _hand_out(self, team: Team, now: int) -> None:
        queue = self._queues[id(team)]
        idle = [person for person in team if self._available(team, person, now) == now]
        for job in list(queue):
            if not idle:
                break
            if able := [person for person in idle if self._may_take(job, team, person, now)]:
                person = able[job.place[1] % len(able)]  # spreads the work without any state
                idle.remove(person)
                self._give(job, team, person, now)
        if queue:
            for person in team:
                if person not in idle:
                    self._plan_hand_out(team, self._available(team, person, now))

    def _available(self, team: Team, person: str, now: int) -> int:
        return team[person].next_open(max(now, self._free[person]))

    def _may_take(self, job: _Job, team: Team, person: str, now: int) -> bool:
        in_time = job.due is None or team[person].end_of(now, self._lead(job.task)) <= job.due
        return in_time and job.task.person in (None, person)

    def _give(self, job: _Job, team: Team, person: str, now: int) -> None:
        self._queues[id(team)].remove(job)
        work = sum(seconds for _, seconds in job.task.steps)
        self._free[person] = team[person].end_of(max(now, self._free[person]), work)
        job.taken.succeed((person, now))

    def _jump_queue(self, job: _Job, team: Team, ready: int, due: int) -> Steps:
        """At the last moment, someone on duty fits the job in, and the rest of the queue waits for it."""
        people: Mapping[str, Calendar] = {job.task.person: team[job.task.person]} if job.task.person else team
        starts = {person: self._last_chance(job.task, hours, ready, due) for person, hours in people.items()}
        in_time = [person for person in people if self._may_take(job, team, person, starts[person])]
        person = max(in_time, key=starts.__getitem__) if in_time else min(starts, key=starts.__getitem__)
        yield self._until(starts[person] + _JUMP_QUEUE)
        if not job.taken.triggered:
            self._give(job, team, person, starts[person])
            self._plan_hand_out(team, self._available(team, person, starts[person]))

    def _due(self, task: Task, ready: int) -> int | None:
        """When a hurried task must have done its `_lead`."""
        if task.within is None:
            return None
        return ready - ready % self._process.grain + task.within + (1 if self._process.starts else 0)

    def _lead(self, task: Task) -> int:
        """The work that the log counts as waiting: without starts, all of the first step."""
        return 1 if self._process.starts else task.steps[0][1]

    def _last_chance(self, task: Task, calendar: Calendar, ready: int, due: int) -> int:
        return max(calendar.latest_start(due, self._lead(task)), calendar.next_open(ready))
