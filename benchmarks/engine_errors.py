"""Test the engine's reported error against a second run at higher precision.

The problems come from the public Hypothesis strategies. The second run has 12 more digits, so it
takes other steps, panels and degrees, and its own error is negligible. Each problem is compared at
horizons from the real steps up to 10^(10^100). The exit status is 1 if any error is understated.
"""

import argparse
import os
import sys
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import mpmath

from verify import Inconclusive, Problem
from verify.datasets.strategies import problems
from verify.dynamics import Trajectory
from verify.runner.drawing import sample

HORIZONS = (
    "100",
    "777",
    "12345",
    "1e6",
    "3e12",
    "1e40",
    "1e100",
    "1e1000",
    "10^10^20",
    "10^10^100",
)


def worst_ratio(problem: Problem, digits: int) -> float:
    """The largest true error over reported error."""
    path, finer = Trajectory(problem, digits), Trajectory(problem, digits + 12)
    ratios = []
    for horizon in HORIZONS:
        found, better = path.at(horizon), finer.at(horizon)
        gap = mpmath.norm([a - b for a, b in zip(found.w, better.w, strict=True)])
        ratios.append(float((gap + better.error) / found.error))
    return max(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--digits", type=int, default=30)
    options = parser.parse_args()
    ratios, refused, slowest = [], 0, 0.0
    for problem in sample(problems(), options.examples, options.seed):
        described = f"{problem.data.rows_text()} ({problem})"
        start = time.process_time()
        try:
            ratios.append(worst_ratio(problem, options.digits))
        except Inconclusive as refusal:
            refused += 1
            print(f"refused: {described}: {refusal}", flush=True)
            continue
        slowest = max(slowest, time.process_time() - start)
        if ratios[-1] > 1:
            print(f"understated {ratios[-1]:.2g} times: {described}", flush=True)
    understated = sum(ratio > 1 for ratio in ratios)
    print("| Problems | Refused | Understated | Largest true/reported | Slowest pair (s) |")
    print("|---|---|---|---|---|")
    worst = max(ratios, default=0)
    print(f"| {len(ratios) + refused} | {refused} | {understated} | {worst:.2g} | {slowest:.1f} |")
    return int(understated > 0)


if __name__ == "__main__":
    sys.exit(main())
