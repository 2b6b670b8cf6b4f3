"""The options of the commands that generate problems."""

import click

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, help="Fixes the generated problems."
)
where_option = click.option(
    "--where",
    type=click.Choice(["all", "generic", "degenerate"]),
    default="all",
    help="Generic data has depth 1 and independent support vectors; degenerate is the rest.",
)
