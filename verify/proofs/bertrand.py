"""Bertrand series Σ L_0^(−ν_1)·L_1^(−ν_2)⋯L_M^(−ν_{M+1}), by the integral test.

Here L_0 = t, L_{m+1} = log L_m and g_m = 1/(L_0⋯L_{m−1}). The steps are about an arbitrary level m
and arbitrary exponents, so they cover every depth.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import sympy as sp

from verify.claims import Evidence, inconclusive, refuted
from verify.errors import InputError
from verify.numbers import Ball, ball
from verify.proofs.arguments import argument, disproof
from verify.proofs.identities import identity
from verify.proofs.signs import nonnegative
from verify.proofs.smt import follows
from verify.proofs.terms import Term, exact, sign_at

_TRUSTS = (
    "the integral test and the comparison test",
    "the fundamental theorem of calculus",
    "induction on the number of logarithms",
    "every iterated logarithm tends to infinity",
)

# An arbitrary level L_m and its slope g_m, for large t.
t = sp.Symbol("t", positive=True)
level, g = (sp.Function(name, positive=True)(t) for name in ("L", "g"))
slope = sp.Symbol("slope", nonpositive=True)


def _derivative(term: Term) -> Term:
    return term.diff(t).subs({level.diff(t): g, g.diff(t): slope})


@cache
def _ladder() -> tuple[Evidence, ...]:
    """For large t, L_m′ = g_m, which is positive and does not increase."""
    return (
        identity(_derivative(sp.log(level)), g / level, "L_m′ = g_m passes to level m + 1"),
        follows(_derivative(g / level) <= 0, "g_m′ ≤ 0 passes to level m + 1"),
    )


@cache
def _deeper_logs_are_negligible() -> tuple[Evidence, ...]:
    """For ε > 0 and large t, any product of powers of L_{m+1}, L_{m+2}, … is at most C·L_m^ε."""
    x, s, here, size, epsilon = sp.symbols("x s L K epsilon", positive=True)
    total, power, log_s, log_here = sp.symbols("total nu log_s log_L", real=True)
    tangent = x - 1 - sp.log(x)
    return (
        nonnegative(tangent, sp.Interval.open(0, sp.oo), "log x ≤ x − 1", cuts=[1]),
        follows(
            sp.log(here) <= s,
            "each deeper logarithm is at most s = L_{m+1}",
            given=[here <= s, tangent.subs(x, here) >= 0],
        ),
        follows(
            total - power * log_here <= (size + abs(power)) * log_s,
            "a bound s^K on the product survives one more factor L^(−ν), with 1 ≤ L ≤ s",
            given=[total <= size * log_s, log_here >= 0, log_here <= log_s],
        ),
        identity(
            epsilon * s + size * (sp.log(size / epsilon) - 1) - size * sp.log(s),
            size * tangent.subs(x, epsilon * s / size),
            "K·log s ≤ ε·s + K·(log(K/ε) − 1), so that s^K ≤ C·L_m^ε",
        ),
    )


def convergence(excess: Term) -> Evidence:
    """Prove that the sum and the integral are finite, from any start at which L_M > 0.

    It covers every M and all exponents that begin 1, …, 1, 1 + ``excess``.
    """
    x, epsilon = sp.symbols("x epsilon", positive=True)
    majorant = g * level ** (-1 - epsilon)
    antiderivative = -(level**-epsilon) / epsilon
    log_slope = slope / g - (1 + epsilon) * g / level
    steps = [
        follows(exact(excess) / 2 > 0, "ε, half of the exponent's excess over 1, is positive"),
        *_ladder(),
        *_deeper_logs_are_negligible(),
        identity(
            g * level ** (-1 - 2 * epsilon) * level**epsilon,
            majorant,
            "the terms are at most a multiple of g_m·L_m^(−1−ε)",
        ),
        identity(_derivative(majorant), majorant * log_slope, "this is its slope"),
        follows(log_slope <= 0, "the majorant does not increase"),
        identity(_derivative(antiderivative), majorant, "its integral is −L_m^(−ε)/ε"),
        follows(antiderivative < 0, "the integral stays below 0"),
        follows(x > 1, "if L_M > 0 then every factor is positive", given=[sp.log(x) > 0]),
    ]
    summary = "the terms are at most C·g_m·L_m^(−1−ε), which decreases and has a bounded integral"
    return argument(summary, steps, trusts=_TRUSTS)


def summable(exponents: Sequence[Fraction | int], start: int) -> Evidence:
    """Decide whether the series with these exponents, from t = ``start``, has a finite sum.

    >>> print(summable([1, 1], start=2).verdict, summable([1, 1, 1, 2], start=16).verdict)
    refuted proved
    """
    if not exponents:
        raise InputError("a Bertrand series needs at least one exponent.")
    factor = exact(start)
    for m, exponent in enumerate(exponents):
        sign = sign_at(factor, {})
        if sign == 0 and exponent > 0:
            return refuted(f"the term at t = {start} divides by L_{m} = 0")
        if sign != 1:
            return inconclusive(f"L_{m} is not positive at t = {start}; start later")
        factor = sp.log(factor)
    m = next((m for m, nu in enumerate(exponents) if nu != 1), len(exponents) - 1)
    if exponents[m] > 1:
        return convergence(exponents[m] - 1)
    return disproof(
        f"the sum is infinite: its terms are at least a multiple of g_{m + 1}, "
        f"which decreases and has the unbounded integral L_{m + 1}",
        [*_ladder(), *_deeper_logs_are_negligible()],
        trusts=_TRUSTS,
    )


def model_sum(m: int, excess: Fraction | int, start: int, terms: int = 5000) -> Ball:
    """Enclose Σ_{t ≥ start} g_m·L_m^(−1−excess), at the current precision.

    Each L_j is positive and concave, so the terms are log-convex. The tail from n therefore lies
    between the trapezoid bound f(n)/2 + ∫_n f and the midpoint bound ∫_{n−1/2} f.
    """

    def logs(t: Fraction | int) -> list[Ball]:
        levels = [ball(t)]
        for _ in range(m):
            levels.append(levels[-1].log())
        return levels

    def integral(t: Fraction | int) -> Ball:
        return logs(t)[-1] ** ball(-excess) / ball(excess)

    def term(t: int) -> Ball:
        levels = logs(t)
        return levels[-1] ** ball(-excess) / math.prod(levels)

    if excess <= 0 or terms < 1 or not logs(start)[-1] > 0:
        raise InputError(f"the sum needs a positive excess, and L_{m} > 0 at t = {start}.")
    n = start + terms
    tail = (term(n) / 2 + integral(n)).union(integral(n - Fraction(1, 2)))
    return sum(map(term, range(start, n)), tail)
