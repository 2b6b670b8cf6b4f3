"""What Coq made on this machine, kept under the digest of all that went into it.

An entry opens with a seal over its key and its content. One that was cut short, edited or moved
to another key is made again.
"""

import contextlib
import hashlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from verify.errors import InputError
from verify.files import write_atomically
from verify.interrupts import POLL_SECONDS, look_up

if sys.platform != "win32":
    import fcntl

UNUSED_DAYS = 30
"""An entry that no run has read for so long is removed."""


def digest(*parts: str | bytes) -> str:
    """A name for these values, in this order."""
    each = (hashlib.sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return hashlib.sha256(b"".join(each)).hexdigest()


def default_folder() -> Path:
    """Inside ``VERIFY_CACHE``, or else inside the user's cache folder."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return Path(os.environ.get("VERIFY_CACHE") or usual / "implicit-bias-workbench") / "coq"


class Cache:
    """Safe to share between threads and processes. If it cannot be written, it keeps nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str, make: Callable[[], bytes], afresh: bool = False) -> bytes:
        """The entry, made now if need be. Whoever asks for it meanwhile waits, and shares it."""
        if not afresh and (content := self._read(key)) is not None:
            return content
        with self._locked(key):
            if afresh or (content := self._read(key)) is None:
                content = make()
                with contextlib.suppress(InputError):
                    write_atomically(self.folder / key, digest(key, content).encode() + content)
                self._prune()
        return content

    def _read(self, key: str) -> bytes | None:
        try:
            stored = (self.folder / key).read_bytes()
        except OSError:
            return None
        seal, content = stored[:64], stored[64:]
        if seal != digest(key, content).encode():
            return None
        with contextlib.suppress(OSError):
            os.utime(self.folder / key)
        return content

    @contextlib.contextmanager
    def _locked(self, key: str) -> Iterator[None]:
        # The lock only saves work: entries are replaced whole, so going without it is safe.
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                lock = stack.enter_context((self.folder / f"{key}.lock").open("w"))
                while sys.platform != "win32":
                    with contextlib.suppress(BlockingIOError):
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        break
                    look_up()
                    time.sleep(POLL_SECONDS)
            yield

    def _prune(self) -> None:
        oldest = time.time() - UNUSED_DAYS * 86400
        with contextlib.suppress(OSError):
            for path in self.folder.iterdir():
                entry = re.fullmatch(r"[0-9a-f]{64}(\.lock)?", path.name)
                if entry and path.stat().st_mtime < oldest:
                    path.unlink()
