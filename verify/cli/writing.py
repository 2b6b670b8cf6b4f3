"""What the commands that write files have in common."""

from contextlib import suppress
from pathlib import Path

import click

from verify.files import unused

fresh_option = click.option(
    "--fresh",
    is_flag=True,
    help="Change no existing file: if the output's name is taken, write to NAME-2, NAME-3, …",
)


def destination(out: Path, fresh: bool, is_folder: bool = True) -> Path:
    """Where this command writes. A fresh folder that stays empty goes when the command ends."""
    if not fresh:
        return out
    chosen = unused(out, is_folder)

    def tidy() -> None:
        with suppress(OSError):
            chosen.rmdir()

    click.get_current_context().call_on_close(tidy)
    return chosen
