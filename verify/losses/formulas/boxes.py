"""Enclosures of a formula over a box in the complex plane.

An exponential winds round 0 on any tall box, so a plain enclosure of 1/(1 + exp(z)) is infinite
there. These keep exponentials as factors, and take the largest one out of each sum. An enclosure is
finite only if the formula is analytic on the box, and if the box meets the real line, then it
encloses the continuation of the real function.
"""

from collections.abc import Callable
from fractions import Fraction

from flint import acb, arb

from verify.numbers import Ball, ball

_ZERO, _ONE = acb(0), acb(1)
_UNKNOWN = acb("nan")


class Boxed:
    """value·exp(rate·z + shift) for every z in ``box``.

    The rate is kept apart so that it can cancel. ``line`` is (k, b) if the function is k·z + b.
    """

    __slots__ = ("box", "line", "rate", "shift", "value")

    def __init__(
        self,
        box: acb | None,
        value: acb,
        rate: acb = _ZERO,
        shift: acb = _ZERO,
        line: tuple[acb, acb] | None = None,
    ) -> None:
        self.box, self.value, self.rate, self.shift = box, value, rate, shift
        self.line = line
        if box is None:
            self.value, self.shift = value * shift.exp(), _ZERO
            self.line = _ZERO, self.value

    @classmethod
    def variable(cls, box: acb) -> "Boxed":
        """z itself."""
        return cls(box, box, line=(_ONE, _ZERO))

    @classmethod
    def constant(cls, c: Fraction) -> "Boxed":
        """A rational. Constants have no box."""
        return cls(None, acb(ball(c)))

    def _exponent(self) -> acb:
        return self.shift if self.box is None else self.rate * self.box + self.shift

    def log_size(self, tilt: Ball | int = 0) -> float:
        """About the logarithm of an upper bound on |this·exp(tilt·z)|, or else inf or nan."""
        exponent = self.shift.real
        if self.box is not None:
            exponent += (self.rate.real + tilt) * self.box.real
        size = self.value.abs_upper()
        return -float("inf") if size.is_zero() else float((size.log() + exponent).upper())

    def __add__(self, other: "Boxed") -> "Boxed":
        box = other.box if self.box is None else self.box
        if self.line and other.line:
            k, b = (x + y for x, y in zip(self.line, other.line, strict=True))
            return Boxed(box, self.value + other.value, line=(k, b))
        big, small = (other, self) if self.log_size() < other.log_size() else (self, other)
        ratio = (
            (small.rate - big.rate) * (_ZERO if box is None else box) + small.shift - big.shift
        ).exp()
        return Boxed(box, big.value + small.value * ratio, big.rate, big.shift)

    def __mul__(self, other: "Boxed") -> "Boxed":
        first, second = (other, self) if other.box is None else (self, other)
        line = None
        if first.box is None and second.line:
            line = first.value * second.line[0], first.value * second.line[1]
        value = self.value * other.value
        return Boxed(second.box, value, self.rate + other.rate, self.shift + other.shift, line)

    def __truediv__(self, other: "Boxed") -> "Boxed":
        return self * other.power(Fraction(-1))

    def power(self, power: Fraction) -> "Boxed":
        """This to a rational power."""
        p = ball(power)
        if power.denominator > 1:
            return Boxed(self.box, _ONE, self.rate * p, (self.shift + self._log_value()) * p)
        value = (self.value if power > 0 else 1 / self.value) ** abs(power.numerator)
        return Boxed(self.box, value, self.rate * p, self.shift * p)

    def _log_value(self) -> acb:
        return self.value.log(analytic=True) if self.value.is_finite() else _UNKNOWN

    def _plain(self) -> acb:
        return self.value * self._exponent().exp()

    def _mapped(self, function: Callable[[acb], acb]) -> "Boxed":
        return Boxed(self.box, function(self._plain()))

    def exp(self) -> "Boxed":
        """The exponential."""
        rate, shift = self.line or (_ZERO, self._plain())
        return Boxed(self.box, _ONE, rate, shift)

    def log(self) -> "Boxed":
        """The logarithm."""
        return Boxed(self.box, self._log_value() + self._exponent())

    def log1p(self) -> "Boxed":
        """log(1 + this), which keeps the factor of a small argument."""
        size = self._plain().abs_upper()
        if not 2 * size < 1:
            return (self + Boxed(None, _ONE)).log()
        # For |x| < 1/2, log(1 + x)/x is within |x| of 1.
        ratio = acb(arb(1, size), 0 if self._plain().imag.is_zero() else arb(0, size))
        return Boxed(self.box, self.value * ratio, self.rate, self.shift)

    def sin(self) -> "Boxed":
        """The sine."""
        return self._mapped(acb.sin)

    def cos(self) -> "Boxed":
        """The cosine."""
        return self._mapped(acb.cos)
