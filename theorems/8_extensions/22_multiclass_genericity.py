r"""For almost every multiclass dataset the residuals are bounded.

The paper proves, in an appendix that our copy lacks, that for almost every separable multiclass
dataset $w_k(t) = \hat w_k \log t + \rho_k(t)$ with every $\rho_k$ bounded.

By `multiclass-theorem`, it is enough that almost all inputs give reduced rows of depth $1$. That
follows as in Appendix B for $K = 2$ and for $N \le d$. Otherwise we have no proof, and an exact
search has found no counterexample.
"""

from verify.claims import Claim, contradicted, gradient_descent, separable, small_step, supported
from verify.papers.soudry2018.geometric.multiclass import (
    DEEP,
    EMPTY_CLASSES,
    EXAMPLES,
    PROBLEMS,
    Search,
    neighbour,
    softmax,
)
from verify.papers.soudry2018.geometric.perturbation import in_general_position

claim = Claim(
    "multiclass-genericity",
    source="Section 4.1",
    mark="partial",
    uses=["multiclass-theorem"],
    assumes=[softmax, separable, gradient_descent, small_step],
    examples=EXAMPLES,
    search=PROBLEMS,
)


def has_depth_one(geometry, subject):
    if geometry.depth > 1:
        return contradicted(f"{subject} has depth {geometry.depth}")
    return supported(f"{subject} has depth 1")


@claim.check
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
