"""The engine's own time: ticks, and the clock s in which the least margin grows linearly.

A tick is one update, one epoch of cyclic SGD, or a stretch of gradient flow that is short enough to
resolve its fastest motion. Iterates that oscillate are smooth only when seen once in each period,
and then a tick is a whole period.

For T ticks, s is log T. Under normalised descent with steps (t + 1)^p, it is T^(1 + p) if p > −1.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from verify.errors import Inconclusive, InputError
from verify.model import Horizon, Problem
from verify.model.horizon import MAX_EXPONENT
from verify.model.risk import total_loss
from verify.model.steps import shifted_margins
from verify.numbers import Ball, ball, dot, integer, precision, total
from verify.optimisers import far_reaching

LN10 = math.log(10)
_LARGEST_COUNT = 400
"""The largest power of ten at which a number of ticks is still formed as an integer."""
_FARTHEST = 200
"""The largest power of ten of s for a rule with a divisor."""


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

    def __str__(self) -> str:
        """Roughly, for a message."""
        if self.count is not None and self.count < 10**6:
            return f"{self.count:,}"
        return f"10^{math.log10(self.mantissa) + self.exponent:.3g}".replace("e+", "e")

    def log(self) -> Ball:
        """The logarithm of the ticks, at the current precision."""
        if self.count is not None:
            return arb(self.count).log()
        s = arb(self.mantissa).log() + self.exponent * arb.const_log10()
        if self.offset and s < 10**6:
            s += (self.offset * (-s).exp()).log1p()
        return s - arb(self.divisor).log()


class Clock:
    """Converts an optimiser's t to ticks and to s, and gives the step there.

    Methods that take ``s`` work on floats and on balls, and on arrays of either.
    """

    def __init__(self, problem: Problem, period: int) -> None:
        if (law := problem.law) is None:
            raise InputError(
                f"{problem.obstacle}, and has no smooth path to follow. "
                f"Use one of {', '.join(far_reaching())}."
            )
        self.law, self.period, self.continuous = law, period, law.continuous
        self.updates = period * (problem.data.examples if law.in_turn else 1)
        """The updates in one tick."""
        self._shift = _flow_shift(problem) if self.continuous else 0
        self._step = problem.step
        # The flow has no real steps to start with, and log log t needs t > 1.
        self.start = 1000 if self.continuous else 0
        self.power = 1 + law.schedule.power if law.normalised else Fraction(0)
        """s is T to this power, or log T if it is 0."""
        self.slope = Fraction(0) if law.normalised else 1 + law.schedule.power
        """How fast ``log_time`` grows with s in the end."""
        self.reach = Horizon(1, _FARTHEST if self.power else MAX_EXPONENT)
        if law.divisor == "root":
            self.reach = Horizon(1, 10**_FARTHEST)
        self.last = Moment(1, self.reach.exponent + self._shift + self.continuous)

    def moment(self, horizon: Horizon, places: int = 0) -> tuple[Moment, int]:
        """The whole ticks up to ``horizon``, and the updates that are left over.

        For the flow, the horizon may first be divided by 10^``places``, up to 10^4.
        """
        if horizon > self.reach:
            raise Inconclusive(f"t = {horizon} is past this rule's limit of {self.reach}.")
        left = horizon.mantissa * pow(10, horizon.exponent, self.updates) % self.updates
        exponent = horizon.exponent + self._shift - places if horizon.mantissa else 0
        return Moment(horizon.mantissa, exponent, self.start - left, self.updates), left

    def s(self, moment: Moment) -> Ball:
        """The clock's reading, at the current precision."""
        return arb(moment.count) ** ball(self.power) if self.power else moment.log()

    def step(self) -> Ball:
        """The step size of one tick, but for the schedule, at the current precision."""
        return ball(self._step) / arb(10) ** self._shift

    def log_ticks(self, s: Any) -> Any:
        """log T."""
        return np.log(s) / like(s, self.power) if self.power else s

    def log_rate(self, s: Any) -> Any:
        """log(ds/dT)."""
        return np.log(s * like(s, self.power)) - self.log_ticks(s) if self.power else -s

    def advance(self, s: Any, ticks: int) -> tuple[Any, Any]:
        """What ``ticks`` more add to s, and that over ds/dT. Neither cancels."""
        count = np.exp(self.log_ticks(s))
        added = np.log1p(ticks / count)
        if not self.power:
            return added, count * added
        share = np.expm1(added * like(s, self.power))
        return s * share, count * share / like(s, self.power)

    def log_time(self, s: Ball) -> Ball:
        """The logarithm of the step for each unit of s. For plain descent it is log(η·t)."""
        schedule = self.law.schedule
        base = self.step().log() - ball(self.power or 1).log()
        if schedule:
            base += total(ball(c).log() * ball(x) for c, x in schedule.constants) + self.bend(s)
            base -= ball(schedule.power * self._shift) * arb.const_log10()
        return base + s * ball(self.slope)

    def bend(self, s: Any) -> Any:
        """The part of ``log_time`` that is neither constant nor linear in s."""
        schedule, log_ticks = self.law.schedule, self.log_ticks(s)
        per_tick, unit = np.exp(-log_ticks), 10**self._shift

        def late(offset: Fraction) -> Any:
            return np.log1p(per_tick * like(s, offset * unit - self.start))

        log_t = log_ticks - np.log(like(s, Fraction(10))) * self._shift
        terms = [late(a) * like(s, x) for a, x in schedule.powers]
        return sum(terms + [np.log(log_t + late(b)) * like(s, x) for b, x in schedule.logs])

    def after(self, s: Ball, length: float) -> Moment:
        """A short whole number of ticks at which the clock is close to s + length."""
        decades = self.log_ticks(s + length) / arb.const_log10()
        if decades >= self.last.exponent:
            return self.last
        if self.power:
            length = math.log1p(length / float(s))
        whole = integer(decades.mid().floor())
        exponent = max(0, whole - max(0, 4 - math.floor(math.log10(length))))
        mantissa = (arb(10) ** (decades - exponent)).mid().floor()
        return Moment(integer(mantissa), exponent)


def like(values: Any, number: Fraction) -> Any:
    """The number as a float or as a ball, to match the values."""
    return ball(number) if np.asarray(values).dtype == object else float(number)


def _flow_shift(problem: Problem) -> int:
    """The power of ten of ticks in unit time that keeps a tick's curvature below 1e-4."""
    data, beta, schedule = problem.data, problem.loss.smoothness, problem.gain
    size = max(abs(int(u)) for u in shifted_margins(data, problem.init))
    with precision(30 + size.bit_length() // 3):
        # Without a smoothness constant the loss stands in for the curvature, and it only falls.
        curvature = 1 + (abs(total_loss(problem, problem.init)) if beta is None else ball(beta))
        squares = max(data.mass) * sum(dot(row, row) for row in data.rows)
        step = ball(problem.step) * schedule.at(0, ball)
        rate = 1 + step * (ball(squares) * curvature + ball(problem.weight_decay))
        # A tick must also resolve the schedule.
        turns = [a for a, _ in schedule.powers] + [b - 1 for b, _ in schedule.logs]
        rate += ball(sum(1 / turn for turn in turns))
        return 4 + integer((rate.log() / arb.const_log10()).upper().ceil())
