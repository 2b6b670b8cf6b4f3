"""What the commands that write files have in common."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from verify.cli.output import notice
from verify.files import NOTES, is_stream, unused

fresh_option = click.option(
    "--fresh",
    is_flag=True,
    help="Change no existing file: if the output's name is taken, write to NAME-2, NAME-3, …",
)


def destination(out: Path, fresh: bool, is_folder: bool = True, at_once: bool = False) -> Path:
    """Where this command writes. What had to make way is said last of all, or else ``at_once``."""
    context = click.get_current_context()
    if not context.meta.get("noting"):
        context.meta["noting"] = True
        context.with_resource(_noting(at_once))
    if not fresh or is_stream(out):
        return out
    chosen = unused(out, is_folder)

    @context.call_on_close
    def remove_if_empty() -> None:
        with suppress(OSError):
            chosen.rmdir()

    return chosen


@contextmanager
def _noting(at_once: bool) -> Iterator[None]:
    held: list[str] = []

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            (notice if at_once else held.append)(record.getMessage())

    NOTES.addHandler(handler := Handler())
    NOTES.propagate = False  # The library that typesets formulas gives the root a handler.
    try:
        yield
    finally:
        NOTES.removeHandler(handler)
        NOTES.propagate = True
        for text in held:
            notice(text)
