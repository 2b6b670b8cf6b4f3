"""The folder of a report, which may also hold earlier results and a user's own files.

A manifest holds the digest of each file that a report wrote. Only a file that still has such a
digest is ever removed or overwritten, and the results that it was drawn from are kept.
"""

import contextlib
import hashlib
import itertools
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from verify import files
from verify.errors import InputError
from verify.records.results import SCHEMA, Results
from verify.records.storage import decode, load, save

RESULTS = "results.json"
MANIFEST = ".report-files.json"
_INDEX = "index.html"
_PAGES = ("index", "coverage", "datasets", "errata", "glossary")
_AT_THE_TOP = (*(f"{page}.html" for page in _PAGES), "summary.md", "verdicts.tex")
_OUR_TITLE = b"Implicit bias workbench</title>"
_INSIDE = re.compile(r"([a-z]+/)?[A-Za-z0-9][A-Za-z0-9_.-]*")


class _Manifest(msgspec.Struct):
    schema: int
    files: dict[str, list[str]]


@contextlib.contextmanager
def writing(out: Path, pages: bool = True) -> Iterator[None]:
    """Be the folder's only writer, of results and perhaps ``pages``.

    Raises at once if it has another, or if a file that is not ours is in the way.
    """
    with files.locked(out):
        if os.path.exists(out / RESULTS) and not _ours(out / RESULTS, []):
            raise files.refusal(out / RESULTS, "holds no results that this release can read")
        if pages:
            _require_own_pages(out)
        yield


def _require_own_pages(out: Path) -> None:
    earlier = _earlier(out)
    # A copy of a report may lack the manifest.
    is_copy = not earlier and _OUR_TITLE in (files.content_of(out / _INDEX) or b"")
    for name in dict.fromkeys((*_AT_THE_TOP, *earlier)):
        path = out / name
        is_foreign = os.path.exists(path) and not (is_copy or name in earlier or _ours(path, []))
        if is_foreign or files.is_input(path):
            raise files.refusal(path, "was not written by the workbench")


def keep_results(out: Path, successor: bytes = b"") -> Path | None:
    """Keep the folder's results under another name, unless ``successor`` has the same findings."""
    content = files.content_of(out / RESULTS)
    if not content or _findings(content) == _findings(successor):
        return None
    kept = files.keep(out / RESULTS, content, _findings)
    name = f"./{kept}" if str(kept).startswith("-") else str(kept)
    command = ["verify", "report", name, "--out", name.removesuffix(".json"), "--fresh"]
    found = stored_results(out)
    is_stopped = found is not None and found.coverage is not None and not found.coverage.complete
    files.NOTES.warning(
        "the earlier results are kept. For their pages%s: %s",
        ", in a folder where fuzz --resume can go on" * is_stopped,
        shlex.join(command),
    )
    return kept


def _findings(content: bytes) -> bytes:
    """Stored results, apart from when the run was and how long it took."""
    try:
        found = msgspec.json.decode(content, type=dict)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return content
    found.pop("created", None)
    if isinstance(found.get("coverage"), dict):
        found["coverage"].pop("seconds", None)
    return msgspec.json.encode(found)


def publish(pages: Mapping[str, bytes], out: Path) -> None:
    """Write each file atomically, then remove what is left of the earlier report.

    The caller is ``writing``. An edited page, or any file in the way, is kept as ``NAME.1.bak``.
    """
    earlier = _earlier(out)
    now = {name: [_digest(content)] for name, content in pages.items()}
    # Should this run be cut short, the next one must know the files of both.
    both = {name: [*earlier.get(name, ()), *now.get(name, ())] for name in earlier | now}
    save(_Manifest(1, both), out / MANIFEST)
    moved = []
    try:
        for name, content in pages.items():
            path = out / name
            if files.content_of(path) == content:
                continue
            if files.is_input(path):
                files.NOTES.warning("%s is an input, so the report goes without that file.", path)
                continue
            if os.path.exists(path) and not _ours(path, both[name]):
                moved.append(_set_aside(path))
            elif name == RESULTS:
                keep_results(out, content)
            files.write_atomically(path, content)
        for name in earlier.keys() - now.keys():
            if _ours(out / name, earlier[name]) and not files.is_input(out / name):
                (out / name).unlink(missing_ok=True)
                with contextlib.suppress(OSError):
                    (out / name).parent.rmdir()
    except OSError as error:
        raise files.unwritable(error.filename, error) from None
    finally:
        if moved:
            others = f", and {len(moved) - 1} more likewise" * (len(moved) > 1)
            files.NOTES.warning("a file that was in the way is kept as %s%s.", moved[0], others)
    save(_Manifest(1, now), out / MANIFEST)


def _earlier(out: Path) -> dict[str, list[str]]:
    try:
        listed = load(out / MANIFEST, _Manifest, 1, "a list of files").files
    except InputError:
        return {}
    return {name: digests for name, digests in listed.items() if _INSIDE.fullmatch(name)}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def stored_results(out: Path) -> Results | None:
    """The results in the folder, if it has any."""
    with contextlib.suppress(InputError):
        return decode(files.content_of(out / RESULTS) or b"", Results, SCHEMA, RESULTS, "results")
    return None


def _ours(path: Path, digests: list[str]) -> bool:
    """An empty file has nothing to lose. A campaign writes its results with no manifest."""
    content = files.content_of(path)
    if content is None:
        return False
    if not content or _digest(content) in digests:
        return True
    return path.name == RESULTS and stored_results(path.parent) is not None


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))
