"""Reading and writing files, so that a failure is explained and loses nothing."""

import errno
import itertools
import os
import uuid
from pathlib import Path

from verify.errors import DiskFull, InputError


def unwritable(target: object, error: OSError) -> InputError:
    """The error for a write that failed: ``DiskFull`` if there was no room."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return DiskFull(f"cannot write {target}: {error.strerror}. Make room, or write elsewhere.")
    return InputError(f"cannot write {target}: {error.strerror}. Choose another path.")


def unused(path: Path, is_folder: bool) -> Path:
    """``path``, or the first of NAME-2, NAME-3, … that is free. A folder is made, to reserve it."""
    path = path if path.name not in ("", "..") else path.resolve()
    stem, suffix = (path.name, "") if is_folder else (path.stem, path.suffix)
    parent = path.parent
    others = (parent / f"{stem}-{number}{suffix}" for number in itertools.count(2))
    while True:
        try:
            if not os.path.lexists(path):
                if is_folder:
                    path.mkdir(parents=True)
                return path
        except OSError as error:
            if not os.path.lexists(path):
                raise unwritable(path, error) from None
        path = next(others)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace ``path`` in one step, creating its folder: readers see the old file or the new."""
    temporary = path.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as stream:
                stream.write(content.encode() if isinstance(content, str) else content)
            os.replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from None


def require_new(path: Path, suffix: str) -> None:
    """Raise now, and not after long work, if ``write_new`` would refuse the path."""
    if path.suffix != suffix:
        raise InputError(f"{path} does not end in {suffix}. Choose a name that does.")
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and is left as it is. Choose another name.")
    require_writable(path.parent)


def write_new(path: Path, content: bytes) -> None:
    """Create a file, and never replace one."""
    try:
        with path.open("xb") as stream:
            stream.write(content)
    except OSError as error:
        raise unwritable(path, error) from None


def require_writable(folder: Path) -> None:
    """Raise now, and not after long work, if results could not be written to this folder."""
    probe = folder / f".{uuid.uuid4().hex}.tmp"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise unwritable(f"to {folder}", error) from None


def read_bytes(path: Path, limit: int) -> bytes:
    """Return the file's content, refusing one of more than ``limit`` bytes without reading it."""
    try:
        with path.open("rb") as stream:
            oversized = os.fstat(stream.fileno()).st_size > limit
            content = b"" if oversized else stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if oversized or len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB.")
    return content
