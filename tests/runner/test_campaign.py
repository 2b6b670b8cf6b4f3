"""Campaigns, on claims about the geometry alone, which need no trajectory."""

import json
import signal
import socket
import subprocess
import sys
import time

import pytest

from verify import fuzz, replay
from verify.errors import InputError
from verify.records import storage
from verify.records.results import SCHEMA, Results

TEMPLATE = '''"""A demo."""
import os, time
from verify.claims import *

claim = Claim("demo", assumes=[separable, depth_one])

@claim.check
def finding(case):
    {body}
'''
SHALLOW = 'return exactly(case.geometry.depth == 1, "the depth is 1")'


@pytest.fixture
def claim_file(tmp_path):
    def write(body):
        path = tmp_path / "demo.py"
        path.write_text(TEMPLATE.format(body=body))
        return path

    return write


def findings(results):
    return results.claims, results.coverage.rows


def test_a_dropped_assumption_gives_a_small_saved_counterexample(claim_file, tmp_path):
    results = fuzz(claim_file(SHALLOW), drop=["depth-one"], where="degenerate", out=tmp_path)
    rows = results.claims[0].counterexample.rows
    assert (len(rows), len(rows[0]), results.exit_status) == (2, 2, 1)
    for name in results.coverage.saved:
        assert replay(tmp_path / "counterexamples" / name).verdict == "refuted"
    script = (tmp_path / "counterexamples" / results.coverage.saved[-1]).with_suffix(".py")
    # -S hides every installed package, so the script must stand alone.
    assert "100000" in subprocess.check_output([sys.executable, "-S", script], text=True)


def test_workers_and_resuming_do_not_change_the_cases(claim_file, tmp_path):
    path = claim_file(SHALLOW)
    whole = fuzz(path, examples=120, seed=5, jobs=2, out=tmp_path / "whole")
    fuzz(path, examples=50, seed=5, out=tmp_path / "halves")
    halves = fuzz(path, examples=120, seed=5, out=tmp_path / "halves", resume=True)
    assert whole.coverage.problems == 120
    assert findings(whole) == findings(halves)
    with pytest.raises(InputError, match="another campaign"):
        fuzz(path, seed=6, out=tmp_path / "halves", resume=True)


def test_a_hang_is_inconclusive(claim_file, tmp_path):
    results = fuzz(
        claim_file("time.sleep(600)"), examples=1, where="generic", timeout=1, out=tmp_path
    )
    assert results.claims[0].verdict == "inconclusive"
    assert "cut off" in results.claims[0].summary


def test_a_dying_worker_is_an_error_and_no_counterexample(claim_file, tmp_path):
    results = fuzz(claim_file("os._exit(9)"), examples=1, where="generic", out=tmp_path)
    assert (results.claims[0].verdict, results.claims[0].counterexample) == (None, None)
    assert results.exit_status == 4


def test_an_unknown_assumption_is_refused(claim_file, tmp_path):
    with pytest.raises(InputError, match="They assume depth-one, separable"):
        fuzz(claim_file(SHALLOW), drop=["depth-two"], out=tmp_path)


def test_ctrl_c_leaves_results_that_resume(claim_file, tmp_path):
    path, stored = claim_file(SHALLOW), tmp_path / "results.json"
    command = [sys.executable, "-m", "verify", "fuzz", path, "--minutes", "9", "--out", tmp_path]
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as running:
        while running.poll() is None and not (
            stored.exists() and storage.load(stored, Results, SCHEMA, "results").coverage.problems
        ):
            time.sleep(0.2)
        running.send_signal(signal.SIGINT)
        partial = json.load(running.stdout)["coverage"]
    assert (running.returncode, partial["complete"]) == (3, False)
    resumed = fuzz(path, examples=partial["problems"] + 5, out=tmp_path, resume=True)
    assert (resumed.coverage.problems, resumed.exit_status) == (partial["problems"] + 5, 0)


@pytest.fixture
def cluster(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    dask = [sys.executable, "-m", "dask"]
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, *quiet, "--nthreads", "1", "--no-nanny"]
    commands = [[*dask, "scheduler", *quiet, "--port", str(port)], worker, worker]
    started = [subprocess.Popen(c, cwd=tmp_path, stderr=subprocess.DEVNULL) for c in commands]
    try:
        with pytest.importorskip("distributed").Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_dask_cluster_runs_the_same_campaign(claim_file, cluster, tmp_path):
    path = claim_file(SHALLOW)
    remote = fuzz(path, examples=40, scheduler=cluster, out=tmp_path / "remote")
    assert findings(remote) == findings(fuzz(path, examples=40, out=tmp_path / "local"))
    assert remote.claims[0].cases > 0
