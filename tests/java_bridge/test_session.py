from itertools import count
from queue import SimpleQueue

import pytest

from counterflow import progress
from counterflow.errors import InputError
from counterflow_bridge.protocol import Message, decode, encode
from counterflow_bridge.session import Session


def answer(request):
    if request.verb == "endless":
        for done in count():
            progress.report("Working", done)
    if error := {"bad": InputError("No such case."), "bug": KeyError("x"), "big": MemoryError()}.get(
        request.verb
    ):
        raise error
    progress.report("Finishing", 1, 2)
    return Message("done")


@pytest.fixture
def ask():
    """Sends a verb, if there is one, and gives the next reply."""
    replies = SimpleQueue()
    session = Session(answer, replies.put)

    def ask(verb=None):
        if verb:
            session.receive(encode(Message(verb)))
        return decode(replies.get(timeout=30))

    ask.session = session
    yield ask
    session.close()


@pytest.mark.parametrize(
    ("verb", "text"), [("bad", "No such case."), ("bug", "KeyError('x')"), ("big", "out of memory")]
)
def test_an_error_is_a_reply_and_the_session_goes_on(ask, verb, text):
    reply = ask(verb)
    assert reply.verb == "error"
    assert text in reply.option("message")
    assert ask("fine").options == {"stage": "Finishing", "done": "1", "total": "2"}
    assert ask().verb == "done"


def test_a_cancellation_stops_its_own_request_only(ask):
    assert ask("endless").verb == "progress"
    reply = ask("cancel")
    while reply.verb == "progress":
        reply = ask()
    assert reply.verb == "cancelled"
    ask.session.receive(encode(Message("cancel")))  # one that came too late
    assert [ask("fine").verb, ask().verb] == ["progress", "done"]
