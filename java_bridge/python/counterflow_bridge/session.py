"""One Java client's conversation with the engine, the same over both transports."""

import multiprocessing
import time
import traceback
from collections.abc import Callable
from queue import SimpleQueue
from threading import Event, Thread

from counterflow import progress
from counterflow.errors import CancelledError, InputError
from counterflow_bridge.protocol import Message, decode, encode
from counterflow_bridge.wording import without_flags

_CANCEL = encode(Message("cancel"))
_REPORT_SECONDS = 0.1
_CLOSE_SECONDS = 0.5


class Session:
    """Answers on a thread of its own, so that a cancellation is heard while it works."""

    def __init__(self, answer: Callable[[Message], Message], send: Callable[[bytes], None]) -> None:
        self._answer = answer
        self._send = send
        self._requests: SimpleQueue[tuple[bytes, Event]] = SimpleQueue()
        self._cancelled = Event()
        self._thread = Thread(target=self._serve, name="counterflow session", daemon=True)
        self._thread.start()

    def receive(self, data: bytes) -> None:
        """Take a request or a cancellation; no bytes end the session."""
        if data in (_CANCEL, b""):
            self._cancelled.set()
        if data != _CANCEL:
            self._cancelled = Event()
            self._requests.put((data, self._cancelled))

    def close(self) -> None:
        """End the session, and give its work a moment to remove any half-written file."""
        self.receive(b"")
        self._thread.join(_CLOSE_SECONDS)

    def _serve(self) -> None:
        while self._serve_one(*self._requests.get()):
            pass
        del self._answer  # frees the logs, though Java may hold this session for long

    def _serve_one(self, data: bytes, cancelled: Event) -> bool:
        if data:
            self._send(self._reply(data, cancelled))
        return bool(data)

    def _reply(self, data: bytes, cancelled: Event) -> bytes:
        """Errors are data, as an exception would cross JPype without its message."""
        try:
            with progress.listening(self._listener(cancelled)):
                return encode(self._answer(decode(data)))
        except CancelledError:
            return encode(Message("cancelled"))
        except InputError as error:
            text = without_flags(str(error))
        except MemoryError:
            text = "The engine ran out of memory. Filter the log, or choose fewer features."
        except Exception as error:
            traceback.print_exc()
            text = f"Counterflow failed with {error!r}. This is a bug; the console has its traceback."
        return encode(Message("error", {"message": text}))

    def _listener(self, cancelled: Event) -> progress.Listener:
        shown, when = "", 0.0

        def listen(stage: str, done: int, total: int) -> None:
            nonlocal shown, when
            if cancelled.is_set():
                raise CancelledError
            if stage != shown or time.monotonic() - when >= _REPORT_SECONDS:
                shown, when = stage, time.monotonic()
                self._send(
                    encode(Message("progress", {"stage": stage, "done": str(done), "total": str(total)}))
                )

        return listen


def end_children() -> None:
    """Kill the processes of parallel work, which would idle on after an exit that skips `atexit`."""
    for child in multiprocessing.active_children():
        child.terminate()
