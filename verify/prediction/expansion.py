"""The first terms of a quantity, with what is known of the rest."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from verify.language.expression import Expression
from verify.numbers import Ball, Real, rational, rounded_up
from verify.series import coefficients as c
from verify.series.formula import Coefficient, enclosure, evaluated, is_symbolic, symbols_in
from verify.series.identity import as_rational, is_constant
from verify.series.monomial import Irrational, Monomial, as_coefficient
from verify.series.series import Series, Term


@dataclass(frozen=True)
class ExpandedTerm:
    """One term, whose coefficient is not zero."""

    monomial: Monomial
    coefficient: Real | None
    """A ``Fraction`` where it is proved rational, and None where it depends on the path."""
    formula: Coefficient = field(repr=False, compare=False)

    @property
    def exponents(self) -> tuple[Real, ...]:
        """Of t, log t, log log t, …, without trailing zeros. An irrational one is a ball."""
        return tuple(
            enclosure(as_coefficient(e)) if isinstance(e, Irrational) else Fraction(e)
            for e in self.monomial.exponents
        )

    def __str__(self) -> str:
        return str(Series.of(self.formula, self.monomial))


class Proviso(NamedTuple):
    """What an expansion assumes of the path: that the leading coefficient of a part is not 0."""

    subject: Expression
    positive: bool
    """Whether it must be positive too, as under a logarithm or a root."""

    def __str__(self) -> str:
        need = "positive" if self.positive else "not 0"
        return f"the leading coefficient of {self.subject}, which depends on the path, is {need}"


@dataclass(frozen=True)
class Expansion:
    """expression = Σ terms + O(remainder), as t → ∞. It is formal: derived, and not proved."""

    expression: Expression
    terms: tuple[ExpandedTerm, ...]
    """Largest first. There are fewer than were asked for if no more exist, or none were found."""
    cancelled: tuple[tuple[Monomial, Ball], ...]
    """Terms above the remainder whose coefficient lies in this ball around zero, unproved."""
    following: Series = field(repr=False)
    """Everything after ``terms``, as far as it was worked out."""
    provisos: tuple[Proviso, ...] = ()
    """The expansion holds only if these do. The innermost comes first."""

    @classmethod
    def of(
        cls, expression: Expression, series: Series, count: int, floor: Monomial | None
    ) -> "Expansion":
        """Take up to ``count`` terms from a series, and none that is smaller than ``floor``."""
        terms: list[ExpandedTerm] = []
        cancelled = []
        rest = list(series.terms)
        while rest and (floor is None or rest[0].monomial >= floor):
            monomial, x = rest[0]
            if vanishes(x):
                cancelled.append((monomial, enclosure(x)))
            elif len(terms) < count:
                terms.append(_expanded(rest[0]))
            else:
                break
            rest.pop(0)
        while cancelled and len(terms) == count and cancelled[-1][0] < terms[-1].monomial:
            monomial = cancelled.pop()[0]
            rest.insert(0, Term(monomial, series[monomial]))
        return cls(
            expression, tuple(terms), tuple(cancelled), Series(tuple(rest), series.remainder)
        )

    @property
    def remainder(self) -> Monomial | None:
        """A bound on the rest, or None if the terms are the whole quantity."""
        return self.following.size

    @property
    def series(self) -> Series:
        """The terms and the remainder."""
        return Series(tuple(Term(x.monomial, x.formula) for x in self.terms), self.remainder)

    def to_sympy(self) -> Any:
        """The terms as a sympy expression in a positive t."""
        return self.series.to_sympy()

    def latex(self) -> str:
        """The right-hand side as LaTeX."""
        return self.series.latex()

    def doubts(self) -> list[str]:
        """A sentence for each coefficient that cancels without a proof."""
        return [
            f"the coefficient of {monomial} cancels to within {rounded_up(x)}, "
            "but is not proved to be zero"
            for monomial, x in self.cancelled
        ]

    def in_words(self) -> str:
        """The expansion, with the first of its doubts."""
        return "".join([str(self), *(f", where {doubt}" for doubt in self.doubts()[:1])])

    def __str__(self) -> str:
        return f"{self.expression} = {self.series}"


def _other_trials(x: Coefficient) -> list[Ball]:
    """x at other values of its symbols, of both signs."""
    symbols = symbols_in([x])
    return [
        evaluated(
            [x], {s: s.value * (scale if k % stride else -scale) for k, s in enumerate(symbols)}
        )[0]
        for scale, stride in ((fmpq(5, 7), 1), (fmpq(9, 7), 2), (fmpq(-3, 7), 2))
    ]


def vanishes(x: Coefficient) -> bool:
    """Whether x cannot be told from zero, at any of the values tried for its symbols."""
    return c.in_doubt(x) and (not is_symbolic(x) or all(y.contains(0) for y in _other_trials(x)))


def _expanded(term: Term) -> ExpandedTerm:
    monomial, x = term
    if is_symbolic(x):
        varies = not all(y.overlaps(enclosure(x)) for y in _other_trials(x))
        if varies or not is_constant(x):
            return ExpandedTerm(monomial, None, x)
    exact = as_rational(x)
    if exact is not None:
        return ExpandedTerm(monomial, rational(exact), exact)
    return ExpandedTerm(
        monomial, enclosure(x), c.coefficient(enclosure(x)) if is_symbolic(x) else x
    )
