"""An expression on given data, with its vectors and its sums over rows written out.

What is left is numbers, names, coordinates, and the margins and duals of single rows. No part is
dropped, since a part with no value must still be found.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from operator import add, mul, sub, truediv
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from verify.language.expression import OVER_ROWS, UNIT, ZERO, Expression
from verify.model import Dataset, Problem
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
NORM, TWO = Expression("norm", text="norm"), Expression("number", value=Fraction(2), text="2")

Rows: TypeAlias = Mapping[str, int]
Along = TypeVar("Along")


class Part(NamedTuple, Generic[Along]):
    """A vector is a sum of these: ``scale`` times a simpler vector."""

    scale: Expression
    along: Along


_Parts: TypeAlias = list[Part[Vector | None]]


def number(value: Fraction | int) -> Expression:
    """A rational as an expression."""
    return Expression("number", value=Fraction(value), text=str(value))


def joined(operator: str, parts: Sequence[Expression]) -> Expression:
    """A sum, a minimum or a maximum of any length, as a shallow tree."""
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    half = len(parts) // 2
    return applied(operator, joined(operator, parts[:half]), joined(operator, parts[half:]))


def linear_in_w(direction: Vector) -> Expression:
    """The inner product of w with a vector."""
    terms = [(number(x), Expression("w", value=Fraction(i))) for i, x in enumerate(direction) if x]
    return joined("+", [applied("*", *term) for term in terms])


def applied(operator: str, *operands: Expression) -> Expression:
    """Arithmetic on plain numbers is done at once."""
    plain = operator in _ARITHMETIC and all(x.operator == "number" for x in operands)
    if plain and (operator != "/" or operands[1].value):
        return number(_ARITHMETIC[operator](*(x.value for x in operands)))
    if operator == "*" and UNIT in operands:
        return operands[operands[0] == UNIT]
    return Expression(operator, operands)


class Writer(ABC, Generic[Along]):
    """Writes out sums over rows and linear combinations. A subclass has the inner products."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._known: dict[Expression, Expression] = {}

    def __call__(self, expression: Expression) -> Expression:
        if expression not in self._known:
            needed = expression.uses(*_WRITTEN_OUT)
            self._known[expression] = self._scalar(expression, {}) if needed else expression
        return self._known[expression]

    def _each(self, x: Expression, rows: Rows) -> Iterable[Rows]:
        return ({**rows, x.variable: n} for n in range(self._data.size))

    def _scalar(self, x: Expression, rows: Rows) -> Expression:
        found, text = self._written_out(x, rows), x.text
        for variable, n in rows.items():
            text = re.sub(rf"\[ ?{variable} ?\]", f"[{n}]", text)
        if x.operator == "length" and found.operands:
            inner = replace(found.operands[0], text=f"what is under {text}")
            found = replace(found, operands=(inner, *found.operands[1:]))
        return replace(found, text=text)

    def _written_out(self, x: Expression, rows: Rows) -> Expression:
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
        return applied(x.operator, *(self._scalar(operand, rows) for operand in x.operands))

    def _vector(self, x: Expression, rows: Rows) -> list[Part[Along]]:
        match x.operator, x.operands:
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
                return self._changed(self._vector(inner, rows))
        return [Part(UNIT, self._named(x.operator, rows.get(x.variable, int(x.value))))]

    @abstractmethod
    def _named(self, name: str, row: int) -> Along: ...
    @abstractmethod
    def _changed(self, vector: list[Part[Along]]) -> list[Part[Along]]: ...
    @abstractmethod
    def _dot(self, left: list[Part[Along]], right: list[Part[Along]]) -> Expression: ...
    @abstractmethod
    def _length_of(self, along: Along) -> Expression: ...

    def _length(self, vector: list[Part[Along]]) -> Expression:
        if len(vector) > 1:
            return applied("sqrt", self._dot(vector, vector))
        scale, length = vector[0].scale, self._length_of(vector[0].along)
        return length if scale == UNIT else applied("*", applied("abs", scale), length)


class Lowering(Writer[Vector | None]):
    """Writes out the expressions of one problem, in rational vectors and in w, which is None.

    >>> from verify.quantities import parse_expression
    >>> text = "sum(dot(x[n], w_hat) for n)/N"
    >>> print(Lowering(Problem("1,0;2,1"), (1, 0))(parse_expression(text)).value)
    3/2
    """

    def __init__(self, problem: Problem, w_hat: Vector) -> None:
        super().__init__(problem.data)
        self._vectors = {"w_hat": w_hat, "init": problem.init}

    def _named(self, name: str, row: int) -> Vector | None:
        return self._data.rows[row] if name == "x" else self._vectors.get(name)

    def _changed(self, vector: _Parts) -> _Parts:
        entries = self._entries(vector)
        axes = range(len(entries))
        return [
            Part(Expression("change", (y,)), tuple(Fraction(i == j) for j in axes))
            for i, y in enumerate(entries)
        ]

    def _entries(self, vector: _Parts) -> list[Expression]:
        def entry(i: int) -> Expression:
            w = Expression("w", value=Fraction(i))
            return joined(
                "+",
                [
                    applied("*", scale, w if along is None else number(along[i]))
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
            return applied("^", NORM, TWO)
        n = self._row_numbers.get(tuple(fixed))
        return linear_in_w(fixed) if n is None else Expression("margin", value=Fraction(n))

    def _dot(self, left: _Parts, right: _Parts) -> Expression:
        """Two long sums are added up first, so that what cancels in one costs no terms."""
        if min(len(left), len(right)) > 1:
            pairs = zip(self._entries(left), self._entries(right), strict=True)
            terms = [applied("^", x, TWO) if x == y else applied("*", x, y) for x, y in pairs]
        else:
            terms = [
                applied("*", applied("*", a, b), self._inner(u, v))
                for a, u in left
                for b, v in right
            ]
        return joined("+", terms)

    def _length_of(self, along: Vector | None) -> Expression:
        return NORM if along is None else applied("sqrt", self._inner(along, along))


def _scaled(operator: str, vector: list[Part[Along]], by: Expression) -> list[Part[Along]]:
    return [Part(applied(operator, scale, by), along) for scale, along in vector]
