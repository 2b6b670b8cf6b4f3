"""Real functions of u as sums of products, with exact derivatives and only safe simplifications.

Every operation takes time bounded by the size of its operands, and that size has a limit. Rules
assume that each logarithm and fractional power has a positive argument; the caller proves it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeAlias

from flint import fmpz

from verify.errors import InputError

MAX_POWER = 1000
_MAX_BITS = 4000
_MAX_SIZE = 100_000
_ONE = Fraction(1)


class Atom(NamedTuple):
    """A factor: u, a function of ``inner``, or ``inner`` itself as the base of a power."""

    kind: Literal["u", "base", "exp", "log", "sin", "cos"]
    inner: "Formula"


Product: TypeAlias = tuple[tuple[Atom, Fraction], ...]
"""Atoms with their exponents. There is at most one exp, and its exponent is 1."""


@dataclass(frozen=True, order=True)
class Formula:
    """A sum of products with rational coefficients. Equal keys mean equal terms."""

    key: str
    terms: tuple[tuple[Product, Fraction], ...] = field(compare=False, repr=False)

    def __add__(self, other: "Formula") -> "Formula":
        return _sum(self.terms + other.terms)

    def __neg__(self) -> "Formula":
        return _sum((product, -c) for product, c in self.terms)

    def __sub__(self, other: "Formula") -> "Formula":
        return self + -other

    def __mul__(self, other: "Formula") -> "Formula":
        # Only constants and exponentials are multiplied out: doing more would add cancellation.
        for scale, rest in ((self, other), (other, self)):
            if len(scale.terms) <= 1 and all(a.kind == "exp" for p, _ in scale.terms for a, _ in p):
                products = (_term(p + q, c * d) for p, c in scale.terms for q, d in rest.terms)
                return _sum(term for product in products for term in product.terms)
        (p, c), (q, d) = self._as_term(), other._as_term()
        return _term(p + q, c * d)

    def __pow__(self, power: Fraction | int) -> "Formula":
        power = Fraction(power)
        if abs(power) > MAX_POWER:
            raise InputError(f"the formula has a power past the limit of ±{MAX_POWER}.")
        if not self.terms:
            if power <= 0:
                raise InputError("the formula divides by zero.")
            return self
        product, c = self._as_term()
        if power.denominator == 1:
            return _term([(atom, p * power) for atom, p in product], c**power.numerator)
        if c < 0 or not all(_factor_sign(atom, _ONE) == 1 for atom, _ in product):
            return _term([(Atom("base", self), power)], _ONE)
        return _root(c, power) * _term([(atom, p * power) for atom, p in product], _ONE)

    def _as_term(self) -> tuple[Product, Fraction]:
        return self.terms[0] if len(self.terms) == 1 else (((Atom("base", self), _ONE),), _ONE)

    @property
    def rational(self) -> Fraction | None:
        """The value, if the formula is a rational constant."""
        if any(product for product, _ in self.terms):
            return None
        return self.terms[0][1] if self.terms else Fraction(0)

    @property
    def summands(self) -> list["Formula"]:
        """Each term as a formula."""
        return [_sum([term]) for term in self.terms]

    @cached_property
    def varies(self) -> bool:
        """Whether u occurs."""
        return any(a.kind == "u" or a.inner.varies for p, _ in self.terms for a, _ in p)

    @cached_property
    def derivative(self) -> "Formula":
        """The derivative with respect to u."""
        total = ZERO
        for product, c in self.terms:
            for i, (atom, power) in enumerate(product):
                others = (*product[:i], (atom, power - 1), *product[i + 1 :])
                total += _term(others, c * power) * _slope(atom)
        return total

    @cached_property
    def evident_sign(self) -> int | None:
        """1 if the form shows that the value is always positive, 0 if never negative, else None."""
        strict = False
        for product, c in self.terms:
            sign, vanishes = (1 if c > 0 else -1), False
            for atom, power in product:
                factor = _factor_sign(atom, power)
                if factor is None:
                    return None
                sign, vanishes = sign * (factor or 1), vanishes or factor == 0
            if sign < 0:
                return None
            strict = strict or not vanishes
        return int(strict)

    def guess_at_infinity(self) -> "Formula":
        """A constant: the formula without its terms in u or in an exponential of u."""
        total = ZERO
        for product, c in self.terms:
            term = constant(c)
            for atom, power in product:
                inner = ZERO if atom.kind == "u" else atom.inner.guess_at_infinity()
                if (
                    atom.kind == "u"
                    or (atom.kind == "exp" and atom.inner.varies)
                    or not inner.terms
                ):
                    term = ZERO
                else:
                    term *= (inner if atom.kind == "base" else apply(atom.kind, inner)) ** power
            total += term
        return total

    def towards(self, direction: int) -> "Formula":
        """The same function, with each sum's dominant exponential at ±∞ taken outside it.

        So log(1 + exp(u)) − u becomes log(1 + exp(−u)), which does not cancel at large u.
        """
        total = ZERO
        for product, c in self.terms:
            term = constant(c)
            for atom, power in product:
                term *= _atom_towards(atom, power, direction)
            total += term
        return total


def _sum(terms: Iterable[tuple[Product, Fraction]]) -> Formula:
    merged: dict[Product, Fraction] = {}
    for product, c in terms:
        merged[product] = merged.get(product, 0) + c
    kept = tuple(sorted((product, c) for product, c in merged.items() if c))
    numbers = [n for product, c in kept for n in (c, *(power for _, power in product))]
    if any(max(abs(n.numerator), n.denominator).bit_length() > _MAX_BITS for n in numbers):
        raise InputError("the formula has a constant past the limit of about 1,200 digits.")
    key = "+".join(
        str(c) + "".join(f"*{atom.kind}({atom.inner.key})^{power}" for atom, power in product)
        for product, c in kept
    )
    if len(key) > _MAX_SIZE:
        raise InputError("the formula or its derivatives are too large. Simplify it.")
    return Formula(key, kept)


def _term(factors: Iterable[tuple[Atom, Fraction]], c: Fraction) -> Formula:
    powers: dict[Atom, Fraction] = {}
    exponent = ZERO
    for atom, power in factors:
        if atom.kind == "exp":
            exponent += _sum((product, d * power) for product, d in atom.inner.terms)
        else:
            powers[atom] = powers.get(atom, 0) + power
    if exponent.terms:
        powers[Atom("exp", exponent)] = _ONE
    product = tuple(sorted((atom, power) for atom, power in powers.items() if power))
    if any(abs(power) > 2 * MAX_POWER for _, power in product):
        raise InputError(f"the formula has a power past the limit of ±{MAX_POWER}.")
    if len(product) == 1 and product[0][0].kind == "base" and product[0][1] == 1:
        return _sum((inner, c * d) for inner, d in product[0][0].inner.terms)
    return _sum([(product, c)])


def constant(value: Fraction | int) -> Formula:
    """The formula with this value."""
    return _sum([((), Fraction(value))])


ZERO, ONE = constant(0), constant(1)
U = _sum([(((Atom("u", ZERO), _ONE),), _ONE)])


def exact_power(base: Fraction, power: Fraction) -> Fraction | None:
    """A positive rational to a rational power, if that is rational."""
    if base == 1 or power.denominator > MAX_POWER:
        return _ONE if base == 1 else None
    top, bottom = (int(fmpz(n).root(power.denominator)) for n in base.as_integer_ratio())
    root = Fraction(top, bottom)
    return root**power.numerator if root**power.denominator == base else None


def _root(base: Fraction, power: Fraction) -> Formula:
    value = exact_power(base, power)
    return constant(value) if value else _term([(Atom("base", constant(base)), power)], _ONE)


def apply(kind: Literal["exp", "log", "sin", "cos"], inner: Formula) -> Formula:
    """One of the basic functions, of a formula."""
    if kind == "log" and len(inner.terms) == 1:
        product, c = inner.terms[0]
        if c > 0 and all(_factor_sign(atom, _ONE) == 1 for atom, _ in product):
            return sum((constant(p) * _log_of(atom) for atom, p in product), _log_of_rational(c))
    return _term([(Atom(kind, inner), _ONE)], _ONE)


def _log_of_rational(c: Fraction) -> Formula:
    if c == 1:
        return ZERO
    return _term([(Atom("log", constant(max(c, 1 / c))), _ONE)], _ONE if c > 1 else -_ONE)


def _log_of(atom: Atom) -> Formula:
    if atom.kind == "exp":
        return atom.inner
    return _term([(Atom("log", _term([(atom, _ONE)], _ONE)), _ONE)], _ONE)


def _slope(atom: Atom) -> Formula:
    kind, inner = atom
    if kind == "u":
        return ONE
    if kind == "base" or not inner.varies:
        return inner.derivative
    if kind == "log":
        return inner**-1 * inner.derivative
    if kind == "cos":
        return -apply("sin", inner) * inner.derivative
    return apply("cos" if kind == "sin" else "exp", inner) * inner.derivative


@lru_cache(maxsize=4096)
def _factor_sign(atom: Atom, power: Fraction) -> int | None:
    """1 or −1 if the power has that strict sign, 0 if it is never negative, else None."""
    if atom.kind == "exp" or power.denominator > 1:
        return 1
    sign = None
    if atom.kind in ("base", "log"):
        inner = atom.inner - ONE if atom.kind == "log" else atom.inner
        sign = -1 if (-inner).evident_sign == 1 else inner.evident_sign
    return sign if power.numerator % 2 else abs(sign or 0)


def _atom_towards(atom: Atom, power: Fraction, direction: int) -> Formula:
    kind, inner = atom.kind, atom.inner.towards(direction)
    if kind == "u":
        return U**power
    if kind not in ("base", "log"):
        return apply(kind, inner) ** power
    scale = _dominant(inner, direction)
    rest = scale**-1 * inner
    if kind == "base":
        return scale**power * rest**power
    return (apply("log", scale) + apply("log", rest)) ** power


def _dominant(formula: Formula, direction: int) -> Formula:
    """The positive multiple of exp(k·u + b), among the terms, that grows fastest."""
    best: tuple[tuple[Fraction, bool], Formula] | None = None
    for product, c in formula.terms:
        exponential = [(atom, power) for atom, power in product if atom.kind == "exp"]
        rate = exponential[0][0].inner.derivative.rational if exponential else Fraction(0)
        if rate is not None:
            bare = len(exponential) == len(product)
            if best is None or (direction * rate, bare) > best[0]:
                best = (direction * rate, bare), _term(exponential, abs(c) if bare else _ONE)
    return best[1] if best else ONE
