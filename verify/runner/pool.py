"""Running calls in other processes, here or on a Dask cluster, with a time limit on each.

Precision is global in mpmath and FLINT, so threads cannot share a process, and a call that hangs
inside a library can only be stopped by ending its process. So each thread, ours or Dask's, only
drives a process of its own.

The libraries' pools do not fit. Pebble's and loky's cannot start inside a Dask worker, which is a
daemon process. Pebble's default start also runs a user's script a second time, and loky's fails
every waiting call when one process dies.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar, cast

from verify.errors import Inconclusive, InputError, InternalFault
from verify.interrupts import POLL_SECONDS
from verify.runner.cluster import Cluster

Value = TypeVar("Value")

CALLS_PER_PROCESS = 1000
"""A process is then replaced, so that libraries' caches cannot grow for ever."""


class CutOff(Inconclusive):
    """A call ran past its time limit."""


class WorkerDied(InternalFault):
    """A call ended its process, twice."""


def _end(child: "subprocess.Popen[bytes]") -> None:
    """End a worker, and any program that its call has started."""
    if sys.platform != "win32" and child.returncode is None:
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()


class _Process:
    """A child process that starts on first use, and again after it is lost."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._calls = 0
        self._closed = False

    def call(self, function: Callable[..., Value], arguments: Any, seconds: float | None) -> Value:
        for _ in range(2):  # A process may be lost through no fault of the call.
            with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
                returned, value = self._exchange(function, arguments, seconds)
                break
        else:
            raise WorkerDied("the worker process died twice on this case")
        if not returned:
            raise value
        return cast(Value, value)

    def _exchange(self, function: Callable[..., Any], arguments: Any, seconds: float | None) -> Any:
        if self._closed:
            raise EOFError
        if self._child is None:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "verify.runner.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": "0"},
                start_new_session=True,  # Ctrl-C is for the parent to handle.
            )
        child, late = self._child, threading.Event()
        assert child.stdin is not None
        assert child.stdout is not None

        def cut_off() -> None:
            late.set()
            _end(child)

        timer = threading.Timer(
            min(seconds or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX), cut_off
        )
        timer.daemon = True
        timer.start()
        answered = False
        try:
            if self._closed:  # It was interrupted while the child was starting.
                _end(child)
            child.stdin.write(pickle.dumps((function, arguments)))
            child.stdin.flush()
            reply = pickle.load(child.stdout)
            answered = True
        except (EOFError, OSError, pickle.UnpicklingError):
            if late.is_set():
                raise CutOff(f"cut off after {seconds:g} s") from None
            raise
        finally:
            timer.cancel()
            self._calls += 1
            if not answered or late.is_set() or self._calls % CALLS_PER_PROCESS == 0:
                self.release()
        return reply

    def interrupt(self) -> None:
        """End the process for good. Another thread may call this."""
        self._closed = True
        if (child := self._child) is not None:
            _end(child)

    def release(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            _end(child)
            with contextlib.suppress(OSError), child:
                pass


_this_thread = threading.local()


def _isolated(call: bytes, seconds: float | None) -> Any:
    if not hasattr(_this_thread, "process"):
        _this_thread.process = _Process()
    return _this_thread.process.call(_unpickle_and_call, (call,), seconds)


def _unpickle_and_call(call: bytes) -> Any:
    function, arguments = pickle.loads(call)
    return function(*arguments)


class Pool:
    """``jobs`` local processes, or the workers of the Dask scheduler at an address."""

    def __init__(self, jobs: int = 1, scheduler: str | None = None) -> None:
        if jobs < 1:
            raise InputError("the number of jobs must be at least 1.")
        self._processes: list[_Process] = []
        self._cluster = None if scheduler is None else Cluster(scheduler)
        self._executor = ThreadPoolExecutor(jobs, initializer=self._adopt)
        self.width = self._cluster.width if self._cluster else jobs

    def _adopt(self) -> None:
        _this_thread.process = _Process()
        self._processes.append(_this_thread.process)

    def submit(
        self, function: Callable[..., Value], *arguments: Any, seconds: float | None = None
    ) -> "Future[Value]":
        """Start a call. Its future raises ``CutOff`` past ``seconds``, or ``WorkerDied``."""
        call = pickle.dumps((function, arguments))
        return (self._cluster or self._executor).submit(_isolated, call, seconds)

    def has_answered(self, future: "Future[Any]", overdue: bool = False) -> bool:
        """Wait a moment for a call. Like ``submit``, this may raise ``ClusterLost``."""
        if self._cluster is not None:
            return self._cluster.has_answered(future, overdue)
        return bool(wait([future], timeout=POLL_SECONDS).done)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._cluster is not None:
            self._cluster.close()
        self._executor.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.interrupt()
        self._executor.shutdown()
        for process in self._processes:
            process.release()
