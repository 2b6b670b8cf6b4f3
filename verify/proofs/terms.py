"""Sympy terms as real numbers: their exact normal form, their enclosure, and witnesses.

Terms are built from rationals and real symbols by arithmetic, powers, exp and log. A symbol's own
assumptions, such as ``positive=True``, are part of every statement in which it occurs.
"""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

import sympy as sp

from verify.errors import InputError
from verify.numbers import Ball, ball, precision

Term: TypeAlias = sp.Expr
Statement: TypeAlias = sp.Basic
"""A comparison of terms, or an And, Or, Not or Implies of statements."""
Point: TypeAlias = Mapping[sp.Symbol, sp.Rational]

DIGITS = 80
"""The precision at which a sign is decided. One that stays in doubt is left undecided."""

SIGNS = {
    "==": (0,),
    "!=": (-1, 1),
    "<": (-1,),
    "<=": (-1, 0),
    ">": (1,),
    ">=": (0, 1),
}
"""The signs of left − right that make each comparison true."""

_TRIALS = 300
_VALUES = [sp.Rational(v) for v in (1, 2, "1/2", 0, -1, 10, "1/10", -2, "-1/2", -10, "1/10000")]


def exact(value: object) -> Term:
    """Accept a term or a rational. Text and floats have no place in a proof."""
    if isinstance(value, bool):
        return sp.true if value else sp.false
    if isinstance(value, int | Fraction):
        return sp.Rational(value.numerator, value.denominator)
    if not isinstance(value, sp.Basic) or value.has(sp.Float, sp.I, sp.nan, sp.zoo):
        raise InputError(f"{value!r} is not an exact real term. Use sympy symbols and rationals.")
    return value


def normal_form(term: Term) -> Term:
    """The numerator of a term, as a polynomial in its symbols, exponentials and logarithms.

    If it is 0, the term vanishes wherever it is defined. The converse can fail.

    >>> t = sp.Symbol("t", positive=True)
    >>> normal_form(sp.log(1 + 1 / t) - sp.log(t + 1) + sp.log(t))
    0
    """
    return sp.expand(sp.together(_split(term)).as_numer_denom()[0])


def _split(term: Term) -> Term:
    """Write exp of a sum as a product, and log of a product of positive factors as a sum."""
    if not term.args:
        return term
    term = term.func(*map(_split, term.args))
    if isinstance(term, sp.log):
        return sp.expand_log(sp.log(sp.factor(sp.together(term.args[0]))))
    if term.is_Pow and term.base.is_positive and not term.exp.is_Rational:
        term = sp.exp(term.exp * _split(sp.log(term.base)))
    if isinstance(term, sp.exp):
        return sp.Mul(*map(sp.exp, sp.Add.make_args(sp.expand(term.args[0]))))
    return term


def enclose(term: Term, point: Mapping[sp.Symbol, Ball]) -> Ball:
    """A ball around every value of the term on these balls; not finite if it may be undefined."""
    if term in point:
        return point[term]
    if term.is_Rational:
        return ball(Fraction(term.p, term.q))
    if term is sp.E:
        return ball(1).exp()
    parts = [enclose(part, point) for part in term.args]
    if not parts or not all(part.is_finite() for part in parts):
        return Ball("nan")
    if term.is_Add:
        return sum(parts[1:], parts[0])
    if term.is_Mul:
        return math.prod(parts)
    if term.is_Pow and term.exp.is_Integer:
        power = math.prod([parts[0]] * abs(int(term.exp)))
        return power if term.exp > 0 else 1 / power
    if term.is_Pow:
        return (parts[1] * parts[0].log()).exp()
    if isinstance(term, sp.Max):
        return reduce(Ball.max, parts)
    functions = {sp.exp: Ball.exp, sp.log: Ball.log, sp.Abs: abs, sp.LambertW: Ball.lambertw}
    if term.func in functions and len(parts) == 1:
        return functions[term.func](parts[0])
    return Ball("nan")


def value_at(term: Term, point: Point) -> Ball:
    """Enclose a term at a rational point."""
    with precision(DIGITS):
        return enclose(term, {name: enclose(exact(v), {}) for name, v in point.items()})


def sign_at(term: Term, point: Point) -> int | None:
    """The sign of a term at a rational point, or None if it is undefined or in doubt."""
    value = value_at(term, point)
    if not value.is_finite():
        return None
    if value > 0 or value < 0:
        return 1 if value > 0 else -1
    there = term.xreplace({name: exact(v) for name, v in point.items()})
    return 0 if normal_form(there) == 0 else None


def truth_at(statement: Statement, point: Point) -> bool | None:
    """Whether a statement holds at a rational point, or None if that is in doubt."""
    if statement in (sp.true, sp.false):
        return bool(statement)
    if statement.is_Relational:
        sign = sign_at(sp.Add(statement.lhs, -statement.rhs, evaluate=False), point)
        return None if sign is None else sign in SIGNS[statement.rel_op]
    parts = [truth_at(part, point) for part in statement.args]
    if None in parts or not isinstance(statement, sp.And | sp.Or | sp.Not | sp.Implies):
        return None
    return bool(statement.func(*parts))


def counterexample(
    conclusion: Statement, given: Sequence[Statement] = (), hints: Iterable[Point] = ()
) -> Point | None:
    """A rational point at which ``given`` surely holds and the conclusion surely fails."""
    names = sorted(set().union(*(s.free_symbols for s in (conclusion, *given))), key=str)
    for hint in itertools.chain(hints, _trial_points(names)):
        point = {name: exact(hint.get(name, 1)) for name in names}
        if (
            all(_allowed(name, value) for name, value in point.items())
            and truth_at(conclusion, point) is False
            and all(truth_at(hypothesis, point) for hypothesis in given)
        ):
            return point
    return None


def where(point: Point) -> str:
    """The words " at x = 1, y = 2", or none if there is no variable."""
    return " at " + ", ".join(f"{k} = {v}" for k, v in point.items()) if point else ""


def _allowed(name: sp.Symbol, value: sp.Rational) -> bool:
    return all(getattr(value, f"is_{fact}") is held for fact, held in name.assumptions0.items())


def _trial_points(names: Sequence[sp.Symbol]) -> Iterator[Point]:
    choices = [[v for v in _VALUES if _allowed(name, v)] for name in names]
    if math.prod(map(len, choices)) <= _TRIALS:
        yield from (dict(zip(names, row, strict=True)) for row in itertools.product(*choices))
        return
    chance = random.Random(0)
    for trial in range(_TRIALS):
        simplest = [values[: 2 + trial // 10] for values in choices]
        yield dict(zip(names, map(chance.choice, simplest), strict=True))
