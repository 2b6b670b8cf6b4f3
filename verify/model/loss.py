"""Losses of the margin u = x·w, and the facts about them that the paper's assumptions name."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.numbers import Ball, abbreviated

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Tail:
    """A tight exponential tail: −ℓ′(u) = scale · exp(−rate·u) · γ(u), with γ → 1.

    For large u, 1 − exp(−mu_minus·u) ≤ γ(u) ≤ 1 + exp(−mu_plus·u). None means that any μ will do.
    """

    rate: Fraction = Fraction(1)
    scale: Fraction = Fraction(1)
    mu_plus: Fraction | None = None
    mu_minus: Fraction | None = None


class Loss(ABC):
    """A loss ℓ(u). Losses are equal when their names are, and ``as_loss(name)`` restores one."""

    name: str
    tail: Tail | None
    """None unless the tail is known to be tightly exponential."""
    smoothness: Fraction | None
    """A proved upper bound β on |ℓ″|, or None if there is none."""
    convex: bool
    """Whether ℓ is known to be convex."""
    decreasing: bool
    """Whether it is known that ℓ > 0 and ℓ′ < 0 everywhere, and that both vanish at +∞."""
    keeps_slope: bool
    """Whether it is known that limsup ℓ′(u) < 0 as u → −∞."""

    @abstractmethod
    def value(self, u: Ball) -> Ball:
        """ℓ(u), to full relative precision at any margin."""

    @abstractmethod
    def weight(self, u: Ball) -> Ball:
        """−ℓ′(u), the pull of a row with margin u, to full relative precision."""

    @abstractmethod
    def log_factor(self, u: Ball) -> Ball:
        """log γ(u) of the tail, to full relative precision even when γ is next to 1."""

    @abstractmethod
    def log_weight(self, u: Floats) -> Floats:
        """log(−ℓ′(u)) in floats, without overflow at any margin. It only proposes."""

    @abstractmethod
    def log_weight_slope(self, u: Floats) -> Floats:
        """The derivative of ``log_weight``."""

    @abstractmethod
    def factor_terms(self, order: Fraction) -> dict[Fraction, Fraction]:
        """Every term c·exp(−μu) of γ(u) − 1 with μ < ``order``, as {μ: c}."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Loss) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


class _Logistic(Loss):
    name = "logistic"
    tail = Tail(mu_minus=Fraction(1))
    smoothness = Fraction(1, 4)
    convex = decreasing = keeps_slope = True

    def value(self, u: Ball) -> Ball:
        return (-u).exp().log1p() if u > 0 else u.exp().log1p() - u

    def weight(self, u: Ball) -> Ball:
        return 1 / (1 + u.exp())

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
    tail = Tail()
    smoothness = None
    convex = decreasing = keeps_slope = True

    def value(self, u: Ball) -> Ball:
        return (-u).exp()

    def weight(self, u: Ball) -> Ball:
        return (-u).exp()

    def log_factor(self, u: Ball) -> Ball:
        return Ball(0)

    def log_weight(self, u: Floats) -> Floats:
        return -u

    def log_weight_slope(self, u: Floats) -> Floats:
        return np.full_like(u, -1.0)

    def factor_terms(self, order: Fraction) -> dict[Fraction, Fraction]:
        return {}


LOGISTIC: Loss = _Logistic()
EXPONENTIAL: Loss = _Exponential()


def as_loss(loss: Loss | str) -> Loss:
    """Return the loss with this name."""
    if isinstance(loss, Loss):
        return loss
    for known in (LOGISTIC, EXPONENTIAL):
        if loss == known.name:
            return known
    raise InputError(f'"{abbreviated(loss)}" is not a loss. Use logistic or exp.')
