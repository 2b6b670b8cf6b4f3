r"""A smooth function stays near its tangent plane.

If $\nabla f$ is $B$-Lipschitz, then in every dimension

$$|f(x) - f(y) - \nabla f(y) \cdot (x - y)| \le \frac{B}{2} \|x - y\|^2.$$
"""

import sympy as sp

from verify.claims import Claim
from verify.proofs import argument, follows, identity, inner, vectors

claim = Claim("smoothness-inequality", source="Appendix A.4", mark="re-derived")

B, s = sp.symbols("B s", nonnegative=True)


def within(c):
    """Walk from y to x along d = x − y, and race the gap to the tangent against c·B·s²·‖d‖²."""
    d, at_y, at_s = vectors("d grad_y grad_s")
    f = sp.Function("f", real=True)
    gap = f(s) - f(0) - s * inner(at_y, d)
    barrier = c * B * s**2 * inner(d, d)
    slope = gap.diff(s).subs(f(s).diff(s), inner(at_s, d))
    change = at_s - at_y

    product, change_squared, d_squared = sp.symbols("product change_squared d_squared", real=True)
    hypotheses = [
        d_squared >= 0,
        product**2 <= change_squared * d_squared,
        change_squared <= B**2 * s**2 * d_squared,
    ]
    barrier_slope = barrier.diff(s).subs(inner(d, d), d_squared)
    steps = [
        identity(gap.subs(s, 0), barrier.subs(s, 0), "gap and barrier both start at 0"),
        identity(slope, inner(change, d), "the gap's slope is the gradient's change, times d"),
        follows(abs(product) <= barrier_slope, "the barrier is steeper", given=hypotheses),
    ]

    x, y = sp.symbols("x y", real=True)
    statement = f"the gap to the tangent is at most {c}·B·‖x − y‖²"
    parabola = B * x**2 / 2 - B * y**2 / 2 - B * y * (x - y)
    return argument(
        f"{statement}, in every dimension",
        steps,
        trusts=["the chain rule", "the Cauchy–Schwarz inequality", "the mean value theorem"],
        instance=follows(abs(parabola) <= c * B * (x - y) ** 2, f"{statement} for f = B·x²/2"),
    )


@claim.check
def the_gap_grows_no_faster_than_the_bound():
    return within(sp.Rational(1, 2))


@claim.control
def a_constant_just_below_one_half_is_rejected():
    return within(sp.Rational("0.499999"))
