"""An iterate at which to evaluate expressions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add, mul, sub, truediv
from typing import Any, Self, TypeAlias

import numpy as np
from flint import arb, ctx

from verify.errors import Inapplicable
from verify.geometry import Geometry, constants
from verify.language.expression import CONSTANTS, OF_A_ROW, OVER_ROWS, Expression
from verify.model import Horizon, Problem
from verify.model.products import margins
from verify.model.risk import pulls
from verify.numbers import Ball, ball, ball_power, balls, norm, to_fmpq
from verify.quantities.quantity import Quantity

Path: TypeAlias = Callable[[Horizon], Sequence[Ball]]
"""Gives w(t)."""

CONSTANT_DIGITS = 48
"""Of the values that come from an iteration, such as an eigenvalue."""
LAST_SINGLE_STEP = Horizon(1, 16)
"""Past this t, one step's change is lost in the error of w, so a mean over many stands for it."""
_LAST_COUNTED = Horizon(1, 300)
"""Past this t, iterates that ring have no change."""
_LEAST_BITS = 420
"""Enough for ŵ·log t at t = 10^(10^100), so that one solve serves every horizon."""
_RINGING = 10**6
"""On a smooth path, two late steps in a row differ by far less than one part in this."""
_WINDOW = 12
"""Those steps are t over this power of ten."""
_ROUGH_ERROR, _ROUGH_WINDOW, _LAST_ROUGH_STEP = 1e-16, 3, Horizon(1, 5)
"""The same, for large data on which w has only the digits of floats."""
_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
    "min": arb.min,
    "max": arb.max,
    "sum_over": add,
    "min_over": arb.min,
    "max_over": arb.max,
    "dot": np.dot,
}


@dataclass(frozen=True)
class BuiltIn(Quantity):
    """One that every statement knows. With no formula, it has a ``value`` of its own."""

    label: str
    latex: str
    value: Callable[["Point"], Ball] | None = None


class Point:
    """w at the time t. Values are at the current precision, and an undefined one is not finite.

    The geometry is asked for only by a value that needs it, and the ``path`` only by a change.
    """

    def __init__(
        self,
        problem: Problem,
        w: Sequence[Ball],
        t: Horizon,
        geometry: Callable[[], Geometry],
        quantities: Mapping[str, BuiltIn],
        path: Path | None = None,
    ) -> None:
        self.problem, self.w, self.t = problem, balls(w), t
        self._geometry, self._quantities, self._path = geometry, quantities, path
        self._known: dict[str, Ball] = {}
        self._first = self
        """Where the constants are kept."""

    def moved(self, t: Horizon) -> Self:
        """Another point of the path, which shares the constants of this one."""
        if self._path is None and self.w:
            raise Inapplicable("a change needs the iterates after this one")
        w = self._path(t) if self._path and self.w else ()
        other = type(self)(self.problem, w, t, self._geometry, self._quantities, self._path)
        other._first = self._first
        return other

    @cached_property
    def geometry(self) -> Geometry:
        """The exact levels."""
        return self._geometry() if self._first is self else self._first.geometry

    @cached_property
    def w_hat(self) -> tuple[Ball, ...]:
        """The hard-margin SVM."""
        if not (self.problem.data.is_large and self.w):
            return self.geometry.w_hat_balls() if self._first is self else self._first.w_hat
        # Each digit is costly, and those that w lacks are of no use.
        known = max(x.rel_accuracy_bits() for x in self.w)
        with ctx.workprec(min(ctx.prec, max(_LEAST_BITS, known + 30))):
            return self.geometry.w_hat_balls()

    @cached_property
    def margin(self) -> list[Ball]:
        """Each x_n·w."""
        return margins(self.problem.data, self.w)

    @cached_property
    def dual(self) -> list[Ball]:
        """η·t·|∂𝓛/∂u| for each row's margin u."""
        time = ball(self.problem.step) * self.t.log(0)
        return [abs(pull) * time for pull in pulls(self.problem, self.w)]

    @cached_property
    def alpha(self) -> Sequence[Ball]:
        """The limits of the duals under descent."""
        tail = self.problem.loss.tail
        if tail is None:
            raise Inapplicable("the duals have a limit only if the loss has an exponential tail")
        found = constants(self.geometry, 1, CONSTANT_DIGITS, rate=tail.rate).a
        first = set(self.geometry.levels[0].positive)
        rows = range(self.problem.data.size)
        return [ball(found[n]) / ball(tail.rate) if n in first else arb(0) for n in rows]

    def __getitem__(self, name: str) -> Ball:
        """A built-in quantity."""
        if name not in self._known:
            value = self._quantities[name].value
            self._known[name] = value(self) if value else arb("nan")
        return self._known[name]

    def of(self, expression: Expression) -> Ball:
        """The value of an expression that is a number."""
        value: Ball = self._value(expression, {})
        return value

    def entries(self, expression: Expression) -> tuple[Ball, ...]:
        """The coordinates of a vector, or the one value of a number."""
        value = self._value(expression, {})
        return tuple(value) if expression.is_vector else (value,)

    def _value(self, x: Expression, rows: Mapping[str, int]) -> Any:
        """A ball or an array of them, where each variable stands for one of the ``rows``."""
        if x.operator in OVER_ROWS:
            each = ({**rows, x.variable: n} for n in range(self.problem.data.size))
            return reduce(_BINARY[x.operator], (self._value(x.operands[0], at) for at in each))
        if x.operator == "change":
            return self._change(x.operands[0], rows)
        if (n := _row_against_w(x, rows)) is not None:
            return self.margin[n]
        match x.operator, [self._value(operand, rows) for operand in x.operands]:
            case _, []:
                return self._leaf(x, rows.get(x.variable, int(x.value)))
            case "sqrt", [a]:
                return arb("nan") if a < 0 else a.nonnegative_part().sqrt()
            case "length", [a]:
                return norm(a)
            case name, [a]:
                return abs(a) if name == "abs" else getattr(a, name)()
            case "^", [a, b]:
                exponent = x.operands[1]
                exact = exponent.operator == "number"
                return ball_power(a, to_fmpq(exponent.value)) if exact else a**b
            case name, operands:
                return _BINARY[name](*operands)

    def _leaf(self, x: Expression, index: int) -> Any:
        match x.operator:
            case "number":
                return ball(x.value)
            case "w":
                return self.w[index]
            case "x":
                return np.array(balls(self.problem.data.rows[index]))
            case "iterate":
                return np.array(self.w)
            case "w_hat":
                return np.array(self.w_hat)
            case "init":
                return np.array(balls(self.problem.init))
        source = self._first if x.operator in CONSTANTS and x.operator != "t" else self
        return getattr(source, x.operator)[index] if x.operator in OF_A_ROW else source[x.operator]

    def _change(self, x: Expression, rows: Mapping[str, int]) -> Any:
        """x(t + 1) − x(t). Far out it is a mean, widened by its gap from the mean that follows."""
        values = [point._value(x, rows) for point in (self, *self._later)]
        if len(values) < 3:
            return values[1] - values[0] if self._later else values[0] * arb("nan")
        steps = (_window(self.t, self._is_rough) * arb.const_log10()).exp()
        first, second = (values[1] - values[0]) / steps, (values[2] - values[1]) / steps
        # What decays like exp(−t) is gone within the window, so its mean says nothing of one step.
        return np.frompyfunc(_if_steady, 2, 1)(first, second)

    @property
    def _is_rough(self) -> bool:
        return bool(self.problem.data.is_large and self.w and self.w[0].rad() > _ROUGH_ERROR)

    @cached_property
    def _later(self) -> list[Self]:
        t, rough = self.t, self._is_rough
        single = t <= (_LAST_ROUGH_STEP if rough else LAST_SINGLE_STEP) or self._rings()
        return list(map(self.moved, _next_steps(t, 1) if single else _windows(t, rough)))

    def _rings(self) -> bool:
        """Whether successive steps differ, so that their mean says nothing of any one."""
        problem, law = self.problem, self.problem.law
        if not (self.w and law) or (problem.is_plain_descent and problem.step_inside_bound):
            return False
        if law.in_turn:
            return True
        points = zip(*(self.moved(t).w for t in _probes(self.t)), strict=True)
        return any(abs(c - 2 * b + a) * _RINGING > abs(b - a) for a, b, c in points)


def is_a_margin(x: Expression) -> bool:
    """Whether it is the inner product of w and a row."""
    return x.operator == "dot" and {y.operator for y in x.operands} == {"x", "iterate"}


def _row_against_w(x: Expression, rows: Mapping[str, int]) -> int | None:
    if not is_a_margin(x):
        return None
    (row,) = (y for y in x.operands if y.operator == "x")
    return rows.get(row.variable, int(row.value))


def _if_steady(first: Ball, second: Ball) -> Ball:
    gap = second - first
    return arb("nan") if 2 * abs(gap) > abs(first) else first + gap * arb(0, 2)


def following(t: Horizon, large: bool = False) -> list[Horizon]:
    """The other horizons from which a change at t may be found.

    >>> print(*following(Horizon(5)))
    6
    """
    fine = _windows(t, rough=False) + _probes(t) if t > LAST_SINGLE_STEP else []
    rough = _windows(t, rough=True) + _probes(t) if large and t > _LAST_ROUGH_STEP else []
    return _next_steps(t, 1) + fine + rough


def _next_steps(t: Horizon, count: int) -> list[Horizon]:
    return [Horizon((t.steps or 0) + k) for k in range(1, count + 1) if t <= _LAST_COUNTED]


def _probes(t: Horizon) -> list[Horizon]:
    first = min(t, Horizon(1, 100))
    return [first, *_next_steps(first, 2)]


def _windows(t: Horizon, rough: bool) -> list[Horizon]:
    power = _window(t, rough)
    shared = min(t.exponent, power)
    start, unit = t.mantissa * 10 ** (t.exponent - shared), 10 ** (power - shared)
    return [Horizon(start + k * unit, shared) for k in (1, 2)]


def _window(t: Horizon, rough: bool) -> int:
    return t.exponent + len(str(t.mantissa)) - 1 - (_ROUGH_WINDOW if rough else _WINDOW)
