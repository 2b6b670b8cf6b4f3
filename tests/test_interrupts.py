"""Ctrl-C stops the work wherever it lands, and leaves no process behind."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
import sympy as sp
import z3

from verify.claims import Claim, inconclusive
from verify.formal import compiler
from verify.formal.cache import Cache
from verify.interrupts import heeded, threads
from verify.proofs import solver
from verify.runner import trials
from verify.runner.pool import Pool
from verify.user_code import load_module

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sends signals")


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def caught():
    with contextlib.suppress(BaseException):
        ctrl_c()


def dropped_in_a_destructor():
    type("Node", (), {"__del__": lambda self: ctrl_c()})()


def disguised_by_ctypes():
    function = ctypes.CDLL(None).abs
    function.argtypes = [type("Node", (), {"from_param": lambda value: ctrl_c()})]
    function(1)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("outer", [contextlib.nullcontext, heeded])
@pytest.mark.parametrize("work", [ctrl_c, caught, dropped_in_a_destructor, disguised_by_ctypes])
def test_an_interrupted_check_gives_no_finding(work, outer):
    claim, found = Claim("demo", "A demo."), []
    claim.check(lambda: work() or inconclusive("it was interrupted"))
    with pytest.raises(KeyboardInterrupt), outer():
        found.append(trials.run_trial(claim, None, "none"))
    assert not found
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_file_whose_loading_was_interrupted_is_loaded_afresh(tmp_path):
    (path := tmp_path / "slow.py").write_text("raise KeyboardInterrupt")
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            load_module(path)


def test_z3_is_called_off(monkeypatch):
    """Left alone, z3 has no limit here, and this sum of squares is far beyond it."""
    reasons, check = [], z3.Solver.check

    def interrupted_check(self):
        threading.Timer(0.1, ctrl_c).start()
        answer = check(self)
        reasons.append(self.reason_unknown())
        return answer

    monkeypatch.setattr(z3.Solver, "check", interrupted_check)
    monkeypatch.setattr(solver, "_PATIENCE_MS", 60_000)
    x = sp.symbols("x:7", real=True)
    squares = sum((x[k] ** 2 * x[k - 1] - x[k - 2] * x[k - 3] + k) ** 2 for k in range(7))
    with pytest.raises(KeyboardInterrupt):
        solver.Query([], sp.expand(squares) >= 0, work=4 * 10**9)
    assert len(reasons) == 1
    assert "cancel" in reasons[0] or "interrupt" in reasons[0]


def test_coq_is_ended_and_so_is_a_wait_for_its_cache(tmp_path):
    before, cache = psutil.Process().children(), Cache(tmp_path)

    def prove():
        return compiler.run(Path("sleep"), "600").encode()

    with cache._locked("taken"), threads(2) as executor:
        futures = [executor.submit(cache.get, key, prove) for key in ("free", "taken")]
        while psutil.Process().children() == before or not futures[1].running():
            time.sleep(0.01)
    assert all(future.exception() for future in futures)
    assert psutil.Process().children() == before


def test_a_pool_closes_at_once_and_ends_the_programs_of_its_calls():
    here = psutil.Process()
    before = set(here.children(recursive=True))
    with Pool(1) as pool:
        futures = [pool.submit(subprocess.run, ["sleep", "600"]) for _ in range(2)]
        while len(started := set(here.children(recursive=True)) - before) < 2:
            time.sleep(0.01)
    assert all(future.done() for future in futures)
    for process in psutil.wait_procs(started, timeout=2)[1]:
        assert process.status() == psutil.STATUS_ZOMBIE


COMMAND = """
import contextlib, flint, time, verify
from verify.cli import main, watchdog

def spin():
    while True:
        pass

def in_flint():
    (flint.fmpz(2) ** 20_996_011 - 1).is_probable_prime()  # One call, which would take days.

def caught_once():
    with contextlib.suppress(BaseException):
        spin()
    spin()

def always_caught():
    while True:
        with contextlib.suppress(BaseException):
            spin()

def slow_to_save():
    try:
        spin()
    except KeyboardInterrupt as error:
        time.sleep(2 * watchdog.GRACE_SECONDS)
        error.add_note("It is saved.")
        raise

verify.recheck = lambda name: print("begun", flush=True) or globals()[str(name)]()
watchdog.GRACE_SECONDS = 1
main()
"""


@pytest.mark.parametrize(
    ("work", "words"),
    [
        ("in_flint", ", in a call that could not be left."),
        ("always_caught", ", in a call that could not be left."),
        ("caught_once", "."),
        ("slow_to_save", ". It is saved."),
    ],
)
def test_a_command_ends_at_one_ctrl_c(work, words):
    command, pipe = [sys.executable, "-c", COMMAND, "recheck", work], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as running:
        running.stdout.readline()
        process = psutil.Process(running.pid)
        begun = process.cpu_times().user
        while process.cpu_times().user < begun + 0.1:
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        # The pipes close only once every process that shares them has ended.
        complaint = running.communicate(timeout=60)[1]
    assert running.returncode == 130
    assert f"verify: interrupted{words}" in complaint.splitlines()
