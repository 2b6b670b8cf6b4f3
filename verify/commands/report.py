"""``verify report``: pages from stored results."""

import os
from pathlib import Path

from msgspec.structs import replace

from verify.files import content_of
from verify.papers import PAPER
from verify.progress import tell
from verify.records.results import SCHEMA, Results
from verify.records.storage import encode, load
from verify.report import render
from verify.report.folder import RESULTS, publish, stored_results, writing


def read_results(path: str | Path) -> Results:
    """Open a ``results.json`` of this or any earlier release, or the folder that holds it."""
    file = Path(path) / RESULTS if Path(path).is_dir() else Path(path)
    return load(file, Results, SCHEMA, "the results of `verify check` or `verify fuzz`")


def write_report(results: Results, out: str | Path, source: str | Path | None = None) -> None:
    """Write ``results.json``, the pages, the plots' CSV files, a summary and a table to ``out``.

    Each file is replaced atomically. Pages of an earlier report go, its results are kept under
    another name, and other files stay. Saved counterexamples are copied from the folder ``source``.
    """
    out = Path(out)
    with writing(out):
        if source is not None and not os.path.samefile(source, out):
            results = _with_counterexamples(results, Path(source), out)
        write_pages(results, out)


def write_pages(results: Results, out: Path) -> None:
    """``write_report``, for a caller that is already ``writing`` to the folder."""
    tell("writing the report")
    # Results that were read from this folder stay as they are, with any keys that we do not know.
    stored = content_of(out / RESULTS) if stored_results(out) == results else None
    results = replace(results, paper=results.paper or PAPER.record())
    files = {RESULTS: stored or encode(results)}
    linked = [c if os.path.isfile(out / c.saved) else replace(c, saved="") for c in results.claims]
    try:
        pages = render(replace(results, claims=linked), out)
        files |= {name: text.encode() for name, text in pages.items()}
    finally:
        # The results of a long run are worth keeping even if drawing them is interrupted.
        publish(files, out)


def _with_counterexamples(results: Results, source: Path, out: Path) -> Results:
    """Copy the files that the results name. A copy has another name if its own is taken."""
    from verify.runner.saving import FOLDER, copy_counterexample

    def copied(name: str) -> str:
        return copy_counterexample(name, source, out)

    claims = [
        replace(c, saved=f"{FOLDER}/{copied(c.saved.removeprefix(f'{FOLDER}/'))}") if c.saved else c
        for c in results.claims
    ]
    coverage = results.coverage
    coverage = coverage and replace(coverage, saved=list(map(copied, coverage.saved)))
    return replace(results, claims=claims, coverage=coverage)
