r"""Softmax descent converges in direction to the $K$-class SVM.

The paper proves, in an appendix that our copy lacks, that for almost every separable multiclass
dataset $w_k(t) = \hat w_k \log t + \rho_k(t)$ with every $\rho_k$ bounded.

Here the direction is checked on every dataset, and the bound wherever the reduced rows have depth
$1$. That almost all inputs give depth $1$ follows as in Appendix B for $K = 2$ and for $N \le d$.
Otherwise we have no proof, and an exact search has found no counterexample.
"""

from fractions import Fraction

from verify.claims import (
    Claim,
    contradicted,
    exactly,
    gradient_descent,
    holds,
    separable,
    small_step,
    supported,
)
from verify.lemmas.geometric.drift import grows_along, plot_remainder
from verify.lemmas.geometric.multiclass import (
    DEEP,
    EMPTY_CLASSES,
    EXAMPLES,
    PROBLEMS,
    Search,
    neighbour,
    softmax,
)
from verify.lemmas.geometric.perturbation import in_general_position

claim = Claim(
    "multiclass-theorem",
    source="Section 4.1",
    mark="partial",
    uses=["multiclass-svm", "multiclass-loss-to-zero", "iterated-log-decomposition"],
    assumes=[softmax, separable, gradient_descent, small_step],
    examples=EXAMPLES,
    search=PROBLEMS,
)


def has_depth_one(geometry, subject):
    if geometry.depth > 1:
        return contradicted(f"{subject} has depth {geometry.depth}")
    return supported(f"{subject} has depth 1")


@claim.check
def the_predictors_grow_along_the_svm(case):
    return grows_along(case, case.geometry.w_hat, "the K-class SVM")


@claim.check
def the_residual_is_bounded_at_depth_one(case):
    growth = "1" if case.geometry.depth == 1 else "log(log(t))"
    return holds(case, f"residual = O({growth})")


@claim.step
def the_class_vectors_sum_to_zero(case):
    totals = map(sum, zip(*case.data.by_class(case.geometry.w_hat), strict=True))
    return exactly(not any(totals), "Σ ŵ_k = 0")


@claim.step
def a_random_neighbour_has_depth_one(case):
    return has_depth_one(neighbour(case.geometry), "a random move of the inputs")


@claim.step
def a_search_finds_no_open_set_of_deep_data():
    search = Search().run(300, seed=0, most_classes=5, most_columns=3)
    if search.survivors:
        return contradicted(
            f"random inputs give depth 2 or more: {search.survivors[0].rows_text()}"
        )
    summary = "with K ≥ 3 and N > d, no set of depth 2 or more survives a random move of its inputs"
    return supported(summary, tally=search.tally)


@claim.control
def an_svm_longer_by_one_part_in_1e20_is_rejected(case):
    longer = [x * (1 + Fraction(1, 10**20)) for x in case.geometry.w_hat]
    return grows_along(case, longer, "a longer vector")


@claim.control(on=DEEP)
def every_dataset_has_depth_one(case):
    return has_depth_one(case.geometry, "this dataset")


@claim.slip(
    "note",
    "Appendix B does not carry over to several classes",
    r"""The reduced rows form a null set, so “almost all” needs an argument of its own, which our
    copy lacks. The conclusion of Appendix B is false on an open set: with four classes, one
    positive input in the first and one negative input in the second, the tight constraints are
    always dependent. Some dual is still positive on all of them, so the theorem holds there.""",
    on=EMPTY_CLASSES,
)
def almost_all_inputs_give_independent_supports(case):
    return in_general_position(neighbour(case.geometry))


@claim.plot()
def the_residuals_level_off(case):
    caption = r"The coordinates of $w_k(t) - \hat w_k \log t$, class after class."
    return plot_remainder(case, case.geometry.w_hat, "The residuals", caption)
