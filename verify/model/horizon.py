"""Step counts up to 10^(10^300), which are never formed as integers."""

import math
import numbers
import re
from dataclasses import dataclass
from functools import lru_cache, total_ordering

from flint import arb, ctx

from verify.errors import InputError
from verify.numbers import MAX_DIGITS, Ball, abbreviated, rational, rational_text

MAX_EXPONENT = 10**300

_PLAIN = r"([0-9]+)(?:\.([0-9]*))?(?:e\+?([0-9]+))?"
# A product in the exponent needs brackets: 10^2*10^3 must not be read as 10^2000.
_POWER = r"(?:([0-9]+)\*)?10\^([({].+[)}]|[^*]+)"


@total_ordering
@dataclass(frozen=True)
class Horizon:
    """The step count t = mantissa · 10^exponent, a whole number.

    >>> Horizon.parse("10^(10^100)") > Horizon.parse("1e100")
    True
    >>> print(Horizon.parse(10**6), Horizon(1, 10**100))
    1e6 10^10^100
    """

    mantissa: int
    exponent: int = 0

    def __post_init__(self) -> None:
        mantissa, exponent = self.mantissa, self.exponent
        if mantissa < 0 or exponent < 0:
            raise InputError("t counts steps, so it must be a whole number, 0 or more.")
        while mantissa and mantissa % 10 == 0:
            mantissa, exponent = mantissa // 10, exponent + 1
        if mantissa and exponent + math.ceil(math.log10(mantissa)) > MAX_EXPONENT:
            raise InputError("t is past the limit of 10^(10^300).")
        object.__setattr__(self, "mantissa", mantissa)
        object.__setattr__(self, "exponent", exponent if mantissa else 0)

    @classmethod
    def parse(cls, value: "Horizon | int | float | str") -> "Horizon":
        """Read ``1000``, ``2.5e6``, ``10^100``, ``10^10^100`` or ``10^(10^100)``."""
        if isinstance(value, Horizon):
            return value
        if isinstance(value, numbers.Integral):
            return cls(int(value))
        text = re.sub(r"\s", "", str(value)).lower().replace("**", "^")
        if len(text) > MAX_DIGITS:
            raise InputError(f"t is written with more than the limit of {MAX_DIGITS} characters.")
        horizon = cls._read(text, nesting=0)
        if horizon is None:
            raise InputError(
                f'"{abbreviated(str(value))}" is not a step count. '
                "Write a whole number like 1000, 1e100, 10^100 or 10^10^100."
            )
        return horizon

    @classmethod
    def _read(cls, text: str, nesting: int) -> "Horizon | None":
        if text[:1] + text[-1:] in ("()", "{}"):
            text = text[1:-1]
        if plain := re.fullmatch(_PLAIN, text):
            whole, decimals, power = plain.groups(default="")
            decimals = decimals.rstrip("0")
            shift = int(rational(power or 0)) - len(decimals)
            return cls(int(rational(whole + decimals)), shift) if shift >= 0 else None
        tower = re.fullmatch(_POWER, text)
        inner = cls._read(tower[2], nesting + 1) if tower and nesting < 5 else None
        if tower is None or inner is None:
            return None
        exponent = MAX_EXPONENT + 1 if inner.steps is None else inner.steps
        return cls(int(rational(tower[1] or 1)), exponent)

    @classmethod
    def near(cls, log10_t: float) -> "Horizon":
        """A horizon with few significant digits whose decimal logarithm is about ``log10_t``."""
        if log10_t < 6:
            return cls(round(10**log10_t))
        if log10_t >= 1e6:
            return cls(1, min(MAX_EXPONENT, int(rational(f"{log10_t:.5e}"))))
        whole = math.floor(log10_t)
        return cls(round(10 ** (log10_t - whole + 3)), whole - 3)

    @property
    def steps(self) -> int | None:
        """t as an integer, or None past 10^10000, where it must not be formed."""
        return int(self.mantissa * 10**self.exponent) if self.exponent <= MAX_DIGITS else None

    @property
    def log10(self) -> float:
        """The decimal logarithm of t, as a float for plots and proposals; −inf at t = 0."""
        return math.log10(self.mantissa) + self.exponent if self.mantissa else -math.inf

    @property
    def extra_digits(self) -> int:
        """How many digits log t has before the point: the precision that subtracting it costs."""
        return math.ceil(math.log10(max(1.0, self.log10) * math.log(10)))

    def log(self, times: int = 1) -> Ball:
        """The iterated logarithm L_times(t) at the current precision; L_0 is t itself."""
        return _log(self, times, ctx.prec) if times else self.mantissa * arb(10) ** self.exponent

    def __lt__(self, other: "Horizon") -> bool:
        if not (self.mantissa and other.mantissa):
            return self.mantissa < other.mantissa
        gap = self.exponent - other.exponent
        if abs(gap) > max(self.mantissa, other.mantissa).bit_length():
            return gap < 0
        return bool(self.mantissa * 10 ** max(gap, 0) < other.mantissa * 10 ** max(-gap, 0))

    def __str__(self) -> str:
        """Text as a person writes it, which ``parse`` reads back."""
        if self.mantissa < 10 or not 5 <= self.exponent < 10**6:
            return self.stored
        digits = rational_text(self.mantissa)
        return f"{digits[0]}.{digits[1:]}e{self.exponent + len(digits) - 1}"

    @property
    def stored(self) -> str:
        """Text with a whole mantissa, as JSON has it and the checker reads it."""
        if self.exponent < 5:
            return rational_text(self.mantissa * 10**self.exponent)
        if self.exponent < 10**6:
            return f"{rational_text(self.mantissa)}e{self.exponent}"
        power = Horizon(self.exponent)
        tower = f"10^10^{power.exponent}" if power.mantissa == 1 else f"10^({power.stored})"
        return tower if self.mantissa == 1 else f"{rational_text(self.mantissa)}*{tower}"


@lru_cache(maxsize=1 << 12)
def _log(t: Horizon, times: int, _bits: int) -> Ball:
    if times > 1:
        return t.log(times - 1).log()
    return arb(t.mantissa).log() + t.exponent * arb(10).log()
