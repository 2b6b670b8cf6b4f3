"""What a fuzzing campaign costs beyond its trajectories, how it scales, and its memory.

Usage: python benchmarks/campaign.py [PROBLEMS]. Run it on an idle machine with two cores or more.
"""

import itertools
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import psutil

from verify import Horizon, Problem, fuzz
from verify.dynamics import Trajectory
from verify.records.coverage import Settings
from verify.runner import batches

HEADLINE = [
    "loss-to-zero",
    "main-theorem",
    "bounded-residual",
    "refined-limit",
    "kkt-genericity",
    "iterated-log-decomposition",
    "w-tilde-equations",
    "w-check-equations",
    "rate-direction",
    "rate-angle",
    "rate-margin",
    "rate-loss",
    "tightness-example",
]


def problems(count: int) -> list[Problem]:
    """The problems that the campaign below meets."""
    seen: dict[Problem, None] = {}
    for number in itertools.count():
        drawn = batches.batch([batches.Source()], Settings(max_rows=4), number)
        seen |= dict.fromkeys(one.problem for one in drawn)
        if len(seen) >= count:
            return list(seen)[:count]
    raise AssertionError


def campaign(count: int, jobs: int) -> tuple[float, list[float]]:
    """The search's own seconds, and the memory of all its processes in MB, once a second."""
    memory, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(1):
            family = [psutil.Process(), *psutil.Process().children()]
            memory.append(sum(p.memory_info().rss for p in family if p.is_running()) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    with tempfile.TemporaryDirectory() as out:
        results = fuzz(HEADLINE, examples=count, max_rows=4, jobs=jobs, out=Path(out))
    done.set()
    assert results.coverage is not None
    return results.coverage.seconds, memory


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    chosen, started = problems(count), time.perf_counter()
    for problem in chosen:
        Trajectory(problem).at(Horizon(1, 10**100))
    alone = time.perf_counter() - started
    (one, memory), (two, _) = campaign(count, 1), campaign(count, 2)
    print(f"{count} problems of up to 4 rows, 13 claims")
    print(f"trajectories alone  {alone:6.1f} s  {60 * count / alone:5.0f} a minute")
    print("The last column is the cost over the trajectories', and then the speed-up.")
    print(f"campaign, one job   {one:6.1f} s  {60 * count / one:5.0f} a minute  {one / alone:.2f}")
    print(f"campaign, two jobs  {two:6.1f} s  {60 * count / two:5.0f} a minute  {one / two:.2f}x")
    thirds = (max(memory[: len(memory) * k // 3]) for k in (1, 2, 3))
    print("peak memory by the end of each third:", ", ".join(f"{mb:.0f} MB" for mb in thirds))


if __name__ == "__main__":
    main()
