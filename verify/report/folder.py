"""Replacing the report in a folder that may also hold an earlier report, and a user's own files.

A manifest holds the digest of each file that a report wrote. Only a file that still has such a
digest is ever removed or overwritten.
"""

import contextlib
import hashlib
import itertools
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from verify.errors import InputError
from verify.files import write_atomically
from verify.records.results import SCHEMA, Results
from verify.records.storage import load, save

RESULTS = "results.json"
MANIFEST = ".report-files.json"
_INSIDE = re.compile(r"([a-z]+/)?[A-Za-z0-9][A-Za-z0-9_.-]*")


class _Manifest(msgspec.Struct):
    schema: int
    files: dict[str, list[str]]


def publish(files: Mapping[str, bytes], out: Path) -> None:
    """Write each file atomically, then remove what is left of the earlier report.

    A user's file that has one of the names is kept, as ``NAME.1.bak``.
    """
    earlier = _earlier(out)
    now = {name: [_digest(content)] for name, content in files.items()}
    # Should this run be cut short, the next one must know the files of both.
    both = {name: [*earlier.get(name, ()), *now.get(name, ())] for name in earlier | now}
    save(_Manifest(1, both), out / MANIFEST)
    try:
        for name, content in files.items():
            if (out / name).is_file() and not _ours(out / name, both[name]):
                _set_aside(out / name)
            write_atomically(out / name, content)
        for name in earlier.keys() - now.keys():
            if (out / name).is_file() and _ours(out / name, earlier[name]):
                (out / name).unlink(missing_ok=True)
                with contextlib.suppress(OSError):
                    (out / name).parent.rmdir()
    except OSError as error:
        raise InputError(f"cannot replace {error.filename}: {error.strerror}.") from None
    save(_Manifest(1, now), out / MANIFEST)


def _earlier(out: Path) -> dict[str, list[str]]:
    try:
        files = load(out / MANIFEST, _Manifest, 1, "a list of files").files
    except InputError:
        return {}
    return {name: digests for name, digests in files.items() if _INSIDE.fullmatch(name)}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _ours(path: Path, digests: list[str]) -> bool:
    if _digest(path.read_bytes()) in digests:
        return True
    if path.name == RESULTS:
        with contextlib.suppress(InputError):
            return bool(load(path, Results, SCHEMA, "results"))
    return False


def _set_aside(path: Path) -> None:
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    path.rename(next(name for name in names if not name.exists()))
