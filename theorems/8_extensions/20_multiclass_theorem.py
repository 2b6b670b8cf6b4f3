r"""Softmax descent converges in direction to the $K$-class SVM.

On every separable multiclass dataset, $w_k(t) / \log t \to \hat w_k$ for each class, and so the
direction converges. If the reduced rows have depth $1$, then $w_k(t) = \hat w_k \log t + \rho_k(t)$
with every $\rho_k$ bounded.

The paper states that bound for almost every dataset. That part is `multiclass-genericity`.
"""

from fractions import Fraction

from verify.claims import Claim, agree, exactly, gradient_descent, holds, separable, small_step
from verify.numbers import norm
from verify.papers.soudry2018.geometric.enclosed import past_exact_limit
from verify.papers.soudry2018.geometric.multiclass import EXAMPLES, PROBLEMS, softmax
from verify.papers.soudry2018.plots import plot_remainder
from verify.papers.soudry2018.rates import grows_along

claim = Claim(
    "multiclass-theorem",
    source="Section 4.1",
    mark="partial",
    uses=["multiclass-svm", "multiclass-loss-to-zero", "iterated-log-decomposition"],
    assumes=[softmax, separable, gradient_descent, small_step],
    examples=EXAMPLES,
    search=PROBLEMS,
)
claim.formal(
    "Multiclass.Statements.multiclass_theorem",
    "Multiclass.Statements.reduced_rows_are_the_constraints",
    "Multiclass.Statements.norm_by_class",
)


@claim.check
def the_predictors_grow_along_the_svm(case):
    return grows_along(case, case.geometry.levels[0].deferred_w_hat(), "the K-class SVM")


@claim.check
def the_residual_is_bounded_at_depth_one(case):
    growth = "1" if case.geometry.depth == 1 else "log(log(t))"
    return holds(case, f"residual = O({growth})")


@claim.step
def the_class_vectors_sum_to_zero(case):
    def totals(w):
        return map(sum, zip(*case.data.by_class(w), strict=True))

    in_balls = agree(
        norm(totals(case.geometry.w_hat_balls())) * case.geometry.margin(), 0, "Σ ŵ_k = 0"
    )
    if past_exact_limit(case.data) or in_balls.verdict.fails:
        return in_balls
    return exactly(not any(totals(case.geometry.w_hat)), "Σ ŵ_k = 0")


@claim.control
def an_svm_longer_by_one_part_in_1e20_is_rejected(case):
    longer = [x * (1 + Fraction(1, 10**20)) for x in case.geometry.w_hat]
    return grows_along(case, longer, "a longer vector")


@claim.plot()
def the_residuals_level_off(case):
    caption = r"The coordinates of $w_k(t) - \hat w_k \log t$, class after class."
    return plot_remainder(case, case.geometry.levels[0].deferred_w_hat(), "The residuals", caption)
