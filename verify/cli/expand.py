"""``verify expand``."""

from typing import TYPE_CHECKING, Any

import click

from verify.cli.options import define_option, problem_options
from verify.cli.output import digits_option, json_option, show

if TYPE_CHECKING:
    from verify.model import Problem


@click.command("expand")
@problem_options()
@click.option(
    "--quantity",
    metavar="Q",
    required=True,
    help="An expression in t, eta, gamma, w[i], loss, grad_norm, norm, residual, direction_gap, "
    "angle_gap and margin_gap, with rationals, + - * / ^, log, sqrt, exp and abs.",
)
@define_option
@click.option("--terms", type=int, default=2, show_default=True, help="Terms wanted.")
@click.option("--latex", is_flag=True, help="Print LaTeX, and the rest on stderr.")
@click.option("--check/--no-check", default=True, help="Test it on the true iterates (default).")
@digits_option
@json_option
def command(
    problem: "Problem",
    quantity: str,
    quantities: list[Any],
    terms: int,
    latex: bool,
    check: bool,
    digits: int,
    as_json: bool,
) -> int:
    """Say how a quantity behaves as t → ∞."""
    from verify.commands.expand import expand

    result = expand(problem, quantity, terms, digits, check, quantities=quantities)
    if latex and not as_json:
        click.echo(result.latex())
        click.echo(f"\n{result}", err=True)
    else:
        show(result, as_json)
    return result.exit_status
