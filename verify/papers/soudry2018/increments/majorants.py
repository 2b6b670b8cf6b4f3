"""The lemmas' bounds, with every constant written out.

Each is a sum of monomials in t and its logarithms, valid once L_(M−1) ≥ 1. One object serves both
halves of a check: the series ring decides whether it is summable, and the trajectory must stay
below it.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from verify.numbers import Ball, ball, norm, total
from verify.papers.soudry2018.increments.clock import Clock
from verify.papers.soudry2018.increments.path import LemmaPath, Row, row_length

Exponents: TypeAlias = tuple[Fraction | int, ...]

LEAST_FACTOR = Fraction(3, 4)
"""Large t includes |γ − 1| ≤ 1/4 on the supports. Each 4/3 below is the inverse of this."""


class Majorant:
    """Σ coefficient · t^e_0 · L_1^e_1 ⋯, with coefficients that are not negative."""

    def __init__(self, terms: Iterable[tuple[Exponents, Ball]]) -> None:
        self.terms: dict[Exponents, Ball] = {}
        for exponents, coefficient in terms:
            self.terms[exponents] = self.terms.get(exponents, 0) + coefficient

    def __add__(self, other: "Majorant") -> "Majorant":
        return Majorant([*self.terms.items(), *other.terms.items()])

    def at(self, clock: Clock) -> Ball:
        """The value at one step."""
        return total(c * clock.monomial(*exponents) for exponents, c in self.terms.items())

    def times(self, factor: Fraction | int = 1, *, power: Fraction | int = 0) -> "Majorant":
        """The product with factor·t^power. A control makes a bound a little too good this way."""
        terms = self.terms.items()
        return Majorant(((e[0] + power, *e[1:]), c * ball(factor)) for e, c in terms)

    def single_power(self) -> "Majorant":
        """C·t^(−ν), which is no smaller for t ≥ 1. Every term must be a power of t."""
        return Majorant([(max(self.terms), total(self.terms.values()))])


def power_of_t(exponent: Fraction | int, coefficient: Ball) -> Majorant:
    """coefficient·t^exponent."""
    return Majorant([((exponent,), coefficient)])


def correction_scale(m: int) -> Exponents:
    """The exponents of g_m/L_(m−1), for m ≥ 2."""
    return (*[-1] * (m - 1), -2)


def correction_slope(path: LemmaPath, m: int) -> Majorant:
    """‖ḣ_m‖ ≤ C_h′·g_m/L_(m−1). Differentiating w̌_(k,m)'s factor gives m − k terms."""
    scale = correction_scale(m)
    return Majorant((scale, (m - k) * norm(path.w_check[k, m])) for k in range(1, m))


def lag_length(path: LemmaPath) -> Majorant:
    """‖q(t + 1) − q(t) − q̇(t)‖ ≤ C/t², where C is half of a bound on t²·‖q̈‖.

    A monomial f whose exponents are not positive and sum to −s has |f′| ≤ s·f/t. For g_m, s = m;
    for each of the m − k terms in the derivative of w̌_(k,m)'s factor, s ≤ 2m − k.
    """
    levels = total(m * norm(w) for m, w in path.w_hat.items())
    checks = total((m - k) * (2 * m - k) * norm(w) for (k, m), w in path.w_check.items())
    return power_of_t(-2, (levels + checks) / 2)


def defect_length(path: LemmaPath) -> Majorant:
    """‖D‖ ≤ Σ c_m·g_m/L_(m−1), wherever every support row has ψ·φ ≤ e.

    With y = −log ψ − log φ ≥ −1, a row leaves a_n·g_m·(exp(−y) − 1 + y + log ψ) in D, and
    exp(−y) − 1 + y ≤ y² ≤ 2·(log ψ)² + 2·(log φ)².
    """
    terms = []
    for row in path.supports if path.depth > 1 else ():
        size = path.a[row.index] * row_length(path, row)
        lower, upper = row.lower_reach, row.upper_reach
        if row.level > 1:
            terms.append((correction_scale(row.level), size * lower * (1 + 2 * lower)))
        if row.level < path.depth:
            terms.append((correction_scale(row.level + 1), 2 * size * upper * upper))
    return sum((correction_slope(path, m) for m in path.w_hat), Majorant(terms))


def slack_exponents(path: LemmaPath, row: Row) -> Exponents:
    """The monomial that bounds the weight of a row of S⁺_m, with θ_m for its margin at level m."""
    theta = path.geometry.levels[row.level - 1].theta
    margins = (level[row.index] for level in path.margins)
    return tuple(-(theta if theta and m == row.level else x) for m, x in enumerate(margins, 1))


def slack_weights(path: LemmaPath) -> Majorant:
    """Σ η·exp(−x·q) over the slack rows. At depth 1 it is K·t^(−θ), with K = η·Σ exp(−w̃·x)."""
    return Majorant((slack_exponents(path, row), row.ceiling) for row in path.slack)


def support_cases(path: LemmaPath) -> Majorant:
    """At depth 1, term (III): each row is in one of its two small cases, or is not positive."""
    terms = []
    for alpha in path.a.values():
        excess = (alpha / ball(path.eta)) ** ball(path.mu_plus)
        terms += [
            ((-1 - 3 * path.mu_plus / 2,), alpha * excess),
            ((-1 - path.mu_minus / 2,), alpha),
        ]
    return Majorant(terms)


def small_width(mu: Fraction) -> Majorant:
    """C₀·t^(−μ/2): the greatest |z| that is small on this μ's side. C₀ is 1, and no more."""
    return power_of_t(-mu / 2, ball(1))


def restoring_excess(path: LemmaPath, row: Row) -> Majorant:
    """At any depth, W·(γ·exp(−z) − 1)·z ≤ C·t^(−1−2μ), with no cases.

    The left side is positive only for z between 0 and log γ, where exp(−z) ≤ 4/3, and is there at
    most W·(γ − 1)·log γ ≤ (4/3)·W·(γ − 1)². Also W ≤ A/t, and |γ − 1| ≤ (W·exp(−z)/η)^μ.
    """
    reach = tail_reach(path, row)
    return power_of_t(-1 - 2 * path.mu, row.ceiling * reach * reach / ball(LEAST_FACTOR))


def tail_reach(path: LemmaPath, row: Row) -> Ball:
    """C with |γ − 1| ≤ C·t^(−μ) while exp(−z) ≤ 4/3."""
    return (row.ceiling / ball(LEAST_FACTOR) / ball(path.eta)) ** ball(path.mu)
