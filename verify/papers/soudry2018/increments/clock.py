"""The iterated logarithms at one step t, and how they change over that step.

At t = 10^(10^100) no precision can tell log(t + 1) from log t. So each difference is built from
the one before it, and keeps its full relative precision.
"""

from collections.abc import Sequence
from fractions import Fraction

from verify.model import Horizon
from verify.numbers import Ball, ball


def log_remainder(x: Ball) -> Ball:
    """log(1 + x) − x, for 0 ≤ x ≤ 1, without cancellation.

    >>> log_remainder(ball(10) ** -100).str(5, radius=False)
    '-5.0000e-201'
    """
    return -x * x / 2 * (-x).hypgeom_2f1(1, 2, 3)


def exp_remainder(y: Ball) -> Ball:
    """exp(−y) − 1 + y, without cancellation when y is small."""
    if abs(y) < 1:
        return y * y / 2 * (-y).hypgeom_1f1(1, 3)
    return (-y).expm1() + y


def expm1(x: Ball) -> Ball:
    """exp(x) − 1. FLINT's own keeps few digits when x is as small as 10^(−10^100)."""
    return x + exp_remainder(-x) if abs(x) < 1e-300 else x.expm1()


class Clock:
    """L_0 = t, L_1, …, L_depth at the current precision, which must cover ``t.extra_digits``."""

    def __init__(self, t: Horizon, depth: int) -> None:
        self.logs = [t.log(m) for m in range(depth + 1)]
        """L_m(t)."""
        self.slopes = [ball(1)]
        """g_m, the derivative of L_m."""
        self.steps = [ball(1)]
        """L_m(t + 1) − L_m(t)."""
        self.lags = [ball(0)]
        """The step less the slope. It is negative, and so are both of its parts."""
        for below in self.logs[:-1]:
            ratio = self.steps[-1] / below
            self.slopes.append(self.slopes[-1] / below)
            self.steps.append(ratio.log1p())
            self.lags.append(log_remainder(ratio) + self.lags[-1] / below)

    def monomial(self, *exponents: Fraction | int) -> Ball:
        """t^e_0 · L_1^e_1 ⋯, with at most ``depth`` exponents."""
        return sum((ball(e) * self.logs[j + 1] for j, e in enumerate(exponents)), ball(0)).exp()

    def fade(self, k: int, m: int) -> Ball:
        """1/(L_k ⋯ L_(m−1)), the factor of the correction w̌_(k,m)."""
        return self.slopes[m] / self.slopes[k]

    def fade_slope(self, k: int, m: int) -> Ball:
        """The derivative of ``fade``."""
        return -self.fade(k, m) * _between(self.slopes, k, m)

    def fade_lag(self, k: int, m: int) -> Ball:
        """The change in ``fade`` over one step, less its derivative."""
        # The factor is exp(−L_(k+1) − … − L_m), so a step multiplies it by exp(−Σ steps).
        curve = exp_remainder(_between(self.steps, k, m))
        return self.fade(k, m) * (curve - _between(self.lags, k, m))


def _between(values: Sequence[Ball], k: int, m: int) -> Ball:
    return sum(values[k + 1 : m + 1], ball(0))
