"""The float path on data like a network's last layer, against a gradient and against SciPy.

Usage: python benchmarks/scale.py [far] [peers] [rows]

Times are CPU seconds with one thread, and leave out loading. Each line runs in a fresh process, so
that its peak memory is its own. A gradient is one of the logistic loss in float64 numpy.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from engine import FAR, peak_megabytes, print_tables, timed
from last_layers import dataset, gaussians, relu_features
from scipy.integrate import solve_ivp
from scipy.special import expit

from verify import Problem, iterate

SIZES = {
    "ReLU, 500 × 128": (relu_features, 500, 128),
    "ReLU, 2,000 × 512": (relu_features, 2000, 512),
    "Gaussian, 100 × 5,000": (gaussians, 100, 5000),
    "Gaussian, 10,000 × 128": (gaussians, 10_000, 128),
}
TENFOLD = {
    "ReLU, 200 × 512": (relu_features, 200, 512),
    "ReLU, 2,000 × 512": (relu_features, 2000, 512),
    "ReLU, 20,000 × 512": (relu_features, 20_000, 512),
    "Gaussian, 1,000 × 128": (gaussians, 1000, 128),
    "Gaussian, 10,000 × 128": (gaussians, 10_000, 128),
    "Gaussian, 100,000 × 128": (gaussians, 100_000, 128),
}
OPENING = 400


def gradient_seconds(rows):
    w = np.zeros(rows.shape[1])
    return min(timed(lambda: expit(-(rows @ w)) @ rows) for _ in range(200))


def followed(data, t):
    """The answer, and the time that it took from the loaded data on."""
    found = []
    seconds = timed(lambda: found.append(iterate(Problem(data), t, digits=6)))
    return found[0], seconds


def far(name):
    data = dataset(*(SIZES | TENFOLD)[name])
    found, seconds = followed(data, FAR)
    cost = f"{seconds:.2f} | {seconds / gradient_seconds(data.floats):,.0f}"
    return f"{name} | {cost} | {peak_megabytes():.0f} | {float(found[0].error):.0e}"


def modified_flow(problem, method):
    """w(1e100): real steps, and then the flow with its first correction, in the clock log t."""
    rows, step = problem.data.floats, float(problem.step)
    w = np.zeros(rows.shape[1])
    for _ in range(OPENING):
        w += step * (expit(-(rows @ w)) @ rows)

    def forces(s, w):
        margins = rows @ w
        pulls = step * np.exp(s - np.logaddexp(0, margins))
        return pulls, pulls * expit(margins)

    def velocity(s, w):
        pulls, bends = forces(s, w)
        plain = pulls @ rows
        return plain + np.exp(-s) / 2 * ((bends * (rows @ plain)) @ rows)

    def jacobian(s, w):
        scaled = rows * np.sqrt(forces(s, w)[1])[:, None]
        return -(scaled.T @ scaled)

    span = np.log(OPENING), np.log(1e100)
    return solve_ivp(velocity, span, w, method, jac=jacobian, rtol=1e-10, atol=1e-10).y[:, -1]


def peers(name):
    data = dataset(*SIZES[name])
    found, seconds = followed(data, "1e100")
    cells = [f"{seconds:.2f} s, {float(found[0].error):.0e}"]
    for method in ("BDF", "LSODA"):
        ends = []
        seconds = timed(lambda m=method, e=ends: e.append(modified_flow(Problem(data), m)))
        gap = np.linalg.norm(ends[0] - np.array(found[0].w, dtype=float))
        cells.append(f"{seconds:.2f} s, {gap:.0e}")
    return " | ".join([name, *cells])


COST = f"w({FAR}) to 6 digits | Seconds | Gradients | Peak MB | Reported error"
TABLES = {
    "far": (COST, far, SIZES),
    "rows": (COST, far, TENFOLD),
    "peers": (
        "w(1e100) | This engine, and its reported error | BDF, and its distance from that | LSODA",
        peers,
        [name for name, (_, rows, width) in SIZES.items() if rows > width],
    ),
}


if __name__ == "__main__":
    print_tables(TABLES, __doc__)
