"""``verify report``."""

from pathlib import Path

import click

from verify.cli.output import json_option, show


@click.command("report", short_help="Rebuild the pages from stored results.")
@click.argument("results", type=click.Path(path_type=Path), metavar="RESULTS.json")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write the pages; by default beside a results.json, or else reports.",
)
@json_option
def command(results: Path, out: Path | None, as_json: bool) -> None:
    """Rebuild the pages from stored results. Nothing is checked again."""
    from verify.commands.report import read_results, write_report

    found = read_results(results)
    beside = results.parent if results.name == "results.json" else Path("reports")
    folder = out or (results if results.is_dir() else beside)
    write_report(found, folder)
    index = str(folder / "index.html")
    answer = {"schema": 1, "index": index, "counts": found.counts()}
    show(answer if as_json else f"report: {index}", as_json)
