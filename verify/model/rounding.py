"""Rounding rows to significant digits, and how far the rows that came in were rounded."""

from collections.abc import Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Inexact
from fractions import Fraction
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.losses.loss import Floats
from verify.model.floats import FloatRows, rounded_doubles
from verify.numbers import MAX_DIGITS, Vector

_SURE_DIGITS = 15
"""Any decimal of so many digits survives a double."""
_FEWEST_ROUNDED = 6
"""Programs write at least so many digits. A shorter number is taken to be meant as it stands."""
_MOST_WRITTEN = 250
"""Enough for the exact value of a double in the range that floats are used for."""
_SAMPLE = 500
_FLOATS = ((np.float32, 7, 2.0**-23), (np.float64, 14, 2.0**-50))
"""Each with the digits past which it shows, and the relative error of a few operations in it."""


def require_digits(digits: object) -> None:
    """Refuse anything but None or a count of significant digits."""
    if digits is not None and not (type(digits) is int and 1 <= digits <= MAX_DIGITS):
        raise InputError(f"--round takes a whole number of digits, from 1 to {MAX_DIGITS}.")


def rounded_rows(rows: Sequence[Vector], digits: int | None) -> Sequence[Vector]:
    """Each number as its nearest decimal of so many significant digits. A half goes to even."""
    require_digits(digits)
    if digits is None:
        return rows
    context = Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)

    def nearest(x: Fraction) -> Fraction:
        return Fraction(context.divide(x.numerator, x.denominator))

    if isinstance(rows, FloatRows) and digits <= _SURE_DIGITS:
        values, left = rounded_doubles(rows.values, digits)
        if ((sizes := np.abs(rows.values[left])) < 1e300).all() and (sizes > 1e-300).all():
            exact = FloatRows(rows.values[left][None], rows.binary)[0]
            values[left] = [float(nearest(x)) for x in exact]
            return FloatRows(values, binary=False)
    known = cache(nearest)
    return tuple(tuple(map(known, row)) for row in rows)


def doubts(rows: Iterable[Vector], values: Floats) -> tuple[Floats, int] | None:
    """How far rounding may have moved each entry, and how many digits it left sure.

    ``values`` are the doubles of ``rows``. The first entries show whether the numbers were floats,
    and to how many digits they were written. None if they are all whole or short, or if a fraction
    or a very long decimal shows that they were meant exactly.

    >>> doubts([(Fraction("0.707107"), Fraction(1, 2))], np.array([[0.707107, 0.5]]))
    (array([[5.e-07, 0.e+00]]), 6)
    """
    entries = islice(chain.from_iterable(rows), 20 * _SAMPLE)
    sample = list(islice((x for x in entries if x.denominator > 1), _SAMPLE))
    context = Context(_MOST_WRITTEN)
    written = [context.divide(x.numerator, x.denominator).as_tuple() for x in sample]
    digits = max((len(x.digits) for x in written), default=0)
    if context.flags[Inexact] or digits < _FEWEST_ROUNDED:
        return None
    places = [-int(x.exponent) for x in written]

    def came_from(kind: type[np.floating[Any]]) -> bool:
        pairs = zip(sample, places, strict=True)
        fits = max(map(abs, sample)) < float(np.finfo(kind).max)
        return fits and all(2 * abs(x - Fraction(float(kind(x)))) * 10**k <= 1 for x, k in pairs)

    sizes = np.abs(values)
    found = np.zeros(sizes.shape)
    if digits <= _SURE_DIGITS:
        last = np.floor(np.log10(sizes, where=sizes > 0, out=found.copy())) + 1 - digits
        is_long = rounded_doubles(sizes, _FEWEST_ROUNDED - 1)[0] != sizes
        found += (is_long & (sizes % 1 > 0)) * 10 ** last.clip(-max(places)) / 2
    for kind, held, unit in _FLOATS:
        if digits > held and came_from(kind):
            # An entry such as cos(π/2) is nothing but rounding.
            is_noise = sizes <= unit * sizes.max(axis=1, keepdims=True)
            return found + np.where(is_noise, sizes, unit * sizes), min(digits, held + 1)
    return (found, digits) if digits <= _SURE_DIGITS else None
