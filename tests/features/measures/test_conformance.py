import pytest

from counterflow.errors import InputError

FITTING = ["register request", "examine casually", "check ticket", "decide", "pay compensation"]
REDONE = [
    *FITTING[:4],
    "reinitiate request",
    "check ticket",
    "examine thoroughly",
    "decide",
    "reject request",
]


@pytest.fixture
def net(data):
    return data / "nets" / "running-example.pnml"


@pytest.fixture
def requests(make_log):
    traces = [FITTING, REDONE, [*FITTING[:2], *FITTING[3:]], [*FITTING[:3], "gossip", "gossip", *FITTING[3:]]]
    return make_log({i: [(name, day) for day, name in enumerate(trace)] for i, trace in enumerate(traces)})


def test_moves_against_a_given_net(requests, net, measured):
    assert measured(requests, "log_moves()", net=net) == [0, 0, 0, 2]
    assert measured(requests, "model_moves()", net=net) == [0, 0, 1, 0]
    assert measured(requests, "deviation()", net=net) == [False, False, True, True]


def test_a_prefix_owes_nothing_for_what_is_still_to_come(requests, net, measured):
    assert measured(requests, "deviation()", "duration(check ticket)", net=net) == [False] * 4
    assert measured(requests, "model_moves()", "duration(decide)", net=net) == [0, 0, 0, 1, 0]


def test_a_choice_at_a_place_has_a_situation_per_visit(requests, net, measured):
    onward = "pay compensation or reject request"
    assert measured(requests, "choice(n5)", "choice(middle 49)", net=net) == [
        onward,
        "reinitiate request",
        onward,
        onward,
        onward,
    ]
    assert measured(requests, "count(decide)", "choice(n5)", net=net) == [1, 1, 2, 1, 1]
    with pytest.raises(InputError, match="only be the target"):
        measured(requests, "choice(n5)", net=net)
    with pytest.raises(InputError, match=r"No place with a choice 'nowhere'.*n4"):
        measured(requests, "choice(nowhere)", net=net)


def test_a_discovered_net_leaves_out_rare_behaviour(make_log, measured):
    traces = ["ABC"] * 30 + ["AC"]
    log = make_log({i: [(name, day) for day, name in enumerate(trace)] for i, trace in enumerate(traces)})
    assert measured(log, "model_moves()") == [0] * 30 + [1]


def test_conformance_is_a_candidate_only_with_a_net(requests, net, catalogue):
    assert "log_moves()" not in catalogue(requests).default_names()
    assert "log_moves()" in catalogue(requests, net=net).default_names()
    assert "log_moves()" not in catalogue(requests, "deviation()", net=net).default_names()


@pytest.mark.parametrize(
    ("text", "message"), [("no net", "not a Petri net"), ("<pnml><net/></pnml>", "marking|not a Petri net")]
)
def test_a_bad_net_is_refused(requests, measured, tmp_path, text, message):
    (tmp_path / "net.pnml").write_text(text)
    with pytest.raises(InputError, match=message):
        measured(requests, "deviation()", net=tmp_path / "net.pnml")


def test_the_net_of_another_process_is_refused(orders, net, measured):
    with pytest.raises(InputError, match="has no activity of"):
        measured(orders, "deviation()", net=net)
