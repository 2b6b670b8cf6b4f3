"""Running Coq, each time in an empty folder that holds only what the job may use."""

import contextlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from verify.errors import InputError
from verify.formal.cache import digest
from verify.formal.sources import OURS, USERS
from verify.interrupts import POLL_SECONDS, look_up

SECONDS = 1800
"""The longest that one call may take. A proof search that never ends must not hang a run."""

LOAD_PATH = ("-Q", OURS, OURS, "-R", USERS, USERS)
"""Where Coq finds compiled files, from the working folder of a job."""


class Rejected(Exception):
    """Coq failed. The message is its own, on one line."""

    def __init__(self, output: str) -> None:
        before, found, error = output.partition("Error:")
        lines = re.findall(r'^File "[^"]*", line (\d+)', before, re.MULTILINE)
        self.line = int(lines[-1]) if found and lines else None
        words = " ".join((error if found else output).split())
        super().__init__(words if len(words) <= 400 else f"{words[:150]} … {words[-250:]}")


@dataclass(frozen=True)
class Compiler:
    """An installed ``coqc``."""

    path: Path
    prover: str
    """Its name and version, such as "Coq 8.16.1"."""
    identity: str
    """A digest that differs for another version, installation or machine."""

    @classmethod
    def find(cls) -> "Compiler | None":
        """The compiler that ``VERIFY_COQC`` names, by default ``coqc``. None if it is missing."""
        found = shutil.which(os.environ.get("VERIFY_COQC") or "coqc")
        if found is None:
            return None
        path = Path(found).absolute()
        try:
            banner = run(path, "--version")
        except Rejected as error:
            banner = str(error)
        version = re.search(r"The (Coq|Rocq) [A-Za-z ]+, version (\S+)", banner)
        if version is None:
            raise InputError(f"{path} does not answer as Coq does. Set VERIFY_COQC to your coqc.")
        libraries = (os.environ.get(name, "") for name in ("COQLIB", "COQPATH"))
        identity = digest(banner, str(path.resolve()), platform.node(), *libraries)
        return cls(path, f"{version[1]} {version[2]}", identity)

    def compile(self, folder: Path, file: Path) -> None:
        """Compile one file of a ``workspace``, or raise ``Rejected``."""
        run(self.path, "-q", "-noglob", "-w", "-all", *LOAD_PATH, file, folder=folder)


def run(program: Path, *arguments: str | Path, folder: Path | None = None) -> str:
    """What one of Coq's programs prints. It raises ``Rejected`` unless the program succeeds."""
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            [program, *arguments], cwd=folder, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe
        )
    except OSError as error:
        raise Rejected(f"{program} cannot be run: {error.strerror}.") from None
    with process:
        try:
            printed, complaint = (text.decode(errors="replace") for text in _output(process))
        finally:
            process.kill()
            process.wait()
    if status := process.returncode:
        raise Rejected(complaint.strip() or f"{program.name} ended with status {status}.")
    return printed + complaint


def _output(process: "subprocess.Popen[bytes]") -> tuple[bytes, bytes]:
    deadline = time.monotonic() + SECONDS
    while time.monotonic() < deadline:
        look_up()
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=POLL_SECONDS)
    raise Rejected(f"it did not finish in {SECONDS // 60} minutes.")


def place(module: str, suffix: str) -> Path:
    """Where a module's file lies in a ``workspace``."""
    return Path(*module.split(".")).with_suffix(suffix)


@contextlib.contextmanager
def workspace(files: Mapping[Path, bytes]) -> Iterator[Path]:
    """A temporary folder with these files in it."""
    with tempfile.TemporaryDirectory(prefix="verify-coq-") as name:
        folder = Path(name)
        for root in (OURS, USERS):
            (folder / root).mkdir()
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        yield folder
