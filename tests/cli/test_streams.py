"""The answer arrives in any encoding, and a stream that fails has a status of its own."""

import json
import os
import re
import subprocess
import sys

import pytest

from verify.cli import run

# The real ``main``, around a command that loads no numerical library.
REFUTED = """
import verify
from verify.cli import main, output

class Answer(str):
    exit_status = 1

def recheck(file):
    output.notice("t² ≤ 1")
    return Answer("t² ≤ 1")

verify.recheck = recheck
main()
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")


def refuted(redirection="", words=("recheck", "file"), stdout=subprocess.PIPE, **variables):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-c", REFUTED, *words]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | variables
    )


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "t² ≤ 1"),
        ("cp1252", r"t² \N{LESS-THAN OR EQUAL TO} 1"),
        ("ascii", r"t\N{SUPERSCRIPT TWO} \N{LESS-THAN OR EQUAL TO} 1"),
    ],
)
def test_a_symbol_that_the_encoding_lacks_is_named(encoding, expected):
    done = refuted(PYTHONIOENCODING=encoding)
    assert (done.returncode, done.stdout.decode(encoding)) == (1, f"{expected}\n")
    assert done.stderr.decode(encoding) == f"verify: note: {expected}\n"


@pytest.mark.parametrize("words", ["--help", "expand --help", "∞"])
def test_help_and_usage_errors_keep_to_the_encoding(words):
    done = refuted(words=words.split(), PYTHONIOENCODING="ascii")
    assert r"\N{INFINITY}" in " ".join((done.stdout + done.stderr).decode("ascii").split())


def test_a_name_that_is_not_text_is_bad_input(tmp_path, capfd):
    out = str(tmp_path / "caf\udce9")
    assert run(["compare", "--rows=1", "--optimizers=sign", "--at=2", "--out", out]) == 2
    assert "not valid UTF-8" in capfd.readouterr().err


def test_json_is_ascii_and_loses_no_character(capfd):
    assert run(["iterate", "--rows=1", "--optimizer=adam", "--at=1", "--json"]) == 0
    answer = capfd.readouterr().out
    assert "w ← w − η" in " ".join(json.loads(answer.encode("ascii"))["notices"])
    assert run(["recheck", "𝓛\udce9.json", "--json"]) == 2
    assert "𝓛\udce9.json" in json.loads(capfd.readouterr().out.encode("ascii"))["error"]


@pytest.mark.parametrize("words", ["recheck file", "recheck --json", "--help"])
def test_a_closed_pipe_and_a_full_disk_are_no_verdict(words):
    reader, writer = os.pipe()
    os.close(reader)
    closed, full = refuted(words=words.split(), stdout=writer), refuted(">/dev/full", words.split())
    os.close(writer)
    assert (closed.returncode, full.returncode) == (141, 74)
    assert not re.search(b"Traceback|Exception", closed.stderr + full.stderr)


def test_a_full_disk_is_named_if_stderr_has_room():
    assert b"cannot write the output: No space left" in refuted(">/dev/full").stderr
    assert refuted(">/dev/full 2>&1").returncode == 74
