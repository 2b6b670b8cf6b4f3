"""Tiny developments, and a cache of their own, so that these tests never build the paper's."""

import os
import shutil

import pytest

from verify.formal.kernel import Kernel, Request


@pytest.fixture
def coqc():
    found = shutil.which(os.environ.get("VERIFY_COQC") or "coqc")
    if found is None and not os.environ.get("CI"):
        pytest.skip("Coq is not installed")
    return found


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VERIFY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "coq"


@pytest.fixture
def write(tmp_path):
    """Write Coq files, each given by its name, into a folder, which is returned."""

    def write(folder, **files):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / folder / f"{name}.v").write_text(text)
        return tmp_path / folder

    return write


@pytest.fixture
def ask(tmp_path, coqc):
    """What a new sitting says of theorems in the folder "user", or in "ours"."""

    def ask(*theorems, ours=False, negations=False):
        request = Request(theorems, None if ours else tmp_path / "user", negations)
        return Kernel(tmp_path / "ours").check([request], jobs=2)[0]

    return ask


@pytest.fixture
def compiled(tmp_path, coqc, monkeypatch):
    """The files that Coq was given since the last call. ``version`` changes its banner."""
    log, version, wrapper = tmp_path / "log", tmp_path / "version", tmp_path / "coqc"
    wrapper.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && cat {version}\n'
        f'for last; do :; done\necho "$last" >> {log}\nexec {coqc} "$@"\n'
    )
    wrapper.chmod(0o755)
    version.touch()
    monkeypatch.setenv("VERIFY_COQC", str(wrapper))

    def compiled():
        files = [os.path.basename(word) for word in log.read_text().split() if word.endswith(".v")]
        log.write_text("")
        return sorted(files)

    compiled.version = version
    return compiled
