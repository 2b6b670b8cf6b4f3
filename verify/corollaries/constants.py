"""Coefficients that are formulas in the constants of a problem, and the signs that they can take.

Sympy only rearranges them. A sign comes from the form of a formula, or from a ball.
"""

from functools import reduce
from math import prod
from typing import Any, TypeAlias

import sympy as sp
from flint import arb, fmpq

from verify.errors import Inconclusive
from verify.numbers import Ball, precision

Constant: TypeAlias = Any
"""A sympy expression that has a real value on every problem, and does not depend on t."""
Signs: TypeAlias = frozenset[int]

POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
ANY = POSITIVE | ZERO | NEGATIVE

GAMMA, ETA, ROWS, DIMENSION, DEPTH, RADIUS, SIGMA = sp.symbols(
    "gamma eta N d depth R sigma_max", positive=True
)
"""``DEPTH`` stands only for a depth above 1."""
_EXCESS = sp.symbols("excess:5", nonnegative=True)
_FROM_BELOW = {
    ROWS: 1 + _EXCESS[0],
    DIMENSION: 1 + _EXCESS[1],
    DEPTH: 2 + _EXCESS[2],
    RADIUS: GAMMA * (1 + _EXCESS[3]),
    SIGMA: GAMMA * (1 + _EXCESS[3]) * (1 + _EXCESS[4]),
}

_DIGITS = 400
_MOST_PARTS = 200
_MOST_BITS = 1100
_HIGHEST_POWER = 1000
_HIGHEST_POWER_OF_A_SUM = 4


def symbol(name: str, possible: Signs) -> Constant:
    """An unknown that takes at most these signs."""
    if possible == POSITIVE:
        return sp.Symbol(name, positive=True)
    return sp.Symbol(name, real=True) if -1 in possible else sp.Symbol(name, nonnegative=True)


def tidied(x: Constant) -> Constant:
    """x multiplied out. It need not come out as 0 when it is 0."""
    x = _short(sp.expand(_short(sp.sympify(x, strict=True))))
    if x.is_Add and any(power.base.is_Add for power in x.atoms(sp.Pow)) and len(x.args) <= 4:
        return sp.S.Zero if sp.expand(sp.numer(sp.together(x))) == 0 else x
    return x


def _short(x: Constant) -> Constant:
    bits = (max(abs(q.p), q.q).bit_length() for q in x.atoms(sp.Rational))
    parts = sum(1 for _ in sp.preorder_traversal(x))
    if max(bits, default=0) > _MOST_BITS or parts > _MOST_PARTS:
        raise Inconclusive("a coefficient is too long to work with")
    return x


def raised(x: Constant, power: Constant) -> Constant:
    """A rational power, which the caller knows to have a value."""
    limit = _HIGHEST_POWER_OF_A_SUM if x.has(sp.Add) else _HIGHEST_POWER
    if x != 1 and (abs(power) > limit or power.q > _HIGHEST_POWER):
        raise Inconclusive("a power of a coefficient is too long to work with")
    return tidied(x**power)


def exponential(x: Constant) -> Constant:
    """exp(x). Sympy turns exp(k·log y) into a power at once, so k is kept small."""
    limit = _HIGHEST_POWER_OF_A_SUM if x.has(sp.log) else _HIGHEST_POWER
    weights = [part.as_coeff_Mul()[0] for part in sp.Add.make_args(x)]
    if x.has(sp.exp) or any(abs(k) > limit or k.q > _HIGHEST_POWER for k in weights):
        raise Inconclusive("the exponential of a coefficient is too long to work with")
    return tidied(sp.exp(x))


def signs(x: Constant) -> Signs:
    """A set that holds the sign of x on every problem.

    >>> sorted(signs((sp.log(3) - 1) / GAMMA)), sorted(signs(sp.log(ROWS))), sorted(signs(ETA - 1))
    ([1], [0, 1], [-1, 0, 1])
    """
    found = _signs(x)
    small = all(abs(p.exp) <= _HIGHEST_POWER_OF_A_SUM for p in x.atoms(sp.Pow) if p.exp.is_Rational)
    if len(found) > 1 and small and x.free_symbols & _FROM_BELOW.keys():
        return found & _signs(sp.expand(x.xreplace(_FROM_BELOW)))
    return found


def _signs(x: Constant) -> Signs:
    if x.is_Rational:
        return frozenset({(x.p > 0) - (x.p < 0)})
    if not x.free_symbols:
        with precision(_DIGITS):
            value = _enclosed(x)
        return POSITIVE if value > 0 else NEGATIVE if value < 0 else ANY
    if x.is_Symbol:
        return POSITIVE if x.is_positive else POSITIVE | ZERO if x.is_nonnegative else ANY
    if x.is_Mul:
        return reduce(lambda a, b: frozenset(i * j for i in a for j in b), map(_signs, x.args))
    if x.is_Add:
        numbers: dict[Constant, Constant] = {}
        for part in x.args:
            number, rest = part.as_independent(*x.free_symbols, as_Add=False)
            numbers[rest] = numbers.get(rest, 0) + number
        each = [{i * j for i in _signs(k) for j in _signs(rest)} for rest, k in numbers.items()]
        seen = frozenset().union(*each)
        if {1, -1} <= seen:
            return ANY
        return seen if all(0 in one for one in each) else seen - ZERO
    if x.is_Pow and x.exp.is_Integer:
        return frozenset(s ** abs(int(x.exp)) for s in _signs(x.base) if s or x.exp > 0)
    if x.is_Pow:
        base = _signs(x.base)
        return base if base == POSITIVE else ANY if -1 in base else POSITIVE | ZERO
    if x.func is sp.Abs:
        return frozenset(map(abs, _signs(x.args[0])))
    if x.func is sp.log:
        return _signs(x.args[0] - 1)
    return POSITIVE if x.func is sp.exp else ANY


def _enclosed(x: Constant) -> Ball:
    if x.is_Rational:
        return arb(fmpq(x.p, x.q))
    parts = list(map(_enclosed, x.args))
    if x.is_Add or x.is_Mul:
        return sum(parts, arb(0)) if x.is_Add else prod(parts, start=arb(1))
    if x.is_Pow:
        return parts[0] ** parts[1]
    if x.func in (sp.log, sp.exp):
        return parts[0].log() if x.func is sp.log else parts[0].exp()
    return arb.const_e() if x is sp.E else arb("nan")


def text_of(x: Constant) -> str:
    """A coefficient as expressions are typed."""
    return str(x).replace("**", "^").replace("Abs(", "abs(")
