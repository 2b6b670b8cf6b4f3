"""The plain mpmath loop that the engine is tested and timed against. It takes every step."""

from collections.abc import Callable
from fractions import Fraction
from operator import add, mul
from typing import Any

from mpmath import exp, fdot, fsum, mpf

from verify.dynamics.arrays import array
from verify.errors import InputError
from verify.losses import EXPONENTIAL, LOGISTIC, Loss
from verify.model import Problem
from verify.model.risk import plain_move, softmax_size, total_loss
from verify.numbers import ball, precision, to_mpf
from verify.optimisers.protocols import Array, Oracle, State


def reference_iterate(problem: Problem, t: int, digits: int = 40) -> tuple[Any, ...]:
    """Return w(t) from t of the rule's plain updates, each rounded to ``digits`` digits.

    >>> print(*reference_iterate(Problem("1,0;1,1", step=1), 1))
    1.0 0.5
    """
    if law.continuous if (law := problem.rule.law) else not problem.rule.built_in:
        raise InputError(f"the plain loop does not run {problem.rule.name}.")
    with precision(digits):
        oracle = _Oracle(problem)
        w = array(map(oracle.number, problem.init))
        state = State(w, 0, w * 0)
        for step in range(1, t + 1):
            move = plain_move(problem, state, oracle)
            state = State(state.w + move, step, move, state.memory)
    return tuple(state.w)


class _Oracle(Oracle):
    """In mpmath, with formulas of its own for the built-in losses."""

    def __init__(self, problem: Problem) -> None:
        self.step, self.examples = self.number(problem.step), problem.data.examples
        self._rows = [list(map(self.number, row)) for row in problem.data.rows]
        self._columns = list(zip(*self._rows, strict=True))
        self._mass = list(map(self.number, problem.data.mass))
        self._shifts = list(map(self.number, problem.data.row_shifts))
        self._problem, self._pulls = problem, _pulls(problem.loss, softmax_size(problem))

    def number(self, value: Fraction | int) -> Any:
        return mpf(value.numerator) / value.denominator

    def gradient(self, w: Array, example: int | None = None) -> Array:
        size, point = self._problem.data.group_size, w.tolist()
        part = slice(None) if example is None else slice(example * size, (example + 1) * size)
        margins = [fdot(row, point) for row in self._rows[part]]
        if self._problem.data.is_weighted:
            pulls = self._pulls(list(map(add, margins, self._shifts[part])))
            pulls = list(map(mul, pulls, self._mass[part]))
        else:
            pulls = self._pulls(margins)
        return array(-fdot(column[part], pulls) for column in self._columns)

    def loss(self, w: Array) -> Any:
        return to_mpf(total_loss(self._problem, w.tolist()))


def _pulls(loss: Loss, group: int) -> Callable[[list[Any]], list[Any]]:
    def softmax(margins: list[Any]) -> list[Any]:
        odds = [exp(-u) for u in margins]
        totals = [1 + fsum(odds[first : first + group]) for first in range(0, len(odds), group)]
        return [share / totals[n // group] for n, share in enumerate(odds)]

    if group > 1:
        return softmax
    if loss == LOGISTIC:
        return lambda margins: [1 / (1 + exp(u)) for u in margins]
    if loss == EXPONENTIAL:
        return lambda margins: [exp(-u) for u in margins]
    return lambda margins: [to_mpf(loss.weight(ball(u))) for u in margins]
