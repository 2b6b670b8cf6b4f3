"""The total loss and its gradient at one point, in balls at the current precision."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, arb_mat

from verify.linalg import times
from verify.losses import LOGISTIC
from verify.losses.loss import Loss
from verify.model.dataset import Dataset
from verify.model.problem import Problem
from verify.numbers import Ball, ball, balls
from verify.optimisers.protocols import Array


def softmax_size(problem: Problem) -> int:
    """How many consecutive rows share one softmax. With 1, each row has its own loss."""
    return problem.data.group_size if problem.loss == LOGISTIC else 1


def weights(loss: Loss, margins: Sequence[Ball], group: int) -> list[Ball]:
    """The pull −∂𝓛/∂u of each margin u, where ``group`` consecutive margins share a softmax."""
    if group == 1:
        return list(map(loss.weight, margins))
    pulls = []
    for first in range(0, len(margins), group):
        odds = [(-u).exp() for u in margins[first : first + group]]
        total = sum(odds, arb(1))
        pulls += [share / total for share in odds]
    return pulls


def gradient(problem: Problem, w: Sequence[Any]) -> tuple[Ball, ...]:
    """Enclose ∇𝓛(w).

    >>> [float(x) for x in gradient(Problem("1,0;1,1"), (0, 0))]
    [-1.0, -0.5]
    """
    return tuple(BallOracle(problem).gradient(np.array(w, dtype=object)))


def total_loss(problem: Problem, w: Sequence[Any]) -> Ball:
    """Enclose 𝓛(w), the sum of the losses of all rows or softmax groups."""
    margins, group = times(problem.data.matrix, w), softmax_size(problem)
    if group == 1:
        return sum(map(problem.loss.value, margins), arb(0))
    odds = [(-u).exp() for u in margins]
    totals = (sum(odds[first : first + group], arb(0)) for first in range(0, len(odds), group))
    return sum((total.log1p() for total in totals), arb(0))


def least_margin(data: Dataset, w: Sequence[Any]) -> Ball:
    """min x_n·w."""
    return reduce(arb.min, times(data.matrix, w))


class BallOracle:
    """What an update rule sees, in balls. Each row's pull is widened by the share ``slack``."""

    def __init__(self, problem: Problem, slack: float = 0) -> None:
        self._problem, self._factor = problem, arb(-1, slack)
        self.step, self.examples = ball(problem.step), problem.data.examples

    def number(self, value: Fraction | int) -> Ball:
        """A setting, as a ball."""
        return ball(value)

    def gradient(self, w: Array, example: int | None = None) -> Array:
        """∇𝓛(w), or the gradient of one example's loss."""
        problem, data, size = self._problem, self._problem.data, self._problem.data.group_size
        if example is None:
            rows = arb_mat(data.matrix)
        else:
            rows = arb_mat(list(map(balls, data.rows[example * size : (example + 1) * size])))
        pulls = weights(problem.loss, times(rows, w), softmax_size(problem))
        return np.fromiter((arb_mat([pulls]) * self._factor * rows).entries(), dtype=object)

    def loss(self, w: Array) -> Ball:
        """𝓛(w)."""
        return total_loss(self._problem, w.tolist())
