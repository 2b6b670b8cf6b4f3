"""``verify datasets``."""

import click

from verify.cli.output import json_option, show


@click.command("datasets")
@json_option
def command(as_json: bool) -> None:
    """List the built-in datasets."""
    from verify.commands.datasets import built_in_datasets

    result = built_in_datasets()
    show(result, as_json)
