"""``verify replay``."""

from pathlib import Path

import click

from verify.cli.output import json_option, show


@click.command("replay", short_help="Run a saved counterexample again.")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--claim-file", type=click.Path(path_type=Path), help="Where the claim is now.")
@json_option
def command(file: Path, claim_file: Path | None, as_json: bool) -> int:
    """Run a saved counterexample again. The exit status is 1 if it still breaks its claim."""
    from verify.commands.replay import replay

    return show(replay(file, claim_file), as_json)
