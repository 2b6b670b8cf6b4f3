"""``verify claims``."""

import click

from verify.cli.output import json_option, show


@click.command("claims")
@json_option
def command(as_json: bool) -> None:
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
