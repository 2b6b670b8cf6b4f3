"""Time the exact SVM, with its certificate checked, against cvxpy with Clarabel.

Run ``python benchmarks/svm.py``, or give sizes such as ``1000000x20``. Times are CPU seconds.
Each side starts from its own form of the data: rationals for ours, and floats for cvxpy.
"""

import argparse
import os
import time
from fractions import Fraction

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cvxpy
import numpy as np
import scipy.optimize  # noqa: F401  (so that no import is timed)

from verify import Dataset, analyze
from verify.geometry import solve

TARGET = 0.5


def cloud(size, width, separable=True, seed=0):
    """Gaussian points to three decimals, as integers, labelled by a plane or at random."""
    rng = np.random.default_rng(seed)
    points = np.rint(1000 * rng.standard_normal((2 * size, width))).astype(int)
    normal = rng.standard_normal(width)
    side = points @ normal / (1000 * np.linalg.norm(normal))
    points, side = points[abs(side) > 0.01][:size], side[abs(side) > 0.01][:size]
    return points * np.sign(side).astype(int)[:, None] if separable else points


def exact(points):
    values = {int(k): Fraction(int(k), 1000) for k in np.unique(points)}
    return Dataset(tuple(tuple(map(values.get, row)) for row in points.tolist()))


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def clarabel(points):
    w = cvxpy.Variable(points.shape[1])
    cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(w)), [points @ w >= 1]).solve(solver="CLARABEL")
    return w.value


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["10000x50", "100000x20"], metavar="ROWSxCOLS")
    parser.add_argument("--no-peer", action="store_true", help="skip Clarabel")
    options = parser.parse_args()
    print("| data | exact SVM | Clarabel | ratio | Clarabel's error | analyze | not separable |")
    print("|---|---|---|---|---|---|---|")
    missed = False
    for size, width in (map(int, text.split("x")) for text in options.sizes):
        points = cloud(size, width)
        w_hat, ours = timed(lambda data: solve(data).w_hat, exact(points))
        peer = ["-"] * 3
        if not options.no_peer:
            w, theirs = timed(clarabel, points / 1000)
            error = np.linalg.norm(w - np.array(w_hat, float)) / np.linalg.norm(w)
            peer = [f"{theirs:.2f} s", f"{ours / theirs:.2f}", f"{error:.0e}"]
            missed |= ours > TARGET * theirs
        whole = [timed(analyze, exact(x))[1] for x in (points, cloud(size, width, False))]
        cells = [f"{size:,} × {width}", f"{ours:.2f} s", *peer, *(f"{s:.2f} s" for s in whole)]
        print(f"| {' | '.join(cells)} |", flush=True)
    if not options.no_peer:
        print(f"\nThe target is a ratio of at most {TARGET}: {'MISSED' if missed else 'met'}.")
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
