"""Exact linear algebra on logarithms of rationals, with no factoring.

Logarithms of pairwise coprime integers are linearly independent over the rationals. So a rational
combination of log r_n is 0 exactly when that combination of their exponent vectors is 0.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import gmpy2
from flint import fmpq_mat


def exponents(values: Sequence[Fraction]) -> fmpq_mat:
    """Row n holds the exponents of the positive ``values[n]`` over one set of coprime integers.

    >>> exponents([Fraction(4, 3), Fraction(6)]).tolist()
    [[2, -1], [1, 1]]
    """
    base = sorted(_coprime_base(part for value in values for part in value.as_integer_ratio()))
    entries = [
        int(gmpy2.remove(value.numerator, p)[1] - gmpy2.remove(value.denominator, p)[1])
        for value in values
        for p in base
    ]
    return fmpq_mat(len(values), len(base), entries)


def _coprime_base(numbers: Iterable[int]) -> list[int]:
    base: list[int] = []
    waiting = list(set(numbers))
    while waiting:
        number = waiting.pop()
        if number == 1:
            continue
        for known in base:
            if (common := math.gcd(known, number)) > 1:
                base.remove(known)
                waiting += [common, known // common, number // common]
                break
        else:
            base.append(number)
    return base
