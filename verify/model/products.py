"""Enclosures of X·w and Xᵀ·c at the current precision, at the speed of floats on large data.

Floats serve where their proved rounding costs the answer little. Otherwise integers do.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, ctx, fmpz_mat

from verify.linalg import rounding, times
from verify.losses.loss import Floats
from verify.model.dataset import Dataset
from verify.numbers import Ball, balls, integer

_TINY = 1e-150
"""Covers all that underflows, since the vector is scaled to 1 and no entry is far from that."""
_GOOD_ENOUGH = 1e-10
"""Rounding may reach this, if the vector has no more than twice as many digits itself."""


def margins(data: Dataset, w: Iterable[Any]) -> list[Ball]:
    """Each x_n·w."""
    if not (data.is_large and data.fits_floats):
        return times(data.matrix, w)

    def exactly(vector: Sequence[Ball]) -> Iterable[Ball]:
        tops, unit = _whole(vector)
        found = (data.integers.numerators * tops).entries()
        return (unit * x / d for x, d in zip(found, data.integers.denominators, strict=True))

    return _product(data.floats, balls(w), exactly, relative=False)


def combination(data: Dataset, weights: Iterable[Any]) -> list[Ball]:
    """Σ weights[n]·x_n."""
    if not (data.is_large and data.fits_floats):
        return times(data.matrix.transpose(), weights)

    def exactly(vector: Sequence[Ball]) -> Iterable[Ball]:
        if not (rows := data.integers).shared:
            return times(data.matrix.transpose(), vector)
        tops, unit = _whole(vector)
        unit /= rows.denominators[0]
        return (unit * x for x in (tops.transpose() * rows.numerators).entries())

    return _product(data.floats.T, balls(weights), exactly, relative=True)


def _product(
    matrix: Floats,
    vector: Sequence[Ball],
    exactly: Callable[[Sequence[Ball]], Iterable[Ball]],
    relative: bool,
) -> list[Ball]:
    if not all(x.is_finite() for x in vector):
        return [arb("nan")] * len(matrix)
    middles, size = _scaled([x.mid() for x in vector])
    radii, blur = _scaled([x.rad() for x in vector])
    share = rounding(len(vector) + 4)
    reach, spread = (np.abs(matrix) @ np.stack([np.abs(middles), radii], axis=1)).T
    reach, spread = ((x * (1 + share) + _TINY) for x in (reach, spread))
    lost, given = size * (share * reach.max()), blur * spread.max()
    unit = size * reach.max() if relative else 1
    if lost <= given.max((given / _GOOD_ENOUGH).min(unit * _GOOD_ENOUGH)):
        found = map(arb, (matrix @ middles).tolist(), (share * reach + _TINY).tolist())
        centres: Iterable[Ball] = (size * x for x in found)
    else:
        cut = size * arb(2) ** -ctx.prec  # What the integers leave out of each entry.
        radii, blur = _scaled([(x.rad() + cut).upper() for x in vector])
        spread = np.abs(matrix) @ radii * (1 + share) + _TINY
        centres = exactly([x.mid() for x in vector])
    return [x + blur * arb(0, r) for x, r in zip(centres, spread.tolist(), strict=True)]


def _scaled(values: Sequence[Ball]) -> tuple[Floats, Ball]:
    """Exact values as floats of size at most 1, and their unit."""
    unit = reduce(arb.max, map(abs, values)).upper()
    if unit.is_zero():
        return np.zeros(len(values)), unit
    with ctx.workprec(64):
        return np.array([float(x / unit) for x in values]), unit


def _whole(vector: Sequence[Ball]) -> tuple[fmpz_mat, Ball]:
    """A column of integers and a unit, whose product is the vector to within two units."""
    unit = (_scaled(vector)[1] * arb(2) ** -(ctx.prec + 2)).upper()
    with ctx.workprec(ctx.prec + 10):
        tops = [integer((x / unit).mid().floor()) for x in vector]
    return fmpz_mat(len(tops), 1, tops), unit
