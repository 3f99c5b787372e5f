import random
from dataclasses import replace

import pandas as pd
import pytest

from counterflow import progress
from counterflow.errors import CancelledError, InputError
from counterflow.settings import Reading
from counterflow_bridge.dispatcher import MAX_LOGS, Dispatcher
from counterflow_bridge.logs import read_message
from counterflow_bridge.protocol import Message, decode, encode

STUDY = "target = 'Cost@Bill'\ngoal = '<= 20'\nfeatures = ['Size@Plan']\nroles = {'Size@Plan' = 'decision'}"


def ask(dispatcher, verb, settings=STUDY, tables=None, **options):
    request = Message(verb, {"log": "one", "settings": settings, **options}, tables or {})
    return decode(encode(dispatcher.answer(decode(encode(request)))))


@pytest.fixture
def dispatcher(load):
    dispatcher = Dispatcher()
    dispatcher.answer(load)
    return dispatcher


def test_a_crossed_log_keeps_its_clock_and_obeys_reading_settings(load, dispatcher):
    assert set(read_message(load, Reading()).utc_offset) == {3600}
    with pytest.raises(InputError, match="Stage"):
        ask(dispatcher, "set", setting="activity_column", value="Stage")


def test_only_the_least_recent_log_is_dropped(load, dispatcher):
    for other in range(MAX_LOGS):
        dispatcher.answer(replace(load, options={**load.options, "log": str(other)}))
        assert ask(dispatcher, "inspect").verb == "done"
    assert ask(dispatcher, "inspect", log="0").verb == "unloaded"


def test_an_empty_value_restores_the_default_and_a_range_keeps_other_limits(dispatcher):
    limited = "k = 3\n[limits.'Size@Plan']\ndirection = 'down'"
    text = ask(dispatcher, "set", limited, setting="k", value="").option("settings")
    text = ask(dispatcher, "range", text, feature="Size@Plan", low="2", high="").option("settings")
    assert text.split("\n") == ['[limits."Size@Plan"]', 'low = "2"', 'direction = "down"', ""]


def test_the_logs_classifiers_are_offered_and_name_the_activities(load):
    keys = pd.DataFrame({"name": "With team", "key": ["concept:name", "The team"]})
    events = load.table("events").assign(**{"The team": ["A", "A", "B", "B"] * 30})
    dispatcher = Dispatcher()
    dispatcher.answer(replace(load, tables={**load.tables, "events": events, "classifiers": keys}))
    assert "With team" in ask(dispatcher, "form", "").texts("choices")
    chosen = ask(dispatcher, "set", "", setting="classifier", value="With team").option("settings")
    assert "4 activities" in ask(dispatcher, "inspect", chosen).option("headline")


def test_another_goal_learns_nothing_anew_and_an_answer_is_searched_once(dispatcher):
    def stages(*question, **options):
        heard = set()
        with progress.listening(lambda stage, *_: heard.add(stage)):
            ask(dispatcher, *question, **options)
        return heard

    first = stages("summary")
    other = ask(dispatcher, "set", setting="goal", value="<= 15").option("settings")
    assert set() < stages("summary", other) < first
    assert not stages("explain", other, case="c9")
    assert "missed" not in set(ask(dispatcher, "missed", other).table("items")["state"])


def test_roles_come_with_reasons_and_can_be_corrected(dispatcher):
    corrected = ask(dispatcher, "role", feature="size@plan", role="fact").option("settings")
    roles = ask(dispatcher, "levers", corrected).table("items").set_index("name")
    assert roles.loc["Size@Plan", ["role", "lever"]].tolist() == ["fact", False]
    assert roles["reason"].notna().all()


def test_a_cancellation_during_the_writing_keeps_the_earlier_file(dispatcher, tmp_path):
    def cancel(*_):
        raise CancelledError

    file = tmp_path / "study.toml"
    ask(dispatcher, "save", "k = 3", output="study", file=str(file))
    ask(dispatcher, "inspect")
    with progress.listening(cancel), pytest.raises(CancelledError):
        ask(dispatcher, "save", output="study", file=str(file))
    assert file.read_text() == "k = 3\n"


def test_any_request_gives_a_reply_or_a_clear_error(load, dispatcher, tmp_path):
    rng, outcomes = random.Random(0), set()
    verbs = (
        "configure form set enter role fix range edge inspect features distribution recommend missed levers "
        "notes explain what_if annotations save ?"
    )
    names = "text setting value feature low high edit cause effect method case situation output role fixed explained"
    words = [
        "",
        "0",
        "-1",
        "1",
        "nan",
        "c9",
        "Size@Plan",
        "Cost@Bill",
        "add",
        "goal",
        "replace",
        "table",
        "\0",
    ]
    lists = [pd.DataFrame(), pd.DataFrame({"text": ["c9", None]}), pd.DataFrame({"text": [1.0]})]
    for _ in range(400):
        options = {name: rng.choice(words) for name in names.split() if rng.random() < 0.9}
        tables = {
            name: rng.choice(lists) for name in ("cases", "features", "names", "values") if rng.random() < 0.6
        }
        try:
            reply = ask(
                dispatcher, rng.choice(verbs.split()), STUDY, tables, file=str(tmp_path / "a.csv"), **options
            )
            outcomes.add(reply.verb)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"done", "refused"}


def test_any_damage_to_a_log_gives_a_log_or_a_clear_error(load):
    rng, whole, refused = random.Random(0), encode(load), 0
    for _ in range(150):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.choice([0, 127, 128, 255])
        try:
            assert read_message(decode(bytes(data)), Reading()).events == 120
        except InputError:
            refused += 1
    assert 0 < refused < 150
