"""``verify analyze``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.options import problem_options
from verify.cli.output import digits_option, json_option, progress, show
from verify.cli.typed import typed_problem

if TYPE_CHECKING:
    from verify.model import Problem


@click.command("analyze")
@problem_options()
@digits_option
@click.option("--onset", is_flag=True, help="Run the trajectory: when do the asymptotics set in?")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the dataset's page to DIR/index.html.",
)
@json_option
def command(problem: "Problem", digits: int, onset: bool, out: Path | None, as_json: bool) -> int:
    """Say what the paper predicts for this data."""
    from verify.commands.analyze import analyze

    with progress("analysing"):
        result = analyze(problem, digits, onset=onset, out=out, options=typed_problem())
    show(result, as_json)
    if out is not None:
        click.echo(f"report: {out / 'index.html'}", err=True)
    return 3 if onset and result.separable and result.onset is None else 0
