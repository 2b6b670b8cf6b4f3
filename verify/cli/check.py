"""``verify check``."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.options import problem_options
from verify.cli.output import json_option, progress, show
from verify.cli.searching import out_option, seed_option
from verify.cli.typed import typed_problem

if TYPE_CHECKING:
    from verify.model import Problem


@click.command("check", short_help="Do the claims hold?")
@click.argument("claims", nargs=-1, metavar="[CLAIM or FILE.py]...")
@problem_options(positional=False, required=False)
@out_option
@click.option("--examples", type=click.IntRange(0), help="How many problems to generate.")
@seed_option
@click.option("--jobs", type=click.IntRange(1), help="Processes to use; by default one per core.")
@json_option
def command(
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
