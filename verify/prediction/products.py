"""An expression on large data, with its vectors written as inner products of named ones.

No vector is taken apart into coordinates. The names are w, its change over one step, ŵ, the start
and the rows.
"""

from fractions import Fraction
from itertools import product

from verify.errors import InputError
from verify.language.expression import OVER_ROWS, UNIT, ZERO, Expression
from verify.model import Problem
from verify.numbers import Vector, dot
from verify.prediction.lowering import NORM, TWO, Part, Writer, applied, joined, number

MOST_TERMS = 12_000
_MOST_ENTRIES = 200_000
"""Of the exact inner products between rows."""
W = Expression("iterate")
STEP = Expression("change", (W,))
_ORDER = ("change", "iterate", "w_hat", "init", "x")
_Parts = list[Part[Expression]]


class Products(Writer[Expression]):
    """What is left of a vector is ``dot`` of two names, unless that has a simpler form."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.data)
        self._init, self._entries = problem.init, 0

    def __call__(self, expression: Expression) -> Expression:
        if expression not in self._known and (count := self._terms(expression)) > MOST_TERMS:
            raise InputError(
                f"{expression} has {count:,} terms when it is written out, and the limit on data "
                f"of this size is {MOST_TERMS:,}."
            )
        self._entries = 0
        return super().__call__(expression)

    def _terms(self, x: Expression) -> int:
        counts = list(map(self._terms, x.operands))
        if x.operator in OVER_ROWS:
            return counts[0] * self._data.size
        if x.operator in ("dot", "length"):
            return counts[0] * counts[-1]
        return sum(counts) if x.operator in ("+", "-") and x.is_vector else max(counts, default=1)

    def _named(self, name: str, row: int) -> Expression:
        return Expression(name, value=Fraction(row))

    def _changed(self, vector: _Parts) -> _Parts:
        found = []
        for scale, along in vector:
            if along == STEP:
                raise InputError("on data of this size, take change(…) of the vector w only once.")
            steady = scale.operator == "number"
            change = ZERO if steady else Expression("change", (scale,))
            found += [] if steady and along == W else [Part(change, along)]
            found += [Part(applied("+", scale, change), STEP)] if along == W else []
        return found

    def _dot(self, left: _Parts, right: _Parts) -> Expression:
        if len(left) == len(right) == 1 and left[0].along == right[0].along == W:
            scale = applied("*", left[0].scale, right[0].scale)
            return applied("*", scale, applied("^", NORM, TWO))
        terms = [
            applied("*", applied("*", a, b), self._inner(u, v))
            for (a, u), (b, v) in product(left, right)
        ]
        return joined("+", terms)

    def _length_of(self, along: Expression) -> Expression:
        if along.operator == "w_hat":
            return applied("/", UNIT, Expression("gamma"))
        return NORM if along == W else applied("sqrt", self._inner(along, along))

    def _inner(self, *pair: Expression) -> Expression:
        u, v = sorted(pair, key=lambda x: _ORDER.index(x.operator))
        if v.operator == "init" and not any(self._init):
            return ZERO
        if u.operator in ("init", "x"):
            return number(Fraction(dot(self._exact(u), self._exact(v))))
        if u == STEP and v not in (STEP, W):
            return Expression("change", (self._inner(W, v),))
        if u == W and v.operator == "x":
            return Expression("margin", value=v.value)
        return Expression("dot", (u, v))

    def _exact(self, x: Expression) -> Vector:
        self._entries += self._data.dimension
        if self._entries > _MOST_ENTRIES:
            raise InputError(
                f"inner products between rows may take {_MOST_ENTRIES:,} entries on data of this "
                "size, and this expression takes more."
            )
        return self._init if x.operator == "init" else self._data.rows[int(x.value)]
