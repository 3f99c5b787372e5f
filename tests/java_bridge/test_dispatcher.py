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

STUDY = "target = 'Cost@Bill'\ngoal = '<= 20'\nfeatures = ['Size@Plan']"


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
    verbs = "configure set range edge inspect features recommend missed levers explain what_if save ?"
    names = "text setting value feature low high edit cause effect method case situation output"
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
        tables = {name: rng.choice(lists) for name in ("cases", "features", "values") if rng.random() < 0.6}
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
