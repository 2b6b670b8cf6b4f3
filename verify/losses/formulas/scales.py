"""The orders of growth that a formula can have as v → +∞."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, total_ordering

import numpy as np
from flint import arb

from verify.losses.formulas.tape import ball_power, to_float
from verify.losses.loss import Floats
from verify.numbers import Ball, ball, to_fmpq

POWER, LOG_POWER = Fraction(0), Fraction(-1)


@total_ordering
@dataclass(frozen=True)
class Scale:
    """exp(Σ a·v^ν) · v^p · (log v)^q, ordered by growth.

    ``parts`` holds the pairs (ν, a) with ν > 0, then (POWER, p), then (LOG_POWER, q): largest
    first, and none with a zero coefficient.
    """

    parts: tuple[tuple[Fraction, Fraction], ...] = ()

    def __mul__(self, other: "Scale") -> "Scale":
        merged = dict(self.parts)
        for level, a in other.parts:
            merged[level] = merged.get(level, 0) + a
        return Scale(tuple(sorted((part for part in merged.items() if part[1]), reverse=True)))

    def __pow__(self, power: Fraction | int) -> "Scale":
        return Scale(tuple((level, a * power) for level, a in self.parts if power))

    def __truediv__(self, other: "Scale") -> "Scale":
        return self * other**-1

    def __lt__(self, other: "Scale") -> bool:
        return self._order < other._order

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.parts)

    @cached_property
    def _order(self) -> tuple[tuple[Fraction | int, ...], ...]:
        # The first part that differs decides, and an absent part lies between growth and decay.
        return (*((1, nu, a) if a > 0 else (-1, -nu, a) for nu, a in self.parts), (0,))

    @property
    def exponential(self) -> "Scale":
        """The factor exp(Σ a·v^ν) alone."""
        return Scale(tuple(part for part in self.parts if part[0] > 0))

    @property
    def decay_rate(self) -> Fraction | None:
        """μ if this is exactly exp(−μv) with μ > 0."""
        if len(self.parts) == 1 and self.parts[0][0] == 1 and self.parts[0][1] < 0:
            return -self.parts[0][1]
        return None

    def at(self, v: Ball) -> Ball:
        """The value at v."""
        value = arb(1)
        for level, a in self.parts:
            if level > 0:
                value *= (to_fmpq(a) * (v if level == 1 else ball_power(v, level))).exp()
            else:
                value *= ball_power(v if level == POWER else v.log(), a)
        return value

    def log_at(self, v: Floats) -> Floats:
        """The logarithm of the value, in floats."""
        total = np.zeros_like(v)
        for level, a in self.parts:
            base = v ** float(level) if level > 0 else np.log(v if level == POWER else np.log(v))
            total += to_float(a) * base
        return total

    def supremum(self, start: Ball) -> Ball | None:
        """A bound on the value for all v ≥ start, or None if it may still rise there."""
        if not self.parts:
            return arb(1)
        if start <= 1 and self.parts[-1][0] == LOG_POWER:
            return None

        def share(level: Fraction) -> Ball:
            if level > 0:
                return ball(level) * ball_power(start, level)
            return arb(1) if level == POWER else 1 / start.log()

        # v·(log of the scale)′ is Σ a·share. Each later share shrinks against the first as v grows,
        # so if the first outweighs the positive ones here, the scale falls from here on.
        (level, a), *later = self.parts
        slope = sum((ball(b) * share(nu) for nu, b in later if b > 0), ball(a) * share(level))
        return self.at(start).upper() if slope < 0 else None

    def __str__(self) -> str:
        def power(base: str, p: Fraction) -> str:
            power = f"^{p}" if p.denominator == 1 and p > 0 else f"^({p})"
            return base if p == 1 else base + power

        exponent = "".join(
            f"{'-' if a < 0 else '+'}{'' if abs(a) == 1 else f'{abs(a)}·'}{power('u', nu)}"
            for nu, a in self.exponential.parts
        )
        bases = {POWER: "u", LOG_POWER: "log(u)"}
        factors = [power(bases[level], a) for level, a in self.parts if level <= 0]
        return "·".join(factors + [f"exp({exponent.lstrip('+')})"] * bool(exponent)) or "1"


UNIT = Scale()


def single(level: Fraction | int, a: Fraction | int) -> Scale:
    """The scale with one part."""
    return Scale(((Fraction(level), Fraction(a)),) if a else ())
