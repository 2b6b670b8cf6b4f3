"""An expression on given data, with its vectors and its sums over rows written out.

What is left is numbers, names, coordinates, and the margins and duals of single rows. No part is
dropped, since a part with no value must still be found.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from operator import add, mul, sub, truediv
from typing import NamedTuple, TypeAlias

from verify.language.expression import OVER_ROWS, UNIT, ZERO, Expression
from verify.model import Problem
from verify.numbers import Vector, dot

_WRITTEN_OUT = (*OVER_ROWS, "dot", "length", "N", "d")
_ARITHMETIC: dict[str, Callable[..., Fraction]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
    "min": min,
    "max": max,
}
_NORM, _TWO = Expression("norm", text="norm"), Expression("number", value=Fraction(2), text="2")

_Rows: TypeAlias = Mapping[str, int]


class _Part(NamedTuple):
    """A vector is a sum of these: ``scale`` times a rational vector, or times w if that is None."""

    scale: Expression
    along: Vector | None


def number(value: Fraction | int) -> Expression:
    """A rational as an expression."""
    return Expression("number", value=Fraction(value), text=str(value))


def joined(operator: str, parts: Sequence[Expression]) -> Expression:
    """A sum, a minimum or a maximum of any length, as a shallow tree."""
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    half = len(parts) // 2
    return _applied(operator, joined(operator, parts[:half]), joined(operator, parts[half:]))


def linear_in_w(direction: Vector) -> Expression:
    """The inner product of w with a vector."""
    terms = [(number(x), Expression("w", value=Fraction(i))) for i, x in enumerate(direction) if x]
    return joined("+", [_applied("*", *term) for term in terms])


def _applied(operator: str, *operands: Expression) -> Expression:
    """Arithmetic on plain numbers is done at once."""
    plain = operator in _ARITHMETIC and all(x.operator == "number" for x in operands)
    if plain and (operator != "/" or operands[1].value):
        return number(_ARITHMETIC[operator](*(x.value for x in operands)))
    if operator == "*" and UNIT in operands:
        return operands[operands[0] == UNIT]
    return Expression(operator, operands)


class Lowering:
    """Writes out the expressions of one problem.

    >>> from verify.quantities import parse_expression
    >>> text = "sum(dot(x[n], w_hat) for n)/N"
    >>> print(Lowering(Problem("1,0;2,1"), (1, 0))(parse_expression(text)).value)
    3/2
    """

    def __init__(self, problem: Problem, w_hat: Vector) -> None:
        self._data, self._vectors = problem.data, {"w_hat": w_hat, "init": problem.init}
        self._known: dict[Expression, Expression] = {}

    def __call__(self, expression: Expression) -> Expression:
        if expression not in self._known:
            needed = expression.uses(*_WRITTEN_OUT)
            self._known[expression] = self._scalar(expression, {}) if needed else expression
        return self._known[expression]

    def _each(self, x: Expression, rows: _Rows) -> Iterable[_Rows]:
        return ({**rows, x.variable: n} for n in range(self._data.size))

    def _scalar(self, x: Expression, rows: _Rows) -> Expression:
        found, text = self._written_out(x, rows), x.text
        for variable, n in rows.items():
            text = re.sub(rf"\[ ?{variable} ?\]", f"[{n}]", text)
        if x.operator == "length" and found.operands:
            inner = replace(found.operands[0], text=f"what is under {text}")
            found = replace(found, operands=(inner, *found.operands[1:]))
        return replace(found, text=text)

    def _written_out(self, x: Expression, rows: _Rows) -> Expression:
        match x.operator, x.operands:
            case "N" | "d", _:
                return number(self._data.size if x.operator == "N" else self._data.dimension)
            case "min_over", (each,) if each == Expression("margin", variable=x.variable):
                return Expression("min_margin")
            case name, (each,) if name in OVER_ROWS:
                parts = [self._scalar(each, at) for at in self._each(x, rows)]
                return joined("+" if name == "sum_over" else name[:3], parts)
            case "dot", (left, right):
                return self._dot(self._vector(left, rows), self._vector(right, rows))
            case "length", (inner,):
                return self._length(self._vector(inner, rows))
            case name, () if x.variable:
                return Expression(name, value=Fraction(rows[x.variable]))
            case _, ():
                return x
        return _applied(x.operator, *(self._scalar(operand, rows) for operand in x.operands))

    def _vector(self, x: Expression, rows: _Rows) -> list[_Part]:
        match x.operator, x.operands:
            case "x", _:
                return [_Part(UNIT, self._data.rows[rows.get(x.variable, int(x.value))])]
            case "sum_over", (each,):
                return [part for at in self._each(x, rows) for part in self._vector(each, at)]
            case "+", (left, right):
                return self._vector(left, rows) + self._vector(right, rows)
            case "-", (left, right):
                return self._vector(left, rows) + _scaled(
                    "*", self._vector(right, rows), number(-1)
                )
            case "*" | "/", (left, right):
                vector, scale = (left, right) if left.is_vector else (right, left)
                return _scaled(x.operator, self._vector(vector, rows), self._scalar(scale, rows))
            case "change", (inner,):
                entries = self._entries(self._vector(inner, rows))
                axes = range(len(entries))
                return [
                    _Part(Expression("change", (y,)), tuple(Fraction(i == j) for j in axes))
                    for i, y in enumerate(entries)
                ]
        return [_Part(UNIT, self._vectors.get(x.operator))]

    def _entries(self, vector: list[_Part]) -> list[Expression]:
        def entry(i: int) -> Expression:
            w = Expression("w", value=Fraction(i))
            return joined(
                "+",
                [
                    _applied("*", scale, w if along is None else number(along[i]))
                    for scale, along in vector
                    if along is None or along[i] or not any(along)
                ],
            )

        return list(map(entry, range(self._data.dimension)))

    @cached_property
    def _row_numbers(self) -> dict[Vector, int]:
        return {row: n for n, row in reversed(list(enumerate(self._data.rows)))}

    def _inner(self, left: Vector | None, right: Vector | None) -> Expression:
        if left is not None and right is not None:
            return number(Fraction(dot(left, right)))
        if (fixed := left or right) is None:
            return _applied("^", _NORM, _TWO)
        n = self._row_numbers.get(tuple(fixed))
        return linear_in_w(fixed) if n is None else Expression("margin", value=Fraction(n))

    def _dot(self, left: list[_Part], right: list[_Part]) -> Expression:
        """Two long sums are added up first, so that what cancels in one costs no terms."""
        if min(len(left), len(right)) > 1:
            pairs = zip(self._entries(left), self._entries(right), strict=True)
            terms = [_applied("^", x, _TWO) if x == y else _applied("*", x, y) for x, y in pairs]
        else:
            terms = [
                _applied("*", _applied("*", a, b), self._inner(u, v))
                for a, u in left
                for b, v in right
            ]
        return joined("+", terms)

    def _length(self, vector: list[_Part]) -> Expression:
        if len(vector) == 1:
            scale, along = vector[0]
            length = _NORM if along is None else _applied("sqrt", self._inner(along, along))
            return length if scale == UNIT else _applied("*", _applied("abs", scale), length)
        return _applied("sqrt", self._dot(vector, vector))


def _scaled(operator: str, vector: list[_Part], by: Expression) -> list[_Part]:
    return [_Part(_applied(operator, scale, by), along) for scale, along in vector]
