"""The commands about one problem."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from verify.cli.options import define_option, problem_options, typed_problem
from verify.cli.output import digits_option, json_option, progress, show
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.model import Problem


@click.command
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
def analyze_command(
    problem: "Problem", digits: int, onset: bool, out: Path | None, as_json: bool
) -> int:
    """Say what the paper predicts for this data."""
    from verify.commands.analyze import analyze

    with progress("analysing"):
        result = analyze(problem, digits, onset=onset, out=out, options=typed_problem())
    show(result, as_json)
    if out is not None:
        click.echo(f"report: {out / 'index.html'}", err=True)
    return 3 if onset and result.separable and result.onset is None else 0


@click.command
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
def iterate_command(
    problem: "Problem", at: tuple[str, ...], rigorous: bool, digits: int, as_json: bool
) -> int:
    """Compute where gradient descent is at step T."""
    from verify.commands.iterate import iterate

    return show(iterate(problem, at, digits, rigorous), as_json)


@click.command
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
def expand_command(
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


@click.command
@problem_options()
@click.option("--from", "start", metavar="T", help="The first step. Default: chosen from the data.")
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the certificate here, for recheck.",
)
@digits_option
@json_option
def certify_command(
    problem: "Problem", start: str | None, out: Path | None, digits: int, as_json: bool
) -> int:
    """Prove that the iterates stay near the prediction for every t ≥ T."""
    from verify.commands.certify import certify

    result = certify(problem, start, out, digits)
    show(result, as_json)
    if out is not None:
        done = f"wrote {out}" if result.certificate else f"no certificate, so {out} was not written"
        click.echo(f"verify: {done}.", err=True)
    return result.exit_status


@click.command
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
def compare_command(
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
