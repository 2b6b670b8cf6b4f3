"""The commands that try claims and statements."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli.options import define_option, problem_options, typed_problem
from verify.cli.output import json_option, out_option, progress, seed_option, show, where_option

if TYPE_CHECKING:
    from verify.model import Problem


@click.command(short_help="Do the claims hold?")
@click.argument("claims", nargs=-1, metavar="[CLAIM or FILE.py]...")
@problem_options(positional=False, required=False)
@out_option
@click.option("--examples", type=click.IntRange(0), help="How many problems to generate.")
@seed_option
@click.option("--jobs", type=click.IntRange(1), help="Processes to use; by default one per core.")
@json_option
def check_command(
    claims: tuple[str, ...],
    problem: "Problem | None",
    out: Path,
    examples: int | None,
    seed: int,
    jobs: int | None,
    as_json: bool,
) -> int:
    """Check claims, by default all of the paper's. With --data, check them on that data alone."""
    from verify.commands.check import check
    from verify.commands.report import write_report
    from verify.runner.checking import SEARCH_EXAMPLES

    with progress("checking") as update:
        results = check(
            claims,
            problem,
            examples=SEARCH_EXAMPLES if examples is None else examples,
            seed=seed,
            jobs=jobs or min(8, os.cpu_count() or 1),
            progress=update,
            out=out,
            options=typed_problem(),
        )
        update(0, None, "done; writing the report")
        write_report(results, out)
    show(results, as_json)
    for notice in results.notices if as_json else ():
        click.echo(notice, err=True)
    click.echo(f"report: {out / 'index.html'}", err=True)
    return results.exit_status


# A statement may begin with a minus sign, which must not be taken for an option.
@click.command(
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
def conjecture_command(
    statement: str, problem: "Problem | None", as_json: bool, **options: Any
) -> int:
    """Decide a statement such as "angle_gap = O(1/log(t)^2)", or hunt for a counterexample.

    A statement is A = O(B), A = o(B), A = Omega(B), A = Theta(B), A ~ B, A -> B, or
    eventually A <= B. `verify expand --help` lists what an expression may use.
    """
    from verify.commands.conjecture import conjecture

    with progress("searching") as update:
        answer = conjecture(statement, problem, progress=update, **options)
    return show(answer, as_json)


_POSITIVE = click.FloatRange(0, min_open=True)


@click.command(short_help="Can any dataset break a claim?")
@click.argument("claims", nargs=-1, metavar="[CLAIM or FILE.py]...")
@click.option("--examples", type=click.IntRange(1), help="Stop after so many problems (200).")
@click.option("--minutes", type=_POSITIVE, help="Stop after so many minutes.")
@seed_option
@click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Processes to use.")
@click.option("--drop", multiple=True, metavar="ASSUMPTION", help="Is this hypothesis needed?")
@out_option
@where_option
@click.option("--max-rows", type=click.IntRange(1), help="Keep to datasets of so many rows.")
@click.option("--timeout", type=_POSITIVE, default=120, help="Seconds before a case is cut off.")
@click.option("--shrink-seconds", type=click.FloatRange(0), default=30, help="For each failure.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--resume", is_flag=True, help="Go on with the campaign that is stored in --out.")
@json_option
def fuzz_command(claims: tuple[str, ...], out: Path, as_json: bool, **options: Any) -> int:
    """Run claims, by default all of the paper's, on generated problems.

    Ctrl-C keeps what was found, and --resume goes on from there.
    """
    from verify.commands.fuzz import fuzz
    from verify.commands.report import write_report

    with progress("fuzzing") as update:
        results = fuzz(claims, out=out, progress=update, **options)
    write_report(results, out)
    show(results, as_json)
    if results.coverage is not None and not results.coverage.complete:
        click.echo("verify: interrupted. Add --resume to the same command to go on.", err=True)
    return results.exit_status
