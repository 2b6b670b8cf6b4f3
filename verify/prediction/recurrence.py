"""The recurrence of one problem in the ring: the pull of the loss, and the optimiser's step.

Everything is in the units v = a·w, where a is the rate of the loss's tail. In them the recurrence
reads advance(v) = Σ_n step·exp(−x_n·v)·γ_n·x_n, with γ_n → 1.
"""

import heapq
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from flint import fmpq

from verify.errors import Inapplicable, Inconclusive
from verify.losses import EXPONENTIAL, LOGISTIC
from verify.model import Problem
from verify.numbers import to_fmpq
from verify.optimisers import far_reaching
from verify.series import coefficients as c
from verify.series.monomial import Monomial, largest
from verify.series.series import DEFAULT_LIMIT, Series, binomials

_OVER_T_SQUARED = Monomial(-2)


class Equation:
    """What the loss and the optimiser contribute to an expansion."""

    def __init__(self, problem: Problem) -> None:
        rule, tail = problem.rule, problem.loss.tail
        if tail is None:
            raise Inapplicable(
                f"the loss {problem.loss} is not known to have a tight exponential tail"
            )
        if (
            problem.law is None
            or problem.mean_step is None
            or problem.extras
            or problem.law.lookahead
        ):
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
        self.step = c.times(self.scale, to_fmpq(tail.rate * problem.mean_step))
        """The step of the gradient flow, with tail constants 1, that has the same w̃."""
        self.per_step = c.over(c.ONE, self.step)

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

    def corrections(
        self, odds: Mapping[int, Series], others: Monomial | None, in_full: bool = True
    ) -> dict[int, Series]:
        """γ_n − 1, from the odds exp(−x_n·v). The odds of the rows left out are O(``others``)."""
        if self._problem.loss == EXPONENTIAL:
            return dict.fromkeys(odds, Series())
        totals = self._group_totals(odds, others)
        if not in_full:
            power = self.slowest_correction
            found = {k: Series.order(x.size and x.size**power) for k, x in totals.items()}
        elif self._problem.loss == LOGISTIC:
            found = {k: x.compose(binomials(-c.ONE), start=1) for k, x in totals.items()}
        else:
            found = {k: self._tail_series(x, excess=False) for k, x in totals.items()}
        return {n: found[n // self.group] for n in odds}

    def excess_loss(self, odds: Mapping[int, Series], others: Monomial | None) -> Series:
        """Σ (ℓ_n − pull_n), in units where both start with the odds. It is of higher order."""
        totals = self._group_totals(odds, others).values()
        if self._problem.loss == LOGISTIC:
            parts = [x.compose(lambda k: fmpq((-1) ** k * (k - 1), k), start=2) for x in totals]
        elif self._problem.loss == EXPONENTIAL:
            parts = []
        else:
            parts = [x * self._tail_series(x, excess=True) for x in totals]
        return Series.total([*parts, Series.order(others)])

    def _group_totals(
        self, odds: Mapping[int, Series], others: Monomial | None
    ) -> dict[int, Series]:
        size, missing = self.group, Series.order(others)
        return {
            k: Series.total(odds.get(n, missing) for n in range(k * size, (k + 1) * size))
            for k in {n // size for n in odds}
        }

    def _tail_series(self, odds: Series, excess: bool) -> Series:
        """Σ c_μ·odds^μ. In ℓ, which integrates −ℓ′, each term is divided by 1 + μ."""
        order, size = (odds.limit or DEFAULT_LIMIT) + 1, odds.size
        terms, rest = self._tail_terms(order)
        result = Series.order(size and size**rest)
        for mu, x in terms:
            if size is None or largest((result.remainder, size**mu)) == result.remainder:
                break
            weight: fmpq = to_fmpq(x / (1 + mu) - x if excess else x)
            result = (result + odds.power_of_nonnegative(mu).scaled(weight)).truncated(order)
        return result


def strongest(
    sizes: Iterable[tuple[int, Monomial]], count: int
) -> tuple[list[int], Monomial | None]:
    """The rows whose size is among the ``count`` largest, and the largest size of the others."""
    pairs = list(sizes)
    top = heapq.nlargest(count + 1, {size for _, size in pairs}, key=lambda size: size.key)
    kept = set(top[:count])
    return [n for n, size in pairs if size in kept], top[count] if len(top) > count else None
