"""Ending a command that does not stop at Ctrl-C, as inside one long call into FLINT.

Python runs a signal's handler only between its own instructions, but notes the signal on a pipe at
once. A forked process reads that pipe, keeps asking whether the command is stopping, and ends it
if no reply comes. Files are replaced whole, so this damages none.
"""

import ctypes
import os
import select
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

INTERRUPTED = 130

GRACE_SECONDS = 3.0
"""How long the work may take to notice. If it does, the command saves what it had finished."""

_BETWEEN_QUESTIONS = 0.2
_REPLY = b"\0"


@contextmanager
def watched() -> Iterator[None]:
    """Keep the watch during the block, on Linux. Save work while its interrupt is being handled."""
    if sys.platform != "linux" or signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        yield
        return
    command, (heard, told), pressed_at = os.getpid(), os.pipe(), 0.0
    if (watchdog := os.fork()) == 0:
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            os.close(told)
            _watch(command, heard)
        finally:
            os._exit(0)

    def interrupt(*_: object) -> None:
        nonlocal pressed_at
        if time.monotonic() > pressed_at + _BETWEEN_QUESTIONS:  # `timeout` sends each one twice.
            pressed_at = time.monotonic()
            raise KeyboardInterrupt

    def reply(*_: object) -> None:
        if pressed_at and not _stems_from_interrupt(sys.exception()):
            raise KeyboardInterrupt  # Something caught it, and went on.
        os.write(told, _REPLY)

    os.set_blocking(told, False)
    signal.set_wakeup_fd(told, warn_on_full_buffer=False)
    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGUSR1, reply)
    _exit_on(signal.SIGUSR2, INTERRUPTED)
    report = sys.unraisablehook
    sys.unraisablehook = lambda lost: lost.exc_type is KeyboardInterrupt or report(lost)
    try:
        yield
    finally:
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        os.kill(watchdog, signal.SIGKILL)
        os.waitpid(watchdog, 0)


def _stems_from_interrupt(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _stems_from_interrupt(error.__context__)
    )


def _exit_on(number: int, status: int) -> None:
    """Have a signal end the process with this status, with no help from the interpreter.

    A handler in C takes no argument of ours, but the destructor of a thread's value does. So the
    handler ends the main thread, whose value ``status`` then goes to ``_exit``.
    """
    c, key = ctypes.CDLL(None), ctypes.c_uint()
    c.pthread_key_create(ctypes.byref(key), c._exit)
    c.pthread_setspecific(key, ctypes.c_void_p(status))
    c.signal(number, c.pthread_exit)


def _watch(command: int, heard: int) -> None:
    while signal.SIGINT not in (noted := os.read(heard, 4096)):
        if not noted:
            return
    replied = time.monotonic()
    while time.monotonic() < replied + GRACE_SECONDS:
        time.sleep(_BETWEEN_QUESTIONS)
        if os.getppid() != command:
            return
        if select.select([heard], [], [], 0)[0] and _REPLY in os.read(heard, 4096):
            replied = time.monotonic()
        os.kill(command, signal.SIGUSR1)
    with suppress(OSError):
        os.write(2, b"\nverify: interrupted, in a call that could not be left.\n")
    for number in (signal.SIGUSR2, signal.SIGKILL):
        os.kill(command, number)
        for _ in range(10):
            time.sleep(_BETWEEN_QUESTIONS / 2)
            if os.getppid() != command:
                return
