"""Making Ctrl-C arrive: past code that catches it, and in the threads that wait for programs."""

import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

POLL_SECONDS = 0.1
"""How long a thread may wait for something before it looks up."""

_called_off: ContextVar[threading.Event | None] = ContextVar("called off", default=None)


@contextmanager
def heeded() -> Iterator[None]:
    """If Ctrl-C raises ``KeyboardInterrupt`` in the block, that is how the block ends.

    Python drops an interrupt that lands in ``__del__``, and ctypes turns it into another error.
    z3 is full of both, and a user's code may have a bare ``except``.
    """
    previous, raised = signal.getsignal(signal.SIGINT), False
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def note(number: int, frame: FrameType | None) -> None:
        nonlocal raised
        try:
            previous(number, frame)
        except KeyboardInterrupt:
            raised = True
            raise

    try:
        signal.signal(signal.SIGINT, note)
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if raised and not isinstance(sys.exception(), KeyboardInterrupt):
            raise KeyboardInterrupt from None


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads whose work is called off when the block ends. It must call ``look_up`` often."""
    ended = threading.Event()
    executor = ThreadPoolExecutor(count, initializer=_called_off.set, initargs=(ended,))
    try:
        yield executor
    finally:
        ended.set()
        executor.shutdown(cancel_futures=True)


def look_up() -> None:
    """Raise in one of those threads if nobody waits for its work any more."""
    if (ended := _called_off.get()) is not None and ended.is_set():
        raise CancelledError
