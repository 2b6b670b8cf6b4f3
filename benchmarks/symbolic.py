"""Time the symbolic check: the constants, the paper's path, its defect, and each rate's first term.

Run ``python benchmarks/symbolic.py``. Times are CPU seconds from the data on, without imports.
With ``large``, it times a conjecture and an expansion on last-layer data instead.
"""

import os
import sys
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import scipy.optimize  # noqa: F401  (so that no import is timed)
from hypothesis import HealthCheck, Phase, given, settings
from last_layers import dataset, gaussians, relu_features

import verify
from verify.claims import Case
from verify.datasets import load, strategies
from verify.geometry import solve
from verify.model import Problem
from verify.prediction.prediction import Prediction
from verify.quantities import parse_expression

TARGET = 1.0
"""Seconds, at depth 6."""
LARGE_TARGET = 3.0
"""Times the trajectory to 10^(10^100) and the SVM together."""
LARGE = (
    (relu_features, 500, 128),
    (relu_features, 2000, 512),
    (gaussians, 100, 5000),
    (gaussians, 10000, 128),
)
RATES = ("loss", "direction_gap", "angle_gap", "margin_gap", "residual")
DATA = Path(__file__).parents[1] / "tests" / "data"


def checked(data):
    """The time to a summable defect, and the further time to the five leading terms."""
    problem, start = Problem(data), time.process_time()
    prediction = Prediction(problem, solve(data))
    if not all(x.summable() for x in prediction.defect(prediction.ansatz())):
        raise SystemExit(f"the defect is not summable on {data.rows_text()}")
    middle = time.process_time()
    for quantity in RATES:
        prediction.expand(quantity, terms=1)
    return middle - start, time.process_time() - middle


def drawn(strategy, count):
    found = {}

    @settings(
        max_examples=count,
        derandomize=True,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(data):
        found[data] = None

    collect()
    return list(found)


def irrational_staircase(depth):
    """Three supports in the plane of each level, so that no a_n is rational."""
    rows = [
        [1, k % 2] * m + [1, k] + [0, 0] * (depth - m - 1) for m in range(depth) for k in (1, -1, 2)
    ]
    return load(rows, signed=True)


def witnesses(problem):
    case = Case(problem)
    return case.geometry, case.w("10^10^100")


def bounded_residual(problem):
    if not (answer := verify.conjecture("residual = O(1)", problem)).verdict.holds:
        raise SystemExit(str(answer))


def angle_gap(problem):
    if "The trajectory agrees" not in (text := str(verify.expand(problem, "angle_gap"))):
        raise SystemExit(text)


def seconds(work, *source):
    """Each run gets data of its own, so that it finds nothing cached."""
    problem = Problem(dataset(*source))
    start = time.process_time()
    work(problem)
    return time.process_time() - start


def large():
    works = (witnesses, bounded_residual, angle_gap)
    for work in works:
        seconds(work, *LARGE[0])  # So that no import is timed.
    print("| data | trajectory and SVM | `residual = O(1)` | `angle_gap` |\n|---|---|---|---|")
    worst = 0
    for source in LARGE:
        base, *times = (seconds(work, *source) for work in works)
        cells = " | ".join(f"{x:.2f} s, {x / base:.1f} times" for x in times)
        print(f"| {source[1]:,} × {source[2]:,} | {base:.2f} s | {cells} |")
        worst = max(worst, max(times) / base)
    missed = worst > LARGE_TARGET
    print(f"\nTarget: {LARGE_TARGET:.0f} times: {'missed' if missed else 'met'}.")
    return int(missed)


def main():
    parse_expression("t")
    deep = {
        "depth-6": [load("depth-6")],
        "depth 6, irrational duals": [irrational_staircase(6)],
        "depth 6, slowest of 30 generated": drawn(strategies.of_depth(6), 30),
    }
    files = ("iris_setosa_versicolor", "wine_0_1", "digits_0_1", "breast_cancer")
    real = {name: [load(DATA / f"{name}.csv", intercept=True)] for name in files}
    print("| data | size | defect | five leading terms | total |\n|---|---|---|---|---|")
    missed = False
    for name, sets in (deep | real).items():
        times, data = max(((checked(data), data) for data in sets), key=lambda pair: sum(pair[0]))
        cells = " | ".join(f"{x:.2f} s" for x in (*times, sum(times)))
        print(f"| {name} | {data.size} × {data.dimension} | {cells} |")
        missed |= name in deep and sum(times) > TARGET
    print(f"\nTarget: {TARGET:.0f} s at depth 6: {'missed' if missed else 'met'}.")
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(large() if sys.argv[1:] == ["large"] else main())
