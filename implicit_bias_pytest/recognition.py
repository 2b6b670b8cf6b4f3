"""Whether a file declares one of our claims, told from syntax trees alone. Nothing is run."""

import ast
import importlib.util
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_UNREADABLE = (OSError, SyntaxError, ValueError, RecursionError, MemoryError)
_OURS = ("verify.claims.Claim", "verify.claims.claim.Claim")
_OUR_FILE = "certificates/certificate.schema.json"


def is_claim_file(path: Path, project: Path) -> bool:
    """Whether the file assigns a call of our ``Claim``, under any name, at its top level."""
    source = b""
    try:
        if path.suffix != ".py" or b"Claim" not in (source := path.read_bytes()):
            return False
        called = [name for name in _Names(path).called if "Claim" in name.rpartition(".")[2]]
    except _UNREADABLE:
        # Loading it will say what is wrong.
        is_ours = re.search(rb"^(from|import) verify\.claims\b", source, re.MULTILINE)
        called = [*_OURS] if is_ours else []
    if not called:
        return False
    # A script may put any folder near it on the path.
    above = [parent for parent in path.parents if parent.is_relative_to(project)] or [path.parent]
    homes = [*above, *(home for parent in above for home in sorted(parent.glob("*/")))]
    seen: set[tuple[Path, str]] = set()
    declares = any(_leads_to_ours(name, path, homes, seen) for name in called)
    return declares and not _has_its_own_verify(path.parent, homes)


class _Names:
    """What a file's names stand for, as dotted names from outside it, and which it calls."""

    def __init__(self, path: Path) -> None:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(path.read_bytes())
        self.bound: dict[str, list[str]] = {}
        self.called: list[str] = []
        self._starred: list[str] = []
        for node in _statements(tree.body):
            self._enter(node, node.col_offset == 0)

    def meanings(self, dotted: str) -> list[str]:
        """A name that is not bound may come from any ``import *``."""
        first, dot, rest = dotted.partition(".")
        found = self.bound.get(first, [prefix + first for prefix in self._starred])
        return [name + dot + rest for name in found]

    def _enter(self, node: ast.stmt, is_outermost: bool) -> None:
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    top = alias.name.partition(".")[0]
                    self.bound[alias.asname or top] = [alias.name if alias.asname else top]
            case ast.ImportFrom(module, aliases, level):
                prefix = "." * level + (f"{module}." if module else "")
                self._starred += [prefix] * (aliases[0].name == "*")
                self.bound |= {one.asname or one.name: [prefix + one.name] for one in aliases}
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if isinstance(value, ast.Call) and is_outermost:
                    self.called += self._of(value.func)
                self.bound[ast.unparse(target)] = self._of(value)
            case ast.ClassDef(name, bases):
                self.bound[name] = [meaning for base in bases for meaning in self._of(base)]
            case ast.FunctionDef(name):
                self.bound[name] = []

    def _of(self, value: ast.expr) -> list[str]:
        match value:
            case ast.Name(name):
                return self.meanings(name)
            case ast.Attribute(owner, name):
                return [f"{meaning}.{name}" for meaning in self._of(owner)]
            case ast.Call(function, [ast.Constant(str(module)), *_]):
                importers = {"pytest.importorskip", "importlib.import_module"}
                return [module] if importers.intersection(self._of(function)) else []
        return []


def _statements(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in block:
        if isinstance(node, ast.Try):
            yield from _statements(node.body + node.orelse)
        else:
            yield from _statements(node.body) if isinstance(node, ast.If | ast.With) else [node]


def _leads_to_ours(
    name: str, importer: Path, homes: list[Path], seen: set[tuple[Path, str]]
) -> bool:
    """Follow a dotted name through the modules that pass it on."""
    words = name.lstrip(".").split(".")
    level = len(name) - len(name.lstrip("."))
    if words[0] == "verify" and not level:
        return name in _OURS
    folders = [*importer.parents][level - 1 : level] or [*_importable(words[0]), *homes]
    for count in reversed(range(0 if level else 1, len(words))):
        for file in _files_of(words[:count], folders):
            if (file, words[count]) not in seen:
                seen.add((file, words[count]))
                with suppress(*_UNREADABLE):
                    meanings = _Names(file).meanings(".".join(words[count:]))
                    return any(_leads_to_ours(one, file, homes, seen) for one in meanings)
    return False


def _importable(top: str) -> list[Path]:
    """The folders from which Python would import this module or package."""
    with suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(top):
            places = spec.submodule_search_locations or filter(None, [spec.origin])
            return [Path(place).parent for place in places]
    return []


def _files_of(module: list[str], folders: Iterable[Path]) -> Iterator[Path]:
    for stem in (folder.joinpath(*module) for folder in folders):
        yield from filter(os.path.isfile, (stem / "__init__.py", Path(f"{stem}.py")))


def _has_its_own_verify(folder: Path, homes: list[Path]) -> bool:
    """Whether ``verify`` means another module here: on the path, beside the file, or near it."""
    if "verify" in sys.modules and not _importable("verify"):
        return True  # It is a mock, say.
    found = [*_files_of(["verify"], [folder, *_importable("verify")])]
    packages = [file.parent for file in found]
    for home in homes:
        for file in _files_of(["verify", "claims"], [home]):
            # A user may keep claims of ours in a file of that name.
            with suppress(*_UNREADABLE):
                if _Names(file).bound.get("Claim", [_OURS[0]]) != [_OURS[0]]:
                    packages.append(home / "verify")
    # Any copy of the workbench will do: a checkout may lie beside an installed one.
    return any(not (package / _OUR_FILE).exists() for package in packages)
