"""``verify iterate``."""

from typing import TYPE_CHECKING

import click

from verify.cli.options import problem_options
from verify.cli.output import digits_option, json_option, show

if TYPE_CHECKING:
    from verify.model import Problem


@click.command("iterate")
@problem_options()
@click.option(
    "--at",
    metavar="T",
    multiple=True,
    required=True,
    help="A step count: 1000, 1e100 or 10^10^100. May be repeated.",
)
@click.option("--rigorous", is_flag=True, help="Prove the error bound in ball arithmetic.")
@digits_option
@json_option
def command(
    problem: "Problem", at: tuple[str, ...], rigorous: bool, digits: int, as_json: bool
) -> int:
    """Compute where gradient descent is at step T."""
    from verify.commands.iterate import iterate

    return show(iterate(problem, at, digits, rigorous), as_json)
