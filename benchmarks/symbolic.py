"""Time the symbolic check: the constants, the paper's path, its defect, and each rate's first term.

Run ``python benchmarks/symbolic.py``. Times are CPU seconds from the data on, without imports.
"""

import os
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import scipy.optimize  # noqa: F401  (so that no import is timed)
from hypothesis import HealthCheck, Phase, given, settings

from verify.datasets import load, strategies
from verify.geometry import solve
from verify.model import Problem
from verify.prediction.prediction import Prediction
from verify.quantities import parse_expression

TARGET = 1.0
"""Seconds, at depth 6."""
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
    raise SystemExit(main())
