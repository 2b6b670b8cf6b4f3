"""Rationals, balls and precision: the one boundary between Python, mpmath and FLINT numbers.

Rationals that users see are ``Fraction``; reals are mpmath numbers or FLINT balls. The three
libraries' numbers do not compare or mix reliably, so every conversion goes through this module.
"""

import enum
import math
import numbers
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias, cast

import mpmath
from flint import arb, ctx, fmpq, fmpz

from verify.errors import InputError

Vector: TypeAlias = tuple[Fraction, ...]
Ball: TypeAlias = arb
Real: TypeAlias = Fraction | int | arb

MAX_DIGITS = 10_000
"""The most digits in a number that a user types, and the largest power of ten in it."""

_MOST_COMPARED = 16
_NUMBER = re.compile(r"([+-]?)([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")


def abbreviated(text: str, width: int = 40) -> str:
    """Shorten a user's text for a message."""
    return text if len(text) <= width else text[: width - 1] + "…"


def rational(value: object) -> Fraction:
    """Read a number exactly. A float counts as its shortest decimal.

    >>> rational("0.1"), rational("1/3"), rational("-2e-3"), rational(0.1)
    (Fraction(1, 10), Fraction(1, 3), Fraction(-1, 500), Fraction(1, 10))
    """
    if type(value) is Fraction and type(value.numerator) is int:
        return value
    if isinstance(value, fmpq | fmpz):
        exact = fmpq(value)
        return Fraction(int(exact.p), int(exact.q))
    if isinstance(value, numbers.Rational):
        # int() matters: numpy integers would otherwise survive inside, and overflow.
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str | numbers.Real | Decimal):
        return _parse(str(value))
    raise InputError(f"{abbreviated(repr(value))} is not a number.")


def simple_rational(value: float) -> Fraction | None:
    """The decimal of up to 10 digits, or else the p/q with |p|·q ≤ 1e10, that rounds to it.

    About one float in a million has one by chance, so the others are the results of rounding.

    >>> simple_rational(0.9), simple_rational(2 / 3), simple_rational(1 - 0.9)
    (Fraction(9, 10), Fraction(2, 3), None)
    """
    if not math.isfinite(value):
        return None
    if float(text := f"{value:.10g}") == value:
        return Fraction(text)
    if not 1e-10 <= abs(value) <= 1e10:
        return None
    near = Fraction(value).limit_denominator(int(math.sqrt(1e10 / abs(value))))
    return near if float(near) == value else None


def meant(value: object) -> Fraction:
    """As ``rational``, but a float such as 1/3 counts as the simple fraction that it stands for."""
    return (simple_rational(value) if isinstance(value, float) else None) or rational(value)


def _parse(text: str) -> Fraction:
    top, slash, bottom = text.replace("\N{MINUS SIGN}", "-").partition("/")
    value = _parse_decimal(top, text)
    if not slash:
        return value
    divisor = _parse_decimal(bottom, text)
    if divisor == 0:
        raise InputError(f'"{abbreviated(text)}" divides by zero.')
    return value / divisor


def _parse_decimal(part: str, text: str) -> Fraction:
    match = _NUMBER.fullmatch(part.strip())
    if match is None or not (match[2] or match[3]):
        raise InputError(f'"{abbreviated(text)}" is not a number. Write it like 0.1, 1/3 or 1e-30.')
    sign, whole, decimals, power = match.groups(default="")
    if len(whole) + len(decimals) > MAX_DIGITS:
        raise InputError(f'"{abbreviated(text)}" has more than the limit of {MAX_DIGITS} digits.')
    if len(power) > 20 or abs(int(power or 0)) > MAX_DIGITS:
        raise InputError(f'"{abbreviated(text)}" has an exponent past the limit of ±{MAX_DIGITS}.')
    digits = int(fmpz(whole + decimals)) * (-1 if sign == "-" else 1)
    shift = int(power or 0) - len(decimals)
    return Fraction(digits * 10**shift) if shift >= 0 else Fraction(digits, 10**-shift)


def vector(values: str | Iterable[object]) -> Vector:
    """Read a vector exactly, from numbers or from text such as ``"0,1/2"``."""
    return tuple(map(rational, values.split(",") if isinstance(values, str) else values))


def rational_text(value: Fraction | int) -> str:
    """Print a rational of any size; ``str`` stops at 4,300 digits."""
    return str(to_fmpq(value))


def to_fmpq(value: Fraction | int) -> fmpq:
    """Convert a rational for FLINT."""
    return fmpq(value.numerator, value.denominator)


def total(values: Iterable[Ball]) -> Ball:
    """The sum, which is a ball even when there are no terms."""
    return sum(values, arb(0))


def dot(left: Iterable[Any], right: Iterable[Any]) -> Any:
    """The inner product of two vectors of rationals, or of two vectors of balls."""
    return sum(a * b for a, b in zip(left, right, strict=True))


def product(*factors: Real) -> Real:
    """A product that is exact if every factor is, and otherwise a ball."""
    exact = [factor for factor in factors if not isinstance(factor, arb)]
    rest = [factor for factor in factors if isinstance(factor, arb)]
    whole = math.prod(exact, start=Fraction(1))
    return math.prod(rest, start=ball(whole)) if rest else whole


@contextmanager
def precision(digits: int) -> Iterator[None]:
    """Work to ``digits`` significant digits in both mpmath and FLINT, then restore both."""
    bits = math.ceil(digits * math.log2(10)) + 4
    saved = mpmath.mp.prec, ctx.prec
    mpmath.mp.prec = ctx.prec = bits
    try:
        yield
    finally:
        mpmath.mp.prec, ctx.prec = saved


def ball(value: Any) -> Ball:
    """Enclose a rational at the current precision. Balls and mpmath numbers convert exactly."""
    if isinstance(value, arb):
        return value
    if isinstance(value, Fraction):
        return arb(to_fmpq(value))
    if isinstance(value, mpmath.mpf):
        if not mpmath.isfinite(value):
            return arb("nan")
        sign, mantissa, exponent, _ = value._mpf_
        return arb((-int(mantissa) if sign else int(mantissa), int(exponent)))
    return arb(value)


def balls(values: Iterable[Any]) -> tuple[Ball, ...]:
    """Enclose each entry of a vector."""
    return tuple(map(ball, values))


def norm(values: Iterable[Any]) -> Ball:
    """The Euclidean norm, as a ball. It stays finite when the vector may be zero."""
    return sum((x * x for x in balls(values)), arb(0)).nonnegative_part().sqrt()


def ball_power(x: Ball, exponent: fmpq) -> Ball:
    """x^exponent. Unlike FLINT's power, it stays finite for a ball around zero where it can."""
    if not x.contains(0) or exponent < 0:
        return x ** (exponent.p if exponent.q == 1 else arb(exponent))
    if exponent.q == 1:
        return math.prod([x] * int(exponent.p), start=arb(1))
    return x if x.is_zero() else (x.abs_upper() ** arb(exponent)).union(0)


def integer(value: Ball) -> int:
    """The value of a ball that is one whole number, such as the floor of a midpoint."""
    return int(cast(fmpz, value.unique_fmpz()))


def to_fraction(value: Ball) -> Fraction:
    """The midpoint of a finite ball, exactly."""
    mantissa, exponent = map(int, value.mid().man_exp())
    return mantissa * Fraction(2) ** exponent


def to_mpf(value: Ball) -> Any:
    """The midpoint of a finite ball as an mpmath number, with no rounding."""
    mantissa, exponent = value.mid().man_exp()
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(int(mantissa), int(exponent)))


class Order(enum.Enum):
    """How one number lies against another. ``OVERLAP`` means equal, or too close to tell."""

    BELOW = enum.auto()
    ABOVE = enum.auto()
    OVERLAP = enum.auto()


def compare(left: Real, right: Real) -> Order:
    """Compare three ways. Two rationals overlap only if they are equal."""
    a, b = balls((left, right)) if arb in (type(left), type(right)) else cast(Any, (left, right))
    return Order.BELOW if a < b else Order.ABOVE if a > b else Order.OVERLAP


def significant(value: Any, digits: int) -> str:
    """Print at most ``digits`` significant digits, and none that the ball leaves in doubt.

    The text is within one unit in its last place of every point of the ball. A ball that holds
    zero, or fixes no digit, prints as ``0e-30``: zero, to within one unit of that place.

    >>> significant(Fraction(2, 3), 5), significant(arb("1.2345 +/- 0.001"), 9)
    ('0.66667', '1.23')
    """
    with precision(digits + 20):
        enclosure = ball(value)
        if not enclosure.is_finite():
            return "nan"
        if enclosure.is_zero():
            return "0"
        size = _decade(enclosure.abs_upper())
        if enclosure.rad() > 0:
            digits = min(digits, size - _decade(2 * enclosure.rad()))
        if digits < 1:
            return f"0e{size + 1}"
        text = mpmath.nstr(to_mpf(enclosure), digits, strip_zeros=False, min_fixed=-6)
    return str(text).replace(".e", "e").removesuffix(".")


def against(left: Real, right: Real, digits: int = 6) -> str:
    """Two numbers with enough right digits to show how they differ, or else with their difference.

    >>> against(4, Fraction(4000000001, 10**9))
    '4 against 4.000000001'
    >>> against(1 + Fraction(1, 10**40), 1)
    'both are near 1, and the first is larger by 1.00e-40'
    """
    with precision(max(ctx.dps, 40)):
        if isinstance(left, Fraction | int) and isinstance(right, Fraction | int):
            gap = ball(left - right)
        else:
            gap = ball(left) - ball(right)
        size = ball(left).abs_upper().max(ball(right).abs_upper())
        known = ball(left).rad().max(ball(right).rad()) * 10 < gap.abs_lower()
    if not gap.is_finite() or gap.contains(0):
        one, other = _figure(left, digits), _figure(right, digits)
        return f"both are {one}" if one == other else f"{one} against {other}"
    needed = max(digits, _decade(size) - _decade(gap.abs_lower()) + 2)
    one, other = (_figure(side, min(needed, _MOST_COMPARED)) for side in (left, right))
    if needed <= _MOST_COMPARED and (known or 2 * gap.abs_lower() > size):
        return f"{one} against {other}"
    way, by = "larger" if gap > 0 else "smaller", significant(abs(gap), 3)
    by = f"less than {rounded_up(gap)}" if by.startswith("0e") else by
    return f"both are near {_figure(right, digits)}, and the first is {way} by {by}"


def _figure(value: Real, digits: int) -> str:
    """As ``significant``, but a number that is exactly a short decimal ends with no zeros."""
    text = significant(value, digits)
    if "e" in text or text == "nan":
        return text
    if not isinstance(value, Fraction | int) and ball(value).is_exact():
        value = to_fraction(ball(value))
    return trimmed(text) if isinstance(value, Fraction | int) and value == Fraction(text) else text


def rounded_up(value: Any, digits: int = 3) -> str:
    """Print a short number that is at least the size of ``value``, as a bound must be.

    >>> rounded_up(Fraction(1, 3))
    '0.334'
    """
    with precision(digits + 20):
        top = ball(value).abs_upper()
        if not top.is_finite() or top.is_zero():
            return "0" if top.is_zero() else "inf"
        shift = _decade(top) - digits + 1
    if shift < -(10**12):
        return "1e-999000"  # Still a bound, and one without a hundred digits in its exponent.
    with precision(digits + 20 + len(str(abs(shift)))):
        mantissa = integer((top / arb(10) ** shift).upper().ceil())
        return str(mpmath.nstr(to_mpf(mantissa * arb(10) ** shift), digits + 1, min_fixed=-5))


def fixed(value: Any, places: int) -> str:
    """Print a number rounded to ``places`` decimal places. The caller vouches for them.

    >>> fixed(Fraction(-2, 3), 3)
    '-0.667'
    """
    if not isinstance(value, Fraction | int):
        mantissa, exponent = map(int, ball(value).mid().man_exp())
        negligible = mantissa.bit_length() + exponent < -4 * places - 4
        value = 0 if negligible else mantissa * Fraction(2) ** exponent
    scaled = round(value * 10**places)
    text = rational_text(abs(scaled)).rjust(places + 1, "0")
    sign = "-" if scaled < 0 else ""
    return f"{sign}{text[:-places]}.{text[-places:]}" if places else sign + text


def _decade(value: Ball) -> int:
    """An integer k with value < 10^(k+1): the least one, unless value is next to a power of 10."""
    exponent_digits = len(str(value.mid().man_exp()[1]))
    with precision(30 + exponent_digits):
        return integer((value.log() / arb(10).log()).upper().floor())


def short(value: Any, digits: int, longest: float = math.inf) -> str:
    """A rational exactly, if that takes at most ``longest`` characters, and else ``significant``.

    >>> short(Fraction(1, 3), 4), short(Fraction(1, 3), 4, longest=2)
    ('1/3', '0.3333')
    """
    if isinstance(value, Fraction) and len(text := rational_text(value)) <= longest:
        return text
    return significant(value, digits)


def trimmed(text: str) -> str:
    """A decimal without the zeros that end it."""
    return text.rstrip("0").removesuffix(".") if "." in text and "e" not in text else text


def trusted_places(radius: Ball, most: int) -> int | None:
    """How many decimal places an error leaves right, up to ``most``; None if not even the units."""
    return next((p for p in range(most, -1, -1) if 2 * 10**p * radius < 1), None)


def whole_digits(value: Any) -> int:
    """At least the number of digits before the point, and at most one more."""
    top = ball(value).abs_upper()
    return _decade(top) + 1 if top >= 1 else 0
