"""A digest of the code that decides a run, so that its results are never mixed with another's."""

import hashlib
import importlib.metadata
import modulefinder
import platform
import sys
from collections.abc import Iterable
from pathlib import Path

from verify.claims import Claim
from verify.papers import PAPER
from verify.runner import discovery

_LIBRARIES = ("python-flint", "mpmath", "sympy", "hypothesis", "z3-solver")
_PACKAGE = Path(__file__).resolve().parents[1]


def versions() -> dict[str, str]:
    """The versions of Python and of the libraries that results depend on."""
    names = ("implicit-bias-workbench", *_LIBRARIES)
    found = {name: importlib.metadata.version(name) for name in names}
    return found | {"python": platform.python_version()}


def fingerprint(claims: Iterable[Claim]) -> str:
    """Covers the workbench, its libraries' versions, the claim files and what they import."""
    own = sorted({claim.path for claim in claims if not discovery.is_built_in(claim)})
    folder = PAPER.folder
    files = [*_PACKAGE.rglob("*.py"), *folder.rglob("*.py"), *folder.rglob("*.v")]
    files += [file for path in own for file in _with_imports(path)]
    digests = sorted({hashlib.sha256(file.read_bytes()).digest() for file in files})
    return hashlib.sha256(b"".join(digests) + repr(versions()).encode()).hexdigest()


def _with_imports(path: Path) -> list[Path]:
    """A claim file, and what it imports from outside the installed libraries."""
    installed = (sys.prefix, sys.base_prefix)
    places = [str(path.parent), *(entry for entry in sys.path if not entry.startswith(installed))]
    finder = modulefinder.ModuleFinder(places, excludes=["verify"])
    finder.run_script(str(path))
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return [Path(file) for file in files if file]
