"""Arithmetic on the coefficients of a series: rationals, or formulas with an enclosure.

A sum becomes the rational 0 only when it is proved to be zero. One whose ball holds zero with no
such proof stays as it is, and ``in_doubt`` says so.
"""

from collections.abc import Container, Iterable
from fractions import Fraction
from typing import TypeAlias, cast

from flint import arb, fmpq

from verify.numbers import Ball, ball, to_fmpq
from verify.series.formula import Coefficient, Formula, Kind, enclosure, is_symbolic
from verify.series.identity import as_rational

Scalar: TypeAlias = int | Fraction | fmpq | arb | Formula

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
MAX_BITS = 200_000
"""A power of a rational stays a formula if it would be longer than this."""
_SHORT_SUM = 6
_Formulas = tuple[Formula, ...]
"""The parts of a sum, which keeps its rationals apart."""


def coefficient(x: Scalar) -> Coefficient:
    """Take any real number into the ring."""
    if isinstance(x, fmpq | Formula):
        return x
    if isinstance(x, int | Fraction):
        return to_fmpq(x)
    return ZERO if ball(x).is_zero() else Formula(Kind.BALL, (), value=ball(x))


def symbol(name: str, trial: Ball) -> Formula:
    """A new constant that depends on the path."""
    return Formula(Kind.SYMBOL, (), name, trial)


def is_zero(x: Coefficient) -> bool:
    """Whether x is proved to be zero."""
    return type(x) is fmpq and not x


def in_doubt(x: Coefficient) -> bool:
    """Whether x is proved neither to be zero nor to differ from it."""
    return type(x) is Formula and bool(x.value.contains(0))


def linear(pairs: Iterable[tuple[fmpq, Coefficient]]) -> Coefficient:
    """Σ weight·x, with rational weights."""
    constant = ZERO
    weights: dict[Formula, fmpq] = {}
    for weight, x in pairs:
        if type(x) is not Formula:
            constant += weight * x
        elif x.kind is Kind.SUM and len(x.parts) <= _SHORT_SUM:
            constant += weight * x.data[0]
            for inner, part in zip(x.data[1], cast(_Formulas, x.parts), strict=True):
                weights[part] = weights.get(part, ZERO) + weight * inner
        else:
            weights[x] = weights.get(x, ZERO) + weight
    # A long sum is opened too if the same balls stand beside it, so that they cancel.
    for x in [x for x in weights if _among(x, weights)] if len(weights) > _SHORT_SUM else ():
        weight, weights[x] = weights[x], ZERO
        constant += weight * x.data[0]
        for inner, part in zip(x.data[1], cast(_Formulas, x.parts), strict=True):
            weights[part] = weights.get(part, ZERO) + weight * inner
    parts = tuple(x for x, weight in weights.items() if weight)
    if not parts:
        return constant
    if len(parts) == 1 and not constant and weights[parts[0]] == 1:
        return parts[0]
    result = Formula(Kind.SUM, parts, (constant, tuple(weights[x] for x in parts)))
    if in_doubt(result) and (constant or len(parts) > 1) and not all(map(in_doubt, parts)):
        exact = as_rational(result)
        return result if exact is None else exact
    return result


def _among(x: Formula, others: Container[Coefficient]) -> bool:
    """Whether x is a sum of bare balls, of which the last is one of the ``others``."""
    if x.kind is not Kind.SUM or x.parts[-1] not in others:
        return False
    return all(part.kind is Kind.BALL for part in cast(_Formulas, x.parts))


def total(values: Iterable[Coefficient]) -> Coefficient:
    """The sum."""
    return linear((ONE, x) for x in values)


def minus(left: Coefficient, right: Coefficient) -> Coefficient:
    """The difference."""
    return linear(((ONE, left), (-ONE, right)))


def inner(pairs: Iterable[tuple[Coefficient, Coefficient]]) -> Coefficient:
    """Σ x·y."""
    return linear(_scaled_product(x, y) for x, y in pairs)


def times(left: Coefficient, right: Coefficient) -> Coefficient:
    """The product."""
    if not isinstance(left, Formula) and not isinstance(right, Formula):
        return left * right
    return linear((_scaled_product(left, right),))


def over(left: Coefficient, right: Coefficient) -> Coefficient:
    """The quotient."""
    return times(left, power(right, -ONE))


def _unscaled(x: Formula) -> tuple[fmpq, Formula]:
    if x.kind is Kind.SUM and len(x.parts) == 1 and not x.data[0]:
        return x.data[1][0], cast(Formula, x.parts[0])
    return ONE, x


def _as_power(x: Formula) -> tuple[Coefficient, fmpq]:
    return (x.parts[0], x.data) if x.kind is Kind.POWER else (x, ONE)


def _scaled_product(left: Coefficient, right: Coefficient) -> tuple[fmpq, Coefficient]:
    """Equal products share one node, so that most cancellation needs no exact reduction."""
    if type(left) is not Formula:
        return left, right
    if type(right) is not Formula:
        return right, left
    (a, x), (b, y) = _unscaled(left), _unscaled(right)
    if x.kind is Kind.POWER or y.kind is Kind.POWER:
        (base, p), (other, q) = _as_power(x), _as_power(y)
        if base == other and (p + q in (0, 1) or type(base) is fmpq):
            return a * b, power(base, p + q)
    if y not in x.products:
        x.products[y] = y.products[x] = Formula(Kind.PRODUCT, (x, y))
    return a * b, x.products[y]


def power(x: Coefficient, exponent: fmpq) -> Coefficient:
    """x^exponent. Unless the exponent is whole, x must be positive."""
    if exponent == 0 or exponent == 1:
        return x if exponent else ONE
    if isinstance(x, Formula):
        scale, core = _unscaled(x)
        if scale != 1 and (scale > 0 or exponent.q == 1):
            return times(power(scale, exponent), power(core, exponent))
        if x.kind is Kind.POWER and (exponent.q == 1 or x.data.q != 1):
            return power(x.parts[0], x.data * exponent)
    elif x == 1:
        return ONE
    elif x.height_bits() * abs(exponent) < MAX_BITS and exponent.q <= max(1, x.height_bits()):
        order = int(exponent.q)
        root = x if order == 1 else fmpq(x.p.root(order), x.q.root(order))
        if root**order == x:
            return root ** int(exponent.p)
    return Formula(Kind.POWER, (x,), exponent)


def log(x: Coefficient) -> Coefficient:
    """The logarithm of a positive coefficient."""
    if type(x) is not Formula:
        return ZERO if x == 1 else Formula(Kind.LOG, (x,))
    scale, core = _unscaled(x)
    if scale > 0 and scale != 1:
        return total((log(scale), log(core)))
    if x.kind is Kind.POWER and (x.data.q != 1 or sign(x.parts[0]) == 1):
        return times(x.data, log(x.parts[0]))
    return x.parts[0] if x.kind is Kind.EXP else Formula(Kind.LOG, (x,))


def exp(x: Coefficient) -> Coefficient:
    """The exponential. A short rational combination of logarithms gives a product of powers."""
    if type(x) is not Formula:
        return Formula(Kind.EXP, (x,)) if x else ONE
    if x.kind is Kind.LOG:
        return x.parts[0]
    if x.kind is not Kind.SUM or len(x.parts) > _SHORT_SUM:
        return Formula(Kind.EXP, (x,))
    pairs = list(zip(x.data[1], cast(_Formulas, x.parts), strict=True))
    if all(part.kind is not Kind.LOG for _, part in pairs):
        return Formula(Kind.EXP, (x,))
    result = exp(linear([(ONE, x.data[0]), *(p for p in pairs if p[1].kind is not Kind.LOG)]))
    for weight, part in pairs:
        if part.kind is Kind.LOG:
            result = times(result, power(part.parts[0], weight))
    return result


def sign(x: Coefficient) -> int | None:
    """The sign of x for every path, or None if that is not evident."""
    if not is_symbolic(x):
        value = enclosure(x)
        return 1 if value > 0 else -1 if value < 0 else 0 if is_zero(x) else None
    return _evident_sign(x, depth=12)


def _evident_sign(x: Formula, depth: int) -> int | None:
    """The sign wherever x is not zero, for sums and products of squares, roots and exponentials."""
    if x.kind is Kind.EXP or (x.kind is Kind.POWER and (x.data.q != 1 or x.data.p % 2 == 0)):
        return 1
    if x.kind is Kind.PRODUCT and x.parts[0] is x.parts[1]:
        return 1
    if depth == 0 or x.kind not in (Kind.SUM, Kind.PRODUCT, Kind.POWER):
        return None
    signs = []
    for part in x.parts:
        found = _evident_sign(part, depth - 1) if is_symbolic(part) else sign(part)
        if found is None:
            return None
        signs.append(found)
    if x.kind is not Kind.SUM:
        return -1 if signs.count(-1) % 2 else 1
    summands = [s * w for s, w in zip(signs, x.data[1], strict=True)] + [x.data[0]]
    return 1 if min(summands) >= 0 else -1 if max(summands) <= 0 else None


def never_zero(x: Coefficient, depth: int = 12) -> bool:
    """Whether x is proved to differ from zero for every path on which it has a value."""
    if not is_symbolic(x):
        return not (is_zero(x) or in_doubt(x))
    if x.kind is Kind.EXP or (x.kind is Kind.POWER and x.data < 0):
        return True
    if depth == 0 or x.kind not in (Kind.SUM, Kind.PRODUCT, Kind.POWER):
        return False
    parts = (never_zero(part, depth - 1) for part in x.parts)
    if x.kind is not Kind.SUM or (len(x.parts) == 1 and not x.data[0]):
        return all(parts)
    return sign(x) is not None and (bool(x.data[0]) or any(parts))


def signum(x: Coefficient) -> Coefficient:
    """x/|x| as a coefficient, which stays a formula if the sign is not evident."""
    known = sign(x)
    return Formula(Kind.SIGN, (x,)) if known is None else fmpq(known)
