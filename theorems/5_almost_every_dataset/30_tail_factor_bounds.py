r"""Each row's weight becomes its exponential tail.

Put $u_n = w(t) \cdot x_n$ and $\gamma_n = -\ell'(u_n) e^{a u_n} / c$. For all large $t$,

$$1 - e^{-\mu_- u_n} \le \gamma_n \le 1 + e^{-\mu_+ u_n},$$

and so $\gamma_n \to 1$.
"""

from fractions import Fraction

import sympy as sp

from verify import Horizon, Problem
from verify.claims import Claim, contradicted, inconclusive, supported
from verify.numbers import ball, balls, dot, precision
from verify.proofs import exact_limit, follows, identity, reduction

claim = Claim(
    "tail-factor-bounds",
    source="Appendix A.5; Appendix C.3",
    mark="partial",
    uses=["loss-to-zero", "exponential-tail"],
    examples=[
        "generic",
        Problem("1,0;1,1", loss="log(1+exp(-u))+2/(1+exp(u))"),
        Problem("1,1;1,-2;3,1", loss="3*log(1+exp(-2*u))"),
    ],
)
claim.formal("AppendixA.Statements.tail_factor_bounds")

HORIZONS = (Horizon(1, 10**8), Horizon(1, 10**100))
DIGITS = 40


def the_tail_gives(share):
    weight, c, tail, below, above, y = sp.symbols("weight c tail below above y", positive=True)
    gamma = weight / (c * tail)
    definition = [weight >= c * (1 - below) * tail, weight <= c * (1 + above) * tail]
    bounds = (gamma >= 1 - share * below) & (gamma <= 1 + above)
    return reduction(
        "once every margin is past the tail's thresholds, its definition gives the bounds",
        [identity(exact_limit(sp.exp(-y), y), 0, "both bounds tend to 1, with y = μ·u")],
        follows(bounds, "γ lies within its bounds", given=definition),
        trusts=["loss-to-zero"],
    )


def largest_share(case, t, speed):
    """The largest ratio, over the rows, of log γ to the logarithm of its bound on that side."""
    loss, w, largest = case.problem.loss, case.w(t), ball(0)
    for row in case.data.rows:
        u = dot(balls(row), w).mid()
        log_gamma = loss.log_factor(u)
        side, mu = (1, loss.tail.mu_plus) if log_gamma > 0 else (-1, loss.tail.mu_minus)
        # Where any rate will do, one is picked.
        slack = (-ball((mu or loss.tail.rate) * speed) * u).exp()
        # A plain ratio would pass a bound that lay on the wrong side of 1.
        room = side * (side * slack).log1p()
        largest = largest.max(1 + (abs(log_gamma) - room) / abs(room))
    return largest


def factors_keep_within(case, speed=1):
    span = f"t = {HORIZONS[0]} and {HORIZONS[1]}"
    with precision(3 * DIGITS + HORIZONS[-1].extra_digits):
        shares = [largest_share(case, t, speed) for t in HORIZONS]
        # The logistic loss meets its bound to within a factor 1 − exp(−u), which no ball resolves.
        one = 1 + ball(10) ** -DIGITS
    if all(share < one for share in shares):
        return supported(
            f"γ is within its bounds on every row, to {DIGITS} digits of γ − 1", span=span
        )
    if all(share > one for share in shares):
        return contradicted("γ is outside its bounds at both horizons", span=span)
    return inconclusive("the two horizons do not settle whether γ is within its bounds", span=span)


@claim.check
def the_bounds_follow_from_the_tail():
    return the_tail_gives(1)


@claim.step
def the_factors_obey_them_on_the_run(case):
    return factors_keep_within(case)


@claim.control
def a_slightly_tighter_bound_does_not_follow():
    return the_tail_gives(sp.Rational("0.999999"))


@claim.control
def a_slightly_faster_rate_fails_on_the_run(case):
    return factors_keep_within(case, speed=1 + Fraction(1, 10**9))
