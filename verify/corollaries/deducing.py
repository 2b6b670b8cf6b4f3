"""From the first terms of the quantities to those of an expression, and to a statement."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from operator import add

import sympy as sp

from verify.corollaries.constants import (
    POSITIVE,
    RADIUS,
    ROWS,
    SIGMA,
    ZERO,
    Constant,
    signs,
    text_of,
)
from verify.corollaries.estimate import VANISHING, Estimate, Size, Term, estimate, term
from verify.corollaries.facts import INIT, RHO, W_HAT, Facts, Meaning, Vector
from verify.errors import Inconclusive
from verify.language.expression import OVER_ROWS, Expression, Relation, Statement

_Combination = dict[Vector, Estimate]
_HALF = Fraction(1, 2)
_GAPS = {"direction_gap": 1, "angle_gap": 2}
"""The k for which each is direction_gap^k/k."""


def follows(statement: Statement, facts: Facts) -> bool:
    """Whether the statement has a value and is true for every value of the symbols.

    False says only that the first terms do not show it.

    >>> from verify.quantities import parse_statement
    >>> [follows(parse_statement("residual = O(1)"), Facts(deep)) for deep in (False, True)]
    [True, False]
    """
    if statement.start is not None:
        return False
    sides = statement.left, statement.right
    try:
        if _shown(statement, *(estimated(side, facts) for side in sides)):
            return True
        # A power of the direction's gap that the two sides share cancels, even where it is 0.
        degree = _degree(statement.left)
        if not degree or degree != _degree(statement.right) or statement.strict:
            return False
        return statement.relation is not Relation.LIMIT and _shown(
            statement, *(estimated(_at_unit_gap(side), facts) for side in sides)
        )
    except Inconclusive:
        return False


def _shown(statement: Statement, left: Estimate, right: Estimate) -> bool:
    match statement.relation:
        case Relation.BIG_O:
            return _bounded(left, right)
        case Relation.LITTLE_O:
            return _bounded(left, right, strictly=True)
        case Relation.OMEGA:
            return _bounded(right, left)
        case Relation.THETA:
            return _bounded(left, right) and _bounded(right, left)
        case Relation.EQUIVALENT:
            return _bounded(left - right, right, strictly=True)
        case Relation.LIMIT:
            return _bounded(left - right, term(1), strictly=True)
        case Relation.CONVERGES:
            return _bounded(left, term(1)) and (left.rest is None or left.rest <= VANISHING)
        case Relation.AT_MOST:
            return (right - left).signs <= (POSITIVE if statement.strict else POSITIVE | ZERO)
    return False


def _degree(x: Expression) -> Fraction | None:
    """The k for which x is direction_gap^k times something free of that gap, if its form shows."""
    if not x.uses(*_GAPS):
        return Fraction(0)
    match x.operator, list(map(_degree, x.operands)):
        case name, []:
            return Fraction(_GAPS[name])
        case "*", [Fraction() as a, Fraction() as b]:
            return a + b
        case "/", [a, 0]:
            return a
        case "sqrt", [Fraction() as a]:
            return a / 2
        case "^", [Fraction() as a, _] if x.operands[1].operator == "number":
            return a * x.operands[1].value if x.operands[1].value > 0 else None
    return None


def _at_unit_gap(x: Expression) -> Expression:
    """x where direction_gap is 1. By ``rate_angle``, angle_gap is half its square."""
    if x.operator in _GAPS:
        return Expression("number", value=Fraction(1, _GAPS[x.operator]))
    return replace(x, operands=tuple(map(_at_unit_gap, x.operands)))


def rules_out(conditions: Iterable[Statement], facts: Facts) -> bool:
    """Whether one of these conditions on the problem is false wherever the facts apply."""
    for condition in conditions:
        try:
            gap = (estimated(condition.right, facts) - estimated(condition.left, facts)).signs
        except Inconclusive:
            continue
        equality = condition.relation is Relation.EQUAL
        if not gap & (ZERO if equality else POSITIVE if condition.strict else POSITIVE | ZERO):
            return True
    return False


def limits_the_step(condition: Statement, beta: Fraction, facts: Facts) -> bool:
    """Whether a condition implies η·β·σ_max² < 2. It may do so through σ_max² ≤ N·R²."""
    try:
        left, right = estimated(condition.left, facts), estimated(condition.right, facts)
        if right.signs != POSITIVE:
            return False
        share, step = (
            left * right ** Fraction(-1),
            facts.quantity("eta") * term(sp.Rational(beta / 2)),
        )
        spare = [(share - step * term(square)).signs for square in (SIGMA**2, ROWS * RADIUS**2)]
    except Inconclusive:
        return False
    return any(found <= (POSITIVE | ZERO if condition.strict else POSITIVE) for found in spare)


def _bounded(small: Estimate, large: Estimate, strictly: bool = False) -> bool:
    size, floor = small.size, large.floor
    return size is None or (floor is not None and size <= Size(floor, not strictly))


def estimated(x: Expression, facts: Facts) -> Estimate:
    """What the facts say of a number. Raises ``Inconclusive`` if it may have no value."""
    if not x.operands:
        return _leaf(x, facts)
    if x.operator in OVER_ROWS:
        return _over_rows(x, facts)
    if x.operator == "dot":
        return _dot(_vector(x.operands[0], facts), _vector(x.operands[1], facts), facts)
    if x.operator == "length":
        return _length(_vector(x.operands[0], facts), facts)
    match x.operator, [estimated(operand, facts) for operand in x.operands]:
        case "+", [a, b]:
            return a + b
        case "-", [a, b]:
            return a - b
        case "*", [a, b]:
            return a * b
        case "/", [a, b]:
            return a * b ** Fraction(-1)
        case "^", [a, b]:
            exponent = x.operands[1]
            return a**exponent.value if exponent.operator == "number" else (b * a.log()).exp()
        case "sqrt", [a]:
            return a**_HALF
        case "abs", [a]:
            return abs(a)
        case "log", [a]:
            return a.log()
        case "exp", [a]:
            return a.exp()
        case "max", [a, b]:
            return _greater(a, b)
        case "min", [a, b]:
            return replace(-_greater(-a, -b), nonnegative=-1 not in a.signs | b.signs)
    raise Inconclusive(f"the theorems give no term of {x}")


def _greater(a: Estimate, b: Estimate) -> Estimate:
    gap = a - b
    if not {1, -1} <= gap.signs:
        return b if -1 in gap.signs else a
    found = (a + b + abs(gap)) * term(sp.S.Half)
    return replace(found, nonnegative=-1 not in a.signs & b.signs)


def _index(x: Expression) -> str:
    return x.variable or str(x.value)


def _leaf(x: Expression, facts: Facts) -> Estimate:
    match x.operator:
        case "number":
            return term(sp.Rational(x.value))
        case "norm":
            return _length(facts.iterate, facts)
        case "min_margin":
            normalised = facts.quantity("gamma") - facts.quantity("margin_gap")
            return normalised * _length(facts.iterate, facts)
        case "w" | "margin":
            along = "e" if x.operator == "w" else "x", _index(x)
            return _dot({along: term(1)}, facts.iterate, facts)
        case "dual":
            return facts.dual(_index(x))
        case "alpha":
            return term(facts.alpha(_index(x)))
    return facts.quantity(x.operator)


def _vector(x: Expression, facts: Facts) -> _Combination:
    match x.operator, x.operands:
        case "iterate", _:
            return facts.iterate
        case "w_hat" | "init" | "x", _:
            return {{"w_hat": W_HAT, "init": INIT}.get(x.operator, ("x", _index(x))): term(1)}
        case "+" | "-", [first, second]:
            found = _vector(first, facts)
            for name, weight in _vector(second, facts).items():
                found[name] = found.get(name, term(0)) + (weight if x.operator == "+" else -weight)
            return found
        case "*" | "/", [first, second]:
            vector, number = (first, second) if first.is_vector else (second, first)
            factor = estimated(number, facts) ** Fraction(1 if x.operator == "*" else -1)
            return {name: weight * factor for name, weight in _vector(vector, facts).items()}
    raise Inconclusive(f"the theorems give no term of {x}")


def _dot(u: _Combination, v: _Combination, facts: Facts) -> Estimate:
    return reduce(add, (u[i] * v[j] * facts.dot(i, j) for i in u for j in v), term(0))


def _length(v: _Combination, facts: Facts) -> Estimate:
    v = {name: weight for name, weight in v.items() if weight.size}
    if v.keys() == {RHO}:
        return abs(v[RHO]) * facts.quantity("residual")
    return replace(_dot(v, v, facts), nonnegative=True) ** _HALF


def _over_rows(x: Expression, facts: Facts) -> Estimate:
    """The rows are finitely many, so a bound on each row's rest is a bound on them all."""
    inner, row, name = x.operands[0], x.variable, x.operator.removesuffix("_over")
    if name == "min" and inner == Expression("margin", variable=row):
        return _leaf(Expression("min_margin"), facts)
    each = estimated(inner, facts)
    terms: list[Term] = []
    rest = each.rest
    for monomial, coefficient in each.terms:
        varying = [s for s in coefficient.free_symbols if row in facts.meanings[s].rows]
        if name == "sum":
            for part in sp.Add.make_args(coefficient):
                fixed, own = part.as_independent(*varying, as_Add=False) if varying else (part, 1)
                terms.append((monomial, fixed * _sum(own, row, facts)))
        elif varying:
            terms.append((monomial, _gathered(name, coefficient, row, facts)))
            exact = each.rest is None and monomial == each.terms[-1][0]
            rest = None if exact else Size(monomial, False)
            break
        else:
            terms.append((monomial, coefficient))
    return estimate(terms, rest, nonnegative=-1 not in each.signs)


def _sum(each: Constant, row: str, facts: Facts) -> Constant:
    if each == 1:
        return ROWS
    if each.is_Symbol and each.name == f"alpha[{row}]":
        return facts.sum_of_alphas()
    return _gathered("sum", each, row, facts)


def _gathered(name: str, each: Constant, row: str, facts: Facts) -> Constant:
    """A symbol for the sum, least or greatest of a coefficient over the rows."""
    used = {s: facts.meanings[s] for s in sorted(each.free_symbols, key=str)}
    formula = sp.latex(each, symbol_names={s: meaning.latex for s, meaning in used.items()})
    meaning = Meaning(
        rf"\left(\{name}_{{{row}}} {formula}\right)",
        "over the rows, where " + "; ".join(f"{s} is {m.text}" for s, m in used.items()),
        frozenset().union(*(m.rows for m in used.values())) - {row},
    )
    return facts.named(f"{name}({text_of(each)} for {row})", signs(each), meaning)
