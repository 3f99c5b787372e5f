import numpy as np
import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow.features.table import Nature
from counterflow.values import DAY, Kind


def test_features_carry_role_label_and_gate(orders, catalogue):
    names = ["Region", "Size@Order", "org:resource@Pack", "count(Pack)", "total_waiting(Pack)"]
    found = [column.feature for column in catalogue(orders).table(names).columns.values()]
    assert [(f.nature, f.label, f.gate, f.total, f.part) for f in found] == [
        (Nature.CIRCUMSTANCE, "Region", None, False, False),
        (Nature.SETTING, "Size", "count(Order)", False, False),
        (Nature.OWNER, "the resource at Pack", "count(Pack)", False, False),
        (Nature.OCCURRENCE, "the number of times Pack was done", None, False, False),
        (Nature.TIME, "the wait for Pack", "count(Pack)", True, True),
        (Nature.TIME, "the case's duration", None, False, False),
    ]
    assert catalogue(orders, "Rush@Pack").table(["resource@Pack"])["org:resource@Pack"].feature.gate is None


@pytest.mark.parametrize("target", ["duration()", "between(Order, Bill)", "total_duration(Pack, Bill)"])
def test_the_default_parts_add_up_to_the_target(orders, catalogue, target):
    source = catalogue(orders, target)
    table = source.table(source.default_names())
    parts = [column.values[0] for column in table.columns.values() if column.feature.part]
    assert sum(parts) == table[target].values[0]


@pytest.mark.parametrize(
    ("target", "wanted", "unwanted"),
    [
        ("waiting(Pack)", "org:resource@Pack", "duration(Pack)"),
        ("duration(Pack)", "waiting(Pack)", "total_duration(Pack)"),
        ("total_duration(Pack)", "count(Pack)", "total_duration(Pack)"),
        ("any(Rush@Pack)", "count(Pack)", "Rush@Pack"),
        ("count(Pack)", "Size@Order", "org:resource@Bill"),
        ("outcome(Bill, Cancel)", "count(Pack)", "count(Bill)"),
        ("delay(Due)", "Region", "Due"),
    ],
)
def test_candidates_leave_out_the_target_and_its_consequences(orders, catalogue, target, wanted, unwanted):
    names = catalogue(orders, target).default_names()
    assert wanted in names
    assert unwanted not in names


def test_a_value_carried_along_is_a_candidate_only_where_it_is_set(make_log, catalogue):
    log = make_log(
        {i: [("Open", 0), ("Quote", 1, {"Price": i}), ("Send", 2, {"Price": i})] for i in range(4)}
    )
    assert [name for name in catalogue(log).default_names() if "@" in name] == ["Price@Quote"]


def test_offers_have_examples_and_missing_shares(orders, catalogue):
    offers = {offer.name: offer for offer in catalogue(orders, None).offers()}
    assert offers["Size@Order"].missing == pytest.approx(1 / 3)
    assert (offers["Region"].example, offers["duration()"].example) == ("north", "7 days")
    assert offers["org:resource@Pack"].perspective == "organisation"
    assert offers["deviation()"].example == offers["workload()"].example == ""


@pytest.mark.parametrize(
    ("clauses", "cases"),
    [
        ("region == North", "ac"),
        ("Region not in north", "b"),
        ("duration()>5d", "ab"),
        ("duration() in 2..8d", "bc"),
        (["count(Pack) >= 1", "Size@Order < 6"], "a"),
    ],
)
def test_where_chooses_cases(orders, catalogue, clauses, cases):
    assert "".join(catalogue(orders, where=clauses).table([]).cases) == cases


def test_where_keeps_levels_numbers_and_the_whole_logs_workload(orders, catalogue, measured):
    assert catalogue(orders, where="Region=south").table(["Region"])["Region"].feature.scale.levels == (
        "north",
        "south",
    )
    assert measured(orders, "workload()", where="Region == south") == [1]
    assert list(catalogue(orders, "duration(Pack)", where="Rush@Pack == yes").table([]).situations) == [2]
    assert len(catalogue(orders, "duration(Pack)", where="duration() > 8d").table([])) == 2


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("Region", "Cannot read --where"),
        ("Regio == x", "Did you mean 'Region'"),
        ("duration() > 1w 9d", "No case is left"),
    ],
)
def test_a_bad_clause_is_refused(orders, catalogue, clause, message):
    with pytest.raises(InputError, match=message):
        catalogue(orders, where=clause).table([])


@pytest.mark.parametrize(
    ("group", "counts"),
    [
        (["pack", "Bill"], [3, 2, 0]),
        ({"resources": "Ann"}, [2, 1, 0]),
        ({"activities": "Pack", "resources": "Bob"}, [1, 1, 0]),
        ({"attributes": {"Size": "> 6"}}, [0, 1, 0]),
        ({"attributes": {"rush": True}}, [1, 0, 0]),
        ({"hours": "5..7"}, [0, 0, 1]),
        ({"hours": "22:00..06:00"}, [4, 3, 1]),
        ({"duration": "> 2d"}, [0, 2, 0]),
    ],
)
def test_groups(orders, measured, group, counts):
    assert measured(orders, "count(G)", groups={"G": group}) == counts


def test_a_group_works_wherever_an_activity_does(orders, measured):
    groups = {"Work": ["Pack", "Bill"]}
    assert measured(orders, "activity@Work", "duration(work)", groups=groups) == [
        "Pack",
        "Pack",
        "Bill",
        "Pack",
        "Bill",
    ]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({"G": ["Pakc"]}, "In the group 'G'.*Did you mean 'Pack'"),
        ({"G": {"hours": "day"}}, "Cannot read the hours"),
        ({"G": {"duration": "> 50d"}}, "No event"),
        ({"Pack": ["Bill"]}, "name of an activity"),
    ],
)
def test_a_bad_group_is_refused(orders, catalogue, groups, message):
    with pytest.raises(InputError, match=message):
        catalogue(orders, groups=groups)


def test_ordered_levels(orders, catalogue):
    column = catalogue(orders, ordered={"region": ["south", "east", "north"]}).table(["Region"])["Region"]
    assert (column.feature.scale.kind, list(column.values)) == (Kind.ORDERED, [2, 0, 2])
    with pytest.raises(InputError, match="lacks north"):
        catalogue(orders, ordered={"Region": ["south"]}).table(["Region"])


def test_joined_attributes(orders, catalogue, measured, tmp_path):
    path = tmp_path / "more.csv"
    path.write_text("Offers;Order\n2,5;c\n3;a\n9;z\n")
    assert measured(orders, "Offers", join=path) == [3, "UNRECORDED", 2.5]
    assert "no row for 1 of the 3" in catalogue(orders, join=path).table([]).notes[0]
    by_region = pd.DataFrame({"Region": ["south", "north"], "Staff": [1, 8]})
    assert measured(orders, "Staff", join=by_region) == [8, 1, 8]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"case": ["x"], "n": [1]}, "No column of the joined table"),
        ({"case": ["a", "a"], "n": [1, 2]}, "several rows for 'a'"),
        ({"case": ["a", "b"], "Region": ["up", "down"]}, "already has"),
    ],
)
def test_a_bad_join_is_refused(orders, catalogue, table, message):
    with pytest.raises(InputError, match=message):
        catalogue(orders, join=pd.DataFrame(table))


def test_a_function_sees_only_its_situation(orders, measured):
    functions = {
        "people": lambda s: s.events["org:resource"].nunique(),
        "tag": lambda s: s.case + s.attributes["Region"] if s.case == "a" else None,
        "took": lambda s: s.events["time:timestamp"].max() - s.events["start_timestamp"].min(),
        "broken": lambda s: s.events["nothing"],
    }
    assert measured(orders, "people", functions=functions) == [2, 3, 1]
    assert measured(orders, "tag", functions=functions) == ["anorth", "UNRECORDED", "UNRECORDED"]
    assert measured(orders, "took", "Rush@Pack", functions=functions) == [4, 8, 5]
    with pytest.raises(InputError, match="'broken' failed on the case a"):
        measured(orders, "broken", functions=functions)


def test_as_of_keeps_what_is_set_by_then(orders, catalogue):
    source = catalogue(orders)
    table = source.table(["Region", "Size@Order", "Rush@Pack", "count(Cancel)"])
    assert source.settable_by("order", table) == {"Region", "Size@Order"}
    assert "Rush@Pack" in source.settable_by("Pack", table)


def test_time_spent_compares_with_cases_of_the_same_ending(make_log, catalogue):
    cases = {i: [("Open", 0), ("Check", wait), ("Pay", wait + 2)] for i, wait in enumerate((1, 2, 8))}
    log = make_log(cases | {i: [("Open", 0), ("Drop", 1)] for i in range(3, 8)})
    (slow,), usual = catalogue(log).time_spent(np.array([2, 1]))
    assert (slow.feature.name, slow.seconds, slow.typical, slow.share) == (
        "total_duration(Check)",
        8 * DAY,
        2 * DAY,
        0.8,
    )
    assert [each.seconds - each.typical for each in usual] == [0]


def test_a_timeline_holds_the_situations_events(orders, catalogue):
    steps = catalogue(orders, "duration(Pack)").timeline(2)
    assert [(s.activity, s.resource, (s.end - s.start) / DAY) for s in steps] == [
        ("Order", "Ann", 0.5),
        ("Pack", "Bob", 3),
    ]


@pytest.mark.parametrize("target", ["total_duration(Test)", "between(Plan, Test)"])
def test_a_step_that_only_a_repeat_brings_into_the_situation_is_no_candidate(make_log, catalogue, target):
    once, twice = ["Plan", "Test", "Log", "Ship"], ["Plan", "Test", "Log", "Fix", "Test", "Ship"]
    log = make_log(
        {n: [(step, n + day) for day, step in enumerate(twice if n % 3 else once)] for n in range(30)}
    )
    names = catalogue(log, target).default_names()
    assert "count(Fix)" in names
    assert "count(Log)" not in names


def test_a_value_written_anew_after_a_counted_step_is_no_candidate(make_log, catalogue):
    def case(n):
        check = {"by": f"r{n % 4}", "Form": "short" if n % 2 else "long"}
        again = [("Fix", n + 2), ("Check", n + 3, check | {"Form": "full"})] if n % 3 else []
        return [("Order", n), ("Check", n + 1, check), *again, ("Ship", n + 4)]

    names = catalogue(make_log({n: case(n) for n in range(30)}), "count(Fix)").default_names()
    assert "org:resource@Check" in names
    assert "Form@Check" not in names
