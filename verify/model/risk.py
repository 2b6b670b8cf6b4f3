"""The total loss and its gradient at one point, in balls at the current precision."""

from collections.abc import Sequence
from typing import Any

from flint import arb, arb_mat

from verify.losses.loss import LOGISTIC, Loss
from verify.model.problem import Problem
from verify.numbers import Ball, balls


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
    rows = arb_mat(problem.data.matrix)
    pulls = weights(problem.loss, _margins(rows, w), softmax_size(problem))
    return tuple((-arb_mat([pulls]) * rows).entries())


def total_loss(problem: Problem, w: Sequence[Any]) -> Ball:
    """Enclose 𝓛(w), the sum of the losses of all rows or softmax groups."""
    margins, group = _margins(arb_mat(problem.data.matrix), w), softmax_size(problem)
    if group == 1:
        return sum(map(problem.loss.value, margins), arb(0))
    odds = [(-u).exp() for u in margins]
    totals = (sum(odds[first : first + group], arb(0)) for first in range(0, len(odds), group))
    return sum((total.log1p() for total in totals), arb(0))


def _margins(rows: arb_mat, w: Sequence[Any]) -> list[Ball]:
    return list((rows * arb_mat(len(w), 1, balls(w))).entries())
