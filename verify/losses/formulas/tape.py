"""A formula as a straight line of operations, to run on balls or on another kind of number."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb

from verify.losses.formulas.algebra import ONE, Atom, Formula
from verify.numbers import Ball, to_fmpq

_Operation = tuple[Callable[..., Any], int, int | None]


def ball_power(x: Ball, power: Fraction) -> Ball:
    """x to a rational power, by roots and products, which stay sharp at any size of x."""
    top, bottom = power.as_integer_ratio()
    if bottom > 1000:
        return x ** to_fmpq(power)
    if bottom > 1:
        # A root of a ball that reaches 0 is not smooth, so it counts as undefined.
        x = x.root(bottom) if x > 0 else arb("nan")
    value = _whole_power(x, abs(top))
    return value if top > 0 else 1 / value


def _whole_power(x: Ball, power: int) -> Ball:
    if power <= 1:
        return x if power else arb(1)
    half = _whole_power(x, power // 2)
    return half * half * x if power % 2 else half * half


def to_float(value: Fraction) -> float:
    """The nearest float, which is infinite for a value too large."""
    return float(arb(to_fmpq(value)))


class Tape:
    """Evaluates a formula, working out each repeated part once.

    Any ``kind`` of number other than balls has the methods ``constant`` and ``power``.
    """

    def __init__(self, formula: Formula, kind: Any = arb) -> None:
        self._kind = kind
        self._constants: list[Any] = []
        self._operations: list[_Operation] = []
        self._known: dict[object, int] = {}
        self._result = self._formula(formula)
        self._constants.reverse()
        # Constants were numbered −1, −2, … and u is 0; shift them all to positions in one list.
        shift = len(self._constants)
        self._result += shift
        self._operations = [
            (f, i + shift, None if j is None else j + shift) for f, i, j in self._operations
        ]

    def __call__(self, u: Any) -> Any:
        values = [*self._constants, u]
        for function, i, j in self._operations:
            values.append(function(values[i]) if j is None else function(values[i], values[j]))
        return values[self._result]

    def _emit(self, function: Callable[..., Any], i: int, j: int | None = None) -> int:
        if (function, i, j) not in self._known:
            self._operations.append((function, i, j))
            self._known[function, i, j] = len(self._operations)
        return self._known[function, i, j]

    def _constant(self, value: Any) -> int:
        self._constants.append(value)
        return -len(self._constants)

    def _rational(self, value: Fraction) -> int:
        if self._kind is not arb:
            return self._constant(self._kind.constant(value))
        return self._constant(arb(value.numerator) if value.denominator == 1 else to_fmpq(value))

    def _formula(self, formula: Formula) -> int:
        if formula not in self._known:
            self._known[formula] = self._sum(formula)
        return self._known[formula]

    def _sum(self, formula: Formula) -> int:
        if (value := formula.rational) is not None:
            place = self._rational(value)
            return self._emit(arb, place) if self._kind is arb else place
        total = None
        for product, c in formula.terms:
            term = None if c == 1 and product else self._rational(c)
            for atom, power in sorted(product, key=lambda factor: factor[1] < 0):
                divides = power < 0 and term is not None
                factor = self._power(self._atom(atom), -power if divides else power)
                combine = operator.truediv if divides else operator.mul
                term = factor if term is None else self._emit(combine, term, factor)
            assert term is not None
            total = term if total is None else self._emit(operator.add, total, term)
        assert total is not None
        return total

    def _power(self, base: int, power: Fraction) -> int:
        if power == 1:
            return base
        if power == 2:
            return self._emit(operator.mul, base, base)
        if (base, power) not in self._known:
            raised = ball_power if self._kind is arb else self._kind.power
            self._known[base, power] = self._emit(raised, base, self._constant(power))
        return self._known[base, power]

    def _atom(self, atom: Atom) -> int:
        name: str = atom.kind
        inner = atom.inner
        if name == "u":
            return 0
        if name == "base":
            return self._formula(inner)
        if name == "log" and inner.terms[:1] == ONE.terms:
            name, inner = "log1p", inner - ONE
        return self._emit(getattr(self._kind, name), self._formula(inner))
