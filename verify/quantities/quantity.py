"""A named function of the iterate, and an iterate at which to evaluate it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import arb

from verify.errors import InputError
from verify.geometry import Geometry
from verify.language.expression import Expression
from verify.model import Horizon, Problem
from verify.numbers import Ball, abbreviated, ball, ball_power, balls, to_fmpq


@dataclass(frozen=True)
class Quantity:
    """A name for a formula in the built-in quantities. That gives its value and its expansion."""

    name: str
    formula: str

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.formula, str)):
            raise InputError('a quantity is a name and a formula, as text: ("tilt", "w[1]/w[0]").')
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", self.name):
            raise InputError(
                f'"{abbreviated(self.name)}" cannot name a quantity. Use letters, digits and _.'
            )


@dataclass(frozen=True)
class BuiltIn(Quantity):
    """One that every statement knows. With no formula, it has a ``value`` of its own."""

    label: str
    latex: str
    value: Callable[["Point"], Ball] | None = None


class Point:
    """w at the time t. Values are at the current precision, and an undefined one is not finite.

    The geometry is asked for only by a value that needs it.
    """

    def __init__(
        self,
        problem: Problem,
        w: Sequence[Ball],
        t: Horizon,
        geometry: Callable[[], Geometry],
        quantities: Mapping[str, BuiltIn],
    ) -> None:
        self.problem, self.w, self.t = problem, balls(w), t
        self._geometry, self._quantities = geometry, quantities
        self._known: dict[str, Ball] = {}

    @cached_property
    def geometry(self) -> Geometry:
        """The exact levels."""
        return self._geometry()

    @cached_property
    def w_hat(self) -> tuple[Ball, ...]:
        """The hard-margin SVM."""
        return balls(self.geometry.w_hat)

    def __getitem__(self, name: str) -> Ball:
        """A built-in quantity."""
        if name not in self._known:
            value = self._quantities[name].value
            self._known[name] = value(self) if value else arb("nan")
        return self._known[name]

    def of(self, expression: Expression) -> Ball:
        """The value of an expression."""
        operands = list(map(self.of, expression.operands))
        match expression.operator, operands:
            case "number", _:
                return ball(expression.value)
            case "w", _:
                return self.w[int(expression.value)]
            case name, []:
                return self[name]
            case "sqrt", [x]:
                return arb("nan") if x < 0 else x.nonnegative_part().sqrt()
            case name, [x]:
                return abs(x) if name == "abs" else getattr(x, name)()
            case "^", [x, y]:
                exponent = expression.operands[1]
                exact = exponent.operator == "number"
                return ball_power(x, to_fmpq(exponent.value)) if exact else x**y
            case "/", [x, y]:
                return x / y
            case "*", [x, y]:
                return x * y
            case name, _:
                return operands[0] + operands[1] if name == "+" else operands[0] - operands[1]
