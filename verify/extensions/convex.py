"""The one place where the extensions call cvxpy's solver. Its answers are floats."""

import warnings
from typing import Any

from verify.errors import Inconclusive


def solve(objective: Any, constraints: list[Any]) -> bool:
    """Minimise, leaving the answer in the variables. Return False if nothing seems feasible."""
    import cvxpy

    problem = cvxpy.Problem(cvxpy.Minimize(objective), constraints)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            problem.solve(solver=cvxpy.CLARABEL)
        except cvxpy.SolverError:
            raise Inconclusive(
                "the float solver did not converge. Put the columns on one scale."
            ) from None
    return problem.status in (cvxpy.OPTIMAL, cvxpy.OPTIMAL_INACCURATE)
