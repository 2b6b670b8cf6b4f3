"""A positive rational as a sum of at most four rational squares, without factoring it."""

from fractions import Fraction
from itertools import count, product
from math import isqrt

from flint import fmpz

from verify.numbers import Vector

_SMALL = 10**7
"""Below this, every way is tried, so the squares are as few as can be."""


def root(value: Fraction) -> Fraction | None:
    """The square root of a number that is at least 0, if it is rational."""
    found = Fraction(isqrt(value.numerator), isqrt(value.denominator))
    return found if found * found == value else None


def squares(value: Fraction) -> Vector:
    """One to four positive rationals whose squares add up to this one.

    >>> print(*squares(Fraction(1, 2)), "|", *squares(Fraction(7)))
    1/2 1/2 | 2 1 1 1
    """
    unit, whole = Fraction(1), 1
    for part, power in ((value.numerator, 1), (value.denominator, -1)):
        outside, inside = _without_squares(part)
        unit *= Fraction(outside) ** power / (inside if power < 0 else 1)
        whole *= inside
    parts = _fewest(whole) if whole < _SMALL else _four(whole)
    return tuple(unit * x for x in sorted(parts, reverse=True) if x)


def turned(entries: Vector, by: Vector) -> Vector:
    """Multiply all inner products by ‖by‖², exactly, with at most three more coordinates.

    Each block of coordinates is multiplied by ``by``, as a real, complex or quaternion number.

    >>> print(*turned((Fraction(1), Fraction(2)), squares(Fraction(2))))
    -1 3
    """
    size, zero = len(by) + (len(by) == 3), (Fraction(0),) * 4
    a, b, c, d = (*by, *zero)[:4]
    found: list[Fraction] = []
    for first in range(0, len(entries), size):
        p, q, r, s = (*entries[first : first + size], *zero)[:4]
        found += (
            p * a - q * b - r * c - s * d,
            p * b + q * a + r * d - s * c,
            p * c - q * d + r * a + s * b,
            p * d + q * c - r * b + s * a,
        )[:size]
    return tuple(found)


def _without_squares(n: int) -> tuple[int, int]:
    """n = a²·b, where b has no small square factor and is a square only if it is 1."""
    outside = 1
    for k in range(2, min(1000, isqrt(n) + 1)):
        while n % (k * k) == 0:
            outside, n = outside * k, n // (k * k)
    return (outside * isqrt(n), 1) if isqrt(n) ** 2 == n else (outside, n)


def _fewest(n: int) -> tuple[int, ...]:
    def split(n: int, parts: int) -> tuple[int, ...] | None:
        if parts == 1:
            return (isqrt(n),) if isqrt(n) ** 2 == n else None
        tops = range(isqrt(n), isqrt(n // parts) - 1, -1)
        return next(((x, *rest) for x in tops if (rest := split(n - x * x, parts - 1))), None)

    # By Legendre, three will do unless n is 7 modulo 8, since 4 does not divide it.
    return next(filter(None, (split(n, parts) for parts in ((4,) if n % 8 == 7 else (1, 2, 3)))))


def _four(n: int) -> tuple[int, ...]:
    """Take off two squares, to leave a prime 4k + 1 with a quarter of the digits.

    Euclid's algorithm on a root of −1 splits such a prime (Hermite and Serret).
    """
    for first in count(0, 2):
        for j, i in product(range(4 * n.bit_length()), (first, first + 1)):
            x = isqrt(n) - i
            y = isqrt(n - x * x) - j
            prime = n - x * x - y * y
            if prime % 4 == 1 and fmpz(prime).is_probable_prime():
                a, b = prime, int(fmpz(prime - 1).sqrtmod(prime))
                while b * b > prime:
                    a, b = b, a % b
                if b * b + (a % b) ** 2 == prime:
                    return x, y, b, a % b
    raise AssertionError
