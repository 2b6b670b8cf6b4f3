"""Choosing the centre of a certificate. It is w̃ on the span of the supports, and free off it."""

from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq_mat

from verify.checker import reading
from verify.checker.monomials import Logs
from verify.geometry import Geometry, constants, linear
from verify.linalg import column
from verify.model import Horizon, Problem
from verify.numbers import Ball, ball, norm, precision, to_fmpq


def propose_offset(
    problem: Problem, geometry: Geometry, start: Horizon, w: tuple[Any, ...], digits: int
) -> list[Ball]:
    """The centre that makes the bound about least, given the iterate ``w`` at the start."""
    w_tilde = constants(geometry, problem.step, digits).w_tilde
    if geometry.support_rank == problem.data.dimension:
        return list(w_tilde)
    off_span = linear.complement(geometry.support_projector)
    size = max(int(x).bit_length() for x in (*w, *(x.mid().floor().fmpz() for x in w_tilde)))
    with precision(digits + 30 + size // 3):
        projector = arb_mat(off_span)
        offset = column(w_tilde) + projector * column(w)
        if not geometry.supports_span_data:
            offset += projector * _head_start(problem, geometry, start, offset, off_span)
        return list(offset.entries())


def _head_start(
    problem: Problem, geometry: Geometry, start: Horizon, offset: arb_mat, off_span: fmpq_mat
) -> arb_mat:
    """Where slack rows still have far to push, a centre that is already there gives a lower bound.

    Moving it by z costs ‖z‖ now, and scales the sum of each slack row's pulls by exp(−x_n·z).
    """
    from scipy.optimize import minimize

    logs = Logs(reading.time(start.stored, "from"), geometry.depth)
    margins = [geometry.margins(m) for m in range(1, geometry.depth + 1)]
    rows, at_offset = problem.data.matrix * off_span, arb_mat(problem.data.matrix) * offset
    slack = [n for level in geometry.levels for n in level.slack]
    pulls = []
    for n in slack:
        total = logs.sum(tuple(to_fmpq(line[n]) for line in margins))
        size = ball(problem.step) * norm(problem.data.rows[n]) * total
        pulls.append(float((size.log() - at_offset[n, 0]).max(-1e300).min(1e300)))
    x = np.array([[float(arb(rows[n, i])) for i in range(rows.ncols())] for n in slack])
    scale = float(np.abs(x).max())

    def log_cost(y: Any) -> tuple[float, Any]:
        # y is z in units of the rows, and the 1 rounds off the corner of the norm.
        distance = np.sqrt(1 + y @ y)
        terms = np.append(pulls - x @ y / scale, np.log(distance / scale))
        total = np.logaddexp.reduce(terms)
        shares = np.exp(terms - total)
        return total, shares[-1] * y / distance**2 - shares[:-1] @ x / scale

    stay = np.zeros(x.shape[1])
    with np.errstate(all="ignore"):
        if not (0 < scale < np.inf and np.logaddexp.reduce(pulls) + np.log(scale) > 1):
            return arb_mat(len(stay), 1)
        best = minimize(log_cost, stay, jac=True, method="BFGS").x / scale
    return arb_mat(len(stay), 1, np.where(np.isfinite(best).all(), best, stay).tolist())
