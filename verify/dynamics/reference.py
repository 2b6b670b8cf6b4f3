"""The plain mpmath loop that the engine is tested and timed against. It takes every step."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mpmath import exp, fdot, fsum, mpf

from verify.errors import InputError
from verify.model import EXPONENTIAL, LOGISTIC, Loss, Problem
from verify.model.risk import softmax_size
from verify.numbers import ball, precision, to_mpf


def reference_iterate(problem: Problem, t: int, digits: int = 40) -> tuple[Any, ...]:
    """Return w(t) from t real steps, each rounded to ``digits`` significant digits.

    >>> print(*reference_iterate(Problem("1,0;1,1", step=1), 1))
    1.0 0.5
    """
    rule = problem.optimizer
    if rule.name not in ("gd", "heavy-ball", "cyclic-sgd"):
        raise InputError(f"the plain loop runs gd, heavy-ball and cyclic-sgd, not {rule.name}.")
    with precision(digits):
        rows = [[_real(x) for x in row] for row in problem.data.rows]
        size = problem.data.group_size if rule.name == "cyclic-sgd" else len(rows)
        batches = [rows[first : first + size] for first in range(0, len(rows), size)]
        columns = [list(zip(*batch, strict=True)) for batch in batches]
        pulls = _pulls(problem.loss, softmax_size(problem))
        eta, beta = _real(problem.step), _real(rule.momentum)
        w = before = [_real(x) for x in problem.init]
        for step in range(t):
            turn = step % len(batches)
            g = pulls([fdot(row, w) for row in batches[turn]])
            after = [x + eta * fdot(column, g) for x, column in zip(w, columns[turn], strict=True)]
            if rule.name == "heavy-ball":
                after = [a + beta * (x - b) for a, x, b in zip(after, w, before, strict=True)]
            before, w = w, after
    return tuple(w)


def _real(value: Fraction) -> Any:
    return mpf(value.numerator) / value.denominator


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
