"""The one optimisation behind the geometry: non-negative least squares, in exact arithmetic.

Minimise ‖Σ u_n x_n‖² + (Σ u_n − 1)² over u ≥ 0. If Σ u = 1 at the optimum, then Σ u_n x_n = 0 and
the rows are not separable. Otherwise α = u/(1 − Σ u) is a dual solution of the hard-margin SVM.
Floats propose the support, and Lawson–Hanson pivots over the rationals confirm or repair it.
"""

import contextlib
from dataclasses import dataclass
from typing import cast

import numpy as np
from flint import fmpq, fmpq_mat

from verify.errors import Inconclusive
from verify.geometry.linear import Margins, independent, weights_for
from verify.model.dataset import LARGE
from verify.model.integers import IntegerRows
from verify.progress import tell

Weights = dict[int, fmpq]
"""Positive weights by row. The other rows have weight 0."""

_SMALL = 400
"""Up to this many entries, exact pivots from nothing are quicker than loading SciPy."""
_MOST_WORK = 10**9
"""A pivot on k rows counts as k³. This many take a few minutes."""
MOST_EXACT_ROWS = 600
"""One exact solution with so many support vectors takes about a minute."""


@dataclass(frozen=True)
class Optimum:
    """A dual solution with ŵ and its margins, or a Gordan vector with neither."""

    weights: Weights
    w_hat: fmpq_mat | None = None
    margins: Margins | None = None


def hard_margin(rows: IntegerRows, guess: list[int] | None = None) -> Optimum:
    """Solve the SVM exactly. The rows that get a weight are affinely independent."""
    if guess is None:
        guess = _propose(rows) if len(rows.entries) > _SMALL else []
    u, work = _feasible_start(rows, guess), 0
    pool: list[int] = []
    while (gap := 1 - sum(u.values(), fmpq(0))) != 0:
        if work > _MOST_WORK:
            raise Inconclusive(
                f"floats could not find the support vectors, and exact pivots on {len(u):,} rows "
                "did not find them within their limit. Use fewer rows or columns."
            )
        work += len(u) ** 3
        w = combination(rows, u) / gap
        # A pass over all rows is the costly step, so the rows that were last violated go first.
        nearby = Margins(rows.take(pool), w) if pool else None
        if nearby is not None and nearby[worst := nearby.lowest(range(len(pool)), 1)[0]] < 1:
            u = _pivot(rows, u, pool[worst])
            continue
        margins = Margins(rows, w)
        violated = margins.split()[0]
        if not violated:
            return Optimum({n: weight / gap for n, weight in u.items()}, w, margins)
        added = margins.lowest(violated, 2 * rows.width + 8)
        pool = list({*pool, *u, *added}) if len(rows.entries) > _SMALL else []
        u = _pivot(rows, u, added[0])
    return Optimum(u)


def combination(rows: IntegerRows, weights: Weights) -> fmpq_mat:
    """Σ weights[n]·x_n, as one row."""
    scaled = [weight / rows.denominators[n] for n, weight in weights.items()]
    tops, bottom = fmpq_mat(1, len(weights), scaled).numer_denom()
    return fmpq_mat(tops * rows.take(weights).numerators) / bottom


def _lifted(rows: IntegerRows, support: list[int]) -> IntegerRows:
    """The rows (x_n, 1)."""
    entries = [x for n in support for x in (*rows.row(n), rows.denominators[n])]
    return IntegerRows(entries, [rows.denominators[n] for n in support], rows.width + 1)


def _least_squares(rows: IntegerRows, support: list[int]) -> Weights:
    """The optimum over weights of any sign on affinely independent rows."""
    tell(f"solving for {len(support):,} weights in exact rationals")
    lifted = _lifted(rows, support)
    if len(lifted.entries) > LARGE and rows.take(support).rank < len(support):
        # The rows cancel, and then Σ u_n·(x_n, 1) = (0, 1) can be solved directly.
        found = weights_for(lifted, fmpq_mat([[0] * rows.width + [1]]))
        return dict(zip(support, cast(fmpq_mat, found).entries(), strict=True))
    tops, scales = lifted.numerators, lifted.denominators
    solution = fmpq_mat(tops * tops.transpose()).solve(fmpq_mat(len(support), 1, scales))
    return {n: u * scale for n, u, scale in zip(support, solution.entries(), scales, strict=True)}


def _feasible_start(rows: IntegerRows, proposal: list[int]) -> Weights:
    """Thin out any proposal until its least-squares weights are all positive."""
    support = [proposal[k] for k in independent(_lifted(rows, proposal))] if proposal else []
    while support:
        u = _least_squares(rows, support)
        support = [n for n, weight in u.items() if weight > 0]
        if len(support) == len(u):
            return u
    return {}


def _pivot(rows: IntegerRows, u: Weights, entering: int) -> Weights:
    """Add a violated row, dropping those that reach 0 on the way. The objective falls strictly."""
    u = u | {entering: fmpq(0)}
    while True:
        target = _least_squares(rows, list(u))
        blocked = [u[n] / (u[n] - weight) for n, weight in target.items() if weight <= 0]
        if not blocked:
            return target
        reach = min(blocked)
        u = {n: moved for n in u if (moved := u[n] + reach * (target[n] - u[n])) > 0}


def _propose(rows: IntegerRows) -> list[int]:
    """Guess the support in floats, on a growing set of rows. A bad guess only costs time."""
    from scipy.optimize import nnls

    points = rows.floats()
    batch = 4 * rows.width + 100
    goal = np.append(np.zeros(rows.width), 1.0)
    working = np.argsort(points @ points.mean(axis=0))[:batch]
    support = working[:0]
    with contextlib.suppress(RuntimeError, ValueError), np.errstate(all="ignore"):
        for _ in range(100):
            lifted = np.vstack([points[working].T, np.ones(len(working))])
            u, distance = nnls(lifted, goal, maxiter=30 * len(working))
            support = working[u > 0]
            if len(support) > rows.width or distance < 1e-15:
                break
            # The shortest w with margin 1 on the support is far better conditioned than u/(1 − Σu).
            margins = points @ np.linalg.lstsq(points[support], np.ones(len(support)))[0]
            margins[working] = np.inf
            violated = np.flatnonzero(margins < 1)
            if not len(violated):
                break
            working = np.append(working, violated[np.argsort(margins[violated])[:batch]])
    return [int(n) for n in support]
