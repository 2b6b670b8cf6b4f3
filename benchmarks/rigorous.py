"""The cost of proved enclosures, and the cost and sharpness of certificates.

Usage: python benchmarks/rigorous.py [enclosures] [bounds] [real]

Times are CPU seconds. A "step" is one step of the plain 40-digit mpmath loop on the same data.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from engine import FAR, TESTS, step_seconds, timed

from verify import Horizon, Problem, load
from verify.certificates import Certificate, certify, enclose
from verify.commands.recheck import recheck
from verify.dynamics import Trajectory
from verify.geometry import solve
from verify.numbers import ball, norm, precision

SHALLOW = ("single", "generic", "two-scales", "off-span", "non-unique")
DEEP = ("depth-2", "skew-depth-2", "psi", "depth-3", "skew-depth-3", "mixed-depth-3")


def enclosure_row(name: str, t: str) -> str:
    problem = Problem(load(name))
    plain = min(timed(lambda: Trajectory(problem).at(t)) for _ in range(3))
    proved = min(timed(lambda: enclose(problem, t)) for _ in range(3))
    steps = proved / step_seconds(problem)
    return f"{name} | {t} | {plain:.2f} | {proved:.2f} | {proved / plain:.1f} | {steps:.0f}"


def enclosures() -> Iterator[str]:
    yield "data | t | iterate, s | enclosure to 1e-30, s | ratio | enclosure, steps"
    for name in ("depth-3", "generic", "iris"):
        for t in ("1e1000", FAR):
            yield enclosure_row(name, t)


def largest_distance(problem: Problem, found: Certificate) -> float:
    """The true distance from the predicted path, at the start and at 40 later horizons."""
    trajectory, levels, largest = Trajectory(problem), solve(problem.data).levels, 0.0
    later = [Horizon.near(found.start.log10 * (1 + 1.6**k / 100)) for k in range(40)]
    for t in [found.start, *later]:
        with precision(40 + t.extra_digits):
            gap = [ball(x) - ball(c) for x, c in zip(trajectory.at(t).w, found.centre, strict=True)]
            for m, level in enumerate(levels, start=1):
                gap = [x - ball(y) * t.log(m) for x, y in zip(gap, level.w_hat, strict=True)]
            largest = max(largest, float(norm(gap)))
    return largest


def bounds() -> Iterator[str]:
    yield "data | loss | from | bound | bound / largest distance | s"
    for name in SHALLOW + DEEP:
        for loss in ("logistic", "exp"):
            problem, begun = Problem(load(name), loss), time.process_time()
            found = certify(problem, "1e6" if name in SHALLOW else "1e100")
            seconds, bound = time.process_time() - begun, float(found.bound)
            ratio = bound / largest_distance(problem, found)
            yield f"{name} | {loss} | {found.start} | {bound:.4g} | {ratio:.2f} | {seconds:.2f}"


def real_row(file: str) -> str:
    problem, begun = Problem(load(TESTS / "data" / file, intercept=True)), time.process_time()
    found = certify(problem, "1e100")
    seconds = time.process_time() - begun
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "certificate.json"
        found.save(path)
        again, size = timed(lambda: recheck(path)), path.stat().st_size / 1000
    return f"{file} | {float(found.bound):.4g} | {seconds:.1f} | {again:.1f} | {size:.0f}"


def real() -> Iterator[str]:
    yield "data, with an intercept | bound from 1e100 | certify, s | recheck, s | kB"
    yield from map(real_row, ("iris_setosa_versicolor.csv", "wine_0_1.csv"))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (enclosures, bounds, real)}
    for chosen in sys.argv[1:] or tables:
        for line in tables[chosen]():
            print(f"| {line} |", flush=True)
        print()
