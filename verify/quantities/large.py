"""Values on large data: the sharpness in floats, and a limit on the work of one expression."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from flint import arb

from verify.errors import Inconclusive, InputError
from verify.language.expression import OVER_ROWS, Expression
from verify.linalg import rounding, top_singular_squared
from verify.losses.loss import Floats
from verify.model import Dataset, Problem
from verify.model.risk import softmax_size, weights
from verify.numbers import Ball, ball, balls, precision
from verify.quantities.point import is_a_margin

MOST_OPERATIONS = 200_000
_NEGLIGIBLE = 1e-20
"""A row that is this much lighter than the heaviest goes into the error."""


def require_affordable(expression: Expression, data: Dataset) -> None:
    """Refuse an expression whose sums over the rows of large data would take minutes."""
    summed = data.is_large and expression.uses(*OVER_ROWS)
    if summed and (count := _operations(expression, data)) > MOST_OPERATIONS:
        raise InputError(
            f"one value of {expression} takes {count:,} operations on this data, and the limit is "
            f"{MOST_OPERATIONS:,}. Sum numbers such as margin[n], and not vectors or sums."
        )


def _operations(x: Expression, data: Dataset) -> int:
    if is_a_margin(x):
        return 1
    inner = sum(_operations(y, data) for y in x.operands)
    if x.operator in OVER_ROWS:
        return inner * data.size
    return inner + (data.dimension if x.is_vector else 1)


def sharpness_in_floats(problem: Problem, margins: Sequence[Ball]) -> Ball:
    """Enclose the largest eigenvalue of ∇²𝓛, to about ten digits at best."""
    data, group = problem.data, softmax_size(problem)
    if data.shifts:
        margins = [x + ball(y) for x, y in zip(margins, data.row_shifts, strict=True)]
    if group == 1:
        bends = list(map(problem.loss.bend, margins))
        if problem.loss.convex:
            bends = [x.nonnegative_part() for x in bends]
        return top_of_squares(data, range(data.size), _massed(data, bends, 1))
    # A softmax's Hessian is the covariance of its rows and of the true class's row of zeros.
    shares = weights(problem.loss, margins, group)
    odds = np.array([(-u).exp() for u in margins]).reshape(-1, group).sum(axis=1)
    bends = _massed(data, shares, 1) + _massed(data, list(1 / (odds + 1)), group)
    middle, radius = (x.reshape(-1, group) for x in _floats(shares))
    rows, lengths = _rows(data, range(data.size))
    means = np.einsum("ek,ekd->ed", middle, rows.reshape(-1, group, data.dimension))
    # A mean is tiny far out, and its own weight is then near 1. So it is scaled in balls.
    tops = [reduce(arb.max, x).upper() for x in np.array(shares).reshape(-1, group)]
    scaled = [x / tops[n // group] if tops[n // group] > 0 else x for n, x in enumerate(shares)]
    units, spread = (x.reshape(-1, group) for x in _floats(scaled))
    bends[data.size :] = [x * top * top for x, top in zip(bends[data.size :], tops, strict=True)]
    own = np.einsum("ek,ekd->ed", units, rows.reshape(-1, group, data.dimension))
    share, by_group = rounding(group + 4), lengths.reshape(-1, group)
    blur = np.repeat(((radius + share * middle) * by_group).sum(axis=1), group)
    errors = [blur + share * lengths, ((spread + share * units) * by_group).sum(axis=1)]
    centred = rows - np.repeat(means, group, axis=0)
    return _top(np.vstack([centred, own]), np.concatenate(errors), bends)


def top_of_squares(data: Dataset, chosen: Sequence[int], bends: Sequence[Ball]) -> Ball:
    """Enclose the largest eigenvalue of Σ bend·x_n·x_nᵀ over the ``chosen`` rows."""
    rows, lengths = _rows(data, chosen)
    return _top(rows, rounding(2) * lengths, bends)


def _rows(data: Dataset, chosen: Sequence[int]) -> tuple[Floats, Floats]:
    if not data.fits_floats:
        raise Inconclusive("on data of this size, the sharpness needs entries from 1e-50 to 1e50")
    rows = data.floats if len(chosen) == data.size else data.floats[list(chosen)]
    return rows, np.linalg.norm(rows, axis=1)


def _massed(data: Dataset, terms: list[Ball], stride: int) -> list[Ball]:
    if not data.is_weighted:
        return list(terms)
    return [x * y for x, y in zip(terms, balls(data.mass[::stride]), strict=True)]


def _floats(values: Sequence[Ball]) -> tuple[Floats, Floats]:
    """Midpoints, and bounds on their errors, of numbers that are at most about 1."""
    middles = np.array([float(x) for x in values])
    radii = np.array([float(x.rad()) for x in values])
    return middles, (radii + rounding(2) * np.abs(middles)) * (1 + rounding(4)) + 1e-150


def _top(rows: Floats, errors: Floats, bends: Sequence[Ball]) -> Ball:
    """σ_max² of the rows times the roots of the bends. An error moves σ by its length (Weyl)."""
    if not all(x.is_finite() for x in bends):
        return arb("nan")
    if any(x.mid() < 0 for x in bends):
        raise Inconclusive("on data of this size, the sharpness needs ℓ″ ≥ 0 at every row")
    unit = reduce(arb.max, bends).upper()
    if unit.is_zero():
        return unit
    with precision(25):
        roots, radii = _floats([(x / unit).nonnegative_part().sqrt() for x in bends])
        lengths = np.linalg.norm(rows, axis=1)
        heavy = roots * lengths >= _NEGLIGIBLE * (roots * lengths).max()
        moved = (radii + roots * ~heavy) * lengths + (roots + radii) * errors
        blur = 2 * float(np.linalg.norm(moved))  # Twice, for the rounding of the bound itself.
        root = top_singular_squared(rows[heavy] * roots[heavy, None]).nonnegative_part().sqrt()
        root = (root + arb(0, blur)).nonnegative_part()
        return root * root * unit
