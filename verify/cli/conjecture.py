"""``verify conjecture``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli.options import define_option, problem_options
from verify.cli.output import json_option, progress, show
from verify.cli.searching import seed_option, where_option

if TYPE_CHECKING:
    from verify.model import Problem


# A statement may begin with a minus sign, which must not be taken for an option.
@click.command(
    "conjecture",
    short_help="Is my statement true?",
    context_settings={"ignore_unknown_options": True},
)
@click.argument("statement")
@problem_options(positional=False, required=False)
@define_option
@where_option
@click.option("--examples", type=click.IntRange(1), default=60, help="Problems to search.")
@seed_option
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Save a counterexample here."
)
@json_option
def command(statement: str, problem: "Problem | None", as_json: bool, **options: Any) -> int:
    """Decide a statement such as "angle_gap = O(1/log(t)^2)", or hunt for a counterexample.

    A statement is A = O(B), A = o(B), A = Omega(B), A = Theta(B), A ~ B, A -> B, or
    eventually A <= B. `verify expand --help` lists what an expression may use.
    """
    from verify.commands.conjecture import conjecture

    with progress("searching") as update:
        answer = conjecture(statement, problem, progress=update, **options)
    return show(answer, as_json)
