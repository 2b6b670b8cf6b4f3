r"""A large projected residual shows on some support vector.

Let $z_n = x_n \cdot r$, let $P_1$ project on the span of the support vectors $S$, and let $\sigma$
be the least *non-zero* singular value of $X_S$. Then for every $r$

$$\max_{n \in S} z_n^2 \ge \frac{\|X_S^\top r\|^2}{|S|} \ge \frac{\sigma^2 \|P_1 r\|^2}{|S|}.$$

So $\|P_1 r\| \ge \epsilon_1$ forces some $|z_n| \ge \sigma \epsilon_1 / \sqrt{|S|}$.
"""

from fractions import Fraction

import sympy as sp

from verify.claims import Claim, exactly, separable
from verify.numbers import significant
from verify.papers.soudry2018.geometric.levels import (
    bounds_the_projection,
    least_squared_singular_value,
    rows_of,
)
from verify.proofs import argument, follows

claim = Claim(
    "support-projection-bound",
    source="Appendix A.5",
    mark="re-derived",
    uses=["max-margin"],
    assumes=[separable],
    examples=["generic", "off-span", "non-unique", "slow-mode", "iris"],
)


def holds_for_every_r(case, share):
    level = case.geometry.levels[0]
    rows = rows_of(case.data, level.positive + level.zero)
    factor = share * least_squared_singular_value(rows)
    statement = f"‖X_Sᵀr‖² ≥ {significant(factor, 10)}·‖P₁r‖² for every r"
    return exactly(bounds_the_projection(rows, factor), statement)


@claim.check
def both_bounds_follow_term_by_term():
    z, c = sp.symbols("z c", real=True)
    most, count, so_far, eigenvalue, least, length = sp.symbols(
        "most count so_far eigenvalue least length", nonnegative=True
    )
    steps = [
        follows(
            so_far + z**2 <= (count + 1) * most,
            "a sum of squares is at most their number times the largest",
            given=[so_far <= count * most, z**2 <= most],
        ),
        follows(
            so_far + eigenvalue * c**2 >= least * (length + c**2),
            "each singular direction of the span adds at least σ² times its share of ‖P₁r‖²",
            given=[so_far >= least * length, eigenvalue >= least],
        ),
    ]
    summary = "both inequalities hold by induction, over the rows and over the singular directions"
    return argument(summary, steps, trusts=["the singular value decomposition", "induction"])


@claim.step
def the_quadratic_form_is_positive(case):
    # σ² is irrational as a rule, and is known to 12 digits.
    return holds_for_every_r(case, 1 - Fraction(1, 10**9))


@claim.control(on=["generic", "off-span"])
def a_constant_larger_by_one_part_in_1e9_is_rejected(case):
    return holds_for_every_r(case, 1 + Fraction(1, 10**9))
