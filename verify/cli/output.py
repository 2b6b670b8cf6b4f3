"""The options that commands share, and how they answer: on stdout, with progress on stderr."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from verify.answers import Answer

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)


def print_json(answer: object) -> None:
    """Print a record, or a dictionary of plain values."""
    click.echo(msgspec.json.format(msgspec.json.encode(answer), indent=2))


def show(answer: object) -> int:
    """Print a command's answer, as JSON or as text, and return its exit status."""
    if wants_json():
        print_json(answer.to_json() if isinstance(answer, Answer) else answer)
    else:
        click.echo(str(answer))
    return int(getattr(answer, "exit_status", 0))


def wants_json() -> bool:
    """Whether the running command was given --json."""
    return bool(click.get_current_context().meta.get("json"))


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int | None, str], None]]:
    """Show that work goes on, and yield ``update(done, total, note)``.

    A terminal gets a live bar. A pipe or a log gets a plain line at most every ten seconds.
    """
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    last_line, piped = time.monotonic(), not console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=piped) as bar:
        task = bar.add_task(title, total=None)

        def update(done: int, total: int | None, note: str) -> None:
            nonlocal last_line
            bar.update(task, completed=done, total=total, description=escape(f"{title} {note}"))
            if piped and time.monotonic() - last_line > 10:
                last_line = time.monotonic()
                click.echo(f"{title}: {done}{f' of {total}' if total else ''} {note}", err=True)

        yield update


digits_option = click.option(
    "--digits", type=click.IntRange(1, 1000), default=30, help="Digits wanted."
)
