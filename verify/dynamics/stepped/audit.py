"""The audit of a float run: its steps, taken again in balls from the rules as books state them.

Each step is taken from the float iterate before it, so a path that magnifies errors passes too.
"""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from verify.dynamics.arrays import Balls, Floats, array
from verify.errors import InternalFault
from verify.model import Problem
from verify.model.risk import softmax_size, total_loss, weights
from verify.numbers import ball, balls, precision

OPENING = 6
"""How many steps are audited from the start."""

_SLACK = 2.0**-36
"""The relative error allowed to floats: 2^17 roundings, for long sums and large logarithms."""


def audit_steps(problem: Problem, points: Mapping[int, Floats]) -> None:
    """Raise ``InternalFault`` unless each w(t) in ``points`` follows from w(t − 1), if that is in.

    Adam and AdaGrad remember every gradient, so for them all earlier points must be in as well.
    """
    with precision(30):
        book = _Book(problem)
        for t in sorted(points):
            if not t:
                expected = array(balls(problem.init))
            elif t - 1 in points and (not book.remembers or t == book.seen + 1):
                before = _widened(array(map(arb, points[t - 1].tolist())))
                expected = before - _widened(book.direction(before, t) * ball(problem.step))
            else:
                continue
            if any(abs(x) > 0 for x in _widened(expected) - points[t]):
                raise InternalFault(
                    f"the float run breaks the recurrence of {problem.optimizer} at t = {t}"
                )


def _widened(values: Balls) -> Balls:
    # The constant allows for underflow.
    return array(x + arb(0, (x.abs_upper() * _SLACK + 1e-250).upper()) for x in values)


class _Book:
    """The direction of each rule, with the state of those that keep one."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._rows = problem, arb_mat(problem.data.matrix)
        self.remembers, self.seen = problem.optimizer.name in ("adam", "adagrad"), 0
        self._mean = self._square = array([arb(0)] * problem.data.dimension)

    def _gradient(self, w: Balls, t: int) -> Balls:
        problem, rows = self._problem, self._rows
        if problem.optimizer.name == "sgd":
            size, bits = problem.data.group_size, np.random.PCG64(problem.optimizer.seed)
            first = int(bits.advance(t - 1).random_raw()) % (problem.data.size // size) * size
            rows = arb_mat(list(map(balls, problem.data.rows[first : first + size])))
        margins = (rows * arb_mat(len(w), 1, w.tolist())).entries()
        pulls = weights(problem.loss, margins, softmax_size(problem))
        return array((arb_mat([[-x * arb(1, _SLACK) for x in pulls]]) * rows).entries())

    def direction(self, w: Balls, t: int) -> Balls:
        """(w(t − 1) − w(t))/η."""
        rule, slope = self._problem.optimizer, self._gradient(w, t)
        epsilon, self.seen = ball(rule.epsilon), t
        match rule.name:
            case "normalized":
                scale = total_loss(self._problem, list(w)) * arb(t).sqrt()
                return array(g / scale for g in slope)
            case "sign":
                return array(g.sgn() for g in slope)
            case "coordinate":
                top = max(g.abs_lower() for g in _widened(slope))
                rivals = [not abs(g) < top for g in _widened(slope)]
                chosen = slope if sum(rivals) == 1 else array(g.union(arb(0)) for g in slope)
                return array(g * int(rival) for g, rival in zip(chosen, rivals, strict=True))
            case "adagrad":
                self._square = self._square + slope * slope
                return array(slope / (array(v.sqrt() for v in self._square) + epsilon))
            case "adam":
                first, second = ball(rule.momentum), ball(Fraction(999, 1000))
                self._mean = self._mean * first + slope * (1 - first)
                self._square = self._square * second + slope * slope * (1 - second)
                roots = array((v / (1 - second**t)).sqrt() for v in self._square)
                return array(self._mean / (1 - first**t) / (roots + epsilon))
        return slope
