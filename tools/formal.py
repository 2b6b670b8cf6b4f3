"""For maintainers of the Coq development: ``python tools/formal.py``."""

import os
import shutil
from pathlib import Path

import click

from verify.errors import VerifyError
from verify.files import write_atomically
from verify.formal import compared
from verify.formal.compiler import LOAD_PATH, Rejected, run, workspace
from verify.formal.kernel import Kernel, Request
from verify.formal.sources import Source, Sources

_folder = click.argument(
    "folder",
    default="theorems/formal",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)


_HEADING = f"""\
# Digests of the trusted files, without their comments and layout, as they stood when a model last
# compared them with the claims' printed statements. After comparing again, run:
#     {compared.RENEW}
"""


def record(sources: list[Source]) -> str:
    """The text of the record for these files as they stand."""
    files = sorted(compared.trusted(sources), key=lambda file: file.name)
    return _HEADING + "".join(f"{compared.line(file)}\n" for file in files)


@click.group()
def main() -> None:
    """Look after the Coq development in FOLDER, by default theorems/formal."""


@main.command("compared")
@_folder
def renew(folder: Path) -> None:
    """Record that you compared the trusted files with the claims' printed statements."""
    try:
        write_atomically(folder / compared.RECORD, record(Sources(folder).all_ours()))
    except VerifyError as error:
        raise click.ClickException(str(error)) from None


@main.command()
@_folder
def coqchk(folder: Path) -> None:
    """Compile every file, audit every stated theorem, and run Coq's independent checker."""
    try:
        click.echo(_recheck(Kernel(folder), os.cpu_count() or 1))
    except (VerifyError, Rejected) as error:
        raise click.ClickException(str(error)) from None


def _recheck(kernel: Kernel, jobs: int) -> str:
    compiler = kernel.compiler
    checker = shutil.which("coqchk", path=compiler.path.parent) if compiler else None
    if checker is None:
        raise click.ClickException("this needs coqc, and coqchk beside it.")
    sources = kernel.sources.all_ours()
    kernel.make(sources, jobs)
    stated = tuple(name for source in compared.trusted(sources) for name in source.theorems())
    if isinstance(outcome := kernel.check([Request(stated)], jobs)[0], VerifyError):
        raise outcome
    # With -norec, the standard library is taken as it was installed.
    modules = [word for source in sources for word in ("-norec", source.module)]
    with workspace(kernel.compiled(sources)) as folder:
        run(Path(checker), "-silent", *LOAD_PATH, *modules, folder=folder)
    return f"coqchk accepts {len(sources)} files, which state {len(stated)} theorems."


if __name__ == "__main__":
    main()
