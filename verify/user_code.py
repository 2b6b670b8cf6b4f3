"""Loading a Python file by its path: a file of claims, of an update rule or of quantities."""

import contextlib
import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from verify.errors import InputError
from verify.files import identity, protect, watching

_PREFIX = "verify_claim_file_"


def load_module(path: Path) -> ModuleType:
    """Run a file, once for each content that it, its neighbours and the data that it loads have."""
    path = path.resolve()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    name = _name(path, source)
    if name in sys.modules and _is_current(sys.modules[name]):
        return _as_input(sys.modules[name])
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        with _own_neighbours(path.parent) as read, watching() as loaded:
            exec(compile(importlib.util.decode_source(source), path, "exec"), module.__dict__)
    except BaseException as error:
        del sys.modules[name]
        if not isinstance(error, Exception | SystemExit):
            raise
        raise InputError(f"{path} does not load: {describe(error, path)}") from error
    vars(module).update(__neighbours__=read, __loaded__=loaded)
    return _as_input(module)


def _as_input(module: ModuleType) -> ModuleType:
    for file in _files_of(module):
        protect(file)
    return module


def _files_of(module: ModuleType) -> list[Path]:
    names = vars(module)
    return [Path(names["__file__"]), *names.get("__neighbours__", ()), *names.get("__loaded__", ())]


def _name(path: Path, source: bytes) -> str:
    return _PREFIX + hashlib.sha256(bytes(path) + source).hexdigest()[:16]


def files_behind(path: Path) -> list[Path]:
    """The data and the code that this file, as it stands, read through us when it was run."""
    module = sys.modules.get(_name(path, path.read_bytes()))
    return [] if module is None else _files_of(module)


def _is_current(module: ModuleType) -> bool:
    read, loaded = (vars(module).get(name, {}) for name in ("__neighbours__", "__loaded__"))
    if any(identity(file) != then for file, then in loaded.items()):
        return False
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
    """An exception in one line, with the last line of this file that it passed through."""
    lines = [
        f.lineno for f in traceback.extract_tb(error.__traceback__) if Path(f.filename) == path
    ]
    place = f" ({path.name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{place}"


def is_at_top_level(value: object, path: Path) -> bool:
    """Whether loading this file gave this value. One made in a notebook has no such file."""
    modules = (module for name, module in list(sys.modules.items()) if name.startswith(_PREFIX))
    own = (module for module in modules if module.__file__ == str(path))
    return any(value is found for module in own for found in vars(module).values())
