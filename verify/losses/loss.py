"""Losses of the margin u = x·w, and the facts about them that the paper's assumptions name."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from verify.numbers import Ball, short

Floats = NDArray[np.float64]
SCALE_DIGITS = 2500
"""More than any command works to."""


@dataclass(frozen=True)
class Tail:
    """A tight exponential tail: −ℓ′(u) = scale · exp(−rate·u) · γ(u), with γ → 1.

    For large u, 1 − exp(−mu_minus·u) ≤ γ(u) ≤ 1 + exp(−mu_plus·u). None means that any μ will do.
    """

    rate: Fraction = Fraction(1)
    scale: Fraction | Ball = Fraction(1)
    """A ball of ``SCALE_DIGITS`` digits if it is irrational."""
    mu_plus: Fraction | None = None
    mu_minus: Fraction | None = None

    def __str__(self) -> str:
        plus, minus = (f"= {mu}" if mu else "arbitrary" for mu in (self.mu_plus, self.mu_minus))
        return f"a = {self.rate}, c = {short(self.scale, 10)}, μ₊ {plus}, μ₋ {minus}"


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

    is_exponential = False
    """Whether ℓ is c·exp(−a·u), which has no β and a step bound of its own."""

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
    def bend(self, u: Ball) -> Ball:
        """ℓ″(u)."""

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

        >>> from verify.losses import LOGISTIC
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

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Loss) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name
