"""``verify compare``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from verify.cli.options import problem_options
from verify.cli.output import json_option, progress, show
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.model import Problem


@click.command("compare")
@problem_options(every_optimizer=True)
@click.option(
    "--optimizers",
    metavar="A,B",
    help="The optimisers to run. Default: all but flow and cyclic-sgd.",
)
@click.option("--at", metavar="T", help="The step that every optimiser runs to. Default: 20000.")
@click.option(
    "--far",
    metavar="T",
    default="1e100",
    show_default=True,
    help="A later step, for the optimisers that reach any horizon.",
)
@click.option(
    "--out",
    metavar="PATH",
    type=click.Path(path_type=Path),
    default="reports",
    show_default=True,
    help="An SVG file for the plot, or a folder for compare.svg and compare.json.",
)
@json_option
def command(
    problem: "Problem", optimizers: str | None, at: str | None, far: str, out: Path, as_json: bool
) -> int:
    """Plot several optimisers against the L2, L1 and L∞ max-margin directions.

    Without --step, each takes a step that suits it. --optimizer NAME compares that one with gd.
    --rule compares yours with gd, or with --optimizers.
    """
    from verify.commands.compare import compare

    source = click.get_current_context().get_parameter_source
    chosen: Any = optimizers
    if not problem.rule.built_in:
        chosen = [*(optimizers or "gd").split(","), problem.rule]
    elif source("optimizer") is not ParameterSource.DEFAULT:
        if optimizers is not None:
            raise InputError("give either --optimizer or --optimizers, not both.")
        chosen = ["gd", problem.rule.name]
    own_steps = source("step") is ParameterSource.DEFAULT
    with progress("Running") as update:
        result = compare(problem, chosen, at, far, out, own_steps, update)
    show(result, as_json)
    click.echo(f"verify: wrote {result.plot}.", err=True)
    return result.exit_status
