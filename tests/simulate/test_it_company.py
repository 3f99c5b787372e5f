import pandas as pd
import pytest

from counterflow.simulate.it_company import BACKLOG, IMPLEMENTATION, TEAM, simulate

DAY = 86_400


def table_of(events):
    """The five features in days, worked out from the events alone."""
    by_case = events.set_index("case:concept:name")
    times = by_case.pivot(columns="concept:name", values="time:timestamp")
    charter = by_case[by_case["concept:name"] == "Team charter"]
    return pd.DataFrame(
        {
            "complexity": charter["case:Complexity"],
            "priority": charter["case:Priority"],
            "backlog": (times["Product backlog"] - times["Feasibility study"]).dt.days,
            "team": charter["Team size"],
            "days": (times["Test"] - times["Team charter"]).dt.days,
        }
    )


@pytest.mark.parametrize(
    ("nonlinear", "row"), [(False, [7, 2, 71, 42, 577]), (True, [7, 1, 53, 19, 3244])], ids=str
)
def test_the_log_holds_the_papers_case(nonlinear, row):
    company = simulate(seed=3, nonlinear=nonlinear)
    assert company.paper_case == "81"
    assert table_of(company.events).loc["81"].tolist() == row


@pytest.mark.parametrize(
    ("changes", "days"),
    [
        ({}, 577),
        ({"Priority": 3}, 592),
        ({"Complexity": 8}, 652),
        ({TEAM: 25, "Priority": 3}, 492),
        ({BACKLOG: 5 * DAY}, 577),
    ],
)
def test_replays_give_the_papers_values(changes, days):
    assert simulate().replay("81", changes) == days * DAY


def test_a_change_that_the_process_cannot_make_is_refused():
    with pytest.raises(KeyError, match="Budget"):
        simulate().replay("81", {"Budget": 1})


@pytest.mark.parametrize(("level", "highest"), [(1, (4, 2, 20)), (2, (58, 29, 210)), (4, (178, 89, 410))])
def test_the_noise_has_the_second_papers_ranges(level, highest):
    rows = table_of(simulate(5000, noise_level=level).events)
    noise = [
        rows.backlog - 10 * rows.complexity,
        rows.team - 5 * rows.complexity - 3 * rows.priority,
        rows.days - 50 * rows.complexity - 5 * rows.team,
    ]
    assert [(part.min(), part.max()) for part in noise] == list(zip((-2, -1, 10), highest, strict=True))


def test_the_true_graph_is_the_papers():
    company = simulate(nonlinear=True)
    assert company.non_causes == {BACKLOG}
    assert set(company.edges) == {
        ("Complexity", BACKLOG),
        ("Complexity", TEAM),
        ("Priority", TEAM),
        ("Complexity", IMPLEMENTATION),
        (TEAM, IMPLEMENTATION),
    }


def test_the_csv_file_holds_the_same_log(tmp_path):
    company = simulate(100)
    company.write_csv(tmp_path / "it.csv")
    events = pd.read_csv(
        tmp_path / "it.csv", dtype={"case:concept:name": str}, parse_dates=["time:timestamp"]
    )
    pd.testing.assert_frame_equal(table_of(events), table_of(company.events), check_dtype=False)
