"""What a fuzzing campaign costs beyond its trajectories, how it scales, and its memory.

It runs the 13 headline claims on problems of up to 4 rows.

Usage: python benchmarks/campaign.py [PROBLEMS]. Run it on an idle machine with two cores or more.
"""

import itertools
import os
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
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


def trajectories(chosen: list[Problem]) -> float:
    """Seconds to take each problem to 10^(10^100)."""
    started = time.perf_counter()
    for problem in chosen:
        Trajectory(problem).at(Horizon(1, 10**100))
    return time.perf_counter() - started


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 800
    chosen = problems(count)
    with ProcessPoolExecutor(1) as single:
        alone = single.submit(trajectories, chosen).result()
    with ProcessPoolExecutor(2) as pair:
        halved = max(pair.map(trajectories, [chosen[::2], chosen[1::2]]))
    (one, memory), (two, _) = campaign(count, 1), campaign(count, 2)
    print(f"| {count} problems | A minute, one process | A minute, two | Speed-up |\n|-|-|-|-|")
    for name, slow, fast in (("Trajectories alone", alone, halved), ("Campaign", one, two)):
        print(f"| {name} | {60 * count / slow:.0f} | {60 * count / fast:.0f} | {slow / fast:.2f} |")
    thirds = (max(memory[: len(memory) * k // 3]) for k in (1, 2, 3))
    print("peak memory by the end of each third:", ", ".join(f"{mb:.0f} MB" for mb in thirds))


if __name__ == "__main__":
    main()
