"""The recurrence of one problem in the ring: the pull of the loss, and the optimiser's step.

Everything is in the units v = a·w, where a is the rate of the loss's tail. In them the recurrence
reads advance(v) = Σ_n drive(t)·mass_n·odds_n·γ_n·x_n, with odds_n = exp(−x_n·v − shift_n) and
γ_n → 1. A row's *pull* is its term with γ_n = 1, and with only the leading term of the drive.
"""

import heapq
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, reduce

from flint import fmpq

from verify.errors import Inapplicable, Inconclusive
from verify.geometry import Geometry
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Problem
from verify.numbers import to_fmpq
from verify.optimisers import far_reaching
from verify.optimisers.schedule import Factors
from verify.quantities.clock import FlowTime, mean_step
from verify.series import coefficients as c
from verify.series.formula import Coefficient
from verify.series.monomial import Monomial, largest
from verify.series.series import DEFAULT_LIMIT, Series, Term, binomials

_OVER_T, _OVER_T_SQUARED = Monomial(-1), Monomial(-2)


def _product(factors: Factors) -> Coefficient:
    return reduce(c.times, [c.ONE, *(c.power(to_fmpq(x), to_fmpq(p)) for x, p in factors)])


def growth(clock: FlowTime, m: int) -> Series:
    """The unbounded terms of level m, counted from 1."""
    return Series.total(Series.of(_product(x), Monomial.log(k, p)) for x, k, p in clock.terms(m))


class Equation:
    """What the loss and the optimiser contribute to an expansion."""

    def __init__(self, problem: Problem, geometry: Geometry) -> None:
        rule, tail = problem.rule, problem.loss.tail
        if tail is None:
            raise Inapplicable(
                f"the loss {problem.loss} is not known to have a tight exponential tail"
            )
        w_hat = geometry.levels[0].deferred_w_hat()
        self.clock, step = FlowTime.of(problem, w_hat), mean_step(problem)
        if rule.law and problem.law is None:
            raise Inapplicable(f"{problem.obstacle}, and has no expansion")
        if problem.law is None or step is None:
            raise Inapplicable(
                f"there is no expansion for {rule}; there is for {', '.join(far_reaching())}"
            )
        self._problem, self._law = problem, problem.law
        self.group = problem.data.group_size if problem.loss == LOGISTIC else 1
        self.rate, self.scale = tail.rate, c.coefficient(tail.scale)
        self._tail_bound = (
            min(mu for mu in (tail.rate, tail.mu_plus, tail.mu_minus) if mu) / tail.rate
        )
        self._tails: dict[int, tuple[list[tuple[Fraction, Fraction]], Fraction]] = {}
        self.step = c.times(
            self.scale, _product(((tail.rate * step, Fraction(1)), *self.clock.scale))
        )
        """The step of the gradient flow, with tail constants 1, that has the same w̃."""
        speed = self.speed(1)
        self.per_drive = Series.of(
            c.over(c.ONE, c.times(self.step, speed.coefficient)),
            (speed.monomial * self.exponential(1)) ** -1,
        )
        """What turns a pull into mass·odds. Under a divisor, it does so up to a constant."""

    def growth(self, m: int) -> Series:
        """The unbounded terms of level m, counted from 1."""
        return growth(self.clock, m)

    def constant(self, m: int) -> Coefficient:
        """The constant term that the clock gives level m."""
        return c.total(c.times(to_fmpq(p), c.log(to_fmpq(x))) for x, p in self.clock.constant(m))

    def exponential(self, m: int) -> Monomial:
        """exp(``growth``)."""
        return self.growth(m).exp(fast=True).terms[0].monomial

    def speed(self, m: int) -> Term:
        """The leading term of the derivative of level m, at which its supports pull."""
        return self.growth(m).derivative().terms[0]

    def ripple(self, limit: int, in_full: bool = True) -> Series:
        """The schedule over its leading term, less 1. Unless ``in_full``, only its size."""
        schedule = self._law.schedule
        if not (in_full and schedule):
            return Series.order(_OVER_T if schedule else None)
        parts = [(Series.of(a, _OVER_T).with_limit(limit), p) for a, p in schedule.powers]
        for b, q in schedule.logs:
            late = Series.of(b, _OVER_T).with_limit(limit).log1p()
            parts.append((late.scaled(c.ONE, Monomial(0, -1)), q))
        # A whole power has a last term, which the binomial series does not see.
        excess = (
            (x + 1) ** p - 1 if p in (1, 2, 3, 4) else x.compose(binomials(to_fmpq(p)), start=1)
            for x, p in parts
        )
        return reduce(compounded, excess, Series())

    def _tail_terms(self, order: int) -> tuple[list[tuple[Fraction, Fraction]], Fraction]:
        """γ − 1 = Σ c·odds^μ + O(odds^rest), up to ``order`` if the loss allows."""
        if order not in self._tails:
            self._tails[order] = ([], self._tail_bound)
            for rest in range(order, 0, -1):
                with suppress(Inconclusive):
                    terms = self._problem.loss.factor_terms(self.rate * rest).items()
                    self._tails[order] = (
                        sorted((mu / self.rate, x) for mu, x in terms),
                        Fraction(rest),
                    )
                    break
        return self._tails[order]

    @cached_property
    def slowest_correction(self) -> Fraction:
        """A μ ≤ 1 with γ − 1 = O(exp(−μ·x·v))."""
        terms, rest = self._tail_terms(1)
        return min([rest, *(mu for mu, _ in terms)])

    def lag(self, v: Series, in_full: bool = True) -> Series:
        """advance(v) − dv/dt: what taking whole steps adds. Unless ``in_full``, only its size."""
        if self._law.continuous:
            return Series()
        if self._law.in_turn:
            # Averaged over a pass, the order of the rows acts at second order in their pulls.
            return Series.order(largest((_OVER_T_SQUARED, v.derivative().derivative().size)))
        if not in_full:
            return Series.order(v.size and v.size * _OVER_T_SQUARED)
        beta = self._law.momentum
        return v.differential(
            lambda k: to_fmpq((1 + beta * (-1) ** k) / (1 - beta) / math.factorial(k)), start=2
        )

    def advance(self, v: Series) -> Series:
        """The left-hand side of the recurrence: for plain descent, v(t + 1) − v(t)."""
        return v.derivative() + self.lag(v)

    def look_ahead(self, v: Series) -> Series:
        """How far beyond v the gradient is taken."""
        if not self._law.lookahead:
            return Series()
        share = to_fmpq(self._law.lookahead)
        return v.differential(lambda k: -share * (-1) ** k / math.factorial(k), start=1)

    def corrections(
        self,
        pulls: Mapping[int, Series],
        others: Monomial | None,
        ripple: Series,
        ahead: Callable[[int], Series] | None,
        in_full: bool = True,
    ) -> dict[int, Series]:
        """Each row's force over its pull, less 1. The pulls of the rows left out are O(``others``).

        ``ahead(n)`` is x_n·``look_ahead``. Without it, the gradient is taken at v itself.
        """
        gains = dict.fromkeys(pulls, ripple)
        if ahead and self._law.lookahead:
            early = {
                n: (-ahead(n)).exp_tail(1) if in_full else Series.order(_OVER_T) for n in pulls
            }
            pulls = {n: x + x * early[n] for n, x in pulls.items()}
            gains = {n: compounded(ripple, x) for n, x in early.items()}
        found = self._tail_factors(pulls, others, in_full and not self.clock.normalised)
        return {n: compounded(gains[n], x) for n, x in found.items()}

    def _tail_factors(
        self, pulls: Mapping[int, Series], others: Monomial | None, in_full: bool
    ) -> dict[int, Series]:
        """γ_n − 1."""
        if self._problem.loss == EXPONENTIAL:
            return dict.fromkeys(pulls, Series())
        totals = self._group_totals(pulls, others)
        if not in_full:
            power = self.slowest_correction
            found = {k: Series.order(x.size and x.size**power) for k, x in totals.items()}
        else:
            found = {k: self.tail_factor(x) for k, x in totals.items()}
        return {n: found[n // self.group] for n in pulls}

    def tail_factor(self, odds: Series, bend: bool = False) -> Series:
        """γ − 1 at these odds; or with ``bend``, the same for ℓ″ in place of −ℓ′."""
        if self._problem.loss == EXPONENTIAL:
            return Series()
        if self._problem.loss == LOGISTIC:
            return odds.compose(binomials(fmpq(-2 if bend else -1)), start=1)
        return self._tail_series(odds, lambda mu: 1 + mu * bend)

    def excess_loss(self, pulls: Mapping[int, Series], others: Monomial | None) -> Series:
        """Σ mass_n·(ℓ_n − |ℓ′_n|), in units where both start with the odds, which cancel."""
        totals = self._group_totals(pulls, others)
        if self._problem.loss == EXPONENTIAL:
            parts = []
        elif self.clock.normalised:
            parts = [Series.order(x.size and x.size**2) for x in totals.values()]
        elif self._problem.loss == LOGISTIC:
            parts = [
                x.compose(lambda k: fmpq((-1) ** k * (k - 1), k), start=2) for x in totals.values()
            ]
        else:
            # In ℓ, which integrates −ℓ′, each term is divided by 1 + μ.
            parts = [x * self._tail_series(x, lambda mu: -mu / (1 + mu)) for x in totals.values()]
        masses = (self._problem.data.mass[k * self.group] for k in totals)
        whole = Series.combination(zip(masses, parts, strict=False))
        return whole + Series.order(others) * self.per_drive

    def _group_totals(
        self, pulls: Mapping[int, Series], others: Monomial | None
    ) -> dict[int, Series]:
        """The odds of each softmax, or of each row."""
        size, missing, mass = self.group, Series.order(others), self._problem.data.mass
        monomial, x = self.per_drive.terms[0]
        return {
            k: Series.total(pulls.get(n, missing) for n in range(k * size, (k + 1) * size)).scaled(
                c.times(x, to_fmpq(1 / mass[k * size])), monomial
            )
            for k in {n // size for n in pulls}
        }

    def _tail_series(self, odds: Series, factor: Callable[[Fraction], Fraction]) -> Series:
        """Σ factor(μ)·c_μ·odds^μ."""
        order, size = (odds.limit or DEFAULT_LIMIT) + 1, odds.size
        terms, rest = self._tail_terms(order)
        result = Series.order(size and size**rest)
        for mu, x in terms:
            if size is None or largest((result.remainder, size**mu)) == result.remainder:
                break
            weight: fmpq = to_fmpq(x * factor(mu))
            result = (result + odds.power_of_nonnegative(mu).scaled(weight)).truncated(order)
        return result


def compounded(left: Series, right: Series) -> Series:
    """(1 + left)·(1 + right) − 1."""
    return right if left.size is None else left + right + left * right


def strongest(
    sizes: Iterable[tuple[int, Monomial]], count: int
) -> tuple[list[int], Monomial | None]:
    """The rows whose size is among the ``count`` largest, and the largest size of the others."""
    pairs = list(sizes)
    top = heapq.nlargest(count + 1, {size for _, size in pairs}, key=lambda size: size.key)
    kept = set(top[:count])
    return [n for n, size in pairs if size in kept], top[count] if len(top) > count else None
