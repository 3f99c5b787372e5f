"""Advice on public logs, as their process owners would judge it."""

import pytest

from counterflow import Study

OFFER = "@O_Create Offer"


def explained(study, most):
    cases = study.inquiry.table.cases[study.inquiry.rows(None)]
    return study.explain(*cases[:: len(cases) // most + 1]).to_dict()["results"]


def changed(results):
    return [
        (name, change) for r in results for e in r["explanations"] for name, change in e["changes"].items()
    ]


def test_no_paid_purchase_skips_a_step_that_all_paid_ones_take(data):
    study = Study(data / "logs/purchasing.csv", target="duration()", goal="<= 14d")
    log = study.log
    steps = [
        {log.activities[code] for code in log.activity[a:b]}
        for a, b in zip(log.offsets, log.offsets[1:], strict=False)
    ]
    paid = {case: done for case, done in zip(log.case_ids, steps, strict=True) if "Pay invoice" in done}
    needed = {f"count({step})" for step in set.intersection(*paid.values())}
    results = [each for each in study.explain_all().to_dict()["results"] if each["case"] in paid]
    assert changed(results)
    for explanation in (each for result in results for each in result["explanations"]):
        moved = explanation["changes"] | explanation["effects"]
        assert all(moved[name]["to"] > 0 for name in needed & moved.keys())


@pytest.fixture(scope="module")
def offers(data):
    levers = [name + OFFER for name in ("FirstWithdrawalAmount", "NumberOfTerms", "MonthlyCost")]
    study = Study(
        data / "logs/bpic2017_sample.csv.gz", target="Selected" + OFFER, goal="== true", actionable=levers
    )
    return study, explained(study, 100)


def test_no_offer_would_surely_have_been_won(offers):
    assert {result["status"] for result in offers[1]} <= {"best_effort", "not_found"}


def test_the_leak_is_reported_and_left_out(offers):
    study = offers[0]
    assert "CreditScore" + OFFER not in study.table.to_frame()
    assert any("CreditScore" in note and "filled in" in note for note in study.notes)


def test_no_offer_repays_less_than_it_lends(offers):
    study, results = offers
    table = study.table.to_frame().set_index(["case", "situation"])
    assert any(name == "MonthlyCost" + OFFER for name, _ in changed(results))
    for result in results:
        for each in result["explanations"]:
            moved = {name: change["to"] for name, change in (each["changes"] | each["effects"]).items()}
            offer = table.loc[result["case"], result["situation"]].to_dict() | moved
            assert (
                offer["NumberOfTerms" + OFFER] * offer["MonthlyCost" + OFFER]
                >= offer["OfferedAmount" + OFFER]
            )


def test_other_offers_of_the_case_that_were_selected_are_known(offers):
    from counterflow.questions.choosing import siblings
    from counterflow.questions.results import Situation

    inquiry = offers[0].inquiry
    table, of = inquiry.table, siblings(inquiry.table, inquiry.goal)
    missed = [Situation(row, table.cases[row], table.situations[row], 0, False) for row in inquiry.rows(None)]
    assert (len(missed), sum(bool(of(each)) for each in missed)) == (1510, 548)


@pytest.mark.parametrize(
    ("target", "goal"),
    [("duration()", "<= 20d"), ("outcome(A_Pending, A_Cancelled, A_Denied)", "== A_Pending")],
)
def test_an_application_keeps_its_ending_and_the_customers_choice(offers, target, goal):
    study = offers[0].replace(target=target, goal=goal, actionable=[])
    barred = ("Selected", "Accepted@", "A_Cancelled", "A_Denied", "A_Pending", "O_Accepted")
    assert changed(explained(study, 8))
    assert not [
        lever.name
        for lever in study.inquiry.levers
        if not (lever.wait or lever.attribute == "org:resource")
        and any(word in lever.name for word in barred)
    ]


def test_late_permits_have_their_officer_among_the_levers(data):
    study = Study(data / "logs/receipt.xes.gz", target="between(deadline, enddate)", goal="<= 0d")
    inquiry = study.inquiry
    assert inquiry.table.finished[inquiry.rows(None)].sum() == 377
    assert "responsible" in {name for name, _ in changed(explained(study, 8))}


def test_no_loan_is_lost_to_save_time(data):
    study = Study(data / "logs/bpic2012.xes.gz", target="duration()", goal="<= 7d")
    explanations = [each for result in explained(study, 15) for each in result["explanations"]]
    endings = {f"count(A_{ending})" for ending in ("APPROVED", "ACTIVATED", "REGISTERED", "DECLINED")}
    assert explanations
    assert not any(endings & (each["changes"] | each["effects"]).keys() for each in explanations)
