"""Ways to compute the SVM and its levels, for ``peers.py``."""

import time
import warnings
from functools import partial
from pathlib import Path

import cvxpy
import numpy as np
from hypothesis import strategies as st
from svm import cloud, exact

from verify import Dataset, load
from verify.datasets.strategies import FAMILIES
from verify.geometry import solve
from verify.runner.drawing import sample

DATA = Path(__file__).parent.parent / "tests/data"
FILES = {
    "iris": "iris_setosa_versicolor.csv",
    "wine": "wine_0_1.csv",
    "digits": "digits_0_1.csv",
    "breast cancer": "breast_cancer.csv",
}
THRESHOLDS = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10)
LEVEL_FAMILIES = {
    "generic": ["generic"],
    "non-unique duals": ["non-unique", "duplicates"],
    "depth 2 to 6": [f"depth-{depth}" for depth in range(2, 7)],
    "near ties": ["near-tie"],
}


def by_cvxpy(rows, solver):
    """ŵ and a dual solution, at the solver's default settings."""
    w = cvxpy.Variable(rows.shape[1])
    margins = rows @ w >= 1
    cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(w) / 2), [margins]).solve(solver=solver)
    if w.value is None:
        raise cvxpy.SolverError("no solution")
    return w.value, margins.dual_value


def by_svc(rows, max_iter=-1):
    """SVC always fits an intercept. On the mirrored set {x, −x} that intercept is 0."""
    from sklearn.svm import SVC

    size = len(rows)
    model = SVC(kernel="linear", C=1e10, tol=1e-8, max_iter=max_iter)
    model.fit(np.vstack([rows, -rows]), np.repeat([1, -1], size))
    return model.coef_[0], np.bincount(model.support_ % size, abs(model.dual_coef_[0]), size)


SOLVERS = {
    "Clarabel": partial(by_cvxpy, solver="CLARABEL"),
    "OSQP": partial(by_cvxpy, solver="OSQP"),
    "SVC": by_svc,
}


def _ours(data):
    fresh = Dataset(data.rows)
    return lambda: solve(fresh).w_hat


def _peer(solver, data):
    rows = np.array(data.rows, float)
    solver(np.eye(2))
    return lambda: solver(rows)[0]


METHODS = {"this solver": _ours} | {name: partial(_peer, s) for name, s in SOLVERS.items()}


def tasks():
    """Each dataset, and its ŵ, which an exact certificate proves."""
    sets = {name: load(DATA / file, intercept=True) for name, file in FILES.items()}
    sets["Gaussian"] = exact(cloud(10_000, 50))
    return {
        f"{name}, {data.size} × {data.dimension}": ((data,), solve(data).w_hat)
        for name, data in sets.items()
    }


def float_levels(solver, rows, threshold):
    """The recursion in floats: tight below 1 + threshold, and positive above that share."""
    names, levels = np.arange(len(rows)), []
    while len(names) and len(levels) <= rows.shape[1]:
        try:
            w, alpha = solver(rows)
        except (cvxpy.SolverError, ValueError):
            return None
        tight = rows @ w < 1 + threshold
        positive = tight & (alpha > threshold * alpha.max())
        zero = tight & ~positive
        levels.append((tuple(names[positive]), tuple(names[zero])))
        support = rows[positive]
        rows = rows[zero] - rows[zero] @ np.linalg.pinv(support, rcond=1e-9) @ support
        names = names[zero]
    return levels


def _exact_levels(data):
    return [(level.positive, level.zero) for level in solve(Dataset(data.rows)).levels]


def levels_table(count):
    """The columns and rows of a table: the share of sets whose levels are all right."""
    families = {
        title: sample(st.one_of([FAMILIES[name] for name in names]), count, 0)
        for title, names in LEVEL_FAMILIES.items()
    }
    total = sum(map(len, families.values()))
    start = time.process_time()
    truths = {title: list(map(_exact_levels, sets)) for title, sets in families.items()}
    ours = f"{1000 * (time.process_time() - start) / total:.1f} ms"

    def scores(solver, threshold):
        return [
            sum(
                float_levels(solver, np.array(data.rows, float), threshold) == truth
                for data, truth in zip(sets, truths[title], strict=True)
            )
            for title, sets in families.items()
        ]

    def row(solver):
        start = time.process_time()
        try:
            with warnings.catch_warnings(action="ignore"):
                found = {threshold: scores(solver, threshold) for threshold in THRESHOLDS}
        except ModuleNotFoundError as missing:
            return [f"skipped: no {missing.name}"] * (len(families) + 2)
        each = 1000 * (time.process_time() - start) / total / len(THRESHOLDS)
        cells = []
        for k, size in enumerate([*map(len, families.values()), total]):
            right = {limit: [*counts, sum(counts)][k] for limit, counts in found.items()}
            best = max(right, key=right.get)
            cells.append(f"{right[best] / size:.0%} at {best:.0e}")
        return [*cells, f"{each:.1f} ms"]

    solvers = SOLVERS | {"SVC": partial(by_svc, max_iter=100_000)}
    rows = [("this solver", ["certified"] * (len(families) + 1) + [ours])]
    rows += [(name, row(solver)) for name, solver in solvers.items()]
    return [*families, "all, at one threshold", "time a set"], rows
