"""A Taylor series, and a summable one."""

import sympy as sp

from verify.claims import Claim
from verify.proofs import convergence, sum_converges, vanishes_to_order

x = sp.Symbol("x", real=True)

inverse_sqrt = Claim(
    "series-inverse-sqrt",
    r"""The series of the inverse square root.

    As $x \to 0$,

    $$(1 + x)^{-1/2} = 1 - \frac{1}{2} x + \frac{3}{8} x^2 - \frac{5}{16} x^3 + O(x^4).$$
    """,
    source="Appendix D",
    mark="visible",
)


def series_begins(*coefficients):
    order = len(coefficients)
    polynomial = sum(sp.Rational(c) * x**k for k, c in enumerate(coefficients))
    statement = f"the series of 1/√(1 + x) has the coefficients {', '.join(coefficients)}"
    return vanishes_to_order(1 / sp.sqrt(1 + x) - polynomial, [x], order, statement)


@inverse_sqrt.check
def the_remainder_is_of_fourth_order():
    return series_begins("1", "-1/2", "3/8", "-5/16")


@inverse_sqrt.control
def a_rounded_third_coefficient_is_rejected():
    return series_begins("1", "-1/2", "3/8", "-0.312")


@inverse_sqrt.slip(
    "erratum",
    "A Taylor coefficient is 3/8, not 3/4",
    r"""Appendix D prints $1/\sqrt{1 + x} = 1 - x/2 + (3/4) x^2 + O(x^3)$. The coefficient is $3/8$.
    The orders of the rates are not affected, but second-order constants are.""",
)
def the_printed_coefficient_is_rejected():
    return series_begins("1", "-1/2", "3/4")


power_log = Claim(
    "series-power-log",
    r"""A power beats every logarithm.

    $\sum_{t \ge 2} t^{-\nu_1} (\log t)^{-\nu_2}$ is finite for every $\nu_1 > 1$ and every $\nu_2$.
    """,
    source="Appendix A.2; Appendix C.2",
    mark="visible",
)


@power_log.check
def the_integral_test_covers_every_pair_of_exponents():
    """This is the Bertrand series with M = 1 and m = 0, where g_0 = 1 and L_0 = t."""
    return convergence(excess=sp.Symbol("nu_1 - 1", positive=True))


@power_log.control
def the_boundary_exponent_is_rejected():
    return sum_converges([1, 1], start=2)
