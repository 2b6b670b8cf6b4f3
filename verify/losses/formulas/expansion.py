"""Expansions of a formula at ±∞, with a remainder that is bounded on a whole half-line."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.losses.formulas.algebra import Atom, Formula, apply, exact_power
from verify.losses.formulas.scales import LOG_POWER, POWER, UNIT, Scale, single
from verify.losses.formulas.tape import Tape, ball_power
from verify.numbers import Ball, ball, rational, to_fmpq

Term: TypeAlias = tuple[Scale, Any]
"""A scale and its coefficient: an exact fmpq, or a ball that does not hold zero."""


class Unexpandable(Exception):
    """No expansion was found. The message says why."""


class Cancelled(Unexpandable):
    """More terms might help."""


class _TooNear(Exception):
    """The half-line must start further out."""


@dataclass(frozen=True)
class Expansion:
    """For every v ≥ start, the function is within ``error`` of the sum of ``terms``."""

    start: Ball
    terms: tuple[Term, ...]
    """Largest first, and none of a smaller scale than the error."""
    error: Term | None

    @property
    def size(self) -> Scale | None:
        """The function is O(size). None means that it is zero."""
        return self.terms[0][0] if self.terms else self.error[0] if self.error else None

    @property
    def vanishes(self) -> bool:
        """Whether the function tends to 0."""
        return self.size is None or self.size < UNIT

    def rest(self, kept: int, unit: Scale, start: Ball) -> Ball:
        """A bound for all v ≥ start on what follows the first ``kept`` terms, over ``unit``."""
        total = arb(0) if start >= self.start else arb("inf")
        for scale, c in self.terms[kept:] + ((self.error,) if self.error else ()):
            bound = (scale / unit).supremum(start)
            if bound is None:
                return arb("inf")
            total += abs(arb(c)) * bound
        return total.upper()

    def relative(self, start: Ball) -> Ball:
        """Enclose the function over its first term's scale, for all v ≥ start."""
        scale, c = self.terms[0]
        return arb(c) + arb(0, self.rest(1, scale, start))


def expand(formula: Formula, direction: int, length: int) -> Expansion:
    """Expand ``formula`` at u = direction·v, keeping up to ``length`` terms at each step."""
    for exponent in range(-20, 100, 2):
        try:
            return _Expander(direction, arb(2) ** exponent, length).formula(formula)
        except _TooNear:
            continue
    raise Unexpandable("no term of some sum outweighs the others")


class _Expander:
    def __init__(self, direction: int, start: Ball, length: int) -> None:
        self.direction, self.start, self.length = direction, start, length
        self.known: dict[object, Expansion] = {}

    def collect(self, terms: Iterable[Term], errors: Iterable[Term | None] = ()) -> Expansion:
        """Merge like terms, and fold all but the leading ones into a single error."""
        merged: dict[Scale, Any] = {}
        for scale, c in terms:
            merged[scale] = merged[scale] + c if scale in merged else c
        loose = [error for error in errors if error]
        loose += [(s, c) for s, c in merged.items() if not (c == 0 or c > 0 or c < 0)]
        floor = max((scale for scale, _ in loose), default=None)
        sure = sorted(((s, c) for s, c in merged.items() if c > 0 or c < 0), reverse=True)
        kept = [term for term in sure[: self.length] if floor is None or term[0] >= floor]
        loose += sure[len(kept) :]
        if not loose:
            return Expansion(self.start, tuple(kept), None)
        top = max(scale for scale, _ in loose)
        bound = self.bound(Expansion(self.start, tuple(loose), None), top)
        return Expansion(self.start, tuple(kept), (top, bound))

    def bound(self, x: Expansion, unit: Scale) -> Ball:
        bound = x.rest(0, unit, self.start)
        if not bound.is_finite():
            raise _TooNear
        return bound

    def term(self, c: Any, scale: Scale = UNIT) -> Expansion:
        return self.collect([(scale, c)])

    def add(self, parts: list[Expansion]) -> Expansion:
        return self.collect((t for x in parts for t in x.terms), (x.error for x in parts))

    def multiply(self, x: Expansion, y: Expansion) -> Expansion:
        errors = [
            (a.error[0] * b.size, a.error[1] * self.bound(b, b.size))
            for a, b in ((x, y), (y, x))
            if a.error and b.size is not None
        ]
        return self.collect(((s * t, c * d) for s, c in x.terms for t, d in y.terms), errors)

    def formula(self, formula: Formula) -> Expansion:
        if formula not in self.known:
            parts = []
            for product, c in formula.terms:
                part = self.term(to_fmpq(c))
                for factor in product:
                    if factor not in self.known:
                        self.known[factor] = self.power(self.atom(factor[0]), factor[1])
                    part = self.multiply(part, self.known[factor])
                parts.append(part)
            self.known[formula] = self.add(parts)
        return self.known[formula]

    def atom(self, atom: Atom) -> Expansion:
        kind, inner = atom
        if kind == "u":
            return self.term(fmpq(self.direction), single(POWER, 1))
        if kind == "base":
            return self.formula(inner)
        if not inner.varies:
            value = arb(Tape(apply(kind, inner))(arb(0)))
            if not value.is_finite():
                raise Unexpandable("a constant is too large")
            return self.term(value)
        if kind in ("sin", "cos"):
            return self.collect([], [(UNIT, arb(1))])
        return (self.exp if kind == "exp" else self.log)(self.formula(inner))

    def power(self, x: Expansion, power: Fraction) -> Expansion:
        if power.denominator == 1 and 1 <= power <= 4:
            return x if power == 1 else self.multiply(x, self.power(x, power - 1))
        scale, c, small = self.split(x, positive=power.denominator > 1)
        exact = None if isinstance(c, arb) else _rational_power(rational(c), power)
        lead = ball_power(arb(c), power) if exact is None else to_fmpq(exact)

        def binomial(k: int) -> Fraction:
            return math.prod(((power - i) / (i + 1) for i in range(k)), start=Fraction(1))

        def factor(s: Ball) -> Ball:
            return ball_power(1 + (s if power > self.length else -s), power - self.length)

        return self.multiply(self.term(lead, scale**power), self.taylor(small, binomial, factor))

    def log(self, x: Expansion) -> Expansion:
        scale, c, small = self.split(x, positive=True)
        terms: list[Term] = [] if c == 1 else [(UNIT, arb(c).log())]
        for level, a in scale.parts:
            if level == LOG_POWER:
                raise Unexpandable("it has a logarithm of a logarithm")
            if level == POWER and self.start <= 1:
                raise _TooNear  # every scale must be positive, and log v is not yet
            terms.append((single(POWER, level) if level else single(LOG_POWER, 1), to_fmpq(a)))
        series = self.taylor(
            small,
            lambda k: Fraction(-((-1) ** k), k) if k else Fraction(0),
            lambda s: ball_power(1 - s, Fraction(-self.length)),
        )
        return self.add([self.collect(terms), series])

    def exp(self, x: Expansion) -> Expansion:
        if x.error and x.error[0] > UNIT:
            raise Cancelled("an exponent is not known closely enough")
        lead: fmpq | arb = fmpq(1)
        scale = UNIT
        for part, c in x.terms:
            if part == UNIT:
                lead = arb(c).exp()
            elif part > UNIT:
                scale *= _exponential_of(part, c)
        small = Expansion(self.start, tuple(t for t in x.terms if t[0] < UNIT), x.error)
        series = self.taylor(small, lambda k: Fraction(1, math.factorial(k)), arb.exp)
        return self.multiply(self.term(lead, scale), series)

    def split(self, x: Expansion, positive: bool) -> tuple[Scale, Any, Expansion]:
        """Write x as c·scale·(1 + small), where |small| < 1."""
        if not x.terms:
            raise Cancelled("the leading terms of a sum cancel, or it oscillates")
        (scale, c), *others = x.terms
        if positive and not c > 0:
            raise Unexpandable("a root or logarithm has a negative argument")
        rest = Expansion(self.start, tuple(others), x.error)
        small = self.multiply(rest, self.term(1 / c, scale**-1))
        if not self.bound(small, UNIT) < 1:
            raise _TooNear
        return scale, c, small

    def taylor(
        self, x: Expansion, coefficient: Callable[[int], Fraction], factor: Callable[[Ball], Ball]
    ) -> Expansion:
        """Σ coefficient(k)·x^k, with Lagrange's remainder.

        For |x| ≤ s, the derivative of order ``length`` is at most factor(s) times its value at 0.
        """
        parts = [self.term(to_fmpq(coefficient(0)))]
        if x.size is None:
            return parts[0]
        largest = self.bound(x, UNIT)
        if x.vanishes and not 2 * largest < 1:
            raise _TooNear
        power = x
        for k in range(1, self.length):
            parts.append(self.multiply(power, self.term(to_fmpq(coefficient(k)))))
            power = self.multiply(power, x)
        if last := abs(coefficient(self.length)):
            size = x.size**self.length
            bound = ball(last) * factor(largest) * self.bound(power, size)
            parts.append(self.collect([], [(size, bound)]))
        return self.add(parts)


def _rational_power(c: Fraction, power: Fraction) -> Fraction | None:
    return c**power.numerator if power.denominator == 1 else exact_power(c, power)


def _exponential_of(scale: Scale, c: Any) -> Scale:
    """exp(c·scale), for a scale that grows."""
    if isinstance(c, arb):
        raise Unexpandable("an exponent grows at a rate that is not known to be rational")
    if scale == single(LOG_POWER, 1):
        return single(POWER, rational(c))
    if len(scale.parts) == 1 and scale.parts[0][0] == POWER:
        return single(scale.parts[0][1], rational(c))
    raise Unexpandable(f"an exponent grows like {scale}, which is not a power of u")
