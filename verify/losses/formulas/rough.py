"""Arrays of floats that neither overflow nor hide what rounding has done to them."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

_HUGE = 1e300
_LOW_POWER = 4
_SMALL = -40
"""Below exp(_SMALL), log(1 + x) is x to the last bit."""


class Rough:
    """value·exp(shift), with a relative error of at most ``doubt`` roundings, to first order.

    A shift of None stands for 0. Where nothing is known, the doubt is not finite.
    """

    __slots__ = ("doubt", "shift", "value")

    def __init__(self, value: Any, shift: Any = None, doubt: Any = 0.0) -> None:
        self.value, self.shift, self.doubt = value, shift, doubt

    @classmethod
    def constant(cls, c: Fraction) -> "Rough":
        """A rational of any size."""
        size = math.log(abs(c.numerator) or 1) - math.log(c.denominator)
        if abs(size) < 100:
            return cls(np.float64(c), None, 1.0)
        return cls(np.float64(1 if c > 0 else -1), size, 4 * abs(size))

    def _plain(self) -> Any:
        return self.value if self.shift is None else self.value * np.exp(self.shift)

    def log_size(self) -> Any:
        """The logarithm of the absolute value."""
        size = np.log(np.abs(self.value))
        return size if self.shift is None else size + self.shift

    def __add__(self, other: "Rough") -> "Rough":
        x, y, top = self.value, other.value, None
        if self.shift is not None or other.shift is not None:
            a, b = (0.0 if part.shift is None else part.shift for part in (self, other))
            top = np.maximum(a, b)
            x, y = x * np.exp(a - top), y * np.exp(b - top)
        total = x + y
        doubt = (np.abs(x) * self.doubt + np.abs(y) * other.doubt) / np.abs(total)
        return Rough(total, top, doubt + 2)

    def __mul__(self, other: "Rough") -> "Rough":
        a, b = self.shift, other.shift
        shift = b if a is None else a if b is None else a + b
        return Rough(self.value * other.value, shift, self.doubt + (other.doubt + 1))

    def __truediv__(self, other: "Rough") -> "Rough":
        shift = None if other.shift is None else -other.shift
        return self * Rough(1 / other.value, shift, other.doubt + 1)

    def power(self, power: Fraction) -> "Rough":
        """This to a rational power."""
        p = float(power)
        if abs(p) <= _LOW_POWER:
            shift = None if self.shift is None else self.shift * p
            return Rough(self.value**p, shift, abs(p) * self.doubt + 1)
        shift = self.log_size() * p
        return Rough(np.sign(self.value) ** p, shift, abs(p) * self.doubt + np.abs(shift))

    def exp(self) -> "Rough":
        """The exponential."""
        x = np.minimum(np.maximum(self._plain(), -_HUGE), _HUGE)
        return Rough(np.float64(1), x, np.minimum(np.abs(x) * (self.doubt + 1), _HUGE))

    def log(self) -> "Rough":
        """The logarithm."""
        value = np.where(self.value > 0, self.log_size(), np.nan)
        return Rough(value, None, self.doubt / np.abs(value) + 2)

    def log1p(self) -> "Rough":
        """log(1 + this)."""
        size, x = self.log_size(), self._plain()
        small, large = size < _SMALL, (size > -_SMALL) & (self.value > 0)
        value = np.where(large, size, np.log1p(x))
        gain = np.where(small, 1, np.abs(1 / ((1 + 1 / x) * value)))
        shift = None if self.shift is None else np.where(small, self.shift, 0)
        return Rough(np.where(small, self.value, value), shift, self.doubt * gain + 2)

    def sin(self) -> "Rough":
        """The sine."""
        return self._wave(np.sin)

    def cos(self) -> "Rough":
        """The cosine."""
        return self._wave(np.cos)

    def _wave(self, function: Any) -> "Rough":
        x = self._plain()
        value = function(x)
        return Rough(value, None, np.abs(x / value) * self.doubt + 1)
