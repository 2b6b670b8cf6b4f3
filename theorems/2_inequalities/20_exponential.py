"""Polynomial bounds on the exponential."""

import sympy as sp

from verify.claims import Claim, all_of
from verify.proofs import argument, compared, follows, nonnegative, positive

x = sp.Symbol("x", real=True)

tangent = Claim(
    "ineq-exp-tangent",
    r"""The exponential lies above its tangent.

    $e^x \ge 1 + x$ for every $x$, with equality only at $0$.
    """,
    source="Appendix A.5; Appendix C.3",
    mark="visible",
)


@tangent.check
def the_bound_holds_for_every_x():
    return nonnegative(sp.exp(x) - 1 - x, sp.Reals, "exp(x) ≥ 1 + x for all x", cuts=[0])


@tangent.control
def a_slightly_steeper_line_is_rejected():
    line = 1 + sp.Rational("1.000001") * x
    return nonnegative(sp.exp(x) - line, sp.Reals, "exp(x) ≥ 1 + 1.000001·x", cuts=[0])


@tangent.slip(
    "erratum",
    "A strict inequality that fails at 0",
    r"""Appendix C.3 uses $e^x > 1 + x$ for all $x$. The two sides are equal at $x = 0$, so the sign
    should be $\ge$. No result is affected.""",
    source="Appendix C.3",
)
def the_inequality_is_not_strict():
    return positive(sp.exp(x) - 1 - x, sp.Reals, "exp(x) > 1 + x for all x", cuts=[0])


quadratic = Claim(
    "ineq-exp-quadratic",
    r"""A quadratic bound on the exponential.

    $e^{-x} \le 1 - x + x^2$ exactly when $x \ge x_0$, where
    $-1.7932821330 < x_0 < -1.7932821329$. The paper uses it for $x \ge 0$ and for $x \ge -1$.
    """,
    source="Appendix A.5; Appendix C.3",
    mark="visible",
)


def threshold_lies_between(low, high):
    slack = 1 - x + x**2 - sp.exp(-x)
    bracket = sp.Interval(sp.Rational(low), sp.Rational(high))
    left, right = sp.Interval(-sp.oo, bracket.start), sp.Interval(bracket.end, sp.oo)
    sides = all_of(
        positive(-slack, left, f"the bound fails for x ≤ {low}"),
        nonnegative(slack, right, f"the bound holds for x ≥ {high}", cuts=[-sp.S.Half, 0]),
    )
    return argument(
        f"exp(−x) ≤ 1 − x + x² exactly from a threshold on, which lies between {low} and {high}",
        [sides, positive(slack.diff(x), bracket, "the slack changes sign only once in between")],
        trusts=["the intermediate value theorem"],
        instance=sides,
    )


@quadratic.check
def the_bound_holds_exactly_from_the_threshold_on():
    return threshold_lies_between("-1.7932821330", "-1.7932821329")


@quadratic.control
def a_threshold_that_is_lower_in_the_last_digit_is_rejected():
    return threshold_lies_between("-1.7932821331", "-1.7932821330")


@quadratic.control
def a_threshold_that_is_higher_in_the_last_digit_is_rejected():
    return threshold_lies_between("-1.7932821329", "-1.7932821328")


half_quadratic = Claim(
    "ineq-exp-half-quadratic",
    r"""The second-order Taylor bound on the exponential.

    $e^{-x} \le 1 - x + x^2/2$ for every $x \ge 0$, and for no $x < 0$.
    """,
    source="Appendix C.3",
    mark="visible",
)
TAYLOR_SLACK = 1 - x + x**2 / 2 - sp.exp(-x)


def taylor_bound_holds_from(start):
    statement = f"exp(−x) ≤ 1 − x + x²/2 for x ≥ {start}"
    return nonnegative(TAYLOR_SLACK, sp.Interval(start, sp.oo), statement, cuts=[0])


@half_quadratic.check
def the_bound_holds_exactly_from_zero_on():
    fails = positive(-TAYLOR_SLACK, sp.Interval.open(-sp.oo, 0), "it fails for every x < 0")
    return all_of(taylor_bound_holds_from(0), fails)


@half_quadratic.control
def a_range_that_starts_just_below_zero_is_rejected():
    return taylor_bound_holds_from(sp.Rational("-1e-6"))


x_exp = Claim(
    "ineq-x-exp",
    r"""The product of x and exp(−x) is bounded.

    $x e^{-x} \le 1$ for every $x$. Its maximum is $1/e$, at $x = 1$.
    """,
    source="Appendix C.3",
    mark="visible",
)


def product_is_at_most(bound):
    return nonnegative(bound - x * sp.exp(-x), sp.Reals, f"x·exp(−x) ≤ {bound}", cuts=[1])


@x_exp.check
def the_maximum_is_one_over_e():
    peak = sp.exp(-1)
    return all_of(product_is_at_most(peak), follows(compared(peak, "<=", 1), "exp(-1) ≤ 1"))


@x_exp.control
def a_bound_just_below_one_over_e_is_rejected():
    return product_is_at_most(sp.Rational("0.367879441"))
