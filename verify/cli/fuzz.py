"""``verify fuzz``."""

from pathlib import Path
from typing import Any

import click

from verify.cli.output import json_option, progress, show
from verify.cli.searching import out_option, seed_option, where_option

_POSITIVE = click.FloatRange(0, min_open=True)


@click.command("fuzz", short_help="Can any dataset break a claim?")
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
def command(claims: tuple[str, ...], out: Path, as_json: bool, **options: Any) -> int:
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
