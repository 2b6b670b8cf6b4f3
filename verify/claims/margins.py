"""The margins of a late iterate, at the speed of floats on large data."""

from collections.abc import Sequence

from flint import arb

from verify.claims.case import Case, once
from verify.geometry import Geometry
from verify.model import products
from verify.numbers import Ball, dot, precision

_FLOAT_DIGITS = 15


def margins_of_iterate(case: Case, w: Sequence[Ball]) -> list[Ball]:
    """Each x_n·w, for any w. It is quick if w is near a multiple of ŵ, however large.

    That multiple is taken out first. Its margin is known exactly on a support vector, and on a
    slack row it matters only to a few digits.
    """
    if not (case.data.is_large and isinstance(geometry := case.solution, Geometry)):
        return products.margins(case.data, w)
    w_hat = geometry.w_hat_balls()
    along = (dot(w, w_hat) / dot(w_hat, w_hat)).mid()
    rest = products.margins(case.data, [x - along * y for x, y in zip(w, w_hat, strict=True)])
    return [along * u + v for u, v in zip(svm_margins(case), rest, strict=True)]


@once
def svm_margins(case: Case) -> list[Ball]:
    """Each x_n·ŵ: exactly 1 on the margin, and elsewhere to about a float's digits."""
    first = case.geometry.levels[0]
    with precision(_FLOAT_DIGITS):
        found = products.margins(case.data, [+x for x in first.w_hat_balls()])
    if not all(found[n] > 1 for n in first.slack):
        with precision(2 * case.digits):
            found = products.margins(case.data, first.w_hat_balls())
    for n in first.positive + first.zero:
        found[n] = arb(1)
    return found
