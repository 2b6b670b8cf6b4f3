"""``verify report``: pages from stored results."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from verify.papers import PAPER
from verify.records.results import SCHEMA, Results
from verify.records.storage import load
from verify.report import render
from verify.report.folder import RESULTS, publish


def read_results(path: str | Path) -> Results:
    """Open a ``results.json`` of this or any earlier release, or the folder that holds it."""
    file = Path(path) / RESULTS if Path(path).is_dir() else Path(path)
    return load(file, Results, SCHEMA, "the results of `verify check` or `verify fuzz`")


def write_report(results: Results, out: str | Path) -> None:
    """Write ``results.json``, the pages, the plots' CSV files, a summary and a table to ``out``.

    Each file is replaced atomically. Pages of an earlier report go, and other files stay.
    """
    results = replace(results, paper=results.paper or PAPER.record())
    files = {RESULTS: msgspec.json.encode(results) + b"\n"}
    try:
        files |= {name: text.encode() for name, text in render(results).items()}
    finally:
        # The results of a long run are worth keeping even if drawing them is interrupted.
        publish(files, Path(out))
