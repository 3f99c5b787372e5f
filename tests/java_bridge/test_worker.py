import subprocess
import sys

from counterflow_bridge.protocol import Message, decode, encode
from counterflow_bridge.worker import GREETING, MAX_BYTES

# A worker whose engine prints in every way that a library can, and has started a process.
UNRULY = """
import multiprocessing, os, subprocess, sys, time
from counterflow_bridge import dispatcher, worker
from counterflow_bridge.protocol import Message

def answer(self, request):
    print("from Python", flush=True)
    os.write(1, b"from C")
    subprocess.run([sys.executable, "-c", "print('from a child', __import__('sys').stdin.read())"])
    if request.verb == "hang":
        multiprocessing.get_context("spawn").Process(target=time.sleep, args=[600]).start()
        print("hanging", flush=True)
        time.sleep(600)
    return Message("done")

print("a banner", flush=True)
dispatcher.Dispatcher.answer = answer
worker.main()
"""


def start(*arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, *arguments], stdin=pipe, stdout=pipe, stderr=pipe)


def send(worker, verb):
    data = encode(Message(verb))
    worker.stdin.write(len(data).to_bytes(4, "little") + data)
    worker.stdin.flush()


def test_printing_cannot_reach_the_protocol_and_nothing_outlives_the_input():
    with start("-c", UNRULY) as worker:
        send(worker, "ask")
        assert worker.stdout.readline().strip() == b"a banner"
        assert worker.stdout.read(len(GREETING)) == GREETING
        assert decode(worker.stdout.read(int.from_bytes(worker.stdout.read(4), "little"))).verb == "done"
        send(worker, "hang")
        said = b"".join(iter(lambda: worker.stderr.readline().removeprefix(b"hanging").lstrip(), b""))
        assert said.count(b"from ") == 6
        # The child shares standard error, so this returns only once both have ended.
        assert worker.communicate(timeout=30)[0] == b""


def test_a_message_over_the_limit_is_refused_unread():
    with start("-m", "counterflow_bridge.worker") as worker:
        worker.stdin.write((MAX_BYTES + 1).to_bytes(4, "little"))
        worker.stdin.flush()
        worker.wait(timeout=60)
        assert b"over the limit" in worker.stderr.read()
