"""Each trap beside its look-alike, in simulated processes whose truth is known."""

import numpy as np
import pytest

from counterflow.roles.assess import assess


@pytest.fixture
def simulated(make_log):
    """A log from a function that yields each case's (activity, days since the last event, attributes)."""

    def simulate(course, cases=600, export=np.inf, **attributes):
        rng, found = np.random.default_rng(0), {}
        for case in range(cases):
            now, found[case] = case / 2, []
            for activity, days, *rest in course(rng):
                now += days
                found[case] += [(activity, now, *rest)] if now <= export else []
        return make_log(found, **attributes)

    return simulate


def flagged(source, flag):
    table = source.table(source.default_names())
    return {name for name, column in table.columns.items() if getattr(column.feature, flag)}


def roles(source):
    return assess(source.table(source.default_names()), source.process, ())


def symptoms(source):
    return {name for name, found in roles(source).items() if "passing time" in found.reason}


def weekly_reminders(rng):
    yield "Ask", 0
    wait = rng.gamma(2, 6)
    yield from [("Nudge", 7)] * int(wait // 7)
    yield "Reply", wait % 7
    yield "Close", rng.exponential(2)


def one_late_reminder(rng):
    yield "Ask", 0
    wait, delay = rng.lognormal(2, 0.6), rng.uniform(10, 10.4)
    yield from [("Nudge", delay), ("Reply", wait - delay)] if wait > delay else [("Reply", wait)]
    yield "Close", rng.exponential(2)


def reminders_while_work_goes_on(rng):
    days = np.cumsum(rng.gamma(2, 3, 3))
    events = [(0, "Ask"), *zip(days, ("Plan", "Build", "Close"), strict=True)]
    events = sorted(events + [(day, "Nudge") for day in np.arange(7, days[-1], 7)])
    yield from zip([name for _, name in events], np.diff([day for day, _ in events], prepend=0), strict=True)


def monday_reminders(rng):
    yield "Ask", 0
    wait = rng.gamma(2, 8)
    days = [*np.arange(rng.uniform(0, 7), wait, 7), wait]
    yield from zip(["Nudge"] * (len(days) - 1) + ["Close"], np.diff(days, prepend=0), strict=True)


def time_out_or_withdrawal(rng):
    yield "Ask", 0
    wait, patience = rng.gamma(1.5, 16), rng.uniform(1, 29) if rng.random() < 0.2 else 30
    yield ("Nudge", patience) if wait > patience else ("Close", wait)


@pytest.mark.parametrize(
    "course",
    [
        weekly_reminders,
        one_late_reminder,
        reminders_while_work_goes_on,
        monday_reminders,
        time_out_or_withdrawal,
    ],
)
def test_what_time_triggers_is_a_symptom(simulated, catalogue, course):
    assert {name for name in symptoms(catalogue(simulated(course))) if "count" in name} == {"count(Nudge)"}


def test_a_wait_split_by_reminders_is_a_symptom_on_both_sides_and_reported_whole(simulated, catalogue):
    source = catalogue(simulated(weekly_reminders))
    assert symptoms(source) == {"count(Nudge)", "total_duration(Nudge)"}
    slowest = source.table([])["duration()"].values.argmax()
    assert source.time_spent([slowest])[0][0].feature.name == "total_duration(Reply)"


@pytest.mark.parametrize("usual", [0.5, 1, 2, 5])
@pytest.mark.parametrize("repeats", [1, 4])
def test_an_optional_step_or_rework_of_fixed_length_is_no_symptom(simulated, catalogue, usual, repeats):
    def course(rng):
        yield "Ask", 0
        yield from [("Review", 3)] * rng.binomial(repeats, 0.3)
        yield "Build", rng.uniform(0.5, 1.5) * usual
        yield "Close", rng.exponential(usual)

    assert not symptoms(catalogue(simulated(course)))


def early_exits(rng):
    for step in ("Ask", "Check", "Build", "Ship", "Close"):
        yield step, rng.lognormal(1, 0.8) * (step != "Ask")
        if step == "Check" and rng.random() < 0.3:
            return
        if step == "Build" and rng.random() < 0.4:
            yield "Mend", rng.exponential(2)


def test_early_exits_are_endings_and_nobody_is_running(simulated, catalogue):
    source = catalogue(simulated(early_exits))
    table = source.table(["count(Close)"])
    assert table.finished.all()
    assert list(table.endings) == list(1 - table["count(Close)"].values)
    assert {name for name in flagged(source, "ending") if "count" in name} == {
        "count(Build)",
        "count(Ship)",
        "count(Close)",
    }


def test_the_export_cuts_off_the_latest_cases(simulated, catalogue):
    whole, cut = (catalogue(simulated(early_exits, export=day)).table([]) for day in (np.inf, 300))
    running = cut["duration()"].values < whole["duration()"].values
    assert running.sum() > 15
    assert np.sum(running != ~cut.finished) <= 0.25 * running.sum()
    assert cut.finished[~running][:500].all()


def test_last_steps_in_either_order_are_one_ending(simulated, catalogue):
    log = simulated(lambda rng: [("Ask", 0), *((str(name), 1) for name in rng.permutation(["Bill", "Ship"]))])
    assert set(catalogue(log).table([]).endings) == {0}


@pytest.mark.parametrize(
    ("ways", "last", "endings"),
    [
        ((["Refuse"], ["Grant"]), 0.001, 2),
        ((["Refuse"], ["Plan", "Build", "Ship", "Bill"]), 2, 2),
        ((["By road"], ["By air"]), 2, 1),
        (([], ["Plan", "Build", "Ship", "Bill"]), 2, 1),
    ],
)
def test_rival_endings_show_behind_a_common_last_step(simulated, catalogue, ways, last, endings):
    log = simulated(
        lambda rng: [("Ask", 0), *((name, 3) for name in ways[rng.integers(2)]), ("File", last)], 100
    )
    assert len(set(catalogue(log).table([]).endings)) == endings


def test_an_ending_that_is_the_target_need_not_be_kept(simulated, catalogue):
    log = simulated(early_exits, 200)
    assert set(catalogue(log, "count(Close)").table([]).endings) == {-1}
    assert set(catalogue(log, "count(Mend)").table([]).endings) == {0, 1}


def test_an_attribute_filled_in_later_is_no_setting(simulated, catalogue):
    def course(rng):
        price, gift = rng.uniform(1, 9), rng.random() < 0.5
        won = price - 2 * gift < 4
        known = {
            "Price": price,
            "Gift": gift,
            "Won": won != (rng.random() < 0.02),
            "Score": rng.random() * won * gift,
        }
        return [("Ask", 0), ("Offer", 1, known), ("Sign" if won else "Drop", 2)]

    found = roles(catalogue(simulated(course)))
    names = ["Price@Offer", "Gift@Offer", "Won@Offer", "Score@Offer"]
    assert [found[name].role for name in names] == ["decision"] * 2 + ["hindsight"] * 2


def test_a_shared_parent_id_makes_batches_and_a_shared_amount_does_not(simulated, catalogue):
    amounts = np.random.default_rng(0).integers(100, size=300)
    log = simulated(early_exits, 300, Amount=amounts, Parent=np.arange(300) // 5)
    assert list(catalogue(log).table([]).clusters) == list(np.arange(300) // 5)
    assert len(set(catalogue(log, cluster="amount").table([]).clusters)) == len(set(amounts))
    assert len(set(catalogue(simulated(early_exits, 300, Amount=amounts)).table([]).clusters)) == 300


def test_a_last_step_that_is_done_twice_leaves_nobody_running(simulated, catalogue):
    log = simulated(lambda rng: [("Accept", 0), ("Complete", rng.uniform(1, 14)), ("Complete", 7)], 60)
    assert catalogue(log).table([]).finished.all()


def test_an_exit_from_any_stage_is_an_ending_behind_a_common_last_step(simulated, catalogue):
    def course(rng):
        offered = rng.random() < 0.7
        ending = "Accept" if offered and rng.random() < 0.6 else "Cancel"
        return [(name, rng.uniform(1, 2)) for name in ("Ask", *["Offer"] * offered, ending, "File")]

    assert len(set(catalogue(simulated(course)).table([]).endings)) == 2


def steps_of_a_few_fixed_lengths(rng):
    return [
        ("Ask", 0),
        *[("Audit", 3)] * (rng.random() < 0.4),
        ("Build", rng.choice([1, 2, 3])),
        ("Close", 1),
    ]


def calls_of_a_few_fixed_lengths(rng):
    calls = [("Call", rng.choice([1, 2])) for _ in range(rng.integers(5))]
    return [("Ask", 0), *calls, ("Build", rng.choice([0.2, 1, 2])), ("Close", 1)]


def a_slower_way_of_fixed_length(rng):
    return [
        ("Ask", 0),
        ("Standard", 5) if rng.random() < 0.5 else ("Quick", rng.uniform(1, 4.5)),
        ("Close", 1),
    ]


@pytest.mark.parametrize(
    "course", [steps_of_a_few_fixed_lengths, calls_of_a_few_fixed_lengths, a_slower_way_of_fixed_length]
)
def test_steps_of_fixed_length_are_no_timers(simulated, catalogue, course):
    assert not symptoms(catalogue(simulated(course)))


def test_chasing_at_uneven_times_is_a_symptom(simulated, catalogue):
    def course(rng):
        wait, calls = rng.gamma(2, 8), np.cumsum(rng.gamma(4, 1.5, 40))
        days = [*calls[calls < wait], wait]
        return [
            ("Ask", 0),
            *zip(["Chase"] * (len(days) - 1) + ["Reply"], np.diff(days, prepend=0), strict=True),
        ]

    assert "count(Chase)" in symptoms(catalogue(simulated(course)))


def test_last_steps_in_either_order_leave_a_common_step_free(simulated, catalogue):
    """Were the two orders two endings, the step that one of them always has would decide the ending."""

    def course(rng):
        last = ["Bill", "Ship"] if rng.random() < 0.5 else ["Ship", "Bill"]
        wrapped = last[0] == "Bill" or rng.random() < 0.5
        return [(name, 1) for name in ("Ask", *["Wrap"] * wrapped, *last)]

    assert not flagged(catalogue(simulated(course)), "ending")
