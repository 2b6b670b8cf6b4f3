"""Every command shows that it goes on, on stderr, and only once it has taken a while."""

import os
import re
import subprocess
import sys

import pytest

# A call through PyDLL keeps the interpreter's lock, as FLINT's calls do.
BUSY = """
import ctypes, sys, verify
from verify.cli import output, run
from verify.progress import tell

def recheck(file):
    output.count(1, 4, "parts")
    output.notice("a notice")
    tell("a long\\tsum")
    ctypes.PyDLL(None).read(0, ctypes.create_string_buffer(1), 1)
    return "the answer"

verify.recheck, output.QUIET_SECONDS = recheck, float(sys.argv[1])
sys.exit(run(["recheck", "file"]))
"""
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs the C library and a terminal")


def busy(quiet_seconds, **streams):
    """A command that holds the lock until its stdin is closed."""
    command = [sys.executable, "-c", BUSY, str(quiet_seconds)]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, **streams)


def test_a_quick_command_shows_nothing():
    with busy(100, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        assert running.communicate() == (b"the answer\n", b"verify: note: a notice\n")


def test_a_pipe_gets_plain_lines_while_the_lock_is_held():
    with busy(0.5, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        line = next(line for line in running.stderr if b"sum" in line)
        assert re.fullmatch(rb"\[0:00:\d\d\] verify recheck: 1 of 4 parts: a long sum\n", line)
        assert running.communicate()[0] == b"the answer\n"


def test_a_terminal_gets_a_clock_that_runs_and_is_erased_before_the_answer():
    screen, terminal = os.openpty()
    with busy(0.2, stdout=terminal, stderr=terminal) as running:
        os.close(terminal)
        shown = b""
        while len(set(re.findall(rb"0:00:\d\d", shown))) < 2:
            shown += os.read(screen, 10_000)
        running.stdin.close()
        while b"the answer" not in shown:
            shown += os.read(screen, 10_000)
    os.close(screen)
    assert b"1 of 4 parts: a long sum" in shown
    assert shown.rstrip().endswith(b"\x1b[2Kthe answer")


def test_the_display_ends_with_a_command_that_is_killed():
    with busy(0.2, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as running:
        next(line for line in running.stderr if b"sum" in line)
        running.kill()
        assert running.stderr.read() == b""
