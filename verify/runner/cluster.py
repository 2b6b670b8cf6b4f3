"""A connection to a Dask cluster, which notices when the cluster is lost."""

import asyncio
import contextlib
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from typing import Any, TypeVar

from verify.errors import Inconclusive, InputError
from verify.interrupts import POLL_SECONDS

Value = TypeVar("Value")

PATIENCE_SECONDS = 20.0
"""How long a cluster may go without a live worker. One that was restarted is back sooner."""

_HEARTBEAT_SECONDS = 6.0
"""Dask's workers report at least every five seconds, on clusters of up to a thousand."""


class ClusterLost(Inconclusive):
    """No answer will come. The message names the cause."""


class Cluster:
    """The workers of the scheduler at an address."""

    def __init__(self, address: str) -> None:
        self._address, self._client = address, _connect(address)
        from distributed.utils import silence_logging_cmgr

        self._quiet = contextlib.ExitStack()  # Dask logs a traceback for each broken connection.
        self._quiet.enter_context(silence_logging_cmgr(logging.CRITICAL))
        self.width: int = sum(self._client.nthreads().values())
        self._heard, self._has_workers = time.monotonic(), True
        self._closed = threading.Event()
        # A scheduler that hangs would hold up whoever asks it, so only this thread does.
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        latest = None
        while not self._closed.wait(0.5):
            with contextlib.suppress(Exception):  # Then nothing is heard.
                workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
                seen = max((worker["last_seen"] for worker in workers), default=None)
                self._has_workers = seen is not None
                if seen not in (None, latest):
                    self._heard, latest = time.monotonic(), seen

    def submit(self, function: Callable[..., Value], *arguments: Any) -> "Future[Value]":
        """Start a call. Dask's own executor garbles an answer whose worker has just left."""
        try:
            remote = self._client.submit(function, *arguments, pure=False)
            return asyncio.run_coroutine_threadsafe(_answer(remote), self._client.loop.asyncio_loop)
        except Exception:
            if self._client.status == "running":
                raise
            raise self._lost("stopped answering") from None

    def has_answered(self, future: "Future[Any]", overdue: bool) -> bool:
        """Wait a moment for a call. When it is ``overdue``, no new worker is waited for."""
        from distributed import KilledWorker

        if wait([future], timeout=POLL_SECONDS).done:
            if future.cancelled():
                raise self._lost("stopped answering")
            if isinstance(future.exception(), KilledWorker):
                raise self._lost("gave up a problem on which its workers kept dying")
            return True
        silence = time.monotonic() - self._heard
        if self._client.status != "running":
            raise self._lost("stopped answering")
        if not self._has_workers and (overdue or silence > PATIENCE_SECONDS):
            raise self._lost(f"lost its last worker, and none came within {silence:.0f} s")
        if silence > (_HEARTBEAT_SECONDS if overdue else PATIENCE_SECONDS):
            raise self._lost(f"gave no word of any worker for {silence:.0f} s")
        return False

    def _lost(self, what: str) -> ClusterLost:
        return ClusterLost(f'The Dask scheduler at "{self._address}" {what}.')

    def close(self) -> None:
        """Leave the cluster, without waiting for one that has gone."""
        self._closed.set()
        with self._quiet, contextlib.suppress(OSError, CancelledError):
            self._client.close(timeout=1)


async def _answer(remote: Any) -> Any:
    """The outcome of a call. One that cannot be fetched counts as cancelled."""
    try:
        return await remote
    except Exception:
        if remote.status == "error":
            raise
        raise asyncio.CancelledError from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install 'implicit-bias-workbench[dask]'"
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'no Dask scheduler answers at "{address}": {error}') from None
    try:
        client.wait_for_workers(1, timeout=30)
    except TimeoutError:
        client.close()
        raise InputError(f'the Dask scheduler at "{address}" has no workers.') from None
    return client
