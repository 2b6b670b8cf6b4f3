"""A digest of the code that decides a run, so that its results are never mixed with another's."""

import ast
import contextlib
import hashlib
import importlib.metadata
import modulefinder
import os
import platform
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from verify.claims import Claim
from verify.files import content_of
from verify.model import Problem
from verify.papers import PAPER
from verify.runner import discovery
from verify.user_code import files_behind

_LIBRARIES = ("python-flint", "mpmath", "sympy", "hypothesis", "z3-solver")
_PACKAGE = Path(__file__).resolve().parents[1]
_READER = re.compile(r"(load|read|genfromtxt)[^.]*$")


def versions() -> dict[str, str]:
    """The versions of Python and of the libraries that results depend on."""
    names = ("implicit-bias-workbench", *_LIBRARIES)
    found = {name: importlib.metadata.version(name) for name in names}
    return found | {"python": platform.python_version()}


def fingerprint(claims: Iterable[Claim]) -> str:
    """Covers the workbench, its libraries' versions, the claim files and what they read."""
    own = {claim.path for claim in claims if not discovery.is_built_in(claim)}
    folder = PAPER.folder
    files = [*_PACKAGE.rglob("*.py"), *folder.rglob("*.py"), *folder.rglob("*.v")]
    return _digest([*files, *_with_inputs(own)], repr(versions()))


def rule_digest(problem: Problem) -> str:
    """Covers the file of a user's rule and what it reads. Other rules have none."""
    path = None if problem.rule.built_in else problem.rule.source[0]
    return "" if path is None else _digest(_with_inputs([path]))


def _digest(files: Iterable[Path], more: str = "") -> str:
    digests = sorted({hashlib.sha256(content_of(file) or b"").digest() for file in files})
    return hashlib.sha256(b"".join(digests) + more.encode()).hexdigest()


def _with_inputs(paths: Iterable[Path]) -> set[Path]:
    """Users' Python files, and the code and data behind them."""
    found, waiting = set[Path](), list(paths)
    while waiting:
        if (path := waiting.pop().resolve()) not in found:
            found.add(path)
            if path.suffix == ".py":
                # A file that is half edited, or gone, shows in its own digest.
                with contextlib.suppress(OSError, SyntaxError, ValueError):
                    waiting += [*files_behind(path), *_with_imports(path), *_named_in(path)]
    return found


def _named_in(path: Path) -> Iterator[Path]:
    """Files named in a call such as ``load_rule`` or ``np.loadtxt``, which may run in a check."""
    for call in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(call, ast.Call) and _READER.search(ast.unparse(call.func)):
            for node in ast.walk(call):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    name = re.sub(r"(?<=\.py):\w+$", "", node.value)
                    yield from filter(os.path.isfile, (Path(name), path.parent / name))


def _with_imports(path: Path) -> list[Path]:
    """A file, and what it imports from outside the installed libraries."""
    installed = (sys.prefix, sys.base_prefix)
    places = [str(path.parent), *(entry for entry in sys.path if not entry.startswith(installed))]
    finder = modulefinder.ModuleFinder(places, excludes=["verify"])
    finder.run_script(str(path))
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return [Path(file) for file in files if file]
