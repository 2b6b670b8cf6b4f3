"""Products of powers of t, log t, log log t, …, ordered by how fast they grow."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, total_ordering
from itertools import pairwise, zip_longest
from typing import TypeAlias, cast

from flint import arb

from verify.errors import Inconclusive
from verify.model import Horizon
from verify.numbers import Ball, rational, rational_text, significant, to_fmpq
from verify.series import coefficients
from verify.series.formula import Coefficient, Formula, Kind, enclosure
from verify.series.identity import as_rational

_SHOWN_DIGITS = 8
_HUGE = 10**300
_SHORT = 10**30
"""Denominators up to this are looked for."""


class Cancelled(Inconclusive):
    """A leading term is needed and none is known. More terms or digits may find it."""


@total_ordering
@dataclass(frozen=True, eq=False)
class Irrational:
    """An exponent offset + Σ weight·λ, which is not known to be rational.

    Two are equal if that is proved, however they are written. ``<`` goes by their midpoints, so it
    only proposes an order, which ``envelope`` then tests.
    """

    offset: Fraction
    weights: frozenset[tuple[Formula, Fraction]]

    def __add__(self, other: "Exponent") -> "Exponent":
        if not isinstance(other, Irrational):
            return Irrational(self.offset + other, self.weights) if other else self
        merged = dict(self.weights)
        for atom, weight in other.weights:
            merged[atom] = merged.get(atom, 0) + weight
        rest = Irrational(Fraction(0), frozenset(pair for pair in merged.items() if pair[1]))
        exact = rest._as_rational()
        offset = self.offset + other.offset
        return Irrational(offset, rest.weights) if exact is None else offset + exact

    def _as_rational(self) -> Fraction | None:
        """The ball says when a proof is worth looking for."""
        if len(self.weights) < 2:
            return None if self.weights else self.offset
        if abs(self.midpoint.limit_denominator(_SHORT) - self.midpoint) > self.radius:
            return None
        exact = as_rational(as_coefficient(self))
        return None if exact is None else rational(exact)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Irrational):
            return False
        if self.weights == other.weights:
            return self.offset == other.offset
        return _difference(self.weights, other.weights) == other.offset - self.offset

    def __lt__(self, other: "Exponent") -> bool:
        return self.midpoint < approximation(other)

    def __hash__(self) -> int:
        return hash(_rough(self.midpoint))

    def __mul__(self, other: "Exponent") -> "Exponent":
        if isinstance(other, Irrational):
            return as_exponent(coefficients.times(as_coefficient(self), as_coefficient(other)))
        weights = frozenset((atom, weight * other) for atom, weight in self.weights)
        return Irrational(self.offset * other, weights) if other else 0

    def __neg__(self) -> "Exponent":
        return self * -1

    @cached_property
    def midpoint(self) -> Fraction:
        """A rational in its ball. Sums of exponents have the sums of their midpoints."""
        parts = (to_fmpq(w) * x.value.mid().fmpq() for x, w in self.weights)
        return rational(sum(parts, to_fmpq(self.offset)))

    @cached_property
    def radius(self) -> Fraction:
        """How far it can be from its midpoint."""
        return rational(sum(abs(to_fmpq(w)) * x.value.rad().fmpq() for x, w in self.weights))

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The ends of its ball, roughly."""
        return _rough(self.midpoint - self.radius), _rough(self.midpoint + self.radius)

    __radd__ = __add__
    __rmul__ = __mul__


Exponent: TypeAlias = int | Fraction | Irrational


@lru_cache(maxsize=256)
def _difference(*weights: frozenset[tuple[Formula, Fraction]]) -> Exponent:
    left, right = (Irrational(Fraction(0), one) for one in weights)
    return left + -right


def as_exponent(x: Coefficient) -> Exponent:
    """The exponent with this value, which must not depend on the path."""
    if (exact := as_rational(x)) is not None or type(x) is not Formula:
        return rational(exact)
    if not x.value.is_finite():
        raise Inconclusive("an exponent in the expression is too extreme to compute")
    if x.kind is not Kind.SUM:
        return Irrational(Fraction(0), frozenset({(x, Fraction(1))}))
    weights = zip(cast(tuple[Formula, ...], x.parts), map(rational, x.data[1]), strict=True)
    return Irrational(rational(x.data[0]), frozenset(weights))


def as_coefficient(x: Exponent) -> Coefficient:
    """The value of an exponent."""
    if not isinstance(x, Irrational):
        return to_fmpq(x)
    pairs = [(to_fmpq(weight), atom) for atom, weight in x.weights]
    return coefficients.linear([(to_fmpq(x.offset), coefficients.ONE), *pairs])


def approximation(x: Exponent) -> int | Fraction:
    """A rational that orders exponents: a rational one itself, and else its midpoint."""
    return x.midpoint if isinstance(x, Irrational) else x


def exponent_text(x: Exponent, digits: int = _SHOWN_DIGITS) -> str:
    """A rational exponent as a fraction, and any other as a decimal."""
    if isinstance(x, Irrational):
        return significant(enclosure(as_coefficient(x)), digits)
    return rational_text(x)


def short_exponent_text(x: Exponent) -> str:
    """An exponent for display. One that is next to a whole number never looks like that number."""
    if not isinstance(x, Irrational) and len(text := rational_text(x)) <= 12:
        return text
    whole = round(Fraction(approximation(x)))
    close = whole != 0 and abs(Fraction(approximation(x)) - whole) < Fraction(1, 1000)
    rest = x + -whole if close else x
    text = significant(
        enclosure(as_coefficient(rest)) if isinstance(rest, Irrational) else Fraction(rest),
        _SHOWN_DIGITS,
    )
    return f"{whole}{'' if text.startswith('-') else '+'}{text}" if close else text


@total_ordering
class Monomial:
    """t^e₀·(log t)^e₁·(log log t)^e₂⋯. One is less than another if it is eventually far smaller.

    Comparing two whose exponents cannot be told apart raises ``Cancelled``. Each pair (p, r) in
    ``fast``, with p > 0, is a further factor exp(r·t^p). Only normalised descent has those.

    >>> Monomial(0, -1, 5) < Monomial(0, Fraction(-1, 2)) < Monomial()
    True
    >>> print(Monomial(0, -2, 1))
    log(log(t))/log(t)^2
    """

    __slots__ = ("_hash", "exponents", "fast", "key", "rational")

    def __init__(
        self, *exponents: Exponent, fast: Iterable[tuple[Fraction, Exponent]] = ()
    ) -> None:
        values: list[Exponent] = [
            e.numerator if isinstance(e, Fraction) and e.denominator == 1 else e for e in exponents
        ]
        while values and values[-1] == 0:
            values.pop()
        self.exponents: tuple[Exponent, ...] = tuple(values)
        """Of t, log t, log log t, …, without trailing zeros."""
        self.rational = not any(isinstance(e, Irrational) for e in values)
        sizes = [(1 / (k + 1), approximation(e), e) for k, e in enumerate(values) if e != 0]
        self.fast = _merged(fast) if fast else ()
        if self.fast:
            self.rational &= not any(isinstance(r, Irrational) for _, r in self.fast)
            sizes[:0] = [(2 + p, approximation(r), r) for p, r in self.fast]  # type: ignore[misc]
        ranked = ((rank if near > 0 else -rank, _rough(near), e) for rank, near, e in sizes)
        self.key: tuple[tuple[float, float, Exponent], ...] = (*ranked, (0.0, 0.0, 0))
        """Sorts as the exponents do when padded with zeros, unless there is an envelope."""
        self._hash = hash((self.exponents, self.fast))

    @classmethod
    def log(cls, times: int, exponent: Exponent = 1) -> "Monomial":
        """A power of L_times, where L_0 = t and L_m = log L_(m−1)."""
        return cls(*[0] * times, exponent)

    @classmethod
    def slope(cls, times: int) -> "Monomial":
        """The derivative of L_times, which is 1/(L_0⋯L_(times−1))."""
        return cls(*[-1] * times)

    def __getitem__(self, times: int) -> Exponent:
        return self.exponents[times] if times < len(self.exponents) else 0

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Monomial):
            return False
        return self.exponents == other.exponents and self.fast == other.fast

    def __lt__(self, other: "Monomial") -> bool:
        if envelope(self, other) is not None:
            raise Cancelled(f"the exponents of {self} and {other} cannot be told apart")
        return self.key < other.key

    def __mul__(self, other: "Monomial") -> "Monomial":
        if self.rational and other.rational:
            return _product(self, other)
        if self.fast or other.fast:
            return _product.__wrapped__(self, other)
        # An irrational exponent belongs to one problem and precision, so its atoms are in the key.
        atoms = [e.weights for e in self.exponents + other.exponents if isinstance(e, Irrational)]
        return _recent_product(self, other, *atoms)

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self * other**-1

    def __pow__(self, power: Exponent) -> "Monomial":
        fast = [(p, r * power) for p, r in self.fast]
        return Monomial(*(e * power for e in self.exponents), fast=fast)

    @property
    def scale(self) -> int:
        """The least k for which L_k has an exponent, or 0 for the monomial 1."""
        return next((k for k, e in enumerate(self.exponents) if e != 0), 0)

    @property
    def summable(self) -> bool:
        """Whether Σ_t of it converges: its first exponent other than −1 is below −1 (Bertrand)."""
        return self < Monomial.slope(len(self.exponents) + 1)

    def at(self, t: Horizon) -> Ball:
        """Its value, at the current precision."""
        used = ((k, e) for k, e in enumerate(self.exponents) if e != 0)
        powers = (enclosure(as_coefficient(e)) * t.log(k + 1) for k, e in used)
        return sum(powers, self._fast_exponent(t)).exp()

    def _fast_exponent(self, t: Horizon) -> Ball:
        parts = (enclosure(as_coefficient(r)) * t.log(0) ** to_fmpq(p) for p, r in self.fast)
        return sum(parts, arb(0))

    def size_at(self, t: Horizon) -> Ball:
        """Its value, with each logarithm that has not yet passed 1 counted as 1."""
        size, factor = self._fast_exponent(t), t.log()
        for e in self.exponents:
            if not factor > 0:
                break
            size, factor = size + enclosure(as_coefficient(e)) * factor, factor.log()
        return size.exp()

    def factors(self) -> tuple[list[str], list[str]]:
        """The factors above and below the line, in the language of expressions."""
        above: list[str] = []
        below: list[str] = []
        for k, e in enumerate(self.exponents):
            if e != 0:
                side, size = (above, e) if approximation(e) > 0 else (below, -e)
                name, power = "log(" * k + "t" + ")" * k, _short(size)
                side.append(name if size == 1 else f"{name}^{power}")
        for p, r in self.fast:
            rate = short_exponent_text(r)
            rate = {"1": "", "-1": "-"}.get(rate, f"{rate}*")
            above.append(f"exp({rate}t{f'^{_short(p)}' * (p != 1)})")
        return above, below

    def __str__(self) -> str:
        return quotient_text(*self.factors())

    def __repr__(self) -> str:
        parts = [*map(exponent_text, self.exponents), *[f"fast={self.fast}"] * bool(self.fast)]
        return f"Monomial({', '.join(parts)})"


ONE = Monomial()


def _merged(fast: Iterable[tuple[Fraction, Exponent]]) -> tuple[tuple[Fraction, Exponent], ...]:
    rates: dict[Fraction, Exponent] = {}
    for p, r in fast:
        rates[p] = rates.get(p, 0) + r
    return tuple((p, rates[p]) for p in sorted(rates, reverse=True) if rates[p] != 0)


def _rough(x: int | Fraction) -> float:
    """A float that never reverses the order. It spares most comparisons of long fractions."""
    top, bottom = x.numerator, x.denominator
    return top / bottom if abs(top) < _HUGE * bottom else float(_HUGE if top > 0 else -_HUGE)


def _plainly_apart(a: Exponent, b: Exponent) -> bool:
    """Whether floats show that their balls do not meet. They can, since ``_rough`` keeps order."""
    lower, upper = sorted(x.ends if isinstance(x, Irrational) else (_rough(x),) for x in (a, b))
    return lower[-1] < upper[0]


def _short(x: Exponent) -> str:
    text = short_exponent_text(x)
    return text if text.replace(".", "").isdigit() else f"({text})"


def quotient_text(above: list[str], below: list[str]) -> str:
    """Write a quotient of two products."""
    top, bottom = "*".join(above) or "1", "*".join(below)
    return top if not below else f"{top}/{bottom}" if len(below) == 1 else f"{top}/({bottom})"


def largest(monomials: Iterable[Monomial | None]) -> Monomial | None:
    """The largest, or a bound on them all if that cannot be told. None stands for zero."""
    present = [m for m in monomials if m is not None]
    top = max(present, key=lambda m: m.key, default=None)
    for other in present:
        if top is not None and (above := envelope(top, other)) is not None:
            return largest([above, *present])
    return top


def envelope(left: Monomial, right: Monomial) -> Monomial | None:
    """None if the two are equal or their keys order them rightly. Else, a monomial above both."""
    if left.rational and right.rational:
        return None
    if left.fast != right.fast:
        ours, theirs = dict(left.fast), dict(right.fast)
        powers = sorted(ours | theirs, reverse=True)
        above = envelope(*(Monomial(*(x.get(p, 0) for p in powers)) for x in (ours, theirs)))
        return above and Monomial(fast=list(zip(powers, above.exponents, strict=False)))
    for k in range(max(len(left.exponents), len(right.exponents))):
        a, b = left[k], right[k]
        if a is b or (hash(a) == hash(b) and a == b):
            continue
        if _plainly_apart(a, b):
            return None
        gap = a + -b
        slack = sum(e.radius for e in (a, b) if isinstance(e, Irrational))
        apart = abs(gap.midpoint) > gap.radius if isinstance(gap, Irrational) else gap != 0
        if apart and (approximation(gap) > 0) == (approximation(a) > approximation(b)):
            return None
        top = max(map(approximation, (a, b))) + 3 * slack
        raised = Fraction(top * _SHORT // 1 + 1, _SHORT)
        return Monomial(*(left[j] for j in range(k)), raised, fast=left.fast)
    return None


def past_doubt(monomials: Iterable[Monomial], remainder: Monomial | None) -> Monomial | None:
    """The remainder, raised until the monomials above it are in a proved order."""
    chain = [*monomials, *(() if remainder is None else (remainder,))]
    if all(m.rational for m in chain):
        return remainder
    chain.sort(key=lambda m: m.key, reverse=True)
    for upper, lower in pairwise(chain):
        if remainder is not None and upper.key < remainder.key:
            break
        if (above := envelope(upper, lower)) is not None:
            return past_doubt(chain, above)
    return remainder


@lru_cache(maxsize=1 << 14)
def _product(left: Monomial, right: Monomial, *_atoms: object) -> Monomial:
    pairs = zip_longest(left.exponents, right.exponents, fillvalue=0)
    return Monomial(*(a + b for a, b in pairs), fast=left.fast + right.fast)


_recent_product = lru_cache(maxsize=1 << 10)(_product.__wrapped__)
