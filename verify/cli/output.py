"""The options that commands share, and how they answer: on stdout, with progress on stderr."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import msgspec

from verify.answers import Answer
from verify.progress import listening

QUIET_SECONDS = 3.0
"""A command that ends sooner shows no progress."""

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)


def json_text(answer: object) -> str:
    """A record, or a dictionary of plain values, as --json prints it: in ASCII, for any reader."""
    text = msgspec.json.format(msgspec.json.encode(answer), indent=2).decode()
    return re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text)


def show(answer: object) -> int:
    """End the progress, print a command's answer as JSON or text, and return its exit status."""
    if wants_json():
        text = json_text(answer.to_json() if isinstance(answer, Answer) else answer)
    else:
        text = str(answer)
    _display().stop()
    click.echo(text, sys.stdout)  # Left to itself, Click writes UTF-8 to an ASCII stream.
    return int(getattr(answer, "exit_status", 0))


def remark(text: str) -> None:
    """Print a line on stderr."""
    click.echo(text, sys.stderr, err=True)


class Context(click.Context):
    """Click prints the help itself, so it is given only what the terminal's encoding has."""

    def get_help(self) -> str:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return super().get_help().encode(encoding, "namereplace").decode(encoding)


def wants_json() -> bool:
    """Whether the running command was given --json."""
    return bool(click.get_current_context().meta.get("json"))


class _Display:
    """What a command is doing, and the process that shows it."""

    def __init__(self, title: str) -> None:
        self._title, self._began = title, time.time()
        self._done, self._total, self._counted, self._note = 0, 0, "", ""
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        program = Path(__file__).with_name("display.py")
        times = map(str, (self._began, self._began + QUIET_SECONDS))
        # Where stderr is no real file, or no process can be had, the work goes on unseen.
        with suppress(OSError, ValueError, AttributeError):
            errors = sys.stderr.fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-P", program, *times],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
        self._send()

    def stop(self) -> bool:
        """Wait until the live line is erased, and say whether the process was running."""
        process, self._process = self._process, None
        if process is not None:
            if time.time() - self._began < QUIET_SECONDS:
                process.kill()  # It has shown nothing, and may still be starting.
            process.communicate()
        return process is not None

    def count(self, done: int, total: int | None, what: str) -> None:
        self._done, self._total, self._note = done, total or 0, ""
        self._counted = f"{done} of {total} {what}" if total else f"{done or ''} {what}".strip()
        self._send()

    def tell(self, note: str) -> None:
        if note != self._note:
            self._note = note
            self._send()

    def _send(self) -> None:
        if self._process is not None and self._process.stdin is not None:
            text = ": ".join(filter(None, (self._title, self._counted, self._note)))[:300]
            text = "".join(c if c.isprintable() else " " for c in text)
            with suppress(OSError):
                self._process.stdin.write(f"{self._done}\t{self._total}\t{text}\n".encode())


@contextmanager
def progress(title: str) -> Iterator[None]:
    """Show on stderr that a command goes on, from ``QUIET_SECONDS`` until it answers.

    A terminal gets a live line, and a pipe a plain line every ten seconds. Each has the time, the
    latest ``count``, and the latest note of ``verify.progress.tell``.
    """
    display = click.get_current_context().meta["display"] = _Display(title)
    try:
        display.start()
        with listening(display.tell):
            yield
    finally:
        display.stop()


def _display() -> _Display:
    display: _Display = click.get_current_context().meta.get("display") or _Display("")
    return display


def count(done: int, total: int | None, what: str) -> None:
    """Say how many things are done, and of how many if that is known."""
    _display().count(done, total, what)


def notice(text: str) -> None:
    """Print a note on stderr, in the middle of the work."""
    was_running = _display().stop()
    remark(f"verify: note: {text}")
    if was_running:
        _display().start()


digits_option = click.option(
    "--digits", type=click.IntRange(1, 1000), default=30, help="Digits wanted."
)
