"""``verify certify``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli.options import problem_options
from verify.cli.output import digits_option, json_option, show

if TYPE_CHECKING:
    from verify.model import Problem


@click.command("certify")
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
def command(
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
