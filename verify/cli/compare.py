"""``verify compare``."""

from pathlib import Path
from typing import TYPE_CHECKING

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
    """
    from verify.commands.compare import compare

    source = click.get_current_context().get_parameter_source
    if source("optimizer") is not ParameterSource.DEFAULT:
        if optimizers is not None:
            raise InputError("give either --optimizer or --optimizers, not both.")
        optimizers = f"gd,{problem.optimizer.name}"
    own_steps = source("step") is ParameterSource.DEFAULT
    with progress("Running") as update:
        result = compare(problem, optimizers, at, far, out, own_steps, update)
    show(result.to_json() if as_json else result, as_json)
    click.echo(f"verify: wrote {result.plot}.", err=True)
    return 0 if any(entry.path for entry in result.entries) else 3
