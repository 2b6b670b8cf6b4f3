"""Rounding rows to significant digits, and how far the rows that came in were rounded."""

from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import cache

import numpy as np

from verify.errors import InputError
from verify.model.floats import FloatRows, rounded_doubles
from verify.numbers import MAX_DIGITS, Vector

_SURE_DIGITS = 15
"""Any decimal of so many digits survives a double."""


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
