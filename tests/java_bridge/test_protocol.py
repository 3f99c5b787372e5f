import random
import struct
import tracemalloc

import pandas as pd
import pytest

from counterflow.errors import InputError
from counterflow_bridge.protocol import Message, decode, encode

FRAME = pd.DataFrame(
    {
        "text": pd.Categorical(["大", None, ""], ["大", ""]),
        "number": [1.5, None, -3],
        "flag": pd.array([True, None, False], "boolean"),
        "time": pd.to_datetime(["1969-12-31 23:59:59.999999", None, "9999-01-01 00:00:00.0"], utc=True),
    }
)
SAMPLE = encode(Message("verb", {"é": "😀"}, {"table": FRAME}))


def counts(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def test_every_type_keeps_its_values_and_gaps():
    message = decode(SAMPLE)
    assert (message.verb, message.options) == ("verb", {"é": "😀"})
    pd.testing.assert_frame_equal(message.table("table"), FRAME)


def test_the_bytes_are_as_documented():
    message = Message("v", {}, {"t": pd.DataFrame({"c": ["a", None]})})
    head = counts(1, 1) + b"v" + counts(0, 1, 1) + b"t" + counts(2, 1, 1) + b"c"
    assert encode(message) == head + counts(0, 1, 1) + b"a" + struct.pack("<2i", 0, -1)


def test_every_cut_is_refused():
    for length in range(len(SAMPLE)):
        with pytest.raises(InputError, match="cut off"):
            decode(SAMPLE[:length])


def test_damage_gives_a_message_or_a_clear_error():
    rng, refused = random.Random(0), 0
    for _ in range(2000):
        data = bytearray(SAMPLE)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 2, 3, 127, 255, rng.randrange(256)])
        try:
            assert all(len(table) <= 3 for table in decode(bytes(data)).tables.values())
        except InputError:
            refused += 1
    assert 1000 < refused < 2000


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (counts(2), "another version"),
        (counts(1, 0, 65), "65 options; the limit is 64"),
        (counts(1, 0, 0, 1, 0, 100_000_001), "rows in a table; the limit"),
        (counts(1, 0, 0, 1, 0, 5, 10_001), "10,001 attributes; the limit"),
        (counts(1, 2**32 - 1), "cut off"),
        (counts(1, 0, 0, 1, 0, 100_000_000, 1, 0, 1), "cut off"),
        (counts(1, 0, 0, 1, 0, 1, 1, 0, 0, 100_000_000), "cut off"),
        (counts(1, 0, 0, 0, 0), "past its end"),
    ],
)
def test_false_sizes_are_refused_without_allocating_them(data, cause):
    tracemalloc.start()
    with pytest.raises(InputError, match=cause):
        decode(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20
