"""Rows of large data that are proved independent, and proved solutions of systems in them.

Floats propose a matrix R for which R·B is nearly orthonormal, where B holds the exact rows. Bounds
on rounding prove that its singular values exceed 0.9. So if c leaves the residual r in B·Bᵀ·c = b,
then Bᵀ·c errs by less than 2‖R·r‖, and c_i by less than that times the length of column i of R.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from verify.geometry import linear
from verify.linalg import column, rounding
from verify.losses.loss import Floats
from verify.model import Dataset
from verify.numbers import Ball, Real, balls, norm, to_fraction

_TINY = 1e-150
"""Covers all that underflows, in a length and in the products of data that fits floats."""


def lengths(values: Floats) -> Any:
    """Upper bounds on the length of a vector or of each row, also if each entry was rounded."""
    squares = np.einsum("...j,...j->...", values, values)
    return np.sqrt(squares) * (1 + rounding(values.shape[-1] + 8)) + _TINY


class ExactRows:
    """Some rows of the data, for products with balls at the current precision."""

    def __init__(self, data: Dataset, rows: Iterable[int]) -> None:
        exact = data.take(rows)
        self._tops, self._bottoms = arb_mat(exact.numerators), list(map(arb, exact.denominators))

    def margins(self, w: arb_mat) -> list[Ball]:
        """The product of each row with a column."""
        return [x / d for x, d in zip((self._tops * w).entries(), self._bottoms, strict=True)]

    def combination(self, weights: Iterable[Ball]) -> arb_mat:
        """Σ weights[n]·x_n, as a column."""
        scaled = [x / d for x, d in zip(weights, self._bottoms, strict=True)]
        return (arb_mat([scaled]) * self._tops).transpose()


class Span:
    """Independent rows B. Make one with ``of``."""

    def __init__(self, data: Dataset, rows: Sequence[int], whitener: Floats) -> None:
        self.data, self.rows, self._whitener = data, rows, whitener
        self._floats = data.floats[list(rows)]
        self._sizes, self._reach = np.abs(whitener), lengths(whitener.T)
        self._condition = float(lengths(self._sizes @ lengths(self._floats)))

    @classmethod
    def of(cls, data: Dataset, rows: Sequence[int]) -> "Span | None":
        """None if the rows are dependent, or too nearly so for floats to show that they are not."""
        from scipy.linalg.lapack import dtrtri

        if not (data.fits_floats and 0 < len(rows) <= data.dimension):
            return None
        points = data.floats[list(rows)]
        with np.errstate(all="ignore"):
            span = cls(data, rows, dtrtri(np.linalg.qr(points.T, mode="r"))[0].T)
            white = span._whitener @ points
            skew = lengths((white @ white.T - np.eye(len(rows))).ravel())
            skew += rounding(data.dimension + 2) * lengths(white.ravel()) ** 2
        # The second is how far ``white`` is from R·B, with the rounding of the data itself.
        return span if skew < 0.02 and rounding(len(rows) + 2) * span._condition < 0.05 else None

    @cached_property
    def _exact(self) -> ExactRows:
        return ExactRows(self.data, self.rows)

    def level_in_floats(self) -> tuple[Floats, Floats, Floats, float]:
        """For margins of 1: c, a bound on the error of each entry, w, and one on that of w.

        With r = 1 − B·w and s = w − Bᵀ·c for the floats, the whitened residual is R·r + R·B·s.
        """
        points, whitener, (count, width) = self._floats, self._whitener, self._floats.shape
        c, w = np.zeros(count), np.zeros(width)
        for _ in range(3):
            change = (whitener @ (1 - points @ w)) @ whitener
            c, w = c + change, w + change @ points
        sizes = np.abs(points)
        missed = np.abs(1 - points @ w) + rounding(width + 2) * (sizes @ np.abs(w))
        apart = np.abs(w - c @ points) + rounding(count + 2) * (np.abs(c) @ sizes)
        error = float(2 * (lengths(self._sizes @ missed) + lengths(apart)))
        return c, error * self._reach, w, error

    def solve(self, margins: Iterable[Real]) -> tuple[tuple[Ball, ...], tuple[Ball, ...]]:
        """Enclose c and w = Bᵀ·c, the shortest vector with these margins, at the current precision.

        Each round takes the residual from the exact rows, and corrects c in floats.
        """
        lost = math.ceil(math.log2(self._condition))
        goal = arb(2) ** -(ctx.prec + lost + 20)
        with ctx.workprec(ctx.prec + 3 * lost + 60):
            wanted = balls(margins)
            residual, sizes = list(wanted), list[Ball]()
            c, w = [arb(0)] * len(wanted), arb_mat(self.data.dimension, 1)
            while True:
                scaled, unit = _scaled([x.mid() for x in residual])
                white = self._whitener @ scaled
                sizes.append((unit * float(np.linalg.norm(white))).mid())
                if not sizes[0] * goal < sizes[-1] or (sizes[1:] and sizes[-1] > sizes[-2] / 2):
                    break
                change = (white @ self._whitener).tolist()
                c = [(x + unit * y).mid() for x, y in zip(c, change, strict=True)]
                w = self._exact.combination(c)
                residual = [x - y for x, y in zip(wanted, self._exact.margins(w), strict=True)]
            scaled, unit = _scaled([x.abs_upper() for x in residual])
            error = arb(0, 2) * unit * float(lengths(self._sizes @ (scaled + _TINY)))
        used = np.count_nonzero(self._floats, axis=0).tolist()
        return (
            tuple(x + error * reach for x, reach in zip(c, self._reach.tolist(), strict=True)),
            tuple(x + error if moves else x for x, moves in zip(w.entries(), used, strict=True)),
        )

    def project(self, w: Iterable[Real]) -> tuple[tuple[Ball, ...], tuple[Ball, ...]]:
        """Enclose the projection of w on the span: its coordinates in the rows, and itself."""
        return self.solve(self._exact.margins(column(w)))


def _scaled(values: Sequence[Ball]) -> tuple[Floats, Ball]:
    """Exact values as floats of size at most 1, and their unit."""
    unit = reduce(arb.max, map(abs, values)).upper()
    return np.array([0.0 if unit.is_zero() else float(x / unit) for x in values]), unit


def projection(
    data: Dataset, rows: Sequence[int], span: Span | None, w: Iterable[Real]
) -> tuple[Ball, ...]:
    """Enclose the projection of w on the span of independent rows, exactly if ``span`` is None."""
    point = balls(w)
    if len(rows) == data.dimension or not all(x.is_finite() for x in point):
        return point if len(rows) == data.dimension else (arb("nan"),) * len(point)
    # A projection lengthens nothing, so the radii need not go through the system.
    blur, middle = arb(0, 1) * norm(x.rad() for x in point), [x.mid() for x in point]
    if span is None:
        basis, exact = data.take(rows).matrix(), linear.as_row(list(map(to_fraction, middle)))
        found = tuple(map(arb, (linear.coordinates(basis, exact) * basis).entries()))
    else:
        with ctx.workprec(ctx.prec + 60):
            found = span.project(middle)[1]
    return tuple(x + blur for x in found)
