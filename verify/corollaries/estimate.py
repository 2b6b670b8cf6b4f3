"""Functions of t that are known by their first terms and a bound on the rest.

The ring of ``verify.series`` serves one problem, where a coefficient is zero or is not. Here a
coefficient is a formula that may vanish on some problems, and the theorems give limits with no
rate, so the rest may be a little-o. Each operation returns what is true on every problem, or
raises ``Inconclusive``. In particular, its result has a value for all large t.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import sympy as sp

from verify.corollaries.constants import (
    ANY,
    NEGATIVE,
    POSITIVE,
    ZERO,
    Constant,
    Signs,
    exponential,
    raised,
    signs,
    text_of,
    tidied,
)
from verify.errors import Inconclusive
from verify.series.monomial import ONE, Monomial

_MOST_TERMS = 4


class Size(NamedTuple):
    """O(monomial) if it is ``reached``, and else o(monomial). The weaker bound is the greater."""

    monomial: Monomial
    reached: bool

    def times(self, other: "Size") -> "Size":
        """The size of a product."""
        return Size(self.monomial * other.monomial, self.reached and other.reached)


VANISHING = Size(ONE, False)
Term = tuple[Monomial, Constant]


@dataclass(frozen=True)
class Estimate:
    """Σ coefficient·monomial, largest first, and a rest. Build one with ``estimate``."""

    terms: tuple[Term, ...]
    rest: Size | None
    """None if the terms are all."""
    nonnegative: bool = False
    """Whether it is at least 0 for a reason that its terms may not show."""

    @property
    def size(self) -> Size | None:
        """A bound on the whole, or None if it is 0."""
        return Size(self.terms[0][0], True) if self.terms else self.rest

    @property
    def floor(self) -> Monomial | None:
        """A monomial that is O of it: the first whose coefficient never vanishes."""
        return next((monomial for monomial, c in self.terms if 0 not in signs(c)), None)

    @property
    def signs(self) -> Signs:
        """The signs that it can take at large t. A term counts if all before it can vanish."""
        found: Signs = frozenset()
        for _, coefficient in self.terms:
            own = signs(coefficient)
            found |= own - ZERO
            if 0 not in own:
                break
        else:
            found |= ANY if self.rest else ZERO
        return found - NEGATIVE if self.nonnegative else found

    def cut(self, count: int) -> "Estimate":
        """The same with at most so many terms."""
        if len(self.terms) <= count:
            return self
        return replace(self, terms=self.terms[:count], rest=Size(self.terms[count][0], True))

    def __add__(self, other: "Estimate") -> "Estimate":
        both = -1 not in self.signs | other.signs
        return estimate(self.terms + other.terms, self.rest, other.rest, nonnegative=both)

    def __neg__(self) -> "Estimate":
        return Estimate(tuple((m, -c) for m, c in self.terms), self.rest)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + -other

    def __mul__(self, other: "Estimate") -> "Estimate":
        terms = [(m * n, a * b) for m, a in self.terms for n, b in other.terms]
        pairs = (self.rest, other.size), (other.rest, self.size)
        rests = [a.times(b) for a, b in pairs if a and b]
        return estimate(terms, *rests, nonnegative=-1 not in self.signs | other.signs)

    def __abs__(self) -> "Estimate":
        if -1 not in self.signs:
            return self
        if 1 not in self.signs:
            return replace(-self, nonnegative=True)
        first = self.cut(1)
        if not all(c.free_symbols for _, c in first.terms):
            first = self.cut(0)  # No ball gave this number's sign.
        return estimate([(m, sp.Abs(c)) for m, c in first.terms], first.rest, nonnegative=True)

    def __pow__(self, power: Fraction) -> "Estimate":
        p, whole = sp.Rational(power.numerator, power.denominator), power.denominator == 1
        if self.terms and signs(self.terms[0][1]) in (POSITIVE, *[NEGATIVE] * whole):
            monomial, coefficient, small = self._factored()
            first = term(raised(coefficient, p), monomial**power)
            return first * _taylor(small, [1, p, p * (p - 1) / 2], exact=power in (1, 2))
        if power <= 0 or not (whole or -1 not in self.signs):
            raise self._no_value()
        if power in (1, 2):
            return self if power == 1 else replace(self * self, nonnegative=True)
        # The power is continuous, so it keeps a limit even where that is 0.
        one = self.cut(1)
        terms = [(m**power, raised(c, p)) for m, c in one.terms]
        rest = one.rest and (
            Size(terms[0][0], False) if terms else Size(one.rest.monomial**power, one.rest.reached)
        )
        return estimate(terms, rest, nonnegative=power % 2 == 0 or -1 not in self.signs)

    def log(self) -> "Estimate":
        """Its logarithm, if its first coefficient is always positive."""
        if not self.terms or signs(self.terms[0][1]) != POSITIVE:
            raise self._no_value()
        monomial, coefficient, small = self._factored()
        logs = [(Monomial.log(k + 1), sp.Rational(e)) for k, e in enumerate(monomial.exponents)]
        first = estimate([*logs, (ONE, sp.log(coefficient))])
        return first + _taylor(small, [0, 1, sp.Rational(-1, 2)])

    def exp(self) -> "Estimate":
        """Its exponential, if it is the logarithm of a term, plus o(1)."""
        if self.rest and self.rest > VANISHING:
            raise Inconclusive("the theorems do not give an exponent to within o(1)")
        first = term(1)
        for monomial, c in self.terms:
            depth = len(monomial.exponents) - 1
            if monomial == ONE:
                first *= term(exponential(c))
            elif depth > 0 and monomial == Monomial.log(depth) and c.is_Rational:
                first *= term(1, Monomial.log(depth - 1, Fraction(c.p, c.q)))
            elif monomial > ONE:
                raise Inconclusive("an exponential is not a fixed power of t and its logarithms")
        small = estimate([(m, c) for m, c in self.terms if m < ONE], self.rest)
        return first * _taylor(small, [1, 1, sp.Rational(1, 2)])

    def _factored(self) -> tuple[Monomial, Constant, "Estimate"]:
        """m, c and u for which it is c·m·(1 + u), given that c never vanishes."""
        (monomial, coefficient), *others = self.terms
        inverse = term(raised(coefficient, sp.S.NegativeOne), monomial**-1)
        return monomial, coefficient, Estimate(tuple(others), self.rest) * inverse

    def _no_value(self) -> Inconclusive:
        why = "the theorems give no first term for its argument"
        if self.terms:
            why = f"the coefficient {text_of(self.terms[0][1])} is not known to be positive"
        return Inconclusive(f"a quotient, root or logarithm may have no value: {why}")


def estimate(terms: Iterable[Term], *rests: Size | None, nonnegative: bool = False) -> Estimate:
    """The sum of these terms and rests."""
    rest = max(filter(None, rests), default=None)
    sums: dict[Monomial, Constant] = {}
    for monomial, coefficient in terms:
        if rest is None or Size(monomial, True) > rest:
            sums[monomial] = sums.get(monomial, 0) + coefficient
    ordered = ((monomial, tidied(sums[monomial])) for monomial in sorted(sums, reverse=True))
    return Estimate(tuple(x for x in ordered if x[1] != 0), rest, nonnegative).cut(_MOST_TERMS)


def term(coefficient: Constant, monomial: Monomial = ONE) -> Estimate:
    """Exactly coefficient·monomial."""
    return estimate([(monomial, coefficient)])


def limit(coefficient: Constant, monomial: Monomial = ONE, nonnegative: bool = False) -> Estimate:
    """(coefficient + o(1))·monomial."""
    return estimate([(monomial, coefficient)], Size(monomial, False), nonnegative=nonnegative)


def _taylor(small: Estimate, weights: Sequence[Constant], exact: bool = False) -> Estimate:
    """A smooth function of what tends to 0, from its first three Taylor coefficients."""
    size = small.size
    rest = None if exact or size is None else size.times(size).times(size)
    first, slope, bend = map(term, weights)
    return first + slope * small + bend * small * small + Estimate((), rest)
