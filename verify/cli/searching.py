"""The options of the commands that generate problems."""

from pathlib import Path

import click

out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="reports",
    show_default=True,
    help="Where to write results.json, the pages and any counterexamples.",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, help="Fixes the generated problems."
)
where_option = click.option(
    "--where",
    type=click.Choice(["all", "generic", "degenerate"]),
    default="all",
    help="Generic data has depth 1 and independent support vectors; degenerate is the rest.",
)
