r"""The equation for the offset has exactly one solution.

For any weights $b_n > 0$, the equation

$$\sum_{n \in S_1} b_n \exp(-x_n \cdot v) \, x_n = \hat w_1$$

has exactly one solution $v$ in the span of $S_1$. Applied to the projected rows of each level, this
gives every $\tilde w_m$. The solution minimises
$\sum_n b_n \exp(-x_n \cdot v) + \hat w_1 \cdot v$, which is strictly convex on that span.
"""

import sympy as sp

from verify.claims import Claim, all_of, separable
from verify.papers.soudry2018.geometric.equations import one_solution
from verify.papers.soudry2018.geometric.levels import projectors, rows_of
from verify.proofs import argument, compared, disproof, follows

claim = Claim(
    "w-tilde-exists-unique",
    source="Appendix C.4",
    mark="partial",
    uses=["recursion-well-posed", "kkt-conditions"],
    assumes=[separable],
    examples=["depth-2", "generic", "non-unique", "mixed-depth-3", "psi", "iris"],
)
claim.formal("Statements.w_tilde_exists_unique", "Statements.w_tilde_exists_unique_offset")
claim.formal_control(
    "Controls.control_w_tilde_exists_unique",
    "There is a solution when the sum takes every row of margin 1.",
)


@claim.step
def there_is_at_most_one_solution():
    p, q = sp.symbols("p q", real=True)
    b = sp.Symbol("b", positive=True)
    term = b * (sp.exp(-p) - sp.exp(-q)) * (p - q)
    steps = [follows(term < 0, "a row that tells v from v′ gives a negative term", given=[p < q])]
    summary = (
        "the difference of two solutions' equations, times v − v′, is a sum of terms that are "
        "negative unless x_n·v = x_n·v′; so they agree on the span"
    )
    return argument(summary, steps, trusts=["a sum of non-positive terms is 0 only if each is"])


@claim.step
def every_level_has_a_solution(case):
    operators = case.shared(projectors)
    return all_of(
        *(
            one_solution(operators.p_bar(m, rows_of(case.data, level.positive)), level.w_hat)
            for m, level in enumerate(case.geometry.levels)
        )
    )


@claim.control
def the_sum_over_all_rows_of_margin_one_is_rejected(case):
    level = case.geometry.levels[0]
    return one_solution(rows_of(case.data, level.positive + level.zero), level.w_hat)


@claim.slip(
    "erratum",
    "Divergence in all coordinates at once does not give a minimum",
    r"""Appendix C.4 infers that $E$ has a minimum because it diverges when all the $s_i$ do. The
    function $\exp(s_2) + s_3^2$ does that and has none. The condition should be $E \to \infty$ as
    $\|s\| \to \infty$, which the preceding step gives. No result is affected.""",
)
def the_printed_condition_allows_a_function_with_no_minimum():
    s2, s3 = sp.symbols("s2 s3", real=True)
    energy = sp.exp(s2) + s3**2
    steps = [
        follows(compared(energy, ">=", s3**2), "it diverges whenever s₃ does"),
        follows(energy.subs(s2, s2 - 1) < energy, "every point has a lower one"),
    ]
    return disproof("exp(s₂) + s₃² diverges when both coordinates do, and has no minimum", steps)
