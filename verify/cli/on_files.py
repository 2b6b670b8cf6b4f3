"""The commands that open stored files, and those that list what is built in."""

from pathlib import Path

import click

from verify.cli.output import json_option, show


@click.command
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def recheck_command(file: Path, as_json: bool) -> int:
    """Check a certificate that certify wrote.

    Exit status: 0 if it proves its statement, 1 if it does not, 2 if FILE is not a certificate.
    """
    from verify.commands.recheck import recheck

    return show(recheck(file), as_json)


@click.command(short_help="Run a saved counterexample again.")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--claim-file", type=click.Path(path_type=Path), help="Where the claim is now.")
@json_option
def replay_command(file: Path, claim_file: Path | None, as_json: bool) -> int:
    """Run a saved counterexample again. The exit status is 1 if it still breaks its claim."""
    from verify.commands.replay import replay

    return show(replay(file, claim_file), as_json)


@click.command(short_help="Rebuild the pages from stored results.")
@click.argument("results", type=click.Path(path_type=Path), metavar="RESULTS.json")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write the pages; by default beside a results.json, or else reports.",
)
@json_option
def report_command(results: Path, out: Path | None, as_json: bool) -> None:
    """Rebuild the pages from stored results. Nothing is checked again."""
    from verify.commands.report import read_results, write_report

    found = read_results(results)
    beside = results.parent if results.name == "results.json" else Path("reports")
    folder = out or (results if results.is_dir() else beside)
    write_report(found, folder)
    index = str(folder / "index.html")
    answer = {"schema": 1, "index": index, "counts": found.counts()}
    show(answer if as_json else f"report: {index}", as_json)


@click.command
@json_option
def claims_command(as_json: bool) -> None:
    """List the built-in claims."""
    from verify.runner import discovery

    claims = discovery.built_in_claims()
    listed = [
        {
            "id": claim.id,
            "title": claim.title,
            "source": claim.source,
            "mark": claim.mark,
            "uses": list(claim.uses),
            "assumes": [assumption.name for assumption in claim.assumes],
        }
        for claim in claims
    ]
    width = max(len(claim.id) for claim in claims)
    text = "\n".join(f"{claim.id:{width}}  {claim.title} ({claim.source})" for claim in claims)
    show({"schema": 1, "claims": listed} if as_json else text, as_json)


@click.command
@json_option
def datasets_command(as_json: bool) -> None:
    """List the built-in datasets."""
    from verify.commands.datasets import built_in_datasets

    result = built_in_datasets()
    show(result, as_json)
