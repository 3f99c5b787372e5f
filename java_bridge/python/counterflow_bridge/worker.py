"""The engine as a child process of Java, talking over its standard streams until they close."""

import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

GREETING = b"\0counterflow\0"
MAX_BYTES = 2000 << 20


def main() -> None:
    requests, replies = _take_streams()
    # Imported only now, so that nothing that a library prints can reach Java's end of the pipe.
    from counterflow_bridge.dispatcher import Dispatcher
    from counterflow_bridge.session import Session, end_children

    def send(data: bytes) -> None:
        replies.write(len(data).to_bytes(4, "little") + data)
        replies.flush()

    replies.write(GREETING)
    replies.flush()
    session = Session(Dispatcher().answer, send)
    for data in _messages(requests):
        session.receive(data)
    session.close()
    end_children()
    os._exit(0)  # without waiting for work that does not stop


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep standard input and output for the protocol; other code, C's too, gets nothing and stderr."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return streams


def _messages(stream: BinaryIO) -> Iterator[bytes]:
    while length := int.from_bytes(stream.read(4), "little"):
        if length > MAX_BYTES:
            print(f"A message of {length:,} bytes is over the limit of {MAX_BYTES:,}.", file=sys.stderr)
            return
        if len(data := stream.read(length)) < length:
            return
        yield data


if __name__ == "__main__":
    main()
