"""``verify analyze``."""

from typing import TYPE_CHECKING

import click

from verify.cli.options import problem_options
from verify.cli.output import digits_option, json_option, show

if TYPE_CHECKING:
    from verify.model import Problem


@click.command("analyze")
@problem_options()
@digits_option
@json_option
def command(problem: "Problem", digits: int, as_json: bool) -> int:
    """Say what the paper predicts for this data."""
    from verify.commands.analyze import analyze

    result = analyze(problem, digits)
    show(result.to_json() if as_json else result, as_json)
    return 0
