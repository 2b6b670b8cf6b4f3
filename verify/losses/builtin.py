"""The logistic and exponential losses."""

from fractions import Fraction

import numpy as np
from flint import ctx

from verify.losses.loss import Floats, Loss, Tail
from verify.numbers import Ball


def _exp(x: Ball) -> Ball:
    """exp(x). FLINT gives up once x has far more bits than the precision, so those are added."""
    if abs(float(x)) < 1e15:
        return x.exp()
    ctx.prec += 1100
    try:
        return x.exp()
    finally:
        ctx.prec -= 1100


class _Logistic(Loss):
    name = "logistic"
    formula = "log(1+exp(-u))"
    tail = Tail(mu_minus=Fraction(1))
    smoothness = Fraction(1, 4)
    convex = decreasing = keeps_slope = True

    def __reduce__(self) -> str:
        return "LOGISTIC"

    def value(self, u: Ball) -> Ball:
        return _exp(-u).log1p() if u > 0 else u.exp().log1p() - u

    def weight(self, u: Ball) -> Ball:
        return 1 / (1 + _exp(u))

    def bend(self, u: Ball) -> Ball:
        return self.weight(u) * self.weight(-u)

    def log_factor(self, u: Ball) -> Ball:
        return -self.value(u)

    def log_weight(self, u: Floats) -> Floats:
        return -np.logaddexp(0.0, u)

    def log_weight_slope(self, u: Floats) -> Floats:
        return -np.exp(-np.logaddexp(0.0, -u))

    def factor_terms(self, order: Fraction) -> dict[Fraction, Fraction]:
        return {Fraction(k): Fraction((-1) ** k) for k in range(1, -(-order // 1))}


class _Exponential(Loss):
    name = "exp"
    formula = "exp(-u)"
    tail = Tail()
    smoothness = None
    convex = decreasing = keeps_slope = is_exponential = True

    def __reduce__(self) -> str:
        return "EXPONENTIAL"

    def value(self, u: Ball) -> Ball:
        return _exp(-u)

    def weight(self, u: Ball) -> Ball:
        return _exp(-u)

    def bend(self, u: Ball) -> Ball:
        return self.weight(u)

    def log_factor(self, u: Ball) -> Ball:
        return Ball(0)

    def log_weight(self, u: Floats) -> Floats:
        return -u

    def log_weight_slope(self, u: Floats) -> Floats:
        return np.full_like(u, -1.0)

    def factor_terms(self, order: Fraction) -> dict[Fraction, Fraction]:
        return {}

    def _finding(self, key: str) -> tuple[bool | None, str]:
        if key == "smoothness":
            return False, "ℓ″ is unbounded as u → −∞, so the step bound depends on the start"
        return super()._finding(key)


LOGISTIC: Loss = _Logistic()
EXPONENTIAL: Loss = _Exponential()
