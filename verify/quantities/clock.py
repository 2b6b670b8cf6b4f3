"""The clock of a rule: how fast each level of w grows with t."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Self

import gmpy2
from flint import arb

from verify.errors import Inapplicable
from verify.geometry import Geometry
from verify.losses import EXPONENTIAL
from verify.losses.loss import SCALE_DIGITS
from verify.model import Horizon, Problem
from verify.numbers import Ball, Real, ball, dot, precision, product, short, total
from verify.optimisers.schedule import Factors

_ONE, _ZERO = Fraction(1), Fraction(0)
_MOST_DECADES = 1000
"""No run whose iterate is a power of t is followed so far."""


class Growth(NamedTuple):
    """Π base^power over the ``factors``, times L_k^``power``, where L_0 = t."""

    factors: Factors
    k: int
    power: Fraction = _ONE

    def at(self, t: Horizon) -> Ball:
        """Its value, at the current precision."""
        base = t.log(self.k)
        return ball(value_of(self.factors)) * (
            base if self.power == 1 else base ** ball(self.power)
        )

    def __str__(self) -> str:
        with precision(30):
            scale = short(value_of(self.factors), 10, longest=12)
        name = "log " * self.k + "t" + f"^({self.power})" * (self.power != 1)
        if scale in ("1", "-1"):
            return scale[:-1] + name
        return f"({scale})·{name}" if "/" in scale else f"{scale}·{name}"


def value_of(factors: Factors) -> Real:
    """Π base^power: exact if each factor is rational, and else a ball."""

    def one(base: Fraction, power: Fraction) -> Real:
        if power.denominator == 1:
            return base**power.numerator
        if power.denominator <= max(base.as_integer_ratio()).bit_length():
            (top, a), (low, b) = (
                gmpy2.iroot(x, power.denominator) for x in base.as_integer_ratio()
            )
            if a and b:
                return Fraction(int(top), int(low)) ** power.numerator
        return _ONE if base == 1 else ball(base) ** ball(power)

    return product(*(one(*factor) for factor in factors))


@dataclass(frozen=True)
class FlowTime:
    """The time T(t) at which gradient flow is where the rule is after t steps.

    Level m of w is ŵ_m times the m-th logarithm of T, less the terms that tend to 0. With a
    schedule, T is the sum of the steps. With a divisor, log T is a multiple of that sum.

    >>> clock = FlowTime.of(Problem("1,0;1,1", schedule="1/2"), (1, 0))
    >>> clock.name(1), clock.name(2), clock.constant(2)
    ('(3/2)·log t', 'log log t', ((Fraction(3, 2), Fraction(1, 1)),))
    """

    first: tuple[Growth, ...] = (Growth((), 1),)
    """The terms of level 1, largest first."""
    scale: Factors = ()
    """T is this times the mean step times exp(``first``)."""
    normalised: bool = False

    @classmethod
    def of(cls, problem: Problem, w_hat: Sequence[Fraction]) -> Self:
        """Raises ``Inapplicable`` if w does not grow."""
        if reason := stays_bounded(problem):
            raise Inapplicable(reason)
        gain, law = problem.gain, problem.rule.law
        if law and law.normalised:
            if problem.law is None:
                raise Inapplicable(f"{problem.obstacle}, and has no expansion")
            rho, square = 1 + gain.power, Fraction(dot(w_hat, w_hat))
            # Every row that pulls has margin 1 on ŵ, so ŵ·move is the step, or that times ‖ŵ‖.
            speed = (problem.step, _ONE), (square, Fraction(-1, 1 if law.divisor == "loss" else 2))
            first = Growth((*speed, (rho, -_ONE)), 0, rho) if rho else Growth(speed, 1)
            return cls((first,), (), True)
        # Σ t^p·(log t)^q: the first exponent that is not −1 rises by 1, and those before it go.
        exponents = [gain.power, gain.log_power, _ZERO]
        k = next(k for k, e in enumerate(exponents) if e != -1)
        exponents[k] += 1
        terms = (Growth(((e, _ONE),), j + 1) for j, e in enumerate(exponents) if j >= k and e)
        return cls(tuple(terms), (*gain.constants, (exponents[k], -_ONE)))

    @property
    def is_plain(self) -> bool:
        """Whether level m grows like L_m, as under descent with a constant step."""
        return self.name(1) == "log t" and not self.normalised

    def terms(self, m: int) -> tuple[Growth, ...]:
        """The unbounded terms of level m, counted from 1, largest first."""
        if m == 1:
            return self.first
        _, k, power = self.terms(m - 1)[0]
        return (Growth(((power, _ONE),), k + 1),)

    def constant(self, m: int) -> Factors:
        """Level m also has the logarithm of this product."""
        return self.terms(m - 1)[0].factors if m > 1 else ()

    def growth(self, m: int, t: Horizon) -> Ball:
        """The unbounded terms of level m, at the current precision."""
        return total(term.at(t) for term in self.terms(m))

    def offset(self, m: int) -> Ball:
        """The constant term of level m."""
        return ball(value_of(self.constant(m))).log()

    def at(self, m: int, t: Horizon) -> Ball:
        """Level m, with its constant."""
        return self.growth(m, t) + self.offset(m)

    def name(self, m: int) -> str:
        """The unbounded terms of level m, as text."""
        first, *rest = self.terms(m)
        return (
            f"({first} + {rest[0]})".replace("+ -", "− ").replace("+ (-", "− (")
            if rest
            else str(first)
        )

    @property
    def power(self) -> Fraction:
        """The ρ for which level 1 grows like t^ρ, or 0 if it grows like a logarithm."""
        return _ZERO if self.first[0].k else self.first[0].power

    def horizon(self, size: float) -> Horizon:
        """A horizon in round figures: 10^10^``size``, or 10^``size`` if w grows like a power."""
        if self.power:
            return Horizon(1, round(size)) if size >= 12 else Horizon.near(size)
        if size >= 12:
            return Horizon(1, 10 ** min(round(size), 300))
        return Horizon(1, round(float(f"{10**size:.2g}")))


def stays_bounded(problem: Problem) -> str:
    """Why w converges whatever the data, or nothing if it need not."""
    gain = problem.gain
    if (gain.power, gain.log_power) < (-_ONE, -_ONE):
        return (
            f"the steps of the schedule {gain} have a finite sum, so w stops at a finite point "
            "that depends on the start. `verify iterate` finds it"
        )
    if problem.weight_decay:
        return (
            "with weight decay w does not grow: a stable run tends to the minimiser of the "
            "regularised loss. `verify iterate` finds it"
        )
    return ""


def mean_step(problem: Problem) -> Fraction | None:
    """The step of plain descent that the rule follows, its schedule apart, if that is known.

    Under a divisor the step only sets the clock, and this is 1.
    """
    law, gain = problem.law, problem.rule.mean_gain(problem.data.examples)
    if gain is None and law and law.divisor != "root":
        return _ONE if law.normalised else problem.step / (1 - law.momentum)
    return gain and gain * problem.step


def effective_step(problem: Problem, clock: FlowTime) -> Real:
    """The step of gradient flow, under a tail exp(−u), whose w̃ is that of a·w here."""
    step, tail = mean_step(problem), problem.loss.tail
    if tail is None:
        raise Inapplicable("the loss is not known to have an exponential tail")
    if step is None:
        raise Inapplicable(
            "the limit direction of adagrad depends on the path, so the data predicts no limit"
            if is_adaptive(problem)
            else f"the paper predicts no limit for {problem.rule}"
        )
    with precision(SCALE_DIGITS):
        return product(tail.rate, tail.scale, step, value_of(clock.scale))


def known_lead(problem: Problem, geometry: Geometry) -> Real | None:
    """For normalised descent, the limit of ŵ·w/‖ŵ‖² less its clock; None if the path decides it.

    It is known where every move has exactly the same part along ŵ as the moves far out.
    """
    by_loss, power = problem.law and problem.law.divisor == "loss", problem.gain.power
    level = problem.loss == EXPONENTIAL and not geometry.levels[0].slack
    if not (level if by_loss else geometry.data_rank == 1):
        return None
    w_hat = geometry.w_hat
    start = Fraction(dot(w_hat, problem.init) / dot(w_hat, w_hat))
    if not power:
        return start
    # The constant term of Σ (j + 1)^P over j < t.
    constant = arb.const_euler() if power == -1 else ball(-power).zeta() * ball(1 + power)
    return ball(start) + ball(value_of(FlowTime.of(problem, w_hat).first[0].factors)) * constant


def is_adaptive(problem: Problem) -> bool:
    """Whether the rule is AdaGrad, whose levels depend on the path."""
    return problem.law is not None and problem.law.divisor == "root"


def late(problem: Problem) -> tuple[Horizon, Horizon]:
    """Two far horizons that suit the rule. Between them, the logarithm of its clock doubles.

    AdaGrad costs a working digit for each digit of log t, so its horizons are nearer.
    """
    if problem.law and problem.law.normalised and problem.gain.power > -1:
        return Horizon(1, 50), Horizon(1, 100)
    size = 5 if is_adaptive(problem) else 50
    return Horizon(1, 10**size), Horizon(1, 10 ** (2 * size))


def extra_digits(problem: Problem, t: Horizon) -> int:
    """How many digits w may have before the point at t, for a step and data of modest size."""
    law = problem.law
    grows = law and law.normalised and 0 < t.log10 <= _MOST_DECADES
    return t.extra_digits + (math.ceil(float(1 + problem.gain.power) * t.log10) if grows else 0)
