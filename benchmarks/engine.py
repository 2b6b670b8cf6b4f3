"""The cost of the trajectory engine: speed, the other rules, scaling in rows, and the hard cases.

Usage: python benchmarks/engine.py [speed] [rules] [scaling] [hard]

Times are CPU seconds. Each measurement runs in a fresh process, so that its peak memory is its own.
A "step" is one step of the plain 40-digit mpmath loop on the same data, timed in the same process.
The speed table alternates the two, up to five times in about four seconds, and keeps
the best time of each.
"""

import json
import multiprocessing
import os
import random
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from functools import partial
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import mpmath

from verify import Dataset, Inconclusive, Problem, load
from verify.datasets.strategies import under_rule
from verify.dynamics import Trajectory, reference_iterate
from verify.numbers import precision

TESTS = Path(__file__).parent.parent / "tests"
FAR = "10^10^100"
DEPTH_3 = "1,0,0;1,1,0;1,1,1"

# Name: the file, the step, and the target in steps.
SPEED = {
    "(1,0,0), (1,1,0), (1,1,1)": (None, "1/8", 1500),
    "iris": ("iris_setosa_versicolor.csv", "3/2000", 150),
    "reference set": ("iterates.json", "1/400", 150),
    "wine": ("wine_0_1.csv", "1e-8", 300),
    "digits 0/1": ("digits_0_1.csv", "1e-7", 150),
    "breast cancer": ("breast_cancer.csv", "1e-9", 400),
}
# Name: what is changed from plain descent, and the horizon. A growing step must start small, or it
# is unstable until t is about (max ‖x‖/γ)².
RULES = {
    "p = −1": ({"schedule": -1}, FAR),
    "p = −1/2": ({"schedule": "-1/2"}, FAR),
    "p = 1": ({"schedule": 1, "step": "1e-30"}, FAR),
    "Nesterov": ({"optimizer": "nesterov"}, FAR),
    "weights": ({}, FAR),
    "decay": ({"weight_decay": "1e-4"}, FAR),
    "ngd": ({"optimizer": "ngd"}, "1e100"),
    "ngd, p = −1/2": ({"optimizer": "ngd", "schedule": "-1/2"}, "1e100"),
    "unit-gradient": ({"optimizer": "unit-gradient"}, "1e100"),
    "unit-gradient, p = −1/2": ({"optimizer": "unit-gradient", "schedule": "-1/2"}, "1e100"),
    "AdaGrad": ({"optimizer": "adagrad"}, "1e100"),
}
# Name: the rows, the step, the start, and the digits.
HARD = {
    "a row that wakes at log t = 1e20": ("1,0;0,1", 1, "0,1e20", 30),
    "a row that wakes at log t = 1e90": ("1,0;0,1", 1, "0,1e90", 30),
    "200 digits": (DEPTH_3, "1/8", None, 200),
    "not separable": ("1,0;0,1;0,1;0,-1", 1, None, 30),
    "a step within 1e-6 of the bound": ("1,1e-10;-1,1e-10", "3.999996", "0.1,0", 30),
    "a start misclassified by 1e6": ("1,2;3,-1;2,5", None, "-1e6,3e5", 30),
    "columns 1e20 apart": ("1e20,2;3e20,-1;-2e20,5", None, None, 30),
    "a margin of 1e-30": ("1,1e-30;-2,1e-30;1/2,5e-30", None, None, 30),
    "6,000 duplicate rows": (";".join([DEPTH_3] * 2000), None, None, 30),
}


def timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def step_seconds(problem: Problem) -> float:
    """The time of one plain step, with the loop's set-up taken out."""
    steps = max(10, 40_000 // (problem.data.size * (problem.data.dimension + 5)))
    setup = timed(lambda: reference_iterate(problem, 0))
    return (timed(lambda: reference_iterate(problem, steps)) - setup) / steps


def speed_data(file: str | None) -> Dataset:
    if file is None:
        return Dataset.from_rows(DEPTH_3)
    if file.endswith(".csv"):
        return load(TESTS / "data" / file, intercept=True)
    return Dataset.from_rows(
        max(
            (
                case["rows"]
                for case in json.loads((TESTS / "reference" / file).read_text())["cases"]
            ),
            key=len,
        )
    )


def speed(name: str) -> str:
    file, step, target = SPEED[name]
    problem = Problem(speed_data(file), step=step)
    runs, unit = [], step_seconds(problem)
    while len(runs) < 5 and sum(runs) < 4:
        runs.append(timed(lambda: Trajectory(problem).at(FAR)))
        unit = min(unit, step_seconds(problem))
    shape, best = f"{problem.data.size} × {problem.data.dimension}", min(runs)
    cost = f"{best:.2f} | {best / unit:.0f} | {target}"
    return f"{name} | {shape} | {cost} | {peak_megabytes():.0f}"


def rules(name: str) -> str:
    """Each rule's time over that of plain descent to the same horizon. The two take turns."""
    file, step, _ = SPEED[name]
    plain, cells = Problem(speed_data(file), step=step), []
    for changes, t in RULES.values():
        weights = [Fraction(1 + n % 3, 3) for n in range(plain.data.size)]
        problem = under_rule(plain, **changes) if changes else plain.replace(weights=weights)
        pairs: list[list[float]] = []
        try:
            while len(pairs) < 5 and sum(map(sum, pairs)) < 3:
                pairs.append([timed(partial(follow, one, t)) for one in (problem, plain)])
        except Inconclusive:
            cells.append("refused")
            continue
        own, other = map(min, zip(*pairs, strict=True))
        cells.append(f"{own / other:.1f}")
    return " | ".join([name, *cells])


def follow(problem: Problem, t: str) -> None:
    Trajectory(problem).at(t)


def scaling(size: int) -> str:
    """Gaussian rows in 20 dimensions, to two decimals, labelled by a fixed direction."""
    source, rows = random.Random(0), []
    normal = [source.randint(-9, 9) for _ in range(20)]
    while len(rows) < size:
        row = [round(100 * source.gauss(0, 1)) for _ in normal]
        margin = sum(x * y for x, y in zip(row, normal, strict=True))
        if abs(margin) > 250:
            rows.append([Fraction(x if margin > 0 else -x, 100) for x in row])
    problem = Problem(rows)
    return f"{size} | {timed(lambda: Trajectory(problem).at(FAR)):.2f} | {peak_megabytes():.0f}"


def hard(name: str) -> str:
    rows, step, init, digits = HARD[name]
    problem, start = Problem(rows, step=step, init=init), time.process_time()
    try:
        found = Trajectory(problem, digits).at(FAR)
    except Inconclusive as refusal:
        return f"{name} | {time.process_time() - start:.2f} | refused: {refusal} |"
    seconds = time.process_time() - start
    finer = Trajectory(problem, digits + 9).at(FAR)
    with precision(30):
        gap = mpmath.norm([a - b for a, b in zip(found.w, finer.w, strict=True)])
    return f"{name} | {seconds:.2f} | {mpmath.nstr(found.error, 2)} | {mpmath.nstr(gap, 2)}"


TABLES = {
    "speed": ("Data | Shape | Seconds | Steps | Target | Peak MB", speed, SPEED),
    "rules": (" | ".join(["Time over plain descent", *RULES]), rules, SPEED),
    "scaling": ("Rows in 20 dimensions | Seconds | Peak MB", scaling, (1000, 10_000)),
    "hard": ("Case | Seconds | Reported error | Distance from a run at 9 more digits", hard, HARD),
}


def print_tables(tables: dict, usage: str | None) -> None:
    """Those that the command line names, or all. Each line is measured in a fresh process."""
    if not set(sys.argv[1:]) <= set(tables):
        sys.exit(usage)
    context = multiprocessing.get_context("spawn")
    for heading, measure, cases in (tables[name] for name in sys.argv[1:] or tables):
        print(f"\n| {heading} |\n|{'---|' * (heading.count('|') + 1)}")
        with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
            for line in pool.map(measure, cases):
                print(f"| {line} |", flush=True)


if __name__ == "__main__":
    print(f"w({FAR}) with the logistic loss, to 30 digits unless the case says otherwise.")
    print_tables(TABLES, __doc__)
