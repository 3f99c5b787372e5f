"""Each detector beside its look-alike."""

import tomllib

import numpy as np
import pandas as pd
import pytest

from counterflow import InputError, Study
from tests.logs import claims, played


def roles(source, target="duration()", **settings):
    return {each["name"]: each for each in Study(source, target=target, **settings).levers().features}


def ward(rng):
    cost, dose = 0, int(rng.integers(1, 9))

    def bill(**attributes):
        nonlocal cost
        cost += rng.integers(10, 99)
        return attributes | {"Bill": cost}

    yield "Admit", 0, bill(Age=int(rng.integers(20, 90)), Discount=0)
    for _ in range(rng.integers(1, 4)):
        yield "Test", rng.exponential(0.5), bill(Fever=round(rng.normal(38, 1), 1))
    yield "Treat", rng.exponential(1), bill(Dose=dose, Discount=int(rng.integers(1, 30)), Nurse="x")
    if rng.random() < 0.15:
        yield "Treat", rng.exponential(1), bill(Dose=dose + 1)
    if rng.random() < 0.4:
        yield "Scan", rng.exponential(2), bill()
    if rng.random() < 0.98:
        yield "Sign", rng.exponential(0.1), bill()
    yield "Leave", rng.exponential(1), bill()


@pytest.fixture(scope="module")
def in_the_ward():
    return roles(played(ward))


@pytest.mark.parametrize(
    ("name", "role", "reason"),
    [
        ("Age@Admit", "fact", "first event"),
        ("Fever@Test", "fact", "again and again"),
        ("count(Test)", "fact", "how often Fever was measured"),
        ("Bill@Treat", "fact", "running total"),
        ("count(Sign)", "fact", "nearly every case"),
        ("Dose@Treat", "decision", "set at Treat"),  # raised now and then, yet no total
        ("Discount@Treat", "decision", "set at Treat"),  # 0 at the first event only waits to be filled in
        ("count(Scan)", "decision", "do without it"),
        ("total_duration(Scan)", "timing", "waited for"),
        ("timestamp()", "fact", "circumstance"),
    ],
)
def test_how_a_feature_is_recorded_gives_its_role(in_the_ward, name, role, reason):
    found = in_the_ward[name]
    assert (found["role"], found["assumed"]) == (role, role == "decision")
    assert reason in found["reason"]


def test_a_counter_that_few_cases_raise_twice_is_a_total():
    def course(rng):
        yield "Ask", 0, {"Paid": 0}
        for part in range(1 + (rng.random() < 0.2)):
            yield "Pay", rng.exponential(3), {"Paid": 50 * part + rng.integers(1, 50)}
        yield "Close", rng.exponential(1)

    assert "running total" in roles(played(course))["Paid@Pay"]["reason"]


def test_a_status_that_is_passed_on_is_no_decision():
    def course(rng):
        yield "Ask", 0, {"Site": "none"}
        for step in ("Cut", "Weld", "Ship"):
            yield step, rng.exponential(1), {"Site": rng.choice(["Lyon", "Graz", "Pisa"])}

    assert roles(played(course))["Site@Weld"]["role"] == "fact"


def test_a_label_of_the_path_is_hindsight_and_a_kind_of_case_is_a_fact():
    def course(rng):
        steps = [name for name in "BCDE" if rng.random() < 0.5]
        own = {"Path": "".join(steps) or "-", "Kind": "with B" if "B" in steps else "plain"}
        yield from [(name, rng.exponential(1), own) for name in ("A", *steps, "F")]

    found = roles(played(course))
    assert (found["Path"]["role"], found["Kind"]["role"]) == ("hindsight", "fact")


def test_a_verdict_on_the_case_is_hindsight_and_an_amount_that_drafts_lack_is_not():
    def course(rng):
        luck = rng.random()
        ending = "Discard" if luck < 0.03 else "Refuse" if luck < 0.4 else "Grant"
        own = {"Result": ending.lower(), "Amount": round(rng.uniform(1, 900)) * (ending != "Discard")}
        yield from [(name, rng.exponential(1), own) for name in ("Ask", "Check", ending)]

    found = roles(played(course, 1500))
    assert (found["Result"]["role"], found["Amount"]["role"]) == ("hindsight", "fact")
    assert found["count(Grant)"]["role"] == "fact"


def test_a_total_of_the_steps_is_hindsight_and_an_amount_that_sets_the_route_is_not():
    def course(rng):
        amount, items = rng.uniform(0, 4000), int(rng.integers(1, 30))
        steps = ["Ask", *["Pick"] * items, *(f"Sign {level}" for level in range(int(amount // 1000))), "Pay"]
        own = {"Amount": amount, "Items": items, "Cost": 7 * len(steps) + rng.normal()}
        yield from [(name, rng.exponential(1), own) for name in steps]

    found = roles(played(course))
    assert [found[name]["role"] for name in ("Cost", "Amount", "Items")] == ["hindsight", "fact", "fact"]


def test_a_yes_no_that_is_written_back_beside_a_verdict_is_hindsight():
    def course(rng):
        liked = rng.random() < 0.6
        won = rng.random() < 0.5
        own = {"Won": won, "Liked": liked, "Gift": rng.random() < 0.5}
        yield from [("Ask", 0), ("Offer", 1, own), ("Sign" if won else "Deny" if liked else "Drop", 2)]

    found = roles(played(course, 600))
    assert [found[f"{name}@Offer"]["role"] for name in ("Liked", "Gift")] == ["hindsight", "decision"]


def test_what_is_recorded_as_a_case_ends_is_no_lever():
    def course(rng):
        yield "Fine", 0
        yield "Send", rng.exponential(3), {"Postage": rng.integers(1, 9)}
        yield ("Pay", rng.exponential(9), {"Sum": rng.integers(1, 90)}) if rng.random() < 0.5 else ("Sue", 50)

    found = roles(played(course))
    assert (found["Sum@Pay"]["lever"], found["Postage@Send"]["lever"]) == (False, True)


def test_a_step_of_an_earlier_round_is_no_lever():
    def course(rng):
        yield "Ask", 0
        for round_ in range(rng.integers(1, 4)):
            yield from [("Withdraw", 1)] * (round_ > 0)
            yield "Offer", rng.exponential(1), {"Taken": rng.random() < 0.5}
        yield "Close", 1

    found = roles(played(course), "Taken@Offer")["count(Withdraw)"]
    assert not found["lever"] and "earlier situation" in found["reason"]


def test_people_are_told_from_labels_that_merely_look_like_them():
    def course(rng):
        names = [f"Value {number}" for number in range(4)]
        lead, product = rng.choice(names, 2)
        for step in ("Ask", "Mend", "Close"):
            by = lead if rng.random() < 0.7 else rng.choice(names)
            own = {"resource": by, "Lead": lead, "Product": product}
            yield (
                step,
                rng.exponential(1),
                own | ({"Site engineer team": rng.choice(["x", "y"])} if step == "Mend" else {}),
            )

    found = roles(played(course))
    assert [found[name]["role"] for name in ("Lead", "Site engineer team@Mend", "Product")] == [
        "person"
    ] * 2 + ["fact"]


def test_ids_are_no_causes():
    def course(rng):
        yield "Ask", 0, {"Note": f"note {rng.random()}"}
        yield (
            "Bill",
            rng.exponential(1),
            {"Invoice no": rng.integers(10**6, 10**7), "Cents": rng.integers(10**6, 10**7)},
        )
        yield from [("Sue", 1, {"Note": f"note {rng.random()}"})] * (rng.random() < 0.04)
        yield "Close", rng.exponential(1)

    log = played(course)
    log.loc[log["activity"] == "Close", "Ticket"] = 7000 + 3 * np.arange(300)
    found = {name: each["role"] for name, each in roles(log).items()}
    assert [found[name] for name in ("Note@Ask", "Note@Sue", "Invoice no@Bill", "Ticket@Close")] == ["id"] * 4
    assert found["Cents@Bill"] == "decision"


def plants(effects):
    rng = np.random.default_rng(0)
    plant = rng.choice(list(effects), 900)
    return pd.DataFrame({"plant": plant, "y": pd.Series(plant).map(effects) + rng.normal(0, 0.3, 900)})


def test_a_number_that_is_a_code_is_never_interpolated():
    frame = plants({101: 5, 205: 9, 330: 2, 412: 8, 570: 4, 777: 9.5})
    study = Study(frame, table=True, target="y", goal="<= 3")
    case = int(np.argmax(frame["plant"] == 412)) + 1
    assert study.explain(case).explanations[0].changes == {"plant": {"from": 412, "to": 330}}
    assert study.replace(limits={"plant": "400..800"}).explain(case).status == "not_found"
    with pytest.raises(InputError, match="never has the value '150'"):
        study.what_if(case, {"plant": 150})


def test_a_tariff_stays_a_number_and_is_advised_only_as_listed():
    frame = plants({price: price / 100 for price in (199, 349, 499, 999, 1499)})
    study = Study(frame, table=True, target="y", goal="<= 8")
    case = int(np.argmax(frame["plant"] == 1499)) + 1
    assert study.explain(case).explanations[0].changes["plant"]["to"] == 499
    assert study.what_if(case, {"plant": 750}).predicted == pytest.approx(frame["y"][case - 1] - 7.5, abs=0.3)


def test_the_users_word_wins_and_the_detectors_reason_is_kept():
    stated = {"Amount": "decision", "Checks@Sort": "fact", "Desk@Sort": "hindsight", "resource": "fact"}
    study = Study(played(claims), target="duration()", roles=stated)
    found = {each["name"]: each for each in study.levers().features}
    assert (found["Amount@Open"]["lever"], found["Amount@Open"]["assumed"]) == (True, False)
    assert "although it is known at the case's first event" in found["Amount@Open"]["reason"]
    assert not found["Checks@Sort"]["lever"] and not found["org:resource@Assess"]["lever"]
    assert "Desk@Sort" not in study.graph.nodes


def test_a_bare_attribute_stands_for_it_at_every_step():
    found = roles(played(ward), roles={"Bill": "hindsight", "Bill@Treat": "fact"})
    assert [found[name]["role"] for name in ("Bill@Admit", "Bill@Scan", "Bill@Treat")] == [
        "hindsight"
    ] * 2 + ["fact"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"roles": {"Amount": "lever"}}, "'decision', 'person'"),
        ({"roles": {"Amont": "fact"}}, "Did you mean 'Amount@Open'"),
        ({"roles": {"duration()": "fact"}}, "is the target"),
        ({"roles": {"Amount": "fact"}, "actionable": ["Amount"]}, "given the role fact"),
    ],
)
def test_a_role_that_cannot_hold_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        roles(played(claims, 60), **settings)


def test_the_printed_lines_of_a_study_file_change_the_roles():
    study = Study(played(claims), target="duration()")
    lines = str(study.levers()).partition("[roles]")[2].replace("# ", "")
    changed = roles(played(claims), roles=tomllib.loads(lines))
    assert (changed["Amount@Open"]["role"], changed["Checks@Sort"]["role"]) == ("decision", "fact")


def test_an_assumed_decision_is_worded_as_one():
    study = Study(played(claims), target="duration()", goal="<= 4d", fixed=["org:resource@Assess"])

    def skipping(asked):
        found = (each for result in asked.explain(range(40)) for each in result.explanations)
        return next(each for each in found if list(each.changes) == ["count(Ask)"])

    assumed, named = skipping(study), skipping(study.replace(roles={"count(Ask)": "decision"}))
    assert (assumed.to_dict()["assumed"], named.to_dict()["assumed"]) == (["count(Ask)"], [])
    assert "yours to set" in assumed.text and "yours to set" not in named.text


def test_where_only_facts_explain_a_miss_the_answer_names_them():
    def course(rng):
        channel = rng.choice(["web", "desk"])
        yield "Order", 0, {"Channel": channel}
        yield "Ship", rng.exponential(1), {"Cost": 10 + 9 * (channel == "web") + rng.normal()}

    study = Study(played(course), target="Cost@Ship", goal="<= 14")
    result = study.explain(study.missed()[0].case)
    assert list(result[0].to_dict()["facts"]) == ["Channel@Order"]
    assert "Only facts explain the miss" in result.reason and "Channel@Order=decision" in result.reason
    assert study.replace(roles={"Channel@Order": "decision"}).explain(result.case).status == "reached"


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("case_prefix_on_events.xes", "Region"),
        ("amount_one_changed.csv", "Amount"),
        ("letter_gender.csv", "Gender@Open"),
    ],
)
def test_given_attributes_of_sample_exports_are_facts(data, file, name):
    assert roles(data / "cases" / file)[name]["role"] == "fact"


def test_a_patient_is_not_advised_to_be_younger(data):
    found = roles(data / "logs/sepsis.xes.gz")
    assert [
        name for name, each in found.items() if each["lever"] and "@" in name and "org:" not in name
    ] == []


def test_a_tariff_is_a_fact_and_a_habit_that_shifts_is_a_decision():
    numbers = iter(range(600))

    def course(rng):
        case = next(numbers)
        own = {
            "Postage": 5 + case // 100 + 0.5 * (rng.random() < 0.2),
            "Rush": rng.random() < 0.1 + 0.8 * (case > 300),
        }
        return [("Fine", 0), ("Send", rng.exponential(1), own), ("Close", rng.exponential(1))]

    found = roles(played(course, 600))
    assert (found["Postage@Send"]["role"], found["Rush@Send"]["role"]) == ("fact", "decision")


def test_a_step_that_one_click_records_with_the_ending_is_hindsight():
    def course(rng):
        yield from [
            ("Ask", 0),
            *[("Withdraw offer", 1)] * (rng.random() < 0.1),
            ("Check", rng.exponential(2)),
        ]
        if rng.random() < 0.5:
            yield "Grant", rng.exponential(1)
        else:
            wait = rng.exponential(1)
            yield from [("Withdraw offer", wait), ("Cancel", 0)] if rng.random() < 0.6 else [("Cancel", wait)]

    assert roles(played(course), "outcome(Grant, Cancel)")["count(Withdraw offer)"]["role"] == "hindsight"


def test_a_repeated_last_step_is_how_a_case_ends():
    log = played(lambda rng: [("Bill", 0), *[("Pay", rng.exponential(9)) for _ in range(rng.integers(1, 4))]])
    assert roles(log)["count(Pay)"]["role"] == "fact"


def test_a_step_that_nearly_all_cases_need_is_done_less_often_but_not_skipped():
    def course(rng):
        rounds = int(rng.choice([0, 1, 2, 3], p=[0.06, 0.6, 0.2, 0.14]))
        return [
            ("Ask", 0),
            *[("Check", rng.uniform(2, 3)) for _ in range(rounds)],
            ("Close", rng.uniform(1, 2)),
        ]

    results = Study(played(course), target="duration()", goal="<= 5d").explain_all()
    advised = {each.changes.get("count(Check)", {}).get("to") for r in results for each in r.explanations}
    assert 1 in advised and 0 not in advised


def test_who_did_the_last_of_several_rounds_is_no_lever():
    def course(rng):
        steps = ["Ask", *["Call"] * int(rng.integers(1, 6)), "Check", "Close"]
        return [(name, rng.exponential(1), {"resource": rng.choice(["Ann", "Bob"])}) for name in steps]

    found = roles(played(course))
    assert (found["org:resource@Call"]["lever"], found["org:resource@Check"]["lever"]) == (False, True)


def test_whoever_records_a_fact_is_not_its_cause():
    def course(rng):
        officer = int(rng.integers(3))
        amount = round(40 * officer + rng.exponential(20))  # each patrols a street with its own offences
        yield "Fine", 0, {"org:resource": f"officer {officer}", "Amount": amount}
        yield "Pay", amount / 10 + rng.exponential(1)

    study = Study(played(course), target="duration()", goal="<= 6d")
    edges = {(edge.source, edge.target) for edge in study.graph.edges}
    assert ("Amount@Fine", "total_duration(Pay)") in edges
    assert ("org:resource@Fine", "Amount@Fine") not in edges


@pytest.mark.parametrize(
    ("share", "days", "role"), [(0.3, 60, "fact"), (0.3, 1, "timing"), (0.9, 60, "timing")]
)
def test_nobody_waits_for_a_closed_case_to_come_back(share, days, role):
    def course(rng):
        yield "Admit", 0
        yield "Release", 3 + rng.exponential(2)
        if rng.random() < share:
            yield "Visit", rng.exponential(days)

    assert roles(played(course, apart=5))["total_duration(Visit)"]["role"] == role
