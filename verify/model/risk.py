"""The total loss and its gradient at one point, in balls at the current precision."""

import copy
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from operator import add, mul
from typing import Any

import numpy as np
from flint import arb, arb_mat

from verify.linalg import largest_eigenvalue, times
from verify.losses import LOGISTIC
from verify.losses.loss import Loss
from verify.model import products
from verify.model.dataset import Dataset
from verify.model.problem import Problem
from verify.numbers import Ball, ball, balls, norm, total
from verify.optimisers.protocols import Array, FloatOracle, Oracle, State
from verify.optimisers.rule import Rule, move_of, stepping

_ALL = slice(None)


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
        whole = sum(odds, arb(1))
        pulls += [share / whole for share in odds]
    return pulls


def values(loss: Loss, margins: Sequence[Ball], group: int) -> list[Ball]:
    """The loss of each margin, or of each ``group`` of them that share a softmax."""
    if group == 1:
        return list(map(loss.value, margins))
    odds = [(-u).exp() for u in margins]
    return [total(odds[first : first + group]).log1p() for first in range(0, len(odds), group)]


def gradient(problem: Problem, w: Sequence[Any]) -> tuple[Ball, ...]:
    """Enclose ∇𝓛(w).

    >>> [float(x) for x in gradient(Problem("1,0;1,1"), (0, 0))]
    [-1.0, -0.5]
    """
    return tuple(BallOracle(problem).gradient(np.array(w, dtype=object)))


def total_loss(problem: Problem, w: Sequence[Any]) -> Ball:
    """Enclose 𝓛(w), the sum of the losses of all rows or softmax groups."""
    return loss_at_margins(problem, products.margins(problem.data, w))


def loss_at_margins(problem: Problem, margins: Sequence[Ball]) -> Ball:
    """The same, given each x_n·w."""
    data, group = problem.data, softmax_size(problem)
    margins = _shifted(data, margins)
    return total(_massed(data, values(problem.loss, margins, group), slice(None, None, group)))


def pulls(problem: Problem, w: Sequence[Any]) -> list[Ball]:
    """Enclose −∂𝓛/∂u for the margin u of each row."""
    data = problem.data
    margins = _shifted(data, products.margins(data, w))
    return _massed(data, weights(problem.loss, margins, softmax_size(problem)), _ALL)


def sharpness(problem: Problem, w: Sequence[Any], digits: int) -> Ball:
    """Enclose the largest eigenvalue of ∇²𝓛(w), to about ``digits``.

    >>> sharpness(Problem("1,0;0,2"), (0, 0), 20).contains(1)
    True
    """
    data, loss, group = problem.data, problem.loss, softmax_size(problem)
    margins, rows = (
        _shifted(data, products.margins(data, w)),
        np.array(arb_mat(data.matrix).tolist()),
    )
    if group == 1:
        bends = _massed(data, list(map(loss.bend, margins)), _ALL)
    else:
        # A softmax's Hessian is the covariance of its rows and of the true class's row of zeros.
        shares = np.array(weights(loss, margins, group)).reshape(-1, group)
        odds = np.array([(-u).exp() for u in margins]).reshape(-1, group)
        rows = rows.reshape(-1, group, data.dimension)
        means = (rows * shares[:, :, None]).sum(axis=1)
        rows = np.vstack([(rows - means[:, None]).reshape(data.size, -1), means])
        bends = _massed(data, list(shares.ravel()), _ALL)
        bends += _massed(data, list(1 / (odds.sum(axis=1) + 1)), slice(None, None, group))
    scaled = arb_mat((rows * np.array(bends)[:, None]).tolist())
    hessian = arb_mat(rows.T.tolist()) * scaled
    # The shift makes it positive semi-definite.
    shift = 0 if loss.convex else norm(hessian.entries()).upper()
    return largest_eigenvalue(hessian + shift, digits) - shift


def _shifted(data: Dataset, margins: Sequence[Ball], part: slice = _ALL) -> Sequence[Ball]:
    return list(map(add, margins, balls(data.row_shifts[part]))) if data.shifts else margins


def _massed(data: Dataset, terms: list[Ball], part: slice) -> list[Ball]:
    return list(map(mul, terms, balls(data.mass[part]))) if data.is_weighted else terms


def least_margin(data: Dataset, w: Sequence[Any]) -> Ball:
    """min x_n·w."""
    return reduce(arb.min, products.margins(data, w))


class BallOracle(Oracle):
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
        if example is None and data.is_large:
            found = products.combination(data, [x * self._factor for x in pulls(problem, list(w))])
            return np.fromiter(found, dtype=object)
        part = _ALL if example is None else slice(example * size, (example + 1) * size)
        rows = arb_mat(data.matrix if example is None else list(map(balls, data.rows[part])))
        margins = _shifted(data, times(rows, w), part)
        felt = _massed(data, weights(problem.loss, margins, softmax_size(problem)), part)
        return np.fromiter((arb_mat([felt]) * self._factor * rows).entries(), dtype=object)

    def loss(self, w: Array) -> Ball:
        """𝓛(w)."""
        return total_loss(self._problem, w.tolist())


def plain_move(problem: Problem, state: State, oracle: Oracle, rule: Rule | None = None) -> Array:
    """w(t + 1) − w(t): the update of the rule, or of this copy of it, with schedule and decay."""
    rule = rule or problem.rule
    if not (problem.schedule or problem.weight_decay):
        return move_of(rule, state, oracle)
    step = oracle.step * problem.gain.at(state.t, oracle.number)
    if problem.schedule:
        oracle = copy.copy(oracle)
        object.__setattr__(oracle, "step", step)
    move, decay = move_of(rule, state, oracle), problem.weight_decay
    if decay and move.shape == state.w.shape:
        return move - state.w * (step * oracle.number(decay))
    return move


def plain_path(problem: Problem, w: Array, oracle: FloatOracle, rule: Rule) -> Iterator[Array]:
    """w(1), w(2), … in the oracle's kind of number, for the problem's rule or a copy of it."""
    if problem.schedule or problem.weight_decay:
        return stepping(partial(plain_move, problem, rule=rule), w, oracle)
    return rule.float_steps(w, oracle)
