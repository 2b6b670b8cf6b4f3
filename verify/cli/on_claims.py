"""The commands that try claims and statements."""

import os
from pathlib import Path
from typing import Any

import click

import verify
from verify.cli.options import define_option, problem_options, typed_problem
from verify.cli.output import FOLDER, count, remark, show, wants_json
from verify.cli.writing import destination, fresh_option
from verify.errors import InputError

_OUT = "Where to write results.json, the pages and any counterexamples."
out_option = click.option("--out", type=FOLDER, default="reports", help=_OUT)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, help="Fixes the generated problems."
)
collection_option = click.option(
    "--collection",
    type=click.Choice(["paper", "later", "all"]),
    default="paper",
    help="The paper's claims, the later results, or both.",
)
where_option = click.option(
    "--where",
    type=click.Choice(["all", "generic", "degenerate"]),
    default="all",
    help="Generic data has depth 1 and independent support vectors; degenerate is the rest.",
)


@click.command(short_help="Do the claims hold?")
@click.argument("claims", nargs=-1, metavar="[CLAIM or FILE.py]...")
@problem_options(positional=False, required=False)
@collection_option
@out_option
@fresh_option
@click.option("--examples", type=click.IntRange(0), help="How many problems to generate.")
@seed_option
@click.option("--jobs", type=click.IntRange(1), help="Processes to use; by default one per core.")
def check_command(out: Path, fresh: bool, jobs: int | None, **options: Any) -> int:
    """Check claims, by default all of the paper's. With --data, check them on that data alone."""
    out = destination(out, fresh)
    given = {name: value for name, value in options.items() if value is not None}
    jobs = jobs or min(8, os.cpu_count() or 1)
    words = typed_problem()
    results = verify.check(**given, jobs=jobs, progress=count, out=out, options=words, pages=True)
    show(results)
    for notice in results.notices if wants_json() else ():
        remark(notice)
    remark(f"report: {out / 'index.html'}")
    return results.exit_status


# A statement may begin with a minus sign, which must not be taken for an option.
@click.command(
    short_help="Is my statement true?", context_settings={"ignore_unknown_options": True}
)
@click.argument("statement")
@problem_options(positional=False, required=False, searches=True)
@click.option(
    "--assume", metavar="CONDITION", multiple=True, help='Such as "R <= 1". May be repeated.'
)
@click.option(
    "--from", "start", metavar="T", help="The first t of an always statement. Default: 1."
)
@define_option
@where_option
@click.option(
    "--examples", type=click.IntRange(1), help="Problems to search: 60, or 36 for always."
)
@seed_option
@click.option("--out", type=FOLDER, help="Save a counterexample here.")
@fresh_option
def conjecture_command(out: Path | None, fresh: bool, **options: Any) -> int:
    """Decide a statement such as "angle_gap = O(1/log(t)^2)", or hunt for a counterexample.

    A statement is A = O(B), A = o(B), A = Omega(B), A = Theta(B), A ~ B, A -> B or converges(A);
    or eventually or always, and then A <= B, A < B, increasing(A) or decreasing(A).
    `verify expand --help` lists what an expression may use.
    """
    answer = verify.conjecture(out=out and destination(out, fresh), progress=count, **options)
    return show(answer)


_POSITIVE = click.FloatRange(0, min_open=True)


@click.command(short_help="Can any dataset break a claim?")
@click.argument("claims", nargs=-1, metavar="[CLAIM or FILE.py]...")
@click.option("--examples", type=click.IntRange(1), help="Stop after so many problems (200).")
@click.option("--minutes", type=_POSITIVE, help="Stop after so many minutes.")
@seed_option
@click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Processes to use.")
@click.option("--drop", multiple=True, metavar="ASSUMPTION", help="Is this hypothesis needed?")
@collection_option
@out_option
@fresh_option
@where_option
@click.option("--max-rows", type=click.IntRange(1), help="Keep to datasets of so many rows.")
@click.option("--timeout", type=_POSITIVE, default=120, help="Seconds before a case is cut off.")
@click.option("--shrink-seconds", type=click.FloatRange(0), default=30, help="For each failure.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--resume", is_flag=True, help="Go on with the campaign that is stored in --out.")
def fuzz_command(claims: tuple[str, ...], out: Path, fresh: bool, **options: Any) -> int:
    """Run claims, by default all of the paper's, on generated problems.

    Ctrl-C keeps what was found, and --resume goes on from there.
    """
    if fresh and options["resume"]:
        raise InputError("--resume goes on in the same folder, and --fresh in a new one. Give one.")
    out = destination(out, fresh, at_once=True)
    results = verify.fuzz(claims, out=out, progress=count, pages=True, **options)
    show(results)
    remark(f"report: {out / 'index.html'}")
    if results.coverage is not None and not results.coverage.complete:
        cause = results.coverage.notice or "interrupted."
        again = f"--out {out} --resume in place of --fresh" if fresh else "--resume"
        remark(f"verify: {cause} To go on, give the same command with {again}.")
    return results.exit_status
