"""A limit on the processor time of an optional part of a profile."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from verify.errors import Inconclusive


class _Expired(BaseException):
    """Not an ``Exception``, so that the interrupted work cannot take it for one of its own."""


@contextmanager
def cpu_limit(seconds: float, remedy: str) -> Iterator[None]:
    """Raise ``Inconclusive`` once the block has used this much processor time.

    The limit needs a timer signal, so there is none on Windows or outside the main thread.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def expire(*_: object) -> None:
        raise _Expired

    previous = signal.signal(signal.SIGVTALRM, expire)
    try:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _Expired:
        raise Inconclusive(f"it needs more than the {seconds:g} s allowed here. {remedy}") from None
    finally:
        signal.signal(signal.SIGVTALRM, previous)
