"""Two bounds on the logarithm."""

import sympy as sp

from verify.claims import Claim, all_of
from verify.proofs import identity, nonnegative, positive, reduction

x, t = sp.symbols("x t", positive=True)
POSITIVE = sp.Interval.open(0, sp.oo)

log = Claim(
    "ineq-log",
    r"""The logarithm lies below its tangent.

    $0 < \log(1 + x) \le x$ for every $x > 0$.
    """,
    source="Appendix A.2",
    mark="visible",
)


def log_is_below(slope):
    statement = f"log(1 + x) ≤ {'' if slope == 1 else f'{slope}·'}x for x > 0"
    return all_of(
        positive(sp.log(1 + x), POSITIVE, "0 < log(1 + x) for x > 0"),
        nonnegative(sp.Rational(slope) * x - sp.log(1 + x), POSITIVE, statement),
    )


@log.check
def the_bounds_hold_for_every_positive_x():
    return log_is_below(1)


@log.control
def a_slope_just_below_one_is_rejected():
    return log_is_below("0.999999")


increment = Claim(
    "ineq-log-increment",
    r"""One step of log t is nearly 1/t.

    $0 < 1/t - \log(1 + 1/t) \le 1/(2t^2)$ for every $t > 0$.
    """,
    source="Appendix A.5",
    mark="re-derived",
)


def increment_is_within(c):
    gap = x - sp.log(1 + x)
    statement = f"0 < 1/t − log(1 + 1/t) ≤ ({c})/t² for t > 0"
    substitution = identity(gap.subs(x, 1 / t), 1 / t - sp.log(1 + 1 / t), "x stands for 1/t")
    bounds = all_of(
        positive(gap, POSITIVE, "0 < x − log(1 + x) for x = 1/t > 0"),
        nonnegative(c * x**2 - gap, POSITIVE, f"x − log(1 + x) ≤ ({c})·x² for x = 1/t > 0"),
    )
    return reduction(statement, [substitution], bounds)


@increment.check
def the_bounds_hold_for_every_positive_t():
    return increment_is_within(sp.Rational(1, 2))


@increment.control
def a_constant_just_below_one_half_is_rejected():
    return increment_is_within(sp.Rational("0.499999"))
