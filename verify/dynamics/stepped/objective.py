"""A problem's loss and gradient in floats, for the optimisers that take every step."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.errors import Inconclusive
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.losses.loss import Floats
from verify.model import Problem
from verify.model.risk import softmax_size
from verify.numbers import ball, precision
from verify.optimisers.protocols import LOG_ZERO

_RANGE = 10**50
_SAFE_SPREAD = 500.0
"""Rows whose log-weights differ by less than this can share one scale without underflow."""


def as_float(value: Fraction, what: str) -> float:
    """Round a number of the problem, refusing one whose products would leave the floats."""
    size = abs(value.numerator), value.denominator
    if value and (size[0] > _RANGE * size[1] or size[1] > _RANGE * size[0]):
        raise Inconclusive(
            f"{what} lies outside 1e-50 to 1e50, the limit of a run in floats. Rescale it."
        )
    return float(value)


@dataclass(frozen=True)
class Objective:
    """What an update rule sees of a problem.

    ``rows`` may be a stack of matrices. Each method then takes one w for each of them.

    >>> Objective.of(Problem("1,0;1,1")).gradient(np.zeros(2))
    array([-1. , -0.5])
    """

    problem: Problem
    rows: Floats
    step: float
    group: int
    """How many consecutive rows share one softmax."""

    @classmethod
    def of(cls, problem: Problem) -> "Objective":
        """Round the problem to floats."""
        rows = [[as_float(x, "an entry of the data") for x in row] for row in problem.data.rows]
        step = as_float(problem.step, "the step")
        return cls(problem, np.array(rows), step, softmax_size(problem))

    @property
    def examples(self) -> int:
        """The number of examples."""
        return self.problem.data.examples

    def number(self, value: Fraction | int) -> float:
        """A setting, as a float."""
        return float(value)

    def log_of(self, value: Fraction, what: str) -> float:
        """The logarithm of a setting that may be 0."""
        return math.log(as_float(value, what)) if value else -math.inf

    def loss(self, w: Floats) -> Floats:
        """𝓛(w)."""
        return np.exp(self.log_loss(w))

    def margins(self, w: Floats) -> Floats:
        """x_n·w for every row."""
        return (self.rows @ w[..., None])[..., 0]

    def gradient(self, w: Floats, example: int | None = None) -> Floats:
        """∇𝓛(w), or the gradient of one example's loss."""
        rows = self.rows
        if example is not None:
            size = self.problem.data.group_size
            rows = rows[..., example * size : (example + 1) * size, :]
        pulls = np.exp(self._log_pulls((rows @ w[..., None])[..., 0]))
        return -(pulls[..., None, :] @ rows)[..., 0, :]

    def log_gradient(self, w: Floats) -> tuple[Floats, Floats]:
        """The sign of each entry of ∇𝓛(w) and the logarithm of its size, which never underflows."""
        logs = self._log_pulls(self.margins(w))
        scale = logs.max(-1, keepdims=True)
        shifted = logs - scale
        if shifted.min() > -_SAFE_SPREAD:
            pull = (np.exp(shifted)[..., None, :] @ self.rows)[..., 0, :]
        else:
            # The heaviest rows may be 0 in a column, which the lighter rows then decide.
            felt = np.where(self.rows == 0, LOG_ZERO, logs[..., None])
            scale = felt.max(-2)
            pull = (np.exp(felt - scale[..., None, :]) * self.rows).sum(-2)
        with np.errstate(divide="ignore"):
            return -np.sign(pull), np.maximum(np.log(np.abs(pull)) + scale, LOG_ZERO)

    def log_loss(self, w: Floats) -> Floats:
        """log 𝓛(w), which never underflows."""
        margins, loss = self.margins(w), self.problem.loss
        if loss == EXPONENTIAL:
            logs = -margins
        elif loss == LOGISTIC:
            odds = self._log_odds(margins)[..., 0]
            # Below exp(−40), log(1 + x) is x to the last bit.
            logs = np.where(odds < -40, odds, np.log(np.logaddexp(0.0, np.maximum(odds, -40))))
        else:
            with precision(20):
                values = [
                    float(loss.value(ball(float(u))).log()) if math.isfinite(u) else math.nan
                    for u in margins.flat
                ]
            logs = np.reshape(values, margins.shape)
        total: Floats = np.logaddexp.reduce(logs, axis=-1)
        return total

    def _log_odds(self, margins: Floats) -> Floats:
        groups = margins.reshape(*margins.shape[:-1], -1, self.group)
        odds: Floats = np.logaddexp.reduce(-groups, axis=-1, keepdims=True)
        return odds

    def _log_pulls(self, margins: Floats) -> Floats:
        if self.group == 1:
            return self.problem.loss.log_weight(margins)
        totals = np.logaddexp(0.0, self._log_odds(margins))
        shared: Floats = np.repeat(totals[..., 0], self.group, axis=-1)
        return -margins - shared
