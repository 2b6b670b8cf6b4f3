"""The ring of series in t, log t, log log t, …, each with an explicit remainder.

Like floating point, a product or a function keeps a limited number of terms. Unlike it, whatever
is dropped goes into the remainder, so the remainder is never smaller than the true one. So do
terms whose orders cannot be told apart.

A coefficient that depends on the path may be 0, or negative, on the path that was taken. The ring
never divides by one, or takes its root or logarithm, unless the caller has ``granted`` that.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from verify.errors import Inapplicable, Inconclusive
from verify.model import Horizon
from verify.numbers import Ball, rounded_up
from verify.series import coefficients as c
from verify.series import monomial as monomials
from verify.series.coefficients import Scalar
from verify.series.formula import Coefficient, Formula, enclosure, evaluated, is_symbolic
from verify.series.monomial import ONE, Cancelled, Exponent, Irrational, Monomial
from verify.series.printing import series_latex, series_text, series_to_sympy

DEFAULT_LIMIT = 8

Operand: TypeAlias = "Series | Scalar"
_Products: TypeAlias = dict[Monomial, list[tuple[Coefficient, Coefficient]]]


class Undefined(Inapplicable):
    """The expression has no real value for large t."""


class Term(NamedTuple):
    """One term of a series."""

    monomial: Monomial
    coefficient: Coefficient


@dataclass(frozen=True, eq=False)
class Series:
    """Σ coefficient·monomial + O(remainder), as t → ∞. Balls use the current precision.

    >>> t = Series.log_t(0).with_limit(3)
    >>> print((t.log() + t.log().log()).log())
    log(log(t)) + log(log(t))/log(t) - 1/2*log(log(t))^2/log(t)^2 + 1/3*log(log(t))^3/log(t)^3 + ...
    """

    terms: tuple[Term, ...] = ()
    """Largest first, and all larger than the remainder. None is proved to be zero."""
    remainder: Monomial | None = None
    """None if the terms are the whole function."""
    limit: int = field(default=0, repr=False)
    """How many terms a product or a function keeps; 0 leaves that to the other operand."""
    vouched: bool = field(default=False, repr=False)
    """Set by ``granted``. Nothing that is computed from the series inherits it."""

    @classmethod
    def of(cls, value: Operand, monomial: Monomial = ONE) -> "Series":
        """A constant, or one term."""
        if isinstance(value, Series):
            return value.scaled(c.ONE, monomial)
        number = c.coefficient(value)
        return cls(() if c.is_zero(number) else (Term(monomial, number),))

    @classmethod
    def log_t(cls, times: int = 1) -> "Series":
        """L_times: t, log t, log log t, …"""
        return cls.of(1, Monomial.log(times))

    @classmethod
    def order(cls, monomial: Monomial | None) -> "Series":
        """O(monomial)."""
        return cls((), monomial)

    @classmethod
    def combination(cls, pairs: Iterable[tuple[Scalar, "Series"]]) -> "Series":
        """Σ weight·series."""
        products: _Products = {}
        remainders, limit = [], 0
        for scalar, series in pairs:
            weight = c.coefficient(scalar)
            limit = max(limit, series.limit)
            if not c.is_zero(weight):
                remainders.append(series.remainder)
                for monomial, x in series.terms:
                    products.setdefault(monomial, []).append((weight, x))
        return _collected(products, monomials.largest(remainders), limit, len(products))

    @classmethod
    def total(cls, parts: Iterable["Series"]) -> "Series":
        """The sum."""
        return cls.combination((c.ONE, part) for part in parts)

    @property
    def size(self) -> Monomial | None:
        """The least monomial that is known to bound the series, or None if it is exactly zero."""
        return self.terms[0].monomial if self.terms else self.remainder

    def __getitem__(self, monomial: Monomial) -> Coefficient:
        return next((x for m, x in self.terms if m == monomial), c.ZERO)

    def with_limit(self, limit: int) -> "Series":
        """The same series. What is computed from it keeps ``limit`` terms."""
        return Series(self.terms, self.remainder, limit, self.vouched)

    def granted(self) -> "Series":
        """The caller answers for the first coefficient: it is not 0, and positive if it must be."""
        return replace(self, vouched=True)

    def needs_granting(self, positive: bool) -> bool:
        """Whether only the path shows that the first coefficient is not 0, or is ``positive``."""
        if self.vouched or not self.terms or not is_symbolic(x := self.terms[0].coefficient):
            return False
        return not c.never_zero(x) or (positive and c.sign(x) is None)

    def truncated(self, count: int) -> "Series":
        """The first terms, with the others in the remainder."""
        if len(self.terms) <= count:
            return self
        return Series(self.terms[:count], self.terms[count].monomial, self.limit)

    def above(self, monomial: Monomial) -> "Series":
        """The terms that are larger than ``monomial``, as an exact series."""
        return Series(tuple(x for x in self.terms if x.monomial > monomial), None, self.limit)

    def down_from(self, monomial: Monomial) -> "Series":
        """Everything but ``above(monomial)``."""
        return Series(self.terms[len(self.above(monomial).terms) :], self.remainder, self.limit)

    def scaled(self, factor: Coefficient, monomial: Monomial = ONE) -> "Series":
        """The product with one term."""
        if c.is_zero(factor):
            return Series(limit=self.limit)
        terms = tuple(Term(m * monomial, c.times(x, factor)) for m, x in self.terms)
        return Series(terms, _times(self.remainder, monomial), self.limit)

    def __add__(self, other: Operand) -> "Series":
        return Series.combination(((c.ONE, self), (c.ONE, _series(other))))

    def __sub__(self, other: Operand) -> "Series":
        return Series.combination(((c.ONE, self), (-c.ONE, _series(other))))

    def __rsub__(self, other: Scalar) -> "Series":
        return _series(other) - self

    def __neg__(self) -> "Series":
        return self.scaled(-c.ONE)

    def __mul__(self, other: Operand) -> "Series":
        return self.product(_series(other))

    def __truediv__(self, other: Operand) -> "Series":
        divisor = _series(other)
        return self * divisor.with_limit(max(self.limit, divisor.limit)) ** -1

    def __rtruediv__(self, other: Scalar) -> "Series":
        return self**-1 * other

    __radd__ = __add__
    __rmul__ = __mul__

    def product(self, other: "Series", floor: Monomial | None = None) -> "Series":
        """The product. Terms no larger than ``floor`` go into the remainder."""
        limit = max(self.limit, other.limit)
        count = limit or DEFAULT_LIMIT
        if min(len(self.terms), len(other.terms)) == 1:
            count = max(len(self.terms), len(other.terms))
        dropped = [_times(self.remainder, other.size), _times(other.remainder, self.size)]
        cut = monomials.largest([*dropped, floor])
        products: _Products = {}
        for i, (left, x) in enumerate(self.terms):
            for j, (right, y) in enumerate(other.terms):
                monomial = left * right
                # The pair (i, j) comes after at least i + j larger monomials.
                if i + j >= count or (cut is not None and monomial.key <= cut.key):
                    dropped.append(monomial)
                    break
                products.setdefault(monomial, []).append((x, y))
        return _collected(products, monomials.largest(dropped), limit, count)

    def compose(self, taylor: Callable[[int], Coefficient], start: int = 0) -> "Series":
        """Σ taylor(k)·self^k over k ≥ start, for a series that tends to zero."""
        if self.size is not None and self.size >= ONE:
            raise Cancelled("a series that should tend to zero is not known to")
        count = self.limit or DEFAULT_LIMIT
        result, power = Series(limit=self.limit), Series.of(1).with_limit(self.limit)
        for k in range(start + count):
            if k >= start:
                result = Series.combination(((c.ONE, result), (taylor(k), power))).truncated(count)
            power = power.product(self, result.remainder)
            if not power.terms and k + 1 >= start:
                break
        return result + Series.order(power.size)

    def leading(self) -> Term:
        """The first term. Raises ``Cancelled`` unless its coefficient is proved not to be zero."""
        if self.size is None:
            raise Undefined("it is exactly zero")
        if not self.terms:
            raise Cancelled(f"every term that was worked out cancels, down to O({self.remainder})")
        monomial, x = self.terms[0]
        if c.in_doubt(x):
            raise Cancelled(
                f"the coefficient of {monomial} cancels to within {rounded_up(enclosure(x))}, "
                "but is not proved to be zero"
            )
        if self.needs_granting(positive=False):
            raise Cancelled(f"the coefficient of {monomial} depends on the path, and may be 0")
        return self.terms[0]

    def _factored(self, need: str) -> tuple[Monomial, Coefficient, "Series"]:
        """m, x and ε such that the series is x·m·(1 + ε). ``need`` names what needs x > 0."""
        if self.size is None:
            raise Undefined(f"it takes {need or 'the reciprocal'} of zero")
        monomial, x = self.leading()
        if need and c.sign(x) == -1:
            raise Undefined(f"it takes {need} of a quantity that is negative for large t")
        if self.needs_granting(positive=bool(need)):
            raise Cancelled(f"it takes {need} of a quantity whose sign depends on the path")
        rest = Series(self.terms[1:], self.remainder, self.limit)
        return monomial, x, rest.scaled(c.power(x, -c.ONE), monomial**-1)

    def __pow__(self, power: Exponent) -> "Series":
        if power == 0:
            return Series.of(1).with_limit(self.limit)
        whole = not isinstance(power, Irrational) and power.denominator == 1
        if whole and power in (1, 2, 3, 4):
            return math.prod([self] * (int(monomials.approximation(power)) - 1), start=self)
        if (whole or self.size is None) and self._only_bounds(power):
            return Series((), self.size and self.size**power, self.limit)
        monomial, x, rest = self._factored("" if whole else "a root")
        p = monomials.as_coefficient(power)
        scale = _exponential(c.times(p, c.log(x))) if isinstance(p, Formula) else c.power(x, p)
        return rest.compose(binomials(p)).scaled(scale, monomial**power)

    def _only_bounds(self, power: Exponent) -> bool:
        return not self.has_leading_term and c.sign(monomials.as_coefficient(power)) == 1

    def power_of_nonnegative(self, power: Exponent) -> "Series":
        """A power of a function that is known not to be negative, so needs no leading term."""
        if self._only_bounds(power):
            return Series((), self.size and self.size**power, self.limit)
        return (self.granted() if self.has_leading_term else self) ** power

    @property
    def has_leading_term(self) -> bool:
        """Whether there is a first term, and it is proved not to be zero."""
        doubtful = not self.terms or c.in_doubt(self.terms[0].coefficient)
        return not (doubtful or self.needs_granting(positive=False))

    def sqrt(self) -> "Series":
        """The square root."""
        return self ** Fraction(1, 2)

    def log(self) -> "Series":
        """The natural logarithm."""
        monomial, x, rest = self._factored("the logarithm")
        logs = [
            (monomials.as_coefficient(e), Series.log_t(k + 1))
            for k, e in enumerate(monomial.exponents)
        ]
        logs += [(monomials.as_coefficient(r), Series.of(1, Monomial(p))) for p, r in monomial.fast]
        return Series.combination(logs) + c.log(x) + rest.log1p()

    def log1p(self) -> "Series":
        """log(1 + self), for a series that tends to zero."""
        return self.compose(lambda k: fmpq((-1) ** (k + 1), k), start=1)

    def exp(self, fast: bool = False) -> "Series":
        """The exponential, where that is again a series.

        Only the L_m, m ≥ 1, may be unbounded; and if ``fast``, rational powers of t.
        """
        if self.remainder is not None and self.remainder >= ONE:
            raise Cancelled(f"an exponent is known only to within O({self.remainder})")
        growth = ONE
        for monomial, x in self.above(ONE).terms:
            k, p = monomial.scale, monomial[0]
            if (
                fast
                and monomial == Monomial(p)
                and not (isinstance(p, Irrational) or is_symbolic(x))
            ):
                growth *= Monomial(fast=[(Fraction(p), monomials.as_exponent(x))])
                continue
            if k == 0 or monomial != Monomial.log(k) or is_symbolic(x):
                raise Inconclusive(
                    f"exp of a multiple of {monomial} is not a fixed power of t and its logarithms"
                )
            growth *= Monomial.log(k - 1, monomials.as_exponent(x))
        small = self.down_from(ONE) - self[ONE]
        return small.exp_tail(0).scaled(_exponential(self[ONE]), growth)

    def exp_tail(self, start: int) -> "Series":
        """exp(self) without its first ``start`` Taylor terms, for a series that tends to zero."""
        return self.compose(lambda k: fmpq(1, math.factorial(k)), start)

    def __abs__(self) -> "Series":
        if not self.terms:
            return self
        known = self if self.has_leading_term else self.truncated(1)
        return known.scaled(c.signum(self.terms[0].coefficient))

    def derivative(self) -> "Series":
        """d/dt. The remainder is taken to be as smooth as its monomial, and not to oscillate.

        No monomial may have a ``fast`` factor.
        """
        products: _Products = {}
        for monomial, x in self.terms:
            for k, e in enumerate(monomial.exponents):
                if e != 0:
                    lower = monomial * Monomial.slope(k + 1)
                    products.setdefault(lower, []).append((monomials.as_coefficient(e), x))
        rest = self.remainder
        remainder = None if rest is None else rest * Monomial.slope(rest.scale + 1)
        return _collected(products, remainder, self.limit, len(products))

    def differential(self, taylor: Callable[[int], Coefficient], start: int) -> "Series":
        """Σ taylor(k)·(d/dt)^k over k ≥ start, applied to the series."""
        count = self.limit or DEFAULT_LIMIT
        derivative = self
        for _ in range(start):
            derivative = derivative.derivative()
        result = derivative.scaled(taylor(start))
        for k in range(start + 1, start + count + 1):
            derivative = derivative.truncated(count).derivative()
            if monomials.largest((result.remainder, derivative.size)) == result.remainder:
                return result
            result = Series.combination(((c.ONE, result), (taylor(k), derivative)))
            result = result.truncated(max(count, len(result.above(derivative.size or ONE).terms)))
        return result + Series.order(derivative.derivative().size)

    def difference(self) -> "Series":
        """f(t + 1) − f(t), with no loss of accuracy to the subtraction."""
        return self.differential(lambda k: fmpq(1, math.factorial(k)), start=1)

    def change(self, smooth: bool = True) -> "Series":
        """The ``difference`` of any series. Unless ``smooth``, the remainder gains nothing."""

        def ratio(monomial: Monomial) -> Series:
            step = Series.of(1, monomial).log().with_limit(self.limit).difference()
            small = step.size is None or step.size < ONE
            return step.exp_tail(1) if small else step.exp(fast=True) - 1

        rest = self.remainder
        plain = smooth and not (rest and rest.fast)
        slow = tuple(term for term in self.terms if not term.monomial.fast)
        parts = [Series(slow, rest if plain else None, self.limit).difference()]
        parts += [ratio(m).scaled(x, m) for m, x in self.terms if m.fast]
        if rest and not plain:
            gain = monomials.largest([ratio(rest).size, None if smooth else ONE])
            parts.append(Series.order(_times(rest, gain)))
        return Series.total(parts)

    def shift(self) -> "Series":
        """f(t + 1)."""
        return self + self.difference()

    def integral(self) -> "Series":
        """The antiderivative that has no constant term."""
        rest = self
        terms: list[Term] = []
        while rest.terms and len(terms) < (self.limit or DEFAULT_LIMIT):
            monomial, x = rest.terms[0]
            primitive, exponent = _primitive(monomial)
            if c.in_doubt(exponent):
                break
            terms.append(Term(primitive, c.over(x, exponent)))
            unwanted = Series((terms[-1],)).derivative().terms[1:]
            rest = Series(rest.terms[1:], rest.remainder) - Series(unwanted)
        remainder = None if rest.size is None else _primitive(rest.size)[0]
        return Series(tuple(terms), remainder, self.limit)

    def summable(self) -> bool:
        """Whether Σ_t |f(t)| converges. Raises ``Cancelled`` if the series does not show it."""
        if self.size is None or self.size.summable:
            return True
        if any(not m.summable and not c.in_doubt(x) for m, x in self.terms):
            return False
        return self.leading().monomial.summable

    def term_values(self, t: Horizon, symbols: Mapping[Formula, Ball] | None = None) -> list[Ball]:
        """Each term at t, with these values for the path-dependent constants."""
        numbers = evaluated([x for _, x in self.terms], symbols or {})
        return [x * term.monomial.at(t) for x, term in zip(numbers, self.terms, strict=True)]

    def at(self, t: Horizon, symbols: Mapping[Formula, Ball] | None = None) -> Ball:
        """The sum of the terms at t. The remainder is left out."""
        return sum(self.term_values(t, symbols), arb(0))

    def to_sympy(self) -> Any:
        """The terms as a sympy expression in a positive t. The remainder is left out."""
        return series_to_sympy(self)

    def latex(self) -> str:
        """The terms in order and the remainder, as LaTeX."""
        return series_latex(self)

    def __str__(self) -> str:
        return series_text(self)

    __repr__ = __str__


def binomials(power: Coefficient) -> Callable[[int], Coefficient]:
    """The Taylor coefficients of (1 + x)^power."""
    known: list[Coefficient] = [c.ONE]

    def binomial(k: int) -> Coefficient:
        for j in range(len(known), k + 1):
            known.append(
                c.times(known[-1], c.linear(((fmpq(1, j), power), (fmpq(1 - j, j), c.ONE))))
            )
        return known[k]

    return binomial


def _exponential(x: Coefficient) -> Coefficient:
    result = c.exp(x)
    if c.in_doubt(result):
        raise Inconclusive("a constant in the expression is too extreme to compute")
    return result


def _series(x: Operand) -> Series:
    return x if isinstance(x, Series) else Series.of(x)


def _times(left: Monomial | None, right: Monomial | None) -> Monomial | None:
    return None if left is None or right is None else left * right


def _collected(products: _Products, remainder: Monomial | None, limit: int, count: int) -> Series:
    terms: list[Term] = []
    remainder = monomials.past_doubt(products, remainder)
    for monomial in sorted(products, key=lambda m: m.key, reverse=True):
        if remainder is not None and monomial.key <= remainder.key:
            break
        if len(terms) == count:
            return Series(tuple(terms), monomial, limit)
        if not c.is_zero(x := c.inner(products[monomial])):
            terms.append(Term(monomial, x))
    return Series(tuple(terms), remainder, limit)


def _primitive(monomial: Monomial) -> tuple[Monomial, Coefficient]:
    """p and e such that the derivative of p is e·monomial, up to smaller terms."""
    k = next(k for k in range(len(monomial.exponents) + 1) if monomial[k] != -1)
    return monomial / Monomial.slope(k + 1), monomials.as_coefficient(monomial[k] + 1)
