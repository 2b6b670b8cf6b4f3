"""Time the SVM, with its proof, against cvxpy with Clarabel. Times are CPU seconds.

``python benchmarks/svm.py`` times the certified SVM on data like a last layer, and then the exact
rationals on Gaussian rows. Sizes such as ``1000000x20`` choose the second table alone.
"""

import argparse
import os
import time
import tracemalloc
from fractions import Fraction

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cvxpy
import numpy as np
import scipy.optimize  # noqa: F401  (so that no import is timed)
from last_layers import dataset, gaussians, relu_features

from verify import Dataset, analyze
from verify.geometry import solve

TARGET = 0.5
CERTIFIED_TARGET = 0.25
GROWTH_TARGET = 12
LAST_LAYERS = {
    "ReLU 500 × 128": lambda: dataset(relu_features, 500, 128),
    "ReLU 2,000 × 512": lambda: dataset(relu_features, 2000, 512),
    "Gaussian 100 × 5,000": lambda: dataset(gaussians, 100, 5000),
    "Gaussian 10,000 × 128": lambda: dataset(gaussians, 10_000, 128),
    "ReLU 500 × 32, 10 classes": lambda: dataset(relu_features, 500, 32, classes=10),
}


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


def clarabel_on_the_dual(points):
    duals, gram = cvxpy.Variable(len(points), nonneg=True), cvxpy.psd_wrap(points @ points.T)
    cvxpy.Problem(cvxpy.Minimize(cvxpy.quad_form(duals, gram) / 2 - duals.sum())).solve("CLARABEL")
    return duals.value @ points


def last_layers(with_peer):
    """The certified SVM, and whether it misses its target from 1,000 rows up."""
    print("| data | supports | certified SVM | Clarabel | ratio | Clarabel's error | analyze |")
    print("|---|---|---|---|---|---|---|")
    missed = False
    for name, make in LAST_LAYERS.items():
        geometry, ours = timed(solve, data := make())
        peer = ["-"] * 3
        if with_peer:
            peer, ratio = against_clarabel(data.floats, geometry.w_hat_balls(), ours)
            missed |= data.size >= 1000 and ratio > CERTIFIED_TARGET
        whole = timed(lambda fresh: str(analyze(fresh)), make())[1]
        cells = [name, str(geometry.support_rank), f"{ours:.3f} s", *peer, f"{whole:.2f} s"]
        print(f"| {' | '.join(cells)} |", flush=True)
        if with_peer and data.size < data.dimension:
            peer = against_clarabel(data.floats, geometry.w_hat_balls(), ours, clarabel_on_the_dual)
            print(f"| The same, with Clarabel on the dual | | | {' | '.join(peer[0])} | |")
    return missed


def growth():
    """Whether ten times the rows cost too much more time or memory."""
    costs = []
    for size in (10_000, 100_000):
        data = dataset(gaussians, size, 128)
        seconds = timed(solve, data)[1]
        tracemalloc.start()
        solve(data)
        costs.append((seconds, tracemalloc.get_traced_memory()[1] + data.floats.nbytes))
        tracemalloc.stop()
    slower, larger = np.divide(costs[1], costs[0])
    print(f"\nFrom 10,000 to 100,000 rows: {slower:.1f} times the time, {larger:.1f} the memory.\n")
    return max(slower, larger) > GROWTH_TARGET


def against_clarabel(points, w_hat, ours, form=clarabel):
    w, theirs = timed(form, points)
    error = np.linalg.norm(w - np.array(w_hat, float)) / np.linalg.norm(w)
    return [f"{theirs:.3g} s", f"{ours / theirs:.2g}", f"{error:.0e}"], ours / theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", metavar="ROWSxCOLS")
    parser.add_argument("--no-peer", action="store_true", help="skip Clarabel")
    options = parser.parse_args()
    missed = False
    if not options.sizes:
        missed = last_layers(not options.no_peer) | growth()
    print("| data | exact SVM | Clarabel | ratio | Clarabel's error | analyze | not separable |")
    print("|---|---|---|---|---|---|---|")
    for text in options.sizes or ["10000x50", "100000x20"]:
        size, width = map(int, text.split("x"))
        points = cloud(size, width)
        w_hat, ours = timed(lambda data: solve(data).w_hat, exact(points))
        peer = ["-"] * 3
        if not options.no_peer:
            peer, ratio = against_clarabel(points / 1000, w_hat, ours)
            missed |= ratio > TARGET
        whole = [timed(analyze, exact(x))[1] for x in (points, cloud(size, width, False))]
        cells = [f"{size:,} × {width}", f"{ours:.2f} s", *peer, *(f"{s:.2f} s" for s in whole)]
        print(f"| {' | '.join(cells)} |", flush=True)
    if not options.no_peer:
        targets = f"{CERTIFIED_TARGET} (certified) and {TARGET} (exact)"
        print(f"\nThe targets are ratios of at most {targets}: {'MISSED' if missed else 'met'}.")
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
