"""Loading claim files by path: the built-in ones and users' own, through the same door."""

import contextlib
import difflib
import graphlib
import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

from verify.claims import Claim, Definition
from verify.errors import InputError
from verify.records.results import Mark

Targets: TypeAlias = Sequence[str | Path | Claim] | str | Path | Claim
"""Claims, or their ids, or the files and folders that hold them."""

_PREFIX = "verify_claim_file_"


def builtin_folder() -> Path:
    """The paper's claim files: the checkout's folder, or else the copy inside the wheel."""
    package = Path(__file__).resolve().parents[1]
    shipped = package / "theorems"
    return shipped if shipped.is_dir() else package.parent / "theorems"


def is_built_in(claim: Definition) -> bool:
    """Whether this is one of the paper's claims, and not a user's."""
    return claim.path.is_relative_to(builtin_folder())


def mark_of(entry: Definition) -> Mark:
    """How a statement relates to the paper. A user's file cannot speak for the paper."""
    return entry.mark if is_built_in(entry) else "user"


def load_module(path: Path) -> ModuleType:
    """Run a claim file, once for each content that it and its neighbours have."""
    path = path.resolve()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    name = _PREFIX + hashlib.sha256(bytes(path) + source).hexdigest()[:16]
    if name in sys.modules and _is_current(sys.modules[name]):
        return sys.modules[name]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        with _own_neighbours(path.parent) as read:
            exec(compile(importlib.util.decode_source(source), path, "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise InputError(f"{path} does not load: {describe(error, path)}") from error
    vars(module)["__neighbours__"] = read
    return module


def _is_current(module: ModuleType) -> bool:
    read = vars(module).get("__neighbours__", {})
    return all(file.is_file() and file.read_bytes() == source for file, source in read.items())


@contextlib.contextmanager
def _own_neighbours(folder: Path) -> Iterator[dict[Path, bytes]]:
    """Let a file import its neighbours, as a script may, and note their sources.

    They are then forgotten, so that a file elsewhere, or after an edit, gets its own.
    """
    read: dict[Path, bytes] = {}
    before, compiled = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True  # Python takes an edit within the second for no edit.
    try:
        yield read
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = compiled
        for name in sys.modules.keys() - before:
            file, top = getattr(sys.modules[name], "__file__", None), name.partition(".")[0]
            home = file and (
                folder / f"{top}.py" == Path(file) or folder / top in Path(file).parents
            )
            if file and home and top != "verify":
                read[Path(file)] = Path(file).read_bytes()
                del sys.modules[name]


def describe(error: BaseException, path: Path) -> str:
    """An exception in one line, with the last line of the claim file that it passed through."""
    lines = [
        f.lineno for f in traceback.extract_tb(error.__traceback__) if Path(f.filename) == path
    ]
    place = f" ({path.name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{place}"


def declared_in(path: Path) -> list[Definition]:
    """The claims and definitions of one file, or of every file in a folder, in reading order."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*.py") if not file.name.startswith("_"))
        return [entry for file in files for entry in declared_in(file)]
    values = vars(load_module(path)).values()
    return list(dict.fromkeys(value for value in values if isinstance(value, Definition)))


def find(path: Path, claim_id: str) -> Claim:
    """One claim of one file. Other processes are told of a claim in this way."""
    for entry in declared_in(path):
        if isinstance(entry, Claim) and entry.id == claim_id:
            return entry
    raise InputError(f'{path} has no claim "{claim_id}" at its top level.')


def was_loaded(claim: Definition) -> bool:
    """Whether ``find`` can reach this claim, which it cannot for one made in a notebook."""
    modules = (module for name, module in list(sys.modules.items()) if name.startswith(_PREFIX))
    own = (module for module in modules if module.__file__ == str(claim.path))
    return any(value is claim for module in own for value in vars(module).values())


def built_in_claims() -> list[Claim]:
    """The paper's claims, in its order."""
    return [entry for entry in declared_in(builtin_folder()) if isinstance(entry, Claim)]


def glossary() -> list[Definition]:
    """The built-in definitions."""
    return [entry for entry in declared_in(builtin_folder()) if not isinstance(entry, Claim)]


def select(
    targets: Targets, neighbours: Iterable[Claim] = ()
) -> tuple[list[Claim], list[Definition]]:
    """The claims that ids, files and folders name (all built-in ones if none), and the glossary.

    They may use each other, the built-in claims, their own files' entries, and ``neighbours``.
    """
    targets = [targets] if isinstance(targets, str | Path | Claim) else targets
    known = {entry.id: entry for entry in _distinct(declared_in(builtin_folder()))}
    chosen: list[Definition] = [] if targets else list(known.values())
    for target in targets:
        if isinstance(target, Claim):
            chosen.append(target)
        elif isinstance(target, str) and target in known:
            chosen.append(known[target])
        elif Path(target).suffix == ".py" or Path(target).is_dir():
            chosen += declared_in(Path(target))
        else:
            close = difflib.get_close_matches(str(target), known, n=1)
            hint = f'Did you mean "{close[0]}"?' if close else "`verify claims` lists them."
            raise InputError(f'"{target}" is neither a claim nor a .py file. {hint}')
        if not any(isinstance(entry, Claim) for entry in chosen):
            raise InputError(f"{target} holds no claim to check.")
    beside = [e for c in chosen if was_loaded(c) for e in declared_in(c.path)] if targets else []
    known |= {entry.id: entry for entry in (*neighbours, *beside, *_distinct(chosen))}
    validate_uses(known, chosen)
    claims = [entry for entry in dict.fromkeys(chosen) if isinstance(entry, Claim)]
    return claims, [entry for entry in known.values() if not isinstance(entry, Claim)]


def _distinct(entries: Iterable[Definition]) -> Iterable[Definition]:
    seen: dict[str, Definition] = {}
    for entry in entries:
        if (other := seen.setdefault(entry.id, entry)) is not entry:
            raise InputError(f'"{entry.id}" is declared in both {other.path} and {entry.path}.')
    return seen.values()


def validate_uses(known: dict[str, Definition], chosen: Iterable[Definition]) -> None:
    """Raise if a dependency is unknown, or if the dependencies go round in a circle."""
    for entry in chosen:
        for used in entry.uses:
            if used not in known:
                raise InputError(f'{entry.id} uses "{used}", which is no claim or definition.')
    try:
        graphlib.TopologicalSorter({e.id: e.uses for e in known.values()}).prepare()
    except graphlib.CycleError as error:
        raise InputError(
            f"claims use each other in a cycle: {' → '.join(error.args[1])}."
        ) from None
