"""The one place where the extensions call cvxpy's solver. Its answers are floats."""

import warnings
from contextlib import suppress
from typing import Any

from verify.errors import Inconclusive


def solve(objective: Any, constraints: list[Any]) -> bool:
    """Minimise, leaving the answer in the variables. Return False if nothing seems feasible."""
    import cvxpy

    problem = cvxpy.Problem(cvxpy.Minimize(objective), constraints)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Shorter interior-point steps are slower, but stall less often on exponential cones.
        for fraction in (0.99, 0.9, 0.7):
            with suppress(cvxpy.SolverError):
                problem.solve(solver=cvxpy.CLARABEL, max_step_fraction=fraction)
                return problem.status in (cvxpy.OPTIMAL, cvxpy.OPTIMAL_INACCURATE)
    raise Inconclusive("the float solver did not converge. Put the columns on one scale.")
