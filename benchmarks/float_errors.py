"""Test the error that the float path reports against the engine in balls, at 16 digits.

Usage: python benchmarks/float_errors.py COUNT SEED

Problem k comes from the seed (SEED, k), and from the families in turn. Seeds 0 and 1 served for
tuning. The exit status is 1 if any error is understated.
"""

import os
import sys
from collections import defaultdict
from fractions import Fraction

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import mpmath
import numpy as np
from last_layers import gaussians, relu_features

from verify import Dataset, Diverged, Horizon, Inconclusive, Problem, load
from verify.dynamics.follower import BallFollower, FloatFollower
from verify.geometry import Geometry, solve
from verify.numbers import precision

HORIZONS = "0 1 77 257 300 500 4321 1e5 3e7 1e12 1e30 1e100 1e777 1e12345 "
HORIZONS += "10^10^6 10^10^8 10^10^11 10^10^100"


def plain(source, rows=None, width=None):
    rows, width = rows or source.integers(6, 40), width or source.integers(2, 9)
    points, labels = gaussians(rows, width, source.integers(2**32))
    return points * (2 * labels[:, None] - 1).astype(np.float32)


def relu(source):
    points, labels = relu_features(source.integers(8, 24), 12, source.integers(2**32))
    return load(points, labels=labels, intercept=True)


def near_tie(source, count=1):
    """More rows, whose margins under the SVM are within 1e-2 to 1e-12 of 1, on either side."""
    data = Dataset.from_rows(plain(source, source.integers(3, 12)))
    w_hat = np.array(solve(data).w_hat, dtype=float)
    rows = source.normal(size=(count, data.dimension))
    margins = 1 + source.choice([-1, 1], count) * 10 ** -source.uniform(2, 12, count)
    return [*data.rows, *(rows + np.outer(margins - rows @ w_hat, w_hat) / (w_hat @ w_hat))]


def duplicates(source):
    """Copies of rows, some of them changed in the last few bits."""
    rows = plain(source, source.integers(4, 14))
    rows = rows[source.integers(len(rows), size=3 * len(rows))]
    noise = source.normal(size=rows.shape) * (source.random((len(rows), 1)) < 0.05)
    return rows * (1 + 1e-6 * noise).astype(np.float32)


def softmax(source):
    count, width = source.integers(3, 5), source.integers(2, 4)
    points = source.normal(size=(source.integers(4, 12), width)).astype(np.float32)
    labels = (points @ source.normal(size=(width, count))).argmax(axis=1)
    return Dataset.multiclass(points, labels.tolist(), list("abcd"[:count]))


def not_separable(source):
    rows = plain(source, source.integers(12, 40), source.integers(2, 5))
    return rows * np.where(source.random((len(rows), 1)) < 0.25, -1, 1).astype(np.float32)


def integers(source):
    rows = source.integers(-3, 4, size=(source.integers(3, 10), source.integers(2, 5)))
    rows[:, 0] = source.integers(1, 3, size=len(rows))
    return rows


def corners(source):
    """Margins that start far apart, so that rows wake one by one."""
    data = Dataset.from_rows(plain(source, source.integers(3, 12), source.integers(2, 5)))
    return data.weighted(
        shifts=(source.normal(size=data.size) * 10 ** source.uniform(1, 2.5)).round()
    )


FAMILIES = {
    "Gaussian": plain,
    "ReLU features": relu,
    "wide": lambda source: plain(source, source.integers(2, 9), source.integers(10, 30)),
    "scaled columns": lambda s: (x := plain(s)) * 10 ** s.uniform(-2, 2, x.shape[1]).astype("f"),
    "near ties": near_tie,
    "duplicates": duplicates,
    "softmax": softmax,
    "not separable": not_separable,
    "small integers": integers,
    "more near ties": lambda source: near_tie(source, 3),
    "rows that wake": corners,
}


def problem_of(seed, k):
    """Its family, and the problem. A share has a schedule, a start, weights or a long step."""
    source, name = np.random.default_rng([seed, k]), list(FAMILIES)[k % len(FAMILIES)]
    losses = ["logistic", "logistic", "logistic" if name == "rows that wake" else "exp"]
    problem = Problem(FAMILIES[name](source), source.choice(losses))
    data, changes = problem.data, {"step": None}
    if source.random() < 0.3:
        changes["init"] = (source.normal(size=data.dimension) / float(data.largest_entry)).round(3)
    if source.random() < 0.2:
        changes |= {"weights": source.integers(1, 30, data.examples), "mean": source.random() < 0.5}
        changes["shifts"] = source.integers(-2, 3, data.examples)
    problem = problem.replace(**changes)
    if (choice := source.random()) < 0.25:
        power = source.choice(["-1", "-9/10", "-1/2", "-1/2", "1/2"])
        step = problem.step / (1000 if Fraction(power) > 0 else 1)
        problem = problem.replace(schedule=power, step=step)
    elif choice < 0.4 and problem.loss.smoothness and isinstance(solve(data), Geometry):
        problem = problem.replace(step=problem.step * int(source.integers(3, 100)))
    return name.removeprefix("more "), problem


def compared(problem):
    """The true error over the reported one, and the latter, at each horizon that both reach."""
    floats, balls = FloatFollower(problem, 8, or_fewer=True), BallFollower(problem, 16)
    for t in map(Horizon.parse, HORIZONS.split()):
        try:
            found, true = floats.at(t), balls.at(t)
        except (Inconclusive, Diverged):
            return
        with precision(20):
            gap = mpmath.norm([a - b for a, b in zip(found.w, true.w, strict=True)])
            yield t, float((gap + true.error * (t.log10 > 0)) / found.error), float(found.error)


def main():
    count, seed = map(int, sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
    tallies, last = defaultdict(list), Horizon.parse(HORIZONS.split()[-1])
    for k in range(count):
        name, problem = problem_of(seed, k)
        found = list(compared(problem))
        t, ratio, _ = max(found, key=lambda one: one[1])
        if ratio > 1:
            print(f"understated {ratio:.2g} times at t = {t}: problem {k}, {name}", flush=True)
        whole = found[-1][0] == last
        tallies[name].append((whole, whole and found[-1][2] < 5e-9, ratio))
    print("| Family | Problems | Reach 10^(10^100) | To 8 places | Largest true/reported |")
    print("|---|---|---|---|---|")
    for name, rows in tallies.items():
        whole, sharp, ratios = zip(*rows, strict=True)
        print(f"| {name} | {len(rows)} | {sum(whole)} | {sum(sharp)} | {max(ratios):.2g} |")
    return int(any(ratio > 1 for rows in tallies.values() for *_, ratio in rows))


if __name__ == "__main__":
    sys.exit(main())
