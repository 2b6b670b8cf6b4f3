"""Whether a file declares one of our claims, told from syntax trees alone. Nothing is run."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

_UNREADABLE = (OSError, SyntaxError, ValueError, RecursionError, MemoryError)


def is_claim_file(path: Path, project: Path) -> bool:
    """Whether the file assigns a call of our ``Claim``, under any name, at its top level."""
    source = b""
    try:
        if path.suffix != ".py" or b"Claim" not in (source := path.read_bytes()):
            return False
        declares = _read(path, {})[1]
    except _UNREADABLE:
        # Loading it will say what is wrong.
        declares = re.search(rb"^(from|import) verify\.claims\b", source, re.MULTILINE) is not None
    return declares and not _has_its_own_verify(path.parent, project)


def _read(path: Path, seen: dict[Path, set[str]]) -> tuple[set[str], bool]:
    """The dotted names that mean our ``Claim`` in a file, and whether it assigns a call of one."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(path.read_bytes())
    names, declares = seen.setdefault(path, set()), False

    def bind(name: str, meanings: set[str], old: str) -> None:
        """``name`` now stands for what ``old`` does among ``meanings``."""
        new = {name + one.removeprefix(old) for one in meanings if f"{one}.".startswith(f"{old}.")}
        names.difference_update({one for one in names if f"{one}.".startswith(f"{name}.")})
        names.update(new)

    for node in _statements(tree):
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    bind(alias.asname or alias.name, _offered(alias.name, path, seen), alias.name)
            case ast.ImportFrom(module, aliases, level):
                offered = _offered(module := "." * level + (module or ""), path, seen)
                for alias in aliases:
                    if alias.name == "*":
                        names.update(one.removeprefix(f"{module}.") for one in offered)
                    else:
                        bind(alias.asname or alias.name, offered, f"{module}.{alias.name}")
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                declares |= isinstance(value, ast.Call) and ast.unparse(value.func) in names
                bind(ast.unparse(target), names, ast.unparse(value))
            case ast.ClassDef(name, [base, *_]):
                bind(name, names, ast.unparse(base))
            case ast.ClassDef(name) | ast.FunctionDef(name):
                names.discard(name)
    return names, declares


def _statements(block: ast.Module | ast.Try | ast.If | ast.With) -> Iterator[ast.stmt]:
    for node in block.body:
        yield from _statements(node) if isinstance(node, ast.Try | ast.If | ast.With) else [node]


def _offered(module: str, importer: Path, seen: dict[Path, set[str]]) -> set[str]:
    """The full names of our ``Claim`` in a module: one of ours, or a neighbour of the importer."""
    if module.partition(".")[0] == "verify":
        return {"verify.claims.Claim", "verify.claims.claim.Claim"}
    if (file := _file_of(module, importer.parent)) is None:
        return set()
    if file not in seen:
        with suppress(*_UNREADABLE):
            _read(file, seen)
    return {f"{module}.{name}" for name in seen.get(file, ())}


def _file_of(module: str, folder: Path) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    return next((f for f in (stem / "__init__.py", Path(f"{stem}.py")) if f.is_file()), None)


def _has_its_own_verify(folder: Path, project: Path) -> bool:
    """Whether ``verify`` means another module here: on the path, beside the file, or above it."""
    above = [parent for parent in folder.parents if parent.is_relative_to(project)]
    homes = [home for parent in above for home in (parent, parent / "src")]
    found = [_file_of("verify", folder), *(_file_of("verify.claims", home) for home in homes)]
    if "verify" in sys.modules:
        found.append(Path(getattr(sys.modules["verify"], "__file__", None) or ""))
    elif (spec := PathFinder.find_spec("verify")) and spec.origin:
        found.append(Path(spec.origin))
    # Any copy of the workbench will do: a checkout may lie beside an installed one.
    packages = (f.parent.parent if f.parent.name == "claims" else f.parent for f in found if f)
    return any(not (package / "papers" / "soudry2018").is_dir() for package in packages)
