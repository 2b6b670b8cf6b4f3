"""``verify recheck``."""

from pathlib import Path

import click

from verify.cli.output import json_option, show


@click.command("recheck")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def command(file: Path, as_json: bool) -> int:
    """Check a certificate that certify wrote.

    Exit status: 0 if it proves its statement, 1 if it does not, 2 if FILE is not a certificate.
    """
    from verify.commands.recheck import recheck

    return show(recheck(file), as_json)
