"""The commands that open stored files, and those that list what is built in."""

from pathlib import Path

import click

import verify
from verify.cli.on_claims import collection_option
from verify.cli.output import FOLDER, PATH, show, wants_json
from verify.cli.writing import destination, fresh_option


@click.command
@click.argument("file", type=PATH)
def recheck_command(file: Path) -> int:
    """Check a certificate that certify wrote.

    Exit status: 0 if it proves its statement, 1 if it does not, 2 if FILE is not a certificate.
    """
    return show(verify.recheck(file))


@click.command(short_help="Run a saved counterexample again.")
@click.argument("file", type=PATH)
@click.option("--claim-file", type=PATH, help="Where the claim is now.")
def replay_command(file: Path, claim_file: Path | None) -> int:
    """Run a saved counterexample again. The exit status is 1 if it still breaks its claim."""
    return show(verify.replay(file, claim_file))


@click.command(short_help="Rebuild the pages from stored results.")
@click.argument("results", type=PATH, metavar="RESULTS.json")
@click.option("--out", type=FOLDER, help="By default beside a results.json, or else reports.")
@fresh_option
def report_command(results: Path, out: Path | None, fresh: bool) -> None:
    """Rebuild the pages from stored results. Nothing is checked again."""
    from verify.commands.report import read_results

    found = read_results(results)
    beside = results.parent if results.name == "results.json" else Path("reports")
    folder = destination(out or (results if results.is_dir() else beside), fresh)
    verify.write_report(found, folder, source=results if results.is_dir() else results.parent)
    index = str(folder / "index.html")
    answer = {"schema": 1, "index": index, "counts": found.counts()}
    show(answer if wants_json() else f"report: {index}")


@click.command
@collection_option
def claims_command(collection: str) -> None:
    """List the built-in claims."""
    claims = verify.built_in_claims(collection)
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
    show({"schema": 1, "claims": listed} if wants_json() else text)


@click.command
def datasets_command() -> None:
    """List the built-in datasets."""
    from verify.commands.datasets import built_in_datasets

    show(built_in_datasets())
