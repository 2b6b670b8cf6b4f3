r"""Bertrand series converge.

Let $L_0 = t$, $L_{m+1} = \log L_m$ and $f = L_0^{-\nu_1} L_1^{-\nu_2} \cdots L_M^{-\nu_{M+1}}$.
Suppose that some exponent differs from $1$, and that the first such exceeds $1$. Then
$\sum_{t \ge t_1} f(t)$ and $\int_{t_1}^\infty f$ are finite for each $t_1$ with $L_M(t_1) > 0$.
This holds for every $M$, whatever the later exponents are.
"""

import math
from fractions import Fraction

import sympy as sp

from verify.claims import Claim, all_of, at_most
from verify.numbers import ball, rational
from verify.proofs import convergence, disproof, identity, nonnegative, sum_converges

claim = Claim("bertrand-series", source="Appendix C.3", mark="visible")


def model_sum(m, excess, start, terms=5000):
    """Enclose Σ_{t ≥ start} g_m·L_m^(−1−excess), at the current precision.

    Each L_j is positive and concave, so the terms are log-convex. The tail from n therefore lies
    between the trapezoid bound f(n)/2 + ∫_n f and the midpoint bound ∫_{n−1/2} f.
    """

    def logs(t):
        levels = [ball(t)]
        for _ in range(m):
            levels.append(levels[-1].log())
        return levels

    def integral(t):
        return logs(t)[-1] ** ball(-excess) / ball(excess)

    def term(t):
        levels = logs(t)
        return levels[-1] ** ball(-excess) / math.prod(levels)

    n = start + terms
    tail = (term(n) / 2 + integral(n)).union(integral(n - Fraction(1, 2)))
    return sum(map(term, range(start, n)), tail)


@claim.check
def the_integral_test_covers_every_depth_and_exponent():
    return convergence(excess=sp.Symbol("nu - 1", positive=True))


@claim.step
def a_slow_series_has_a_known_sum():
    error = abs(model_sum(1, excess=2, start=2) - ball(rational("2.0658865389")))
    statement = "Σ 1/(t·log³t) from t = 2 is within 5e-11 of 2.0658865389"
    return at_most(error, rational("5e-11"), statement, rigorous=True)


@claim.control
def exponents_that_are_all_one_are_rejected():
    return sum_converges([1, 1, 1, 1], start=16)


@claim.control
def a_large_exponent_after_one_just_below_one_is_rejected():
    return sum_converges([1, rational("0.999999"), 100], start=3)


@claim.slip(
    "erratum",
    "The lower limit cannot be any positive number",
    r"""Appendix C.3 says that the sum and the integral are bounded from any $t_1 > 0$. For
    $f = 1/(t \log^2 t)$ the integral from $t_1 = 1$ is infinite, and $f(1)$ is undefined. The limit
    must have $L_M(t_1) > 0$, and the bound depends on it. Only tails are used, so no result is
    affected.""",
)
def the_integral_from_one_is_infinite():
    t, delta = sp.symbols("t delta", positive=True)
    antiderivative = -1 / sp.log(t)
    integral = antiderivative.subs(t, sp.E) - antiderivative.subs(t, 1 + delta)
    steps = [
        identity(antiderivative.diff(t), 1 / (t * sp.log(t) ** 2), "−1/log t is an antiderivative"),
        identity(integral, 1 / sp.log(1 + delta) - 1, "this is the integral from 1 + δ to e"),
        nonnegative(delta - sp.log(1 + delta), sp.Interval.Lopen(0, 1), "log(1 + δ) ≤ δ"),
    ]
    unbounded = (
        "the integral of 1/(t·log²t) from 1 + δ to e is at least 1/δ − 1, for each δ in (0, 1]"
    )
    return all_of(
        disproof(unbounded, steps, trusts=["the fundamental theorem of calculus"]),
        sum_converges([1, 2], start=1),
    )
