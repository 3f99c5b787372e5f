from dataclasses import replace
from functools import cache
from itertools import pairwise

import pytest

from benchmarks.queues import judging
from benchmarks.queues.__main__ import PROCESSES
from benchmarks.queues.advice import ImpossibleAdviceError, advised_case, lever_names
from benchmarks.queues.calendars import DAY, HOUR, Calendar
from benchmarks.queues.floor import Floor
from benchmarks.queues.simulation import Simulation

OFFICE = Calendar("Mon-Fri 09:00-17:00", closed=["01-06"])  # the first Wednesday


@cache
def simulated(name):
    return Simulation(replace(PROCESSES[name], cases=200), seed=1)


def replayed(simulation, number, values):
    changes = {name: to if isinstance(to, dict) else {"to": to} for name, to in values.items()}
    return simulation.replay(advised_case(simulation, number, changes))


def having(simulation, activity):
    return [case.number for case in simulation.cases if case.counts[activity]]


def task_of(tasks, activity):
    return next(task for task in tasks if task.steps[0][0] == activity)


def test_work_pauses_for_nights_holidays_and_weekends():
    assert OFFICE.end_of(DAY + 16 * HOUR, 2 * HOUR) == 3 * DAY + 10 * HOUR
    assert OFFICE.end_of(16 * HOUR, HOUR) == 17 * HOUR
    assert OFFICE.next_open(4 * DAY + 17 * HOUR) == 7 * DAY + 9 * HOUR
    assert OFFICE.latest_start(5 * DAY, 9 * HOUR) == 3 * DAY + 16 * HOUR


@pytest.mark.parametrize("name", PROCESSES)
def test_an_unchanged_replay_gives_exactly_the_log(name):
    simulation = simulated(name)
    for number in range(0, 200, 7):
        assert simulation.replay(simulation.case(number, {})) == simulation.history[number]


@pytest.mark.parametrize("name", PROCESSES)
def test_a_restarted_replay_equals_a_simulation_of_the_whole_log(name):
    simulation = simulated(name)
    number = simulation.missed()[0]
    was = simulation.cases[number].switches
    others = {
        switch: next(option for option in simulation.options[switch] if option != was[switch])
        for switch in simulation.process.decisions
    }
    cases = [*simulation.cases[:number], simulation.case(number, others), *simulation.cases[number + 1 :]]
    floor = Floor(simulation.process)
    endings = [floor.admit(case, at) for case, at in zip(cases, simulation.arrivals, strict=True)]
    floor.env.run()
    assert simulation.replay(cases[number]) == list(endings[number].value.values())
    assert simulation.replay(cases[number]) != simulation.history[number]


@pytest.mark.parametrize("name", PROCESSES)
def test_nobody_does_two_things_at_once_or_starts_off_duty(name):
    simulation = simulated(name)
    spells = []
    for case, history in zip(simulation.cases, simulation.history, strict=True):
        for task, done in zip(case.tasks, history, strict=True):
            calendar = task.team[done.person] if task.team else task.calendar
            assert calendar.next_open(done.start) == done.start >= done.ready
            spells += [(done.person, done.start, done.end)] if done.person else []
    assert all(a[2] <= b[1] for a, b in pairwise(sorted(spells)) if a[0] == b[0])


@pytest.mark.parametrize(("name", "activity"), [("orders", "Check credit"), ("ward", "Fluids")])
def test_skipping_a_parallel_step_or_part_of_a_sitting_mostly_gains_nothing(name, activity):
    simulation = simulated(name)
    gains = [
        simulation.durations[number]
        - simulation.duration(replayed(simulation, number, {f"count({activity})": 0}))
        for number in having(simulation, activity)[:30]
    ]
    assert sum(gain < 60 for gain in gains) >= 24


def test_a_loop_and_a_branch_go_as_wholes():
    permits, orders = simulated("permits"), simulated("orders")
    counts = advised_case(permits, having(permits, "Send back")[0], {"count(Resubmit)": {"to": 0}}).counts
    assert (counts["Send back"], counts["Resubmit"], counts["Examine again"]) == (0, 0, 0)
    swap = {"count(Send by freight)": {"to": 0}, "count(Send by courier)": {"to": 1}}
    assert advised_case(orders, having(orders, "Send by freight")[0], swap).counts["Send by courier"] == 1
    assert swap.keys() < set(lever_names(orders))


@pytest.mark.parametrize(
    "values", [{"Amount": 5}, {"count(Assess)": 0}, {"org:resource@Assess": "Ada"}, {"duration(Assess)": 1}]
)
def test_what_nobody_could_do_is_impossible(values):
    with pytest.raises(ImpossibleAdviceError):
        replayed(simulated("claims"), 0, values)


@pytest.mark.parametrize(
    ("name", "measure", "activity"),
    [
        ("claims", "waiting", "Assess"),
        ("tickets", "duration", "Diagnose"),
        ("invoices", "duration", "Approve"),
    ],
)
def test_a_shortened_wait_ends_in_time_or_as_soon_as_someone_is_on_duty(name, measure, activity):
    simulation = simulated(name)
    shortened = 0

    def wait(task):
        stamp = task.start if simulation.process.starts else task.end
        return simulation.logged(stamp) - simulation.logged(task.ready)

    for number in [each for each in simulation.missed() if simulation.cases[each].counts[activity] == 1]:
        was = task_of(simulation.history[number], activity)
        same, half = ({"from": wait(was), "to": to} for to in (wait(was), wait(was) // 2))
        assert task_of(replayed(simulation, number, {f"{measure}({activity})": same}), activity) == was
        now = task_of(replayed(simulation, number, {f"{measure}({activity})": half}), activity)
        hours = task_of(simulation.cases[number].tasks, activity).team[now.person]
        assert hours.next_open(now.start) == now.start
        assert wait(now) <= half["to"] or now.start == hours.next_open(now.ready)
        shortened += wait(now) < wait(was)
    assert shortened >= 5


@pytest.mark.parametrize(("name", "activity"), [("permits", "Close objections"), ("invoices", "Pay")])
def test_a_timer_or_a_run_cannot_be_hurried(name, activity):
    simulation = simulated(name)
    at_once = {f"duration({activity})": {"from": 30 * DAY, "to": 0}}
    assert replayed(simulation, 50, at_once) == simulation.history[50]


def test_the_judge_tells_true_advice_from_false():
    simulation = simulated("orders")
    swap = {"count(Send by freight)": {"from": 1, "to": 0}}
    truths = {
        number: simulation.duration(replayed(simulation, number, swap))
        for number in simulation.missed()
        if simulation.cases[number].counts["Send by freight"]
    }
    number = next(number for number, truth in truths.items() if truth <= simulation.limit)
    claim = {"probability": 0.9, "predicted": truths[number], "interval": [truths[number]] * 2, "text": ""}
    advice = [[claim | {"changes": swap}], [claim | {"changes": {"Items": {"from": 9, "to": 1}}}], []]
    results = [{"case": str(number), "status": "reached", "explanations": each} for each in advice]
    figures = judging.figures(judging.judge(simulation, results))
    expected = {"fixable": 1, "fixed": 1 / 3, "stated": 0.9, "true": 0.5, "held": 0.5, "impossible": 1}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert figures["saved"] == pytest.approx(figures["promised"] / 2)
