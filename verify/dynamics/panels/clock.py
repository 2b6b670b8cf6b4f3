"""The engine's own time, in ticks.

A tick is one step of gradient descent or heavy ball, one epoch of cyclic SGD, or a stretch of
gradient flow that is short enough to resolve its fastest motion. Iterates that oscillate are smooth
only when seen once in each period, and then a tick is a whole period.
"""

import math
from dataclasses import dataclass
from functools import cached_property

from flint import arb

from verify.errors import InputError
from verify.model import Horizon, Problem
from verify.model.horizon import MAX_EXPONENT
from verify.model.risk import total_loss
from verify.numbers import Ball, ball, dot, integer, precision
from verify.optimisers import far_reaching

LN10 = math.log(10)
_LARGEST_COUNT = 400
"""The largest power of ten at which a number of ticks is still formed as an integer."""


@dataclass(frozen=True)
class Moment:
    """The whole number of ticks (mantissa · 10^exponent + offset) / divisor."""

    mantissa: int
    exponent: int = 0
    offset: int = 0
    divisor: int = 1

    @cached_property
    def count(self) -> int | None:
        """The ticks as an integer, or None if there are too many."""
        if self.exponent > _LARGEST_COUNT:
            return None
        return int(self.mantissa * 10**self.exponent + self.offset) // self.divisor

    def log(self) -> Ball:
        """The logarithm of the ticks, at the current precision."""
        if self.count is not None:
            return arb(self.count).log()
        s = arb(self.mantissa).log() + self.exponent * arb.const_log10()
        if self.offset and s < 10**6:
            s += (self.offset * (-s).exp()).log1p()
        return s - arb(self.divisor).log()


class Clock:
    """Converts an optimiser's t to ticks."""

    def __init__(self, problem: Problem, period: int) -> None:
        if (law := problem.law) is None:
            raise InputError(
                f"{problem.obstacle}, and has no smooth path to follow. "
                f"Use one of {', '.join(far_reaching())}."
            )
        if problem.extras or law.divisor or law.lookahead or law.schedule:
            raise InputError(f"the engine does not follow {problem}.")
        self.law = law
        self.period = period
        self.continuous = law.continuous
        self.updates = period * (problem.data.examples if law.in_turn else 1)
        """The updates in one tick."""
        self._shift = _flow_shift(problem) if self.continuous else 0
        self._step = problem.step
        # The flow has no real steps to start with, and log log t needs t > 1.
        self.start = 1000 if self.continuous else 0
        self.last = Moment(1, MAX_EXPONENT + self._shift + self.continuous)

    def moment(self, horizon: Horizon, places: int = 0) -> tuple[Moment, int]:
        """The whole ticks up to ``horizon``, and the updates that are left over.

        For the flow, the horizon may first be divided by 10^``places``, up to 10^4.
        """
        left = horizon.mantissa * pow(10, horizon.exponent, self.updates) % self.updates
        exponent = horizon.exponent + self._shift - places if horizon.mantissa else 0
        return Moment(horizon.mantissa, exponent, self.start - left, self.updates), left

    def step(self) -> Ball:
        """The step size of one tick, at the current precision."""
        return ball(self._step) / arb(10) ** self._shift

    def after(self, s: Ball, length: float) -> Moment:
        """A short whole number of ticks whose logarithm is close to s + length."""
        decades = (s + length) / arb.const_log10()
        if decades >= self.last.exponent:
            return self.last
        whole = integer(decades.mid().floor())
        exponent = max(0, whole - max(0, 4 - math.floor(math.log10(length))))
        mantissa = (arb(10) ** (decades - exponent)).mid().floor()
        return Moment(integer(mantissa), exponent)


def _flow_shift(problem: Problem) -> int:
    """The power of ten of ticks in unit time that keeps a tick's curvature below 1e-4."""
    rows, beta = problem.data.rows, problem.loss.smoothness
    size = max(abs(int(dot(row, problem.init))) for row in rows) if any(problem.init) else 0
    with precision(30 + size.bit_length() // 3):
        # Without a smoothness constant the loss stands in for the curvature, and it only falls.
        curvature = 1 + (abs(total_loss(problem, problem.init)) if beta is None else ball(beta))
        rate = 1 + ball(problem.step * sum(dot(row, row) for row in rows)) * curvature
        return 4 + integer((rate.log() / arb.const_log10()).upper().ceil())
