"""Minimisers of the exponential loss plus λ‖w‖_p^p, in floats."""

import math

import numpy as np

from verify.dynamics.stepped.objective import Objective
from verify.errors import Inconclusive, InputError
from verify.extensions.convex import solve
from verify.losses.loss import Floats
from verify.model import Dataset, Problem
from verify.numbers import rational


def regularised(data: Dataset, strength: object, p: float = 2) -> Floats:
    """Minimise Σ exp(−x_n·w) + strength·‖w‖_p^p. The strength λ may be as small as 1e-10000.

    A float solver finds it, so expect about four digits.

    >>> regularised(Dataset.from_rows("1,0;0,2"), "1e-6", p=1).round(2)
    array([13.82,  7.25])
    """
    import cvxpy

    lam = rational(strength)
    if lam <= 0 or not 1 <= p <= 100:
        raise InputError("the strength must be positive, and p from 1 to 100.")
    rows = Objective.of(Problem(data, "exp", step=1)).rows
    log_lam = math.log(lam.numerator) - math.log(lam.denominator)
    # The margins come out near log(1/λ), so in these units every number is near 1.
    unit = max(1.0, -log_lam) / (float(np.abs(rows).max()) or 1.0)
    v = cvxpy.Variable(data.dimension)
    loss = cvxpy.sum(cvxpy.exp(-unit * rows @ v - log_lam - p * math.log(unit)))
    penalty = cvxpy.sum_squares(v) if p == 2 else cvxpy.sum(cvxpy.power(cvxpy.abs(v), p))
    if not solve(loss + penalty, []):
        raise Inconclusive("the float solver found no minimiser. Put the columns on one scale.")
    return np.asarray(unit * v.value, dtype=np.float64)
