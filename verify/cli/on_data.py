"""The commands about one problem."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import verify
from verify.cli.options import define_option, problem_options, typed_problem
from verify.cli.output import FILE, FOLDER, PATH, count, digits_option, remark, show, wants_json
from verify.cli.writing import destination, fresh_option
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.commands.expand import Expanded
    from verify.commands.leading import Leading


def _given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not ParameterSource.DEFAULT


@click.command
@problem_options()
@digits_option
@click.option("--onset", is_flag=True, help="Run the trajectory: when do the asymptotics set in?")
@click.option("--out", type=FOLDER, metavar="DIR", help="Write its page to DIR/index.html.")
@click.option("--save", type=FILE, metavar="FILE.npz", help="Write the vectors to a new file.")
@fresh_option
def analyze_command(
    onset: bool, out: Path | None, save: Path | None, fresh: bool, **options: Any
) -> int:
    """Say what the paper predicts for this data."""
    out, save = out and destination(out, fresh), save and destination(save, fresh, is_folder=False)
    result = verify.analyze(**options, onset=onset, out=out, save=save, options=typed_problem())
    show(result)
    if save is not None and fresh:
        remark(f"verify: wrote {save}.")
    if out is not None:
        remark(f"report: {out / 'index.html'}")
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
@click.option("--quantity", metavar="Q", multiple=True, help="Print Q too. May be repeated.")
@define_option
@digits_option
def iterate_command(digits: int, **options: Any) -> int:
    """Compute where gradient descent is at step T.

    Without --digits, a long run of a rule that takes every step is in floats.
    """
    return show(verify.iterate(**options, digits=digits if _given("digits") else None))


@click.command
@problem_options(required=False)
@click.option(
    "--where",
    type=click.Choice(["all", "generic", "degenerate"]),
    help="In place of DATA: the leading term for all such data, in symbols.",
)
@click.option(
    "--quantity",
    metavar="Q",
    required=True,
    help="An expression in t, eta, gamma, w[i], loss, norm, residual, margin_gap, margin[n], "
    "dual[n], sharpness and others, with rationals, + - * / ^, log, sqrt, exp, abs, min and max.",
)
@define_option
@click.option("--terms", type=int, default=2, help="Terms wanted.")
@click.option("--latex", is_flag=True, help="Print LaTeX, and the rest on stderr.")
@click.option("--check/--no-check", default=True, help="Test it on the true iterates.")
@digits_option
def expand_command(latex: bool, **options: Any) -> int:
    """Say how a quantity behaves as t → ∞."""
    result: Expanded | Leading = verify.expand(**options)
    if latex and not wants_json():
        show(result.latex())
        remark(f"\n{result}")
    else:
        show(result)
    return result.exit_status


@click.command
@problem_options()
@click.option("--from", "start", metavar="T", help="The first step. Default: chosen from the data.")
@click.option("--out", metavar="FILE", type=FILE, help="Write the certificate here, for recheck.")
@fresh_option
@digits_option
def certify_command(out: Path | None, fresh: bool, **options: Any) -> int:
    """Prove that the iterates stay near the prediction for every t ≥ T."""
    out = out and destination(out, fresh, is_folder=False)
    result = verify.certify(**options, out=out)
    show(result)
    if out is not None:
        done = f"wrote {out}" if result.certificate else f"no certificate, so {out} was not written"
        remark(f"verify: {done}.")
    return result.exit_status


@click.command
@problem_options(every_optimizer=True)
@click.option(
    "--optimizers",
    metavar="A,B",
    help="Names, or all. Default: gd, heavy-ball, sgd, normalized, adam, adagrad, coordinate "
    "and sign, and mirror if --norm is given.",
)
@click.option("--log", type=FILE, help="Your own run: a .npy or CSV file of rows t, w(t).")
@click.option("--steps", metavar="A,B", help="Run each optimiser with each of these steps.")
@click.option("--at", metavar="T", help="The step that every optimiser runs to. Default: 20000.")
@click.option("--far", metavar="T", default="1e100", help="A later step, for those that reach it.")
@click.option(
    "--out",
    type=PATH,
    default="reports",
    help="An SVG file for the plot, or a folder for compare.svg and compare.json.",
)
@fresh_option
def compare_command(
    problem: "verify.Problem",
    optimizers: str | None,
    steps: str | None,
    out: Path,
    fresh: bool,
    **options: Any,
) -> int:
    """Plot several optimisers against the L2, L1 and L∞ max-margin directions.

    Without --step, each takes a step that suits it. --step may be repeated. --norm P adds the
    max-margin direction of that norm. --optimizer NAME compares that one with gd. --rule compares
    yours with gd, or with --optimizers.

    With --log, set your own training run beside the true path, the prediction and the SVM. The
    options then state the problem that it ran, and only --optimizers runs anything else.
    """
    chosen: Any = optimizers
    only_log = options["log"] is not None and optimizers is None
    if options["log"] is not None:
        if only_log and _given("far"):
            raise InputError("a log has its own times. --far goes with --optimizers.")
    elif not problem.rule.built_in:
        chosen = [*(optimizers or "gd").split(","), problem.rule]
    elif _given("optimizer"):
        if optimizers is not None:
            raise InputError("give either --optimizer or --optimizers, not both.")
        chosen = ["gd", problem.rule.name]
    typed = click.get_current_context().params
    sizes = [*typed["step"], *([] if steps is None else steps.split(","))]
    result = verify.compare(
        problem,
        chosen,
        **options,
        out=destination(out, fresh, is_folder=out.is_dir() or not out.suffix),
        own_steps=not sizes,
        progress=count,
        steps=None if only_log and steps is None and len(sizes) < 2 else sizes or None,
        norm=typed["norm"],
    )
    show(result)
    remark(f"verify: wrote {result.plot}.")
    return result.exit_status
