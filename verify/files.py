"""Reading and writing files, so that a failure is explained and loses nothing."""

import contextlib
import errno
import hashlib
import itertools
import logging
import os
import stat
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path

from verify.errors import DiskFull, InputError

NOTES = logging.getLogger(__name__)
"""Says where a file went that had to make way. Unless it has a handler, this goes to stderr."""

_OWN_BYTES = 1_000_000_000
"""No file of ours is larger."""

_inputs: set[tuple[int, ...]] = set()
"""What this process has read. It outlasts a call, since data is loaded before a command gets it."""

_watchers: ContextVar[tuple[dict[Path, tuple[int, ...]], ...]] = ContextVar("watchers", default=())


def read_bytes(path: Path, limit: int, is_data: bool = True) -> bytes:
    """Return the file's content, refusing one of more than ``limit`` bytes without reading it.

    Unless it is a record of our own, and not ``is_data``, no output will replace it.
    """
    try:
        with path.open("rb") as stream:
            oversized = os.fstat(stream.fileno()).st_size > limit
            content = b"" if oversized else stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    if oversized or len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB.")
    if is_data:
        protect(path)
    return content


def protect(path: Path) -> None:
    """Count a file as an input from now on, until it is changed."""
    if found := identity(path):
        _inputs.add(found)
        for watcher in _watchers.get():
            watcher[path.resolve()] = found


@contextlib.contextmanager
def watching() -> Iterator[dict[Path, tuple[int, ...]]]:
    """Gather the inputs that the block reads, each with the ``identity`` that it had."""
    read: dict[Path, tuple[int, ...]] = {}
    token = _watchers.set((*_watchers.get(), read))
    try:
        yield read
    finally:
        _watchers.reset(token)


def is_input(path: Path) -> bool:
    """Whether this process has read the file as an input, by this name or through any link."""
    return identity(path) in _inputs


def identity(path: Path) -> tuple[int, ...]:
    """What a plain file has under all its names until it is changed. Anything else has none."""
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
    return ()


def content_of(path: Path) -> bytes | None:
    """What a plain file holds; None if there is none, or it cannot be read, or it is huge."""
    with contextlib.suppress(InputError):
        return read_bytes(path, _OWN_BYTES, is_data=False) if os.path.isfile(path) else None
    return None


def unwritable(target: object, error: OSError) -> InputError:
    """The error for a write that failed: ``DiskFull`` if there was no room."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return DiskFull(f"cannot write {target}: {error.strerror}. Make room, or write elsewhere.")
    return InputError(f"cannot write {target}: {error.strerror}. Choose another path.")


def refusal(path: Path, why: str) -> InputError:
    """The error for a file that is in the way of an output."""
    why, way = ("is an input of this run", "Choose") if is_input(path) else (why, "Move it, choose")
    return InputError(f"{path} {why}, so it is left as it is. {way} another --out, or add --fresh.")


def write_atomically(path: Path, content: str | bytes, like: Path | None = None) -> None:
    """Replace ``path`` in one step, creating its folder: readers see the old file or the new.

    A link is written through, and a pipe or device is written to. The file keeps its mode, or
    takes that of ``like``.
    """
    content = content.encode() if isinstance(content, str) else content
    try:
        if (target := _stream(path)) is not None:
            with open(target, "wb", closefd=isinstance(target, Path)) as stream:
                stream.write(content)
            return
        file = Path(os.path.realpath(path))
        file.parent.mkdir(parents=True, exist_ok=True)
        temporary = file.parent / f".{uuid.uuid4().hex}.tmp"
        try:
            with temporary.open("xb") as stream:
                with contextlib.suppress(OSError):  # No earlier file, or a disk without modes.
                    temporary.chmod(stat.S_IMODE((like or file).stat().st_mode))
                stream.write(content)
            os.replace(temporary, file)
        finally:
            temporary.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise unwritable(path, error) from None


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device, or the file that stdout or stderr is going to."""
    try:
        return not path.is_dir() and _stream(path) is not None
    except OSError as error:
        raise unwritable(path, error) from None


def _stream(path: Path) -> Path | int | None:
    """What to write to, if ``path`` is no plain file, or is where stdout or stderr is going."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None if stat.S_ISREG(status.st_mode) else path


def require_replaceable(path: Path, is_ours: Callable[[bytes], bool], what: str) -> bytes:
    """Raise now, and not after long work, if ``write_over`` would. Return what it would replace."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name a file.")
    if is_stream(path) and not is_input(path):
        return b""
    earlier = content_of(path) if os.path.exists(path) else b""
    if earlier is None or is_input(path) or (earlier and not is_ours(earlier)):
        raise refusal(path, f"is not {what}")
    require_writable(_folder_of(path), create=False)
    return earlier


def write_over(outputs: Mapping[Path, bytes], is_ours: Callable[[bytes], bool], what: str) -> None:
    """Write outputs of one folder. Earlier ones of their kind are kept, and others are refused.

    Runs that write at the same moment take turns, so that each keeps what the last one wrote.
    """
    first = next(iter(outputs))
    with contextlib.nullcontext() if is_stream(first) else locked(_folder_of(first), briefly=True):
        earlier = {path: require_replaceable(path, is_ours, what) for path in outputs}
        for path, content in outputs.items():
            if earlier[path] not in (b"", content):
                NOTES.warning("the earlier %s is kept as %s.", path, keep(path, earlier[path]))
            write_atomically(path, content)


def keep(path: Path, content: bytes, essence: Callable[[bytes], bytes] = bytes) -> Path:
    """Put the file's content beside it, named by a digest, unless one of this essence is there."""
    wanted = essence(content)
    named = path.with_name(f"{path.stem}-{hashlib.sha256(wanted).hexdigest()[:8]}{path.suffix}")
    for name in names(named):
        if not os.path.lexists(name):
            write_atomically(name, content, like=path)
        elif name.is_symlink() or essence(content_of(name) or b"") != wanted:
            continue
        break
    return name


def write_beside(path: Path, *files: tuple[str, bytes]) -> Path:
    """Store a content for each suffix, under the first of ``names`` where that replaces nothing."""
    for name in names(path):
        wanted = {name.with_suffix(suffix): content for suffix, content in files}
        missing = [file for file in wanted if content_of(file) != wanted[file]]
        if not any(map(os.path.lexists, missing)):
            break
    for file in missing:
        write_atomically(file, wanted[file])
    return name


def names(path: Path, is_folder: bool = False) -> Iterator[Path]:
    """The path, and then others beside it.

    >>> [name.name for name in itertools.islice(names(Path("proof.json")), 3)]
    ['proof.json', 'proof-2.json', 'proof-3.json']
    """
    yield path
    path = path.resolve() if path.name in ("", "..") else path
    stem, suffix = (path.name, "") if is_folder else (path.stem, path.suffix)
    yield from (path.parent / f"{stem}-{number}{suffix}" for number in itertools.count(2))


def unused(path: Path, is_folder: bool) -> Path:
    """The first of ``names`` that is free. A folder is made, so that no other run takes it."""
    for name in names(path, is_folder):
        try:
            if not os.path.lexists(name):
                if is_folder:
                    name.mkdir(parents=True)
                break
        except OSError as error:
            if not os.path.lexists(name):
                raise unwritable(name, error) from None
    return name


def require_new(path: Path, suffix: str) -> None:
    """Raise now, and not after long work, if ``write_new`` would refuse the path."""
    if path.suffix != suffix:
        raise InputError(f"{path} does not end in {suffix}. Choose a name that does.")
    if os.path.isfile(path) or os.path.isdir(path):
        raise InputError(f"{path} exists, and is left as it is. Choose another name.")
    if not is_stream(path):
        require_writable(_folder_of(path), create=False)


def _folder_of(path: Path) -> Path:
    return Path(os.path.realpath(path)).parent if os.path.islink(path) else path.parent


def write_new(path: Path, content: bytes) -> None:
    """Create a file, whole or not at all, and never replace one."""
    require_new(path, path.suffix)
    write_atomically(path, content)


def require_writable(folder: Path, create: bool = True) -> None:
    """Raise now, and not after long work, if results could not be written to this folder."""
    while not (create or os.path.lexists(folder) or folder == folder.parent):
        folder = folder.parent
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise InputError(f"cannot write to {folder}: it is not a folder. Choose another path.")
    probe = folder / f".{uuid.uuid4().hex}.tmp"
    try:
        Path(os.path.realpath(folder)).mkdir(parents=True, exist_ok=True)
        try:
            probe.write_bytes(b"\n")
        finally:
            probe.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(f"to {folder}", error) from None


@contextlib.contextmanager
def locked(folder: Path, briefly: bool = False) -> Iterator[None]:
    """Be the only writer of a folder's results and pages. Raises at once if it has another.

    Other outputs have a second lock, which is held only ``briefly``, and so is waited for. The
    system lets either go when the process ends in any way. A folder that was made for the block,
    and stays empty, is removed.
    """
    import filelock

    is_new = not os.path.lexists(folder)
    require_writable(folder)
    file = folder / (".output.lock" if briefly else ".report.lock")
    lock = filelock.FileLock(file, blocking=briefly)
    try:
        lock.acquire()
    except filelock.Timeout:
        ways = "Wait for it, choose another --out, or add --fresh"
        raise InputError(f"another run is writing to {folder}. {ways}.") from None
    except OSError as error:
        raise unwritable(f"to {folder}", error) from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            file.unlink()  # While it is held: filelock never keeps an unlinked file.
            if is_new:
                folder.rmdir()
        lock.release()
