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
from verify.optimisers.protocols import LOG_ZERO, State

_RANGE = 10**50
_ALL = slice(None)
_LOG_HUGE = 709.0
_SAFE_SPREAD = 500.0
"""Rows whose log-weights differ by less than this can share one scale without underflow."""
_SAFE_LOG = 100.0
"""With log-weights below this in size, the square of a gradient stays inside the floats."""


def as_float(value: Fraction, what: str) -> float:
    """Round a number of the problem, refusing one whose products would leave the floats."""
    size = abs(value.numerator), value.denominator
    if value and (size[0] > _RANGE * size[1] or size[1] > _RANGE * size[0]):
        raise Inconclusive(
            f"{what} lies outside 1e-50 to 1e50, the limit of a run in floats. Rescale it."
        )
    return float(value)


@dataclass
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
    examples: int
    log_mass: Floats | None = None
    """The logarithm of each row's factor in the loss, unless all are 1."""
    shifts: Floats | None = None

    @classmethod
    def of(cls, problem: Problem) -> "Objective":
        """Round the problem to floats."""
        rows = problem.data.floats
        if not problem.data.fits_floats:
            rows = np.array(
                [[as_float(x, "an entry of the data") for x in r] for r in problem.data.rows]
            )
        step = as_float(problem.step, "the step")
        found = cls(problem, rows.copy(), step, softmax_size(problem), problem.data.examples)
        as_float(problem.weight_decay, "the weight decay")
        if problem.data.weights or problem.data.mean:
            found.log_mass = np.log([float(c) for c in problem.data.mass])
        if problem.data.shifts:
            found.shifts = np.array([as_float(x, "a shift") for x in problem.data.row_shifts])
        return found

    def number(self, value: Fraction | int) -> float:
        """A setting, as a float."""
        return float(value)

    def loss(self, w: Floats) -> Floats:
        """𝓛(w)."""
        return np.exp(self.log_loss(w))

    def margins(self, w: Floats) -> Floats:
        """x_n·w for every row."""
        return (self.rows @ w[..., None])[..., 0]

    def pulls(self, w: Floats) -> Floats:
        """−∂𝓛/∂u for the margin u of every row."""
        return np.exp(self._log_pulls(self.margins(w)))

    def gradient(self, w: Floats, example: int | None = None) -> Floats:
        """∇𝓛(w), or the gradient of one example's loss."""
        rows, part = self.rows, _ALL
        if example is not None:
            size = self.problem.data.group_size
            part = slice(example * size, (example + 1) * size)
            if size == 1:  # Products of matrices would take most of such a step.
                row = rows[..., example, :]
                return row * -np.exp(self._log_pulls(np.vecdot(row, w)[..., None], part))
            rows = rows[..., part, :]
        pulls = np.exp(self._log_pulls((rows @ w[..., None])[..., 0], part))
        return -(pulls[..., None, :] @ rows)[..., 0, :]

    def gradient_signs(self, w: Floats) -> Floats:
        """The sign of each entry of ∇𝓛(w)."""
        return -np.sign(self._scaled_pull(self._log_pulls(self.margins(w)))[0])

    def gradient_direction(self, w: Floats) -> Floats:
        """∇𝓛(w), over its largest entry in size."""
        signs, logs = self.log_gradient(w)
        direction: Floats = signs * np.exp(logs - logs.max(-1, keepdims=True))
        return direction

    def gradient_of_log(self, w: Floats) -> Floats:
        """∇𝓛(w)/𝓛(w)."""
        margins = self.margins(w)
        pull, scale = self._scaled_pull(self._log_pulls(margins))
        return pull * -np.exp(scale - self._log_loss(margins)[..., None])

    def in_units(
        self, state: State, epsilon: Fraction, squares: str, *sums: str
    ) -> tuple[Floats, Floats | float]:
        """∇𝓛 and ε, in units in which they and the memory are at most 1 once that is needed."""
        kept, logs = state.memory, self._log_pulls(self.margins(state.w))
        if "epsilon" not in kept:
            kept["epsilon"] = as_float(epsilon, "epsilon")
        floor = kept["epsilon"]
        # Beside a positive ε, a gradient whose square underflows is nothing.
        if "unit" not in kept and (logs if floor else np.abs(logs)).max() < _SAFE_LOG:
            return -(np.exp(logs)[..., None, :] @ self.rows)[..., 0, :], floor
        pull, scale = self._scaled_pull(logs)
        old, held = kept.get("unit", 0.0), kept.get(squares, 0.0)
        unit = np.maximum(np.log(np.abs(pull)) + scale, np.log(held) / 2 + old)
        unit = kept["unit"] = np.maximum(unit, math.log(floor) if floor else LOG_ZERO)
        # Each cap is reached only by a factor of 0, which must not meet an infinite one.
        change = np.exp(np.minimum(old - unit, _LOG_HUGE))
        kept[squares] = held * change * change
        for name in sums:
            kept[name] = kept[name] * change
        return pull * -np.exp(np.minimum(scale - unit, _LOG_HUGE)), floor and floor * np.exp(-unit)

    def log_gradient(self, w: Floats) -> tuple[Floats, Floats]:
        """The sign of each entry of ∇𝓛(w) and the logarithm of its size, which never underflows."""
        pull, scale = self._scaled_pull(self._log_pulls(self.margins(w)))
        with np.errstate(divide="ignore"):
            return -np.sign(pull), np.maximum(np.log(np.abs(pull)) + scale, LOG_ZERO)

    def _scaled_pull(self, logs: Floats) -> tuple[Floats, Floats]:
        """−∇𝓛 over exp(scale), and that scale, from the logarithms of the rows' pulls."""
        scale = logs.max(-1, keepdims=True)
        shifted = logs - scale
        if shifted.min() > -_SAFE_SPREAD:
            pull = (np.exp(shifted)[..., None, :] @ self.rows)[..., 0, :]
        else:
            # The heaviest rows may be 0 in a column, which the lighter rows then decide.
            felt = np.where(self.rows == 0, LOG_ZERO, logs[..., None])
            scale = felt.max(-2)
            pull = (np.exp(felt - scale[..., None, :]) * self.rows).sum(-2)
        return pull, scale

    def log_loss(self, w: Floats) -> Floats:
        """log 𝓛(w), which never underflows."""
        return self._log_loss(self.margins(w))

    def _log_loss(self, margins: Floats) -> Floats:
        loss, margins = self.problem.loss, margins if self.shifts is None else margins + self.shifts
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
        if self.log_mass is not None:
            logs = logs + self.log_mass[:: self.group]
        total: Floats = np.logaddexp.reduce(logs, axis=-1)
        return total

    def _log_odds(self, margins: Floats) -> Floats:
        groups = margins.reshape(*margins.shape[:-1], -1, self.group)
        odds: Floats = np.logaddexp.reduce(-groups, axis=-1, keepdims=True)
        return odds

    def _log_pulls(self, margins: Floats, part: slice = _ALL) -> Floats:
        if self.shifts is not None:
            margins = margins + self.shifts[..., part]
        if self.group == 1:
            logs = self.problem.loss.log_weight(margins)
        else:
            totals = np.logaddexp(0.0, self._log_odds(margins))
            logs = -margins - np.repeat(totals[..., 0], self.group, axis=-1)
        return logs if self.log_mass is None else logs + self.log_mass[part]
