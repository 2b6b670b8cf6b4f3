"""A real Dask cluster on loopback loses its last worker, and then its scheduler."""

import asyncio
import io
import json
import logging
import subprocess
import sys
import time

import pytest

from verify import fuzz
from verify.records import storage
from verify.records.results import SCHEMA, Results
from verify.runner import cluster

pytest.importorskip("distributed")

CLAIM = '''"""A demo."""
from verify.claims import *

claim = Claim("demo", assumes=[separable])

@claim.check
def finding(case):
    return exactly(case.geometry.depth >= 1, "there is a level")
'''


@pytest.fixture
def dask(tmp_path):
    started = []

    def start(*words):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *local]
        started.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_a_campaign_outlives_its_last_worker_and_its_scheduler(dask, tmp_path, monkeypatch):
    logged = logging.StreamHandler(io.StringIO())
    (path := tmp_path / "demo.py").write_text(CLAIM)
    scheduler = dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
    while not ((file := tmp_path / "scheduler.json").exists() and file.read_text().endswith("}")):
        assert scheduler.poll() is None
        time.sleep(0.1)
    address, out = json.loads(file.read_text())["address"], tmp_path / "out"
    options = {"max_rows": 2, "where": "generic"}

    def campaign(victim, **budget):
        worker = dask("worker", address, "--nthreads", "1", "--no-nanny")

        monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [logged])

        def kill(done, total, what):
            if "broken" in what:
                monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 2)
                (victim or worker).kill()

        results = fuzz(path, scheduler=address, out=out, progress=kill, **options, **budget)
        monkeypatch.undo()
        stored = storage.load(out / "results.json", Results, SCHEMA, "results")
        assert (stored.exit_status, stored.coverage) == (3, results.coverage)
        assert {row.verdict for row in stored.coverage.rows} == {"certified"}
        return results

    first = campaign(None, examples=10_000).coverage
    assert "lost its last worker" in first.notice
    second = campaign(scheduler, minutes=60, resume=True).coverage
    assert "stopped answering" in second.notice
    assert second.problems > first.problems > 0
    assert "Traceback" not in logged.stream.getvalue()

    count = second.problems + 3
    resumed = fuzz(path, examples=count, out=out, resume=True, **options)
    whole = fuzz(path, examples=count, out=tmp_path / "whole", **options)
    assert (resumed.exit_status, resumed.coverage.notice) == (0, "")
    assert (resumed.claims, resumed.coverage.rows) == (whole.claims, whole.coverage.rows)


@pytest.mark.parametrize(
    ("state", "raised"), [("error", OSError), ("finished", asyncio.CancelledError)]
)
def test_a_broken_connection_is_not_the_calls_own_error(state, raised):
    class Remote:
        status = state

        def __await__(self):
            raise ConnectionResetError

    with pytest.raises(raised):
        asyncio.run(cluster._answer(Remote()))
