"""Sympy terms as real numbers: their exact normal form, their enclosure, and witnesses.

Terms are built from rationals and real symbols by arithmetic, powers, exp and log. A symbol's own
assumptions, such as ``positive=True``, are part of every statement in which it occurs.
"""

import itertools
import math
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import sympy as sp
from sympy.printing.pretty.pretty_symbology import greek_unicode

from verify.errors import InputError
from verify.numbers import Ball, ball, precision
from verify.proofs import budget

Term: TypeAlias = sp.Expr
Statement: TypeAlias = sp.Basic
"""A comparison of terms, or an And, Or, Not or Implies of statements."""
Point: TypeAlias = Mapping[sp.Symbol, Term]
"""A constant for each symbol: as a rule a rational, but a hint may give one such as log 2."""

DIGITS = 80
"""The precision at which a sign is decided. One that stays in doubt is left undecided."""

SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
"""The signs of left − right that make each comparison true."""

CONNECTIVES = (sp.And, sp.Or, sp.Not, sp.Implies)
CONSTANTS = {sp.E: lambda: ball(1).exp(), sp.pi: Ball.pi}
FUNCTIONS: dict[Any, Callable[[Ball], Ball]] = {
    sp.exp: Ball.exp,
    sp.log: Ball.log,
    sp.Abs: abs,
    sp.LambertW: Ball.lambertw,
}

_NOT_REAL = (sp.I, sp.nan, sp.zoo, sp.oo, -sp.oo)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LETTERS: dict[str, str] = greek_unicode | {"sqrt": "√", "Abs": "abs", "oo": "∞"}
_TRIALS = 300
_VALUES = [sp.Rational(v) for v in (1, 2, "1/2", 0, -1, 10, "1/10", -2, "-1/2", -10, "1/10000")]


def exact(value: object) -> Term:
    """Accept a term or a rational. Text, floats and truth values are none."""
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return sp.Rational(value.numerator, value.denominator)
    if isinstance(value, bool | sp.logic.boolalg.Boolean) and not isinstance(value, sp.Symbol):
        raise InputError(
            f"{value} is a truth value, where a term is needed. Pass the two sides as terms, or "
            "give follows a comparison such as sp.Eq(a, b)."
        )
    if not isinstance(value, sp.Expr) or any(
        part.is_Float or part in _NOT_REAL for part in budget.parts(value)
    ):
        raise InputError(f"{value!r} is not an exact real term. Use sympy symbols and rationals.")
    return value


def difference(left: Term, right: Term) -> Term:
    """left − right with nothing cancelled, so that it is defined only where both are."""
    return sp.Add(left, sp.Mul(-1, right, evaluate=False), evaluate=False)


def compared(left: Term | int, relation: str, right: Term | int) -> Statement:
    """A comparison as it is written, which sympy is not allowed to decide.

    >>> compared(sp.exp(-1), "<=", 1)
    exp(-1) <= 1
    """
    return sp.Rel(exact(left), exact(right), relation, evaluate=False)


def substituted(subject: Term | Statement, values: Mapping[Term, Term]) -> Term | Statement:
    """Substitute all at once, with nothing cancelled or decided."""
    if subject in values:
        return values[subject]
    parts = tuple(substituted(part, values) for part in subject.args)
    if parts == subject.args:
        return subject
    if isinstance(subject, sp.And | sp.Or):
        return subject.func(*parts)
    return subject.func(*parts, evaluate=False)


def defined_where(f: Term | Statement, smooth: bool = False) -> list[Statement]:
    """Conditions under which every term has a real value or, if ``smooth``, is real-analytic."""
    conditions = []
    for part in budget.parts(f):
        if isinstance(part, sp.log):
            conditions.append(compared(part.args[0], ">", 0))
        elif part.is_Pow and not part.exp.is_Integer:
            reaches_zero = part.exp.is_positive and not smooth
            conditions.append(compared(part.base, ">=" if reaches_zero else ">", 0))
        elif part.is_Pow and part.exp < 0:
            conditions.append(compared(part.base, "!=", 0))
        elif smooth and part.args and not isinstance(part, sp.Add | sp.Mul | sp.Pow | sp.exp):
            conditions.append(sp.false)
        elif isinstance(part, sp.LambertW):
            conditions.append(compared(part.args[0], ">=", -sp.exp(-1)))
    return list(dict.fromkeys(conditions))


def normal_form(term: Term) -> Term:
    """The numerator of a term, as a polynomial in its symbols, exponentials and logarithms.

    If it is 0, the term vanishes wherever it is defined. The converse can fail.

    >>> t = sp.Symbol("t", positive=True)
    >>> normal_form(sp.log(1 + 1 / t) - sp.log(t + 1) + sp.log(t))
    0
    """
    return budget.expand(sp.together(_split(term)).as_numer_denom()[0])


def _split(term: Term) -> Term:
    """Write exp of a sum as a product, and log of a product of positive factors as a sum."""
    if not term.args:
        return term
    budget.spend(2 * budget.SYMPY_OPERATION * len(term.args))
    term = term.func(*map(_split, term.args))
    if isinstance(term, sp.log):
        budget.pay_for_polynomial(term.args[0])
        return sp.expand_log(sp.log(sp.factor(sp.together(term.args[0]))))
    if term.is_Pow and term.base.is_positive and not term.exp.is_Rational:
        term = sp.exp(term.exp * _split(sp.log(term.base)))
    if isinstance(term, sp.exp):
        return sp.Mul(*map(sp.exp, sp.Add.make_args(budget.expand(term.args[0]))))
    return term


def enclose(term: Term, point: Mapping[sp.Symbol, Ball]) -> Ball:
    """A ball around every value of the term on these balls; not finite if it may be undefined."""
    budget.spend(budget.BALL_OPERATION)
    if term in point:
        return point[term]
    if term.is_Rational:
        return ball(Fraction(term.p, term.q))
    if term in CONSTANTS:
        return CONSTANTS[term]()
    parts = [enclose(part, point) for part in term.args]
    if not parts or not all(part.is_finite() for part in parts):
        return Ball("nan")
    if term.is_Add:
        return sum(parts[1:], parts[0])
    if term.is_Mul:
        return math.prod(parts[1:], start=parts[0])
    if term.is_Pow and term.exp.is_Integer:
        budget.spend(budget.BALL_OPERATION * abs(int(term.exp)))
        power = math.prod([parts[0]] * abs(int(term.exp)), start=ball(1))
        return power if term.exp >= 0 else 1 / power
    if term.is_Pow:
        return (parts[1] * parts[0].log()).exp()
    if isinstance(term, sp.Max | sp.Min):
        return reduce(Ball.max if isinstance(term, sp.Max) else Ball.min, parts)
    if term.func in FUNCTIONS and len(parts) == 1:
        return FUNCTIONS[term.func](parts[0])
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
    if not all(_is_modest(part, point) for part in budget.parts(term)):
        return None
    there = term.xreplace({name: exact(v) for name, v in point.items()})
    return 0 if normal_form(there) == 0 else None


def _is_modest(part: Term, point: Point) -> bool:
    """False for a power that may have too many digits for sympy to write out."""
    if not (part.is_Pow or isinstance(part, sp.exp)):
        return True
    size = abs(value_at(part, point))
    extreme = size > 0 and not abs(size.log()) < 10**5
    return bool(abs(value_at(part.args[-1], point)) < 10**5) and not extreme


def truth_at(statement: Statement, point: Point) -> bool | None:
    """Whether a statement holds at a rational point, or None if that is in doubt."""
    if statement in (sp.true, sp.false):
        return bool(statement)
    if statement.is_Relational:
        sign = sign_at(difference(*statement.args), point)
        return None if sign is None else sign in SIGNS[statement.rel_op]
    parts = [truth_at(part, point) for part in statement.args]
    if None in parts or not isinstance(statement, CONNECTIVES):
        return None
    return bool(statement.func(*parts))


def counterexample(
    conclusion: Statement, given: Sequence[Statement] = (), hints: Iterable[Point] = ()
) -> Point | None:
    """A point at which all terms are defined, ``given`` surely holds and the conclusion fails."""
    return next(
        (p for p in points(given, [conclusion], hints) if truth_at(conclusion, p) is False), None
    )


def points(
    given: Sequence[Statement], others: Sequence[sp.Basic], hints: Iterable[Point] = ()
) -> Iterator[Point]:
    """The hints and trial points at which ``given`` surely holds. They cover ``others`` too."""
    names = sorted(set().union(*(s.free_symbols for s in (*others, *given))), key=str)
    for hint in itertools.chain(hints, _trial_points(names)):
        point = {name: exact(hint.get(name, -1 if name.is_nonpositive else 1)) for name in names}
        if all(_allowed(name, value) for name, value in point.items()) and all(
            truth_at(hypothesis, point) for hypothesis in given
        ):
            yield point


def where(point: Point) -> str:
    """The words " at x = 1, y = 2", or none if there is no variable."""
    values = ", ".join(f"{written(name)} = {written(value)}" for name, value in point.items())
    return f" at {values}" if point else ""


def written(term: Term | int) -> str:
    """A term as a finding gives it, with the signs of print and not those of Python.

    >>> x, eta = sp.symbols("x eta")
    >>> written(-3 * x**2 / 8), written(sp.sqrt(eta) * 2 ** (x - 1))
    ('−3·x²/8', '2^(x − 1)·√(η)')
    """
    text = re.sub(r"\*\*([0-9]+)", lambda power: power[1].translate(_RAISED), str(term))
    text = re.sub(r"[A-Za-z]+", lambda word: _LETTERS.get(word[0], word[0]), text)
    return text.replace("**", "^").replace("*", "·").replace("-", "−")


def _allowed(name: sp.Symbol, value: Term) -> bool:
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
