"""A user's condition on a problem, such as ``R <= 1``: decided with balls, and exactly at a tie."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from operator import add, mul, sub, truediv
from typing import Any

import numpy as np
from flint import arb_poly

from verify.claims import Assumption, Case
from verify.errors import Inapplicable, Inconclusive
from verify.language.expression import OVER_ROWS, Expression, Relation, Statement
from verify.model import Horizon
from verify.numbers import Ball, dot, precision, rational
from verify.quantities import BUILT_IN, working_digits
from verify.quantities.point import Point

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
    "^": pow,
    "sum": add,
    "dot": np.dot,
}


def assumption_of(condition: Statement) -> Assumption:
    """The condition as a hypothesis of a claim."""
    return Assumption(str(condition), str(condition), lambda case: is_met(condition, case))


def sides(condition: Statement, case: Case) -> tuple[Ball, Ball]:
    """Enclose both sides. One that has no value is not finite."""
    with precision(working_digits(case.data, 30)):
        point = Point(case.problem, (), Horizon(1), lambda: case.geometry, BUILT_IN)
        try:
            return point.of(condition.left), point.of(condition.right)
        except (Inapplicable, IndexError):
            return Ball("nan"), Ball("nan")


def is_met(condition: Statement, case: Case) -> bool:
    """A side with no value does not meet it. Raises ``Inconclusive`` on a tie that is not proved.

    >>> from verify.model import Problem
    >>> from verify.quantities import parse_condition
    >>> case = Case(Problem("1/3,1/3;0,1/3"))
    >>> [is_met(parse_condition(f"3*R {sign} sqrt(2)"), case) for sign in ("<", "<=", "=")]
    [False, True, True]
    """
    left, right = sides(condition, case)
    if not (left.is_finite() and right.is_finite()):
        return False
    if left.overlaps(right):
        if not (left == right or _Exact(case).is_zero(condition.right - condition.left)):
            raise Inconclusive(f"the sides of the hypothesis {condition} are too close to tell")
        return not condition.strict
    return condition.relation is not Relation.EQUAL and bool(left < right)


class _Exact:
    """The constants of a problem in closed form. What has none here becomes a symbol."""

    def __init__(self, case: Case) -> None:
        import sympy

        self._case, self._sympy = case, sympy

    def is_zero(self, expression: Expression) -> bool:
        """Whether it is proved to be 0."""
        value = self._sympy.expand(self._value(expression, {}))
        if value.is_Rational or value.free_symbols or not value.is_algebraic:
            return bool(value == 0)
        return bool(self._sympy.minimal_polynomial(value).is_Symbol)

    def _value(self, x: Expression, rows: Mapping[str, int]) -> Any:
        name = x.operator.removesuffix("_over")
        if x.operator in OVER_ROWS:
            each = ({**rows, x.variable: n} for n in range(self._case.data.size))
            operands = [self._value(x.operands[0], at) for at in each]
        elif not (operands := [self._value(operand, rows) for operand in x.operands]):
            leaf = self._leaf(name, x.value, rows.get(x.variable, int(x.value)))
            exact = self._sympy.Rational
            if isinstance(leaf, tuple):
                return np.array(list(map(exact, leaf)))
            return exact(leaf) if isinstance(leaf, Fraction | int) else leaf
        if name in _ARITHMETIC:
            return reduce(_ARITHMETIC[name], operands)
        if name == "length":
            return self._root(np.dot(operands[0], operands[0]))
        if name == "change":
            return operands[0] * 0
        return getattr(self._sympy, name if name in ("log", "exp", "sqrt") else name.title())(
            *operands
        )

    def _root(self, square: Any) -> Any:
        exact = self._sympy.Rational(square) if isinstance(square, Fraction) else square
        return self._sympy.sqrt(exact)

    def _leaf(self, name: str, number: Fraction, row: int) -> Any:
        case, data = self._case, self._case.data
        match name:
            case "R":
                return self._root(data.longest_squared)
            case "gamma":
                return 1 / self._root(dot(case.geometry.w_hat, case.geometry.w_hat))
            case "sigma_max":
                return self._root(self._top_eigenvalue())
            case "depth" | "w_hat":
                return getattr(case.geometry, name)
            case "alpha":
                first, tail = case.geometry.levels[0], case.problem.loss.tail
                if not (first.dual_unique and tail):
                    return self._sympy.Symbol(f"alpha{row}", positive=True)
                return dict(zip(first.positive, first.alpha, strict=True)).get(row, 0) / tail.rate
        plain = {"N": data.size, "d": data.dimension, "x": data.rows[row % data.size]}
        return (plain | {"eta": case.problem.step, "init": case.problem.init}).get(name, number)

    def _top_eigenvalue(self) -> Any:
        """σ_max², if the one factor of the characteristic polynomial that can have it is small."""
        case, unknown = self._case, self._sympy.Symbol("top", positive=True)
        with precision(working_digits(case.data, 30)):
            top = Point(case.problem, (), Horizon(1), lambda: case.geometry, BUILT_IN)["sigma_max"]
            factors = (factor for factor, _ in case.data.integers.gram.charpoly().factor()[1])
            near = [f for f in factors if arb_poly(f.coeffs())(top * top).contains(0)]
        if len(near) > 1 or near[0].degree() > 2:
            return unknown
        c, b, *a = (self._sympy.Rational(rational(x)) for x in near[0].coeffs())
        return -b / (2 * a[0]) + self._root((b / (2 * a[0])) ** 2 - c / a[0]) if a else -c / b
