"""The record that our statements were compared with the claims' printed text.

Coq notices a proof that proves too little. It cannot notice a statement or a definition that was
weakened, so each file that a referee must trust has a digest in ``compared.txt``.
"""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from verify.errors import InternalFault
from verify.formal.sources import Source

RECORD = "compared.txt"
RENEW = "python tools/formal.py compared"

_TRUSTED = re.compile(r"(.*/)?(Definitions|Statements)\.v|Controls\.v|Examples\.v")


def trusted(sources: Iterable[Source]) -> list[Source]:
    """Our statement files among these, and every file whose names they import."""
    found = [source for source in sources if source.ours and _TRUSTED.fullmatch(source.name)]
    for source in found:  # The list grows as it is walked.
        found += [file for file in dict.fromkeys(source.imports) if file not in found]
    return found


def require_compared(source: Source, ours: Path) -> None:
    """Raise if a trusted file beneath this one is not the one that was compared."""
    try:
        lines = (ours / RECORD).read_text(errors="replace").splitlines()
    except OSError:
        lines = []
    for file in trusted(source.closure):
        if line(file) not in lines:
            raise InternalFault(
                f"{file.name} has changed since it was compared with the printed statements. "
                f"Restore it, or compare them again and run: {RENEW}"
            )


def line(source: Source) -> str:
    """What the record says of one file."""
    digest = hashlib.sha256(" ".join(source.code.split()).encode()).hexdigest()
    return f"{digest}  {source.name}"
