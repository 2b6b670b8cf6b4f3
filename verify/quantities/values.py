"""Expressions at one iterate, in balls, straight from their definitions."""

from collections.abc import Sequence
from functools import cached_property, reduce

from flint import arb, arb_mat

from verify.geometry import Geometry
from verify.language.expression import Expression
from verify.model import Horizon, Problem
from verify.model.risk import gradient, total_loss
from verify.numbers import Ball, ball, ball_power, balls, norm, to_fmpq


class Values:
    """The quantities at w and t, at the current precision. An undefined value is not finite."""

    def __init__(self, problem: Problem, geometry: Geometry, w: Sequence[Ball], t: Horizon) -> None:
        self._problem, self._w, self._t = problem, balls(w), t
        self._w_hat = balls(geometry.w_hat)

    def of(self, expression: Expression) -> Ball:
        """The value of an expression."""
        operands = list(map(self.of, expression.operands))
        match expression.operator, operands:
            case "number", _:
                return ball(expression.value)
            case "w", _:
                return self._w[int(expression.value)]
            case name, []:
                return getattr(self, name)
            case "sqrt", [x]:
                return arb("nan") if x < 0 else x.nonnegative_part().sqrt()
            case name, [x]:
                return abs(x) if name == "abs" else getattr(x, name)()
            case "^", [x, y]:
                exponent = expression.operands[1]
                return (
                    ball_power(x, to_fmpq(exponent.value))
                    if exponent.operator == "number"
                    else x**y
                )
            case "/", [x, y]:
                return x / y
            case "*", [x, y]:
                return x * y
            case name, _:
                return operands[0] + operands[1] if name == "+" else operands[0] - operands[1]

    @property
    def t(self) -> Ball:
        return self._t.log(0)

    @property
    def eta(self) -> Ball:
        return ball(self._problem.step)

    @cached_property
    def gamma(self) -> Ball:
        return 1 / norm(self._w_hat)

    @cached_property
    def norm(self) -> Ball:
        return norm(self._w)

    @property
    def loss(self) -> Ball:
        return total_loss(self._problem, self._w)

    @property
    def grad_norm(self) -> Ball:
        return norm(gradient(self._problem, self._w))

    @property
    def residual(self) -> Ball:
        tail = self._problem.loss.tail
        length = self._t.log() / ball(tail.rate if tail else 1)
        return norm(x - y * length for x, y in zip(self._w, self._w_hat, strict=True))

    @cached_property
    def direction_gap(self) -> Ball:
        return norm(
            x / self.norm - y * self.gamma for x, y in zip(self._w, self._w_hat, strict=True)
        )

    @property
    def angle_gap(self) -> Ball:
        # This is 1 − cos, without the cancellation that would let the error of w swamp it.
        return self.direction_gap * self.direction_gap / 2

    @property
    def margin_gap(self) -> Ball:
        margins = arb_mat(self._problem.data.matrix) * arb_mat([[x] for x in self._w])
        return self.gamma - reduce(arb.min, margins.entries()) / self.norm
