"""Gradient flow on W = UUᵀ with the exponential loss, and the nuclear-norm problem. In floats."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from verify.dynamics.stepped.objective import Objective
from verify.errors import Inapplicable, Inconclusive, InputError
from verify.extensions.convex import solve
from verify.losses.loss import Floats
from verify.model import Dataset, Problem

MAX_ORDER = 10
_MAX_EVALUATIONS = 200_000


def measurements(data: Dataset) -> Floats:
    """Read each row of k² numbers as a k × k matrix A_n. Only its symmetric part meets W."""
    order = math.isqrt(data.dimension)
    if order**2 != data.dimension:
        raise Inapplicable(f"a row of {data.dimension} numbers is not a square matrix.")
    if order > MAX_ORDER:
        raise Inconclusive(f"the matrices are larger than the limit of {MAX_ORDER} × {MAX_ORDER}.")
    matrices = Objective.of(Problem(data, step=1)).rows.reshape(-1, order, order)
    return (matrices + matrices.transpose(0, 2, 1)) / 2


def nuclear_margin(data: Dataset, w: Floats) -> float:
    """min ⟨A_n, W⟩ over the nuclear norm of W."""
    return float(np.tensordot(measurements(data), w).min() / np.linalg.norm(w, "nuc"))


def nuclear_solution(data: Dataset) -> Floats:
    """The positive semi-definite W of trace 1 with the largest least margin, by a float solver.

    >>> abs(nuclear_solution(Dataset.from_rows("1,0,0,2"))).round(4).tolist()
    [[0.0, 0.0], [0.0, 1.0]]
    """
    import cvxpy

    matrices = measurements(data)
    size = float(np.abs(matrices).max()) or 1.0
    w = cvxpy.Variable(matrices.shape[1:], PSD=True)
    margins = matrices.reshape(data.size, -1) / size @ cvxpy.vec(w, order="C")
    if not solve(-cvxpy.min(margins), [cvxpy.trace(w) == 1]):
        raise Inconclusive("the float solver did not solve the nuclear-norm problem.")
    best = np.asarray(w.value, dtype=float)
    if nuclear_margin(data, best) < 1e-6 * size:
        raise Inapplicable(
            "the float solver finds no positive semi-definite W that separates the measurements."
        )
    return best


def factorised_flow(data: Dataset, log_times: Sequence[float], start: Any = None) -> list[Floats]:
    """W = UUᵀ along the flow of U from ``start``, by default I, at each value of log(1 + t).

    The relative tolerance of the integrator is 1e-9. The measurements must be separable.
    """
    from scipy.integrate import solve_ivp

    matrices = measurements(data)
    order = matrices.shape[1]
    u = np.eye(order) if start is None else np.array(start, dtype=float)
    if u.ndim != 2 or len(u) != order or not np.isfinite(u).all():
        raise InputError(f"the start must be a finite matrix with {order} rows.")
    if not log_times or not all(0 < s <= 1e6 for s in log_times):
        raise InputError("each log(1 + t) must be positive, and at most the limit of 1e6.")
    rows, budget = matrices.reshape(data.size, -1), iter(range(_MAX_EVALUATIONS))

    def velocity(s: float, flat: Floats) -> Floats:
        if next(budget, None) is None:
            raise Inconclusive(f"the integrator ran out of steps at log t = {s:.3g}.")
        factor = flat.reshape(u.shape)
        logs = s - rows @ (factor @ factor.T).ravel()
        # The cap binds only on trial points far from the path, and keeps them finite.
        pulls = np.exp(logs - max(0.0, logs.max() - 100))
        return (2 * (pulls @ rows).reshape(order, order) @ factor).ravel()

    marks = sorted(set(log_times))
    path = solve_ivp(velocity, (0, marks[-1]), u.ravel(), "LSODA", marks, rtol=1e-9, atol=1e-12)
    if not path.success:
        raise Inconclusive("the integrator could not follow the flow. Rescale the measurements.")
    factors = (path.y[:, marks.index(s)].reshape(u.shape) for s in log_times)
    return [factor @ factor.T for factor in factors]
