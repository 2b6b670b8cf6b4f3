"""Numbers at any precision that know what rounding did to them, and when they are exactly equal.

Balls alone will not do for a long run: their radii grow at every step, even where the true
errors shrink. So each number keeps only its midpoint, and two companions.

- The *shadow* comes from the same operations, with an error about 2^60 times that of rounding
  put into each constant, sum and function. Its distance from the value shows how errors grow.
- The *residue* comes from the same operations modulo a prime, with a hash in place of each
  transcendental function. Two numbers that are the same formula have the same residue, as in
  Gonnet's signature functions. Others do so with a chance of about 2^−64.

A number is 0 if its residue is 0 and its value is within rounding of 0. It has a sign if its
residue is not 0 and its value is farther from 0 than from its shadow. Otherwise asking for its
sign raises ``Undecided``.
"""

import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, ctx, nmod

from verify.numbers import Ball, ball, simple_rational

PRIME = 16045690984503098027
SHADOW_DIGITS = 20
"""How many more digits the value has than its shadow, or a little more."""

_HALF = PRIME // 2
_LEEWAY = 2**32
"""Equal formulas get equal nudges, so their shadows may part no more than their values do."""
_EXP, _POWER, _ABS, _FRACTION = range(4)


class Undecided(BaseException):
    """A sign needs more digits. Like ``Rounded``, it passes a rule's own ``except Exception``."""


class Rounded(BaseException):
    """A float that has already lost digits was met."""


def hashed(*parts: Any) -> nmod:
    """The residue of a function, named by a number, of these residues. It is never 0."""
    return nmod(hash(tuple(map(int, parts))) % (PRIME - 1) + 1, PRIME)


def exp_residue(x: nmod) -> nmod:
    """The residue of exp(x), such that exp(x)·exp(−x) is 1."""
    return hashed(_EXP, x) / hashed(_EXP, -x)


def residue_of(value: Fraction | int) -> nmod:
    """A rational modulo the prime."""
    if value.denominator % PRIME:
        return nmod(value.numerator % PRIME, PRIME) / (value.denominator % PRIME)
    return hashed(_FRACTION, value.numerator, value.denominator)


@lru_cache(maxsize=8)
def _ulp(bits: int) -> Ball:
    return arb((1, -bits))


def _nudged(x: Ball, residue: nmod) -> Ball:
    return x + x * _ulp(ctx.prec) * (int(residue) - _HALF)


def shadow_of(x: Ball, residue: nmod) -> Ball:
    """The shadow of a function's result. Digits that the function itself lost show in it too."""
    return (_nudged(x, residue) + x.rad() * 2**32).mid()


def _binary(operation: Callable[["Tracked", "Tracked"], Any]) -> Callable[["Tracked", Any], Any]:
    def method(self: "Tracked", other: Any) -> Any:
        if type(other) is not Tracked:
            if isinstance(other, np.ndarray):
                return NotImplemented
            other = tracked(other)
        return operation(self, other)

    return method


def _comparison(holds: Callable[[int, int], bool]) -> Callable[["Tracked", Any], Any]:
    return _binary(lambda a, b: holds(_add(a, -b).sgn(), 0))


def _function(
    compute: Callable[[Ball], Ball], name: int, exact: tuple[int, int] = (0, 0)
) -> Callable[["Tracked"], "Tracked"]:
    """A method that applies a function, which takes the first of ``exact`` to the second."""

    def method(x: "Tracked") -> "Tracked":
        if int(x.residue) == exact[0] and x == exact[0]:
            return tracked(exact[1])
        residue = exp_residue(x.residue) if name == _EXP else hashed(name, x.residue)
        return Tracked.of(compute(x.value), compute(x.shadow), residue)

    return method


def _add(a: "Tracked", b: "Tracked") -> "Tracked":
    residue = a.residue + b.residue
    value, shadow = (a.value + b.value).mid(), (_nudged(a.shadow, residue) + b.shadow).mid()
    return Tracked(value, shadow, residue) if residue else _settled(value, shadow, residue)


def _settled(value: Ball, shadow: Ball, residue: nmod) -> "Tracked":
    is_zero = not residue and abs(value) <= abs(shadow - value) * _LEEWAY
    return tracked(0) if is_zero else Tracked(value, shadow, residue)


def _multiply(a: "Tracked", b: "Tracked") -> "Tracked":
    return Tracked(a.value * b.value, a.shadow * b.shadow, a.residue * b.residue)


def _divide(a: "Tracked", b: "Tracked") -> "Tracked":
    if not b.sgn():
        raise ZeroDivisionError("division by a number that is exactly 0")
    return Tracked(a.value / b.value, a.shadow / b.shadow, a.residue / b.residue)


def _power(x: "Tracked", exponent: "Tracked") -> "Tracked":
    whole = int(exponent.residue)
    whole -= PRIME * (whole > _HALF)
    if abs(whole) < 2**32 and exponent == whole:
        n = abs(whole)
        raised = Tracked(x.value.mid() ** n, x.shadow.mid() ** n, x.residue**n)
        return raised if whole >= 0 else _divide(tracked(1), raised)
    if not (x.value > 0 and x.shadow > 0):
        if x.sgn() or exponent.sgn() < 0:
            raise ArithmeticError("a power that is not a real number")
        return x
    if int(x.residue) == 1 and x == 1:
        return x
    residue = hashed(_POWER, x.residue, exponent.residue)
    return Tracked.of(x.value**exponent.value, x.shadow**exponent.shadow, residue)


class Tracked:
    """A real number that numpy can hold in an array of objects. It never becomes a float.

    >>> from verify.numbers import precision
    >>> with precision(50):
    ...     tenth = tracked(0.1)
    ...     (3 * tenth).exp() == (1 - 7 * tenth).exp(), np.sign(tenth.sqrt() - 0.3)
    (True, 1)
    """

    __slots__ = ("residue", "shadow", "value")

    def __init__(self, value: Ball, shadow: Ball, residue: nmod) -> None:
        self.value, self.shadow, self.residue = value, shadow, residue

    @staticmethod
    def of(value: Ball, shadow: Ball, residue: nmod) -> "Tracked":
        """From the results of one calculation in balls, on values and on shadows."""
        return _settled(value.mid(), shadow_of(shadow, residue), residue)

    def sgn(self) -> int:
        """−1, 0 or 1."""
        value = self.value
        if not self.residue:
            if value.is_zero():
                return 0
        elif abs(value) > abs(self.shadow - value):
            return 1 if value > 0 else -1
        raise Undecided

    def __neg__(self) -> "Tracked":
        return Tracked(-self.value, -self.shadow, -self.residue)

    def __pos__(self) -> "Tracked":
        return self

    conjugate = __pos__

    def __abs__(self) -> "Tracked":
        try:
            return -self if self.sgn() < 0 else self
        except Undecided:
            return Tracked(abs(self.value), abs(self.shadow), hashed(_ABS, self.residue**2))

    fabs = __abs__

    def __bool__(self) -> bool:
        return bool(self.sgn())

    def __deepcopy__(self, memo: object) -> "Tracked":
        return self

    def __repr__(self) -> str:
        return str(self.value.str(20, radius=False))

    __add__ = __radd__ = _binary(_add)
    __sub__ = _binary(lambda a, b: _add(a, -b))
    __rsub__ = _binary(lambda a, b: _add(-a, b))
    __mul__ = __rmul__ = _binary(_multiply)
    __truediv__ = _binary(_divide)
    __rtruediv__ = _binary(lambda a, b: _divide(b, a))
    __pow__ = _binary(_power)
    __rpow__ = _binary(lambda a, b: _power(b, a))
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    # numpy's functions call these.
    exp = _function(arb.exp, _EXP, (0, 1))
    log = _function(arb.log, 10, (1, 0))
    log1p, expm1 = _function(arb.log1p, 11), _function(arb.expm1, 12)
    sin, cos = _function(arb.sin, 13), _function(arb.cos, 14, (0, 1))
    tanh, arctan = _function(arb.tanh, 15), _function(arb.atan, 16)

    def sqrt(self) -> "Tracked":
        """The square root."""
        if not (self.value > 0 and self.shadow > 0) or int(self.residue) == 1:
            return _power(self, tracked(0.5))
        residue = hashed(_POWER, self.residue, _HALF + 1)
        return Tracked(self.value.sqrt(), _nudged(self.shadow.sqrt(), residue), residue)


class TrackedArray(np.ndarray[Any, Any]):
    """An array that stays tracked where numpy would leave a plain number, as ``maximum`` does."""

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if result.dtype == object:
            result.flat = list(map(tracked, result.flat))
            result = result.view(TrackedArray)
        return result[()] if return_scalar else result


def tracked(value: Any) -> Tracked:
    """A rational, or a float that stands for a simple one, at the current precision."""
    return value if type(value) is Tracked else _constant(value, ctx.prec)


@lru_cache(maxsize=256, typed=True)
def _constant(value: Any, bits: int) -> Tracked:
    if isinstance(value, numbers.Integral | np.bool_):
        value = int(value)
    elif isinstance(value, float):
        if (simple := simple_rational(value)) is None:
            raise Rounded(float(value))
        value = simple
    elif not isinstance(value, Fraction):
        raise TypeError(f"a {type(value).__name__} is not an exact number")
    middle, residue = (+ball(value)).mid(), residue_of(value)
    return Tracked(middle, _nudged(middle, residue).mid(), residue)
