"""What long work is doing just now. It is told here, and only a front end shows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def tell(note: str) -> None:
    """Say what has been reached, or what begins, in a few words."""
    if listener := _listener.get():
        listener(note)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """Pass on every note that is told inside the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
