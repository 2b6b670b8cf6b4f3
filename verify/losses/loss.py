"""Losses of the margin u = x·w, and the facts about them that the paper's assumptions name."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import ctx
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

    def __str__(self) -> str:
        plus, minus = (f"= {mu}" if mu else "arbitrary" for mu in (self.mu_plus, self.mu_minus))
        return f"a = {self.rate}, c = {self.scale}, μ₊ {plus}, μ₋ {minus}"


@dataclass(frozen=True)
class Property:
    """Whether a loss has a property: True or False where that is proved, and None if not known."""

    name: str
    holds: bool | None
    detail: str
    """The constants where it holds, and otherwise the reason."""

    def __str__(self) -> str:
        answer = {True: "yes", False: "no", None: "not known"}[self.holds]
        return f"{self.name}: {answer}" + (f" ({self.detail})" if self.detail else "")


_PROPERTIES = {
    "decreasing": "positive and decreasing to 0",
    "keeps_slope": "slope stays below 0 at −∞",
    "smoothness": "β-smooth",
    "tail": "tight exponential tail",
    "convex": "convex",
}


class Loss(ABC):
    """A loss ℓ(u). Losses are equal when their names are, and ``as_loss(name)`` restores one."""

    name: str
    formula: str
    """ℓ as text in u."""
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

    @property
    def vanishes(self) -> bool:
        """Whether it is known that ℓ(u) → 0 as u → +∞."""
        return self.decreasing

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
        """Every term c·exp(−μu) of γ(u) − 1 with μ < ``order``, as {μ: c}.

        Raises ``Inconclusive`` if a term of another form, such as u·exp(−u), is that large.
        """

    def describe(self) -> tuple[Property, ...]:
        """The four properties that the paper assumes, then convexity, which it does not.

        >>> print(LOGISTIC.describe()[2])
        β-smooth: yes (β = 1/4)
        """
        constants = {"smoothness": f"β = {self.smoothness}", "tail": str(self.tail)}
        findings = {key: self._finding(key) for key in _PROPERTIES}
        return tuple(
            Property(_PROPERTIES[key], holds, constants.get(key, "") if holds else reason)
            for key, (holds, reason) in findings.items()
        )

    def _finding(self, key: str) -> tuple[bool | None, str]:
        """Whether the property behind this attribute holds, and the reason if it may not."""
        return (True if getattr(self, key) else None), ""

    def __reduce__(self) -> tuple[object, ...]:
        return as_loss, (self.name,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Loss) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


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

    def value(self, u: Ball) -> Ball:
        return _exp(-u).log1p() if u > 0 else u.exp().log1p() - u

    def weight(self, u: Ball) -> Ball:
        return 1 / (1 + _exp(u))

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
    convex = decreasing = keeps_slope = True

    def value(self, u: Ball) -> Ball:
        return _exp(-u)

    def weight(self, u: Ball) -> Ball:
        return _exp(-u)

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


def as_loss(loss: object) -> Loss:
    """The loss with this name, this formula in u, or this sympy expression in one symbol.

    The names are logistic, exp, sigmoid, poly-P for a tail u^(−P), and stretched-NU for a tail
    exp(−u^NU). ``describe`` tells which of the paper's assumptions the result is proved to meet.

    >>> print(as_loss("3*log(1 + exp(-2*u))").tail)
    a = 2, c = 6, μ₊ arbitrary, μ₋ = 2
    """
    if isinstance(loss, Loss):
        return loss
    names = {"logistic": LOGISTIC, "exp": EXPONENTIAL, "exponential": EXPONENTIAL}
    if isinstance(loss, str) and loss.strip().lower() in names:
        return names[loss.strip().lower()]

    from verify.losses.formulas.custom import named_loss
    from verify.losses.formulas.grammar import sympy_text

    if not isinstance(loss, str) and not hasattr(loss, "free_symbols"):
        raise InputError(
            f"{abbreviated(repr(loss))} is not a loss. Give a name, a formula in u as text, "
            "or a sympy expression."
        )
    return named_loss(loss if isinstance(loss, str) else sympy_text(loss))
